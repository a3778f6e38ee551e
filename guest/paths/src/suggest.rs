//! Finds paths to offer when the one asked for is missing or is a directory.

use std::collections::VecDeque;

use crate::likeness::{caseless, distance, split_extension};
use crate::listing::MAX_ENTRIES;
use crate::spelling::Spelling;
use crate::tree::{Entry, Kind, Location, Obstacle, Tree};
use crate::walk::{Found, Gap, Matching, Outcome, Walker};

const MAX_MATCHES: usize = 5;
const MAX_LISTED: usize = 20;
/// Bounds the search for a file that is in a subdirectory of where it was expected.
const MAX_SEARCHED_ENTRIES: usize = 5_000;
const MAX_SEARCHED_DIRECTORIES: usize = 200;

/// Only for choosing what to offer: any file can be viewed, whatever its name.
const IMAGE_EXTENSIONS: &[&str] = &[
    "apng", "avif", "bmp", "dng", "exr", "gif", "hdr", "heic", "heif", "ico", "jfif", "jpe",
    "jpeg", "jpg", "jxl", "pam", "pbm", "pdf", "pgm", "png", "pnm", "ppm", "psb", "psd", "qoi",
    "svg", "svgz", "tga", "tif", "tiff", "webp",
];

/// What a directory has to offer.
pub(crate) struct Contents {
    pub(crate) images: Sample,
    pub(crate) directories: Sample,
    /// False if it has more entries than were read.
    pub(crate) complete: bool,
}

/// The first few of some paths.
pub(crate) struct Sample {
    pub(crate) paths: Vec<String>,
    pub(crate) total: usize,
}

pub(crate) fn contents(
    walker: &Walker<impl Tree>,
    directory: &Found,
) -> Result<Contents, Obstacle> {
    let entries = walker.list(&directory.location)?;
    let sample = |wanted: &dyn Fn(&Entry) -> bool| {
        let mut names: Vec<_> = entries
            .iter()
            .filter(|entry| wanted(entry))
            .map(|entry| &entry.name)
            .collect();
        // Hidden files, such as the `._` twins that macOS leaves, go last.
        names.sort_unstable_by_key(|name| (name.starts_with('.'), *name));
        Sample {
            total: names.len(),
            paths: names
                .iter()
                .take(MAX_LISTED)
                .map(|name| directory.spelling.child(name).to_string())
                .collect(),
        }
    };
    let is_viewable = |entry: &Entry| match entry.kind {
        Kind::File => true,
        Kind::Link => kind_of(walker, &directory.spelling.child(&entry.name)) == Some(Kind::File),
        Kind::Directory | Kind::Other => false,
    };
    Ok(Contents {
        images: sample(&|entry| has_image_name(&entry.name) && is_viewable(entry)),
        directories: sample(&is_worth_entering),
        complete: entries.len() < MAX_ENTRIES,
    })
}

/// The existing paths that were most likely meant, the best first.
pub(crate) fn close_matches(walker: &Walker<impl Tree>, gaps: &[Gap]) -> Vec<String> {
    let mut candidates = Vec::new();
    for gap in gaps {
        candidates.extend(similar_names(walker, gap));
        candidates.extend(
            same_name_below(walker, gap)
                .into_iter()
                .map(|path| (0, path)),
        );
    }
    candidates.sort_by_key(|(distance, _)| *distance);

    let mut matches = Vec::new();
    for (_, spelling) in candidates {
        let path = spelling.to_string();
        if matches.len() < MAX_MATCHES
            && !matches.contains(&path)
            && kind_of(walker, &spelling).is_some_and(|kind| kind != Kind::Other)
        {
            matches.push(path);
        }
    }
    matches
}

/// The path with a similar name in place of the missing one.
fn similar_names(walker: &Walker<impl Tree>, gap: &Gap) -> Vec<(usize, Spelling)> {
    let entries = walker.list(&gap.directory).unwrap_or_default();
    let wanted = caseless(&gap.spelling.segments[gap.segment]);
    let mut near: Vec<_> = entries
        .iter()
        .filter_map(|entry| {
            let distance = distance(&wanted, &caseless(&entry.name))?;
            // A picture is likelier to have been meant than the script that drew it.
            let penalty =
                usize::from(entry.kind != Kind::Directory && !has_image_name(&entry.name));
            Some((distance + 4 * penalty, &entry.name))
        })
        .collect();
    near.sort_unstable();
    near.into_iter()
        .take(MAX_LISTED)
        .map(|(distance, name)| {
            let mut spelling = gap.spelling.clone();
            spelling.segments[gap.segment].clone_from(name);
            (distance, spelling)
        })
        .collect()
}

/// Files with the wanted name in and under the last directory that exists, the nearest first.
fn same_name_below(walker: &Walker<impl Tree>, gap: &Gap) -> Vec<Spelling> {
    let wanted = caseless(gap.spelling.segments.last().map_or("", String::as_str));
    let mut top = gap.spelling.clone();
    top.segments.truncate(gap.segment);

    let mut found = Vec::new();
    let mut budget = MAX_SEARCHED_ENTRIES;
    let mut queue = VecDeque::from([(gap.directory.clone(), top)]);
    for _ in 0..MAX_SEARCHED_DIRECTORIES {
        let Some((directory, spelling)) = queue.pop_front().filter(|_| budget > 0) else {
            break;
        };
        let mut entries = walker.tree.list(&directory, budget).unwrap_or_default();
        budget = budget.saturating_sub(entries.len());
        entries.sort_unstable_by(|a, b| a.name.cmp(&b.name));
        for entry in entries {
            if is_worth_entering(&entry) {
                queue.push_back((child(&directory, &entry.name), spelling.child(&entry.name)));
            } else if caseless(&entry.name) == wanted {
                found.push(spelling.child(&entry.name));
            }
        }
    }
    found
}

fn child(directory: &Location, name: &str) -> Location {
    let path = match directory.path.as_str() {
        "." => name.to_owned(),
        parent => format!("{parent}/{name}"),
    };
    Location { path, ..*directory }
}

fn kind_of(walker: &Walker<impl Tree>, spelling: &Spelling) -> Option<Kind> {
    match walker.find(spelling, Matching::Exact) {
        Outcome::Found(found) => Some(found.kind),
        _ => None,
    }
}

fn has_image_name(name: &str) -> bool {
    let (_, extension) = split_extension(name);
    IMAGE_EXTENSIONS
        .iter()
        .any(|known| extension.eq_ignore_ascii_case(known))
}

fn is_worth_entering(entry: &Entry) -> bool {
    entry.kind == Kind::Directory && !entry.name.starts_with('.') && entry.name != "node_modules"
}
