//! Finds the file that a path means, inside the granted directories.
//!
//! Every rule about paths is here, written against [`Tree`]. Links are followed here too, a segment
//! at a time, so they may lead from one root into another. The tree is only ever asked about places
//! inside a root, so no answer can depend on what is outside.

mod likeness;
mod listing;
mod namespace;
mod refusal;
pub mod remote;
mod spelling;
mod suggest;
#[cfg(test)]
mod tests;
mod tree;
mod walk;

use shared::types::{Error, Options};

use namespace::Namespace;
pub use refusal::{not_a_file, unreadable};
pub use tree::{Entry, Kind, Location, Obstacle, Tree};
use walk::{Found, Gap, Matching, Outcome, Walker};

/// A regular file inside a root.
#[derive(Debug, PartialEq)]
pub struct File {
    /// Where it is. No segment of this is a link.
    pub location: Location,
    /// What to call it: the path that was asked for, in the spelling that found it.
    pub name: String,
}

/// Finds the file that `path` means in `tree`.
///
/// A file with exactly this name wins. Then come the other ways to read the text (quoted, escaped,
/// a URL, a Windows path), and last the names that only look the same.
pub fn resolve(tree: &impl Tree, path: &str, options: Option<&Options>) -> Result<File, Error> {
    refusal::check_text(path)?;
    let namespace = Namespace::new(tree.roots(), options);
    let walker = Walker::new(tree, &namespace);
    conclude(&walker, path, search(&walker, path)?)
}

/// What `path` leads to, or else where the walks ran out.
type Searched = Result<Found, Vec<Gap>>;

fn search(walker: &Walker<impl Tree>, path: &str) -> Result<Searched, Error> {
    let tree = walker.tree;
    let spellings = spelling::spellings(path);

    let mut gaps = Vec::new();
    let mut leads_outside = false;
    for matching in [Matching::Exact, Matching::LookAlike] {
        gaps.clear();
        leads_outside = false;
        for spelling in &spellings {
            match walker.find(spelling, matching) {
                Outcome::Found(found) => return Ok(Ok(found)),
                Outcome::Blocked(obstacle) => {
                    return Err(refusal::blocked(path, obstacle, tree.roots()));
                }
                Outcome::Missing(more) => gaps.extend(more),
                Outcome::Outside => leads_outside = true,
            }
        }
    }
    if let Some(error) = refusal::not_a_path(path, &spellings) {
        Err(error)
    } else if leads_outside {
        Err(refusal::outside(path, tree.roots()))
    } else {
        Ok(Err(gaps))
    }
}

fn conclude(walker: &Walker<impl Tree>, path: &str, searched: Searched) -> Result<File, Error> {
    let found =
        searched.map_err(|gaps| refusal::not_found(path, suggest::close_matches(walker, &gaps)))?;
    match found.kind {
        Kind::File => Ok(File {
            location: found.location,
            name: found.spelling.to_string(),
        }),
        Kind::Directory => Err(match suggest::contents(walker, &found) {
            Ok(contents) => refusal::is_directory(path, contents),
            Err(obstacle) => unreadable(path, &obstacle),
        }),
        Kind::Link | Kind::Other => Err(not_a_file(path)),
    }
}
