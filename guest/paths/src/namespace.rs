//! Lays the roots out in one tree of absolute paths.

use shared::types::Options;

use crate::tree::Location;

/// An absolute path, as the names from the top down.
pub(crate) type Position = Vec<String>;

/// The working directory where the host names none. No path can spell it, so a root called `.` does
/// not pass for `/`, and it is deep enough that `..` leaves it.
const UNNAMED: [&str; 16] = ["\0"; 16];

pub(crate) struct Namespace {
    pub(crate) roots: Vec<Position>,
    pub(crate) home: Option<Position>,
    pub(crate) working_directory: Position,
    aliases: Vec<(Position, Position)>,
}

impl Namespace {
    pub(crate) fn new(roots: &[String], options: Option<&Options>) -> Self {
        let working_directory = options
            .and_then(|options| options.working_directory.as_deref())
            .map_or_else(|| UNNAMED.map(String::from).into(), |path| join(&[], path));
        let place = |path: &String| join(&working_directory, path);
        Self {
            roots: roots.iter().map(place).collect(),
            home: options.and_then(|options| options.home.as_ref()).map(place),
            aliases: options
                .and_then(|options| options.aliases.as_ref())
                .into_iter()
                .flatten()
                .map(|alias| (place(&alias.path), place(&alias.target)))
                .collect(),
            working_directory,
        }
    }

    /// Where `position` is in the innermost root that holds it.
    pub(crate) fn locate(&self, position: &[String]) -> Option<Location> {
        let (root, rest) = self
            .roots
            .iter()
            .enumerate()
            .filter_map(|(index, root)| Some((index, position.strip_prefix(root.as_slice())?)))
            .min_by_key(|(_, rest)| rest.len())?;
        let path = if rest.is_empty() {
            ".".to_owned()
        } else {
            rest.join("/")
        };
        Some(Location { root, path })
    }

    /// Whether `position` is a root or a directory above one.
    pub(crate) fn leads_to_root(&self, position: &[String]) -> bool {
        self.roots.iter().any(|root| root.starts_with(position))
    }

    pub(crate) fn alias_target(&self, position: &[String]) -> Option<&Position> {
        let (_, target) = self.aliases.iter().find(|(path, _)| path == position)?;
        Some(target)
    }

    /// The names under `position` that are on the way to a root. They may repeat.
    pub(crate) fn names_under<'a>(
        &'a self,
        position: &'a [String],
    ) -> impl Iterator<Item = &'a str> {
        let aliases = self.aliases.iter().map(|(path, _)| path);
        self.roots
            .iter()
            .chain(aliases)
            .filter_map(move |path| Some(path.strip_prefix(position)?.first()?.as_str()))
    }
}

/// `path` read from `base`, by its text alone.
fn join(base: &[String], path: &str) -> Position {
    let mut position = if path.starts_with('/') {
        Vec::new()
    } else {
        base.to_vec()
    };
    for segment in path.split('/') {
        match segment {
            "" | "." => {}
            ".." => drop(position.pop()),
            name => position.push(name.to_owned()),
        }
    }
    position
}
