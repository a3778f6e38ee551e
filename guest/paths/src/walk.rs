//! Follows one spelling of a path, a segment at a time.

use std::rc::Rc;

use crate::likeness::{alike, appearance, caseless};
use crate::listing::Listings;
use crate::namespace::{Namespace, Position};
use crate::spelling::{Spelling, Start};
use crate::tree::{Entry, Kind, Location, Obstacle, Tree};

/// As on Linux.
const MAX_LINKS: u32 = 40;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Matching {
    Exact,
    /// A name that does not exist stands for the only one that looks like it.
    LookAlike,
}

pub(crate) enum Outcome {
    Found(Found),
    /// The name exists, so no other reading is tried, but it cannot be reached.
    Blocked(Obstacle),
    /// It is not in any of the roots where it could have been.
    Missing(Vec<Gap>),
    /// The text alone leads out of the roots.
    Outside,
}

pub(crate) struct Found {
    pub(crate) location: Location,
    pub(crate) kind: Kind,
    /// With the real names in place of look-alikes.
    pub(crate) spelling: Spelling,
}

/// Where a walk ran out.
pub(crate) struct Gap {
    /// The last place that exists.
    pub(crate) directory: Location,
    pub(crate) spelling: Spelling,
    /// The index of the segment that is not there.
    pub(crate) segment: usize,
}

pub(crate) struct Walker<'a, T> {
    pub(crate) tree: &'a T,
    namespace: &'a Namespace,
    listings: Listings,
}

/// How far a walk has come.
struct Cursor {
    position: Position,
    kind: Kind,
    links_followed: u32,
}

impl<'a, T: Tree> Walker<'a, T> {
    pub(crate) fn new(tree: &'a T, namespace: &'a Namespace) -> Self {
        Self {
            tree,
            namespace,
            listings: Listings::default(),
        }
    }

    pub(crate) fn list(&self, directory: &Location) -> Result<Rc<[Entry]>, Obstacle> {
        self.listings.get(self.tree, directory)
    }

    /// Tries `spelling` from each directory where it could start.
    pub(crate) fn find(&self, spelling: &Spelling, matching: Matching) -> Outcome {
        let mut blocked = None;
        let mut gaps = Vec::new();
        for start in self.starts(spelling.start) {
            match self.walk(&start, spelling.clone(), matching) {
                found @ Outcome::Found(_) => return found,
                Outcome::Blocked(obstacle) => blocked = blocked.or(Some(obstacle)),
                Outcome::Missing(more) => gaps.extend(more),
                Outcome::Outside => {}
            }
        }
        match blocked {
            Some(obstacle) => Outcome::Blocked(obstacle),
            None if gaps.is_empty() => Outcome::Outside,
            None => Outcome::Missing(gaps),
        }
    }

    fn starts(&self, start: Start) -> Vec<Position> {
        let namespace = self.namespace;
        match start {
            Start::Absolute => vec![Vec::new()],
            Start::Home => namespace.home.iter().cloned().collect(),
            Start::Relative => {
                let mut starts = namespace.roots.clone();
                if !starts.contains(&namespace.working_directory) {
                    starts.push(namespace.working_directory.clone());
                }
                starts
            }
            // Where WSL puts a drive, and where Git Bash and a Windows host do.
            Start::Drive(letter) => {
                let letter = letter.to_ascii_lowercase().to_string();
                vec![vec!["mnt".to_owned(), letter.clone()], vec![letter]]
            }
        }
    }

    fn walk(&self, start: &[String], mut spelling: Spelling, matching: Matching) -> Outcome {
        let mut cursor = Cursor {
            position: Vec::new(),
            kind: Kind::Directory,
            links_followed: 0,
        };
        if !start
            .iter()
            .all(|name| self.step(&mut cursor, name) == Ok(true))
        {
            return Outcome::Outside;
        }
        cursor.links_followed = 0;

        for index in 0..spelling.segments.len() {
            let name = &mut spelling.segments[index];
            if matching == Matching::LookAlike
                && let Some(real) = self.look_alike(&cursor, name)
            {
                *name = real;
            }
            match self.step(&mut cursor, name) {
                Ok(true) => {}
                Ok(false) => {
                    let gap = self
                        .namespace
                        .locate(&cursor.position)
                        .map(|directory| Gap {
                            directory,
                            spelling,
                            segment: index,
                        });
                    return Outcome::Missing(gap.into_iter().collect());
                }
                Err(obstacle) => return Outcome::Blocked(obstacle),
            }
        }
        match self.namespace.locate(&cursor.position) {
            Some(location) => Outcome::Found(Found {
                location,
                kind: cursor.kind,
                spelling,
            }),
            None if cursor.links_followed > 0 => Outcome::Blocked(Obstacle::Escape),
            None => Outcome::Outside,
        }
    }

    /// Moves by one segment, through any links. If there is no such name, stays and returns false.
    fn step(&self, cursor: &mut Cursor, name: &str) -> Result<bool, Obstacle> {
        match name {
            "" | "." => return Ok(true),
            _ if cursor.kind != Kind::Directory => return Ok(false),
            ".." => {
                cursor.position.pop();
                return Ok(true);
            }
            _ => cursor.position.push(name.to_owned()),
        }
        if self.namespace.leads_to_root(&cursor.position) {
            return Ok(true);
        }
        let Some(location) = self.namespace.locate(&cursor.position) else {
            // Outside, every name counts as a directory, so that its existence makes no difference.
            if let Some(target) = self.namespace.alias_target(&cursor.position) {
                cursor.position.clone_from(target);
            }
            return Ok(true);
        };
        match self.tree.kind(&location)? {
            None => {
                cursor.position.pop();
                return Ok(false);
            }
            Some(Kind::Link) => self.follow(cursor, &location)?,
            Some(kind) => cursor.kind = kind,
        }
        Ok(true)
    }

    fn follow(&self, cursor: &mut Cursor, link: &Location) -> Result<(), Obstacle> {
        cursor.links_followed += 1;
        if cursor.links_followed > MAX_LINKS {
            return Err(Obstacle::Loop);
        }
        let target = self.tree.read_link(link)?;
        cursor.position.pop();
        if target.starts_with('/') {
            cursor.position.clear();
        }
        for name in target.split('/') {
            if !self.step(cursor, name)? {
                return Err(Obstacle::BrokenLink);
            }
        }
        Ok(())
    }

    /// The one name at the cursor that looks like `name`, if `name` itself is not there.
    fn look_alike(&self, cursor: &Cursor, name: &str) -> Option<String> {
        if matches!(name, "" | "." | "..") || cursor.kind != Kind::Directory {
            return None;
        }
        let position = &cursor.position;
        // Above the roots case counts: `/data/Root` may well be another directory than `/data/root`.
        match alike(name, self.namespace.names_under(position), appearance)[..] {
            [] => {}
            [real] => return Some(real.to_owned()),
            _ => return None,
        }
        let child = [position.as_slice(), &[name.to_owned()]].concat();
        if self.tree.kind(&self.namespace.locate(&child)?) != Ok(None) {
            return None;
        }
        let entries = self.list(&self.namespace.locate(position)?).ok()?;
        let names = || entries.iter().map(|entry| entry.name.as_str());
        let closest = [appearance, caseless]
            .into_iter()
            .map(|key| alike(name, names(), key))
            .find(|alike| !alike.is_empty())?;
        match closest[..] {
            [real] => Some(real.to_owned()),
            _ => None,
        }
    }
}
