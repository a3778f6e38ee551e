//! Runs the path rules on the little that is known of a remote tree, and says what to learn next.
//!
//! Each question costs a round trip. So the search takes every name on trust until it comes to the
//! end of a path, and one read then settles the whole of it.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};

use shared::types::{Error, Options};

use crate::listing::MAX_ENTRIES;
use crate::namespace::Namespace;
use crate::tree::{Entry, Kind, Location, Obstacle, Tree};
use crate::walk::Walker;
use crate::{File, conclude, refusal, search};

/// Bounds what the help with one missing file costs the other side.
const MAX_LISTINGS: usize = 64;

/// What the host has found out, by absolute path.
#[derive(Default)]
pub struct Known {
    /// What is at a path: `None` if nothing is.
    pub kinds: BTreeMap<String, Result<Option<Kind>, Obstacle>>,
    /// Where each [`Kind::Link`] among them leads.
    pub targets: BTreeMap<String, String>,
    /// Directories that were asked for: `None` if one could not be listed.
    pub listings: BTreeMap<String, Option<Vec<Entry>>>,
}

/// What the host does next.
#[derive(Debug, PartialEq)]
pub enum Step {
    /// Reads the file at `path`, which goes by `name`.
    Read {
        /// Absolute.
        path: String,
        /// As in [`File`].
        name: String,
    },
    /// Lists these directories.
    List(Vec<String>),
}

/// The next step towards the file that `path` means.
pub fn next_step(
    path: &str,
    roots: &[String],
    known: &Known,
    options: Option<&Options>,
) -> Result<Step, Error> {
    refusal::check_text(path)?;
    let tree = Glimpse {
        roots,
        known,
        is_trusting: Cell::new(true),
        wanted: RefCell::default(),
    };
    let namespace = Namespace::new(roots, options);
    let walker = Walker::new(&tree, &namespace);
    let mut searched = search(&walker, path);
    if let Ok(Ok(found)) = &mut searched
        && tree.certain_kind(&found.location).is_none()
    {
        found.kind = Kind::File;
    }
    if let Some(step) = tree.listings_wanted() {
        return Ok(step);
    }
    // Only what exists may be offered as a close match.
    tree.is_trusting.set(false);
    let concluded = conclude(&walker, path, searched?);
    if let Some(step) = tree.listings_wanted() {
        return Ok(step);
    }
    let File { location, name } = concluded?;
    let path = tree.absolute(&location);
    Ok(Step::Read { path, name })
}

/// The tree as far as it is known. It notes the listings that it lacks.
struct Glimpse<'a> {
    roots: &'a [String],
    known: &'a Known,
    is_trusting: Cell<bool>,
    wanted: RefCell<BTreeSet<String>>,
}

impl Glimpse<'_> {
    fn absolute(&self, location: &Location) -> String {
        let root = &self.roots[location.root];
        match location.path.as_str() {
            "." => root.clone(),
            path => format!("{}/{path}", root.trim_end_matches('/')),
        }
    }

    fn listings_wanted(&self) -> Option<Step> {
        let wanted = self.wanted.take();
        (!wanted.is_empty()).then(|| Step::List(wanted.into_iter().collect()))
    }

    fn listing(&self, directory: &Location) -> Option<&[Entry]> {
        self.known
            .listings
            .get(&self.absolute(directory))?
            .as_deref()
    }

    fn want_listing(&self, directory: &Location) {
        let (path, mut wanted) = (self.absolute(directory), self.wanted.borrow_mut());
        let listings = &self.known.listings;
        if !listings.contains_key(&path) && listings.len() + wanted.len() < MAX_LISTINGS {
            wanted.insert(path);
        }
    }

    /// What the parent's listing says, if there is one.
    fn listed_kind(&self, location: &Location) -> Option<Option<Kind>> {
        let (parent, name) = location.split();
        let entries = self.listing(&parent)?;
        let entry = entries.iter().find(|entry| entry.name == name);
        (entry.is_some() || entries.len() < MAX_ENTRIES).then(|| entry.map(|entry| entry.kind))
    }

    fn certain_kind(&self, location: &Location) -> Option<Result<Option<Kind>, Obstacle>> {
        if let Some(kind) = self.known.kinds.get(&self.absolute(location)) {
            Some(kind.clone())
        } else if location.path == "." {
            Some(Ok(Some(Kind::Directory)))
        } else {
            // A listing does not say where a link leads.
            let listed = self.listed_kind(location)?;
            (listed != Some(Kind::Link)).then_some(Ok(listed))
        }
    }
}

impl Tree for Glimpse<'_> {
    fn roots(&self) -> &[String] {
        self.roots
    }

    fn kind(&self, location: &Location) -> Result<Option<Kind>, Obstacle> {
        if let Some(kind) = self.certain_kind(location) {
            return kind;
        }
        let (parent, name) = location.split();
        let is_listed = self.listed_kind(location).is_some();
        // On Windows, a backslash or a drive prefix in a name could lead out of the root.
        if self.is_trusting.get() && (is_listed || !Location::windows_misreads(name)) {
            return Ok(Some(Kind::Directory));
        }
        self.want_listing(&parent);
        Ok(is_listed.then_some(Kind::File))
    }

    fn read_link(&self, location: &Location) -> Result<String, Obstacle> {
        let target = self.known.targets.get(&self.absolute(location));
        target.cloned().ok_or(Obstacle::Escape)
    }

    fn list(&self, directory: &Location, limit: usize) -> Result<Vec<Entry>, Obstacle> {
        self.want_listing(directory);
        let entries = self.listing(directory).ok_or(Obstacle::Unlisted)?;
        Ok(entries.iter().take(limit).cloned().collect())
    }
}
