//! Lists each directory at most once in a call.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use crate::tree::{Entry, Location, Obstacle, Tree};

/// Bounds the time and memory that a huge directory costs. An exact name needs no listing.
pub(crate) const MAX_ENTRIES: usize = 200_000;

type Listing = Result<Rc<[Entry]>, Obstacle>;

#[derive(Default)]
pub(crate) struct Listings(RefCell<BTreeMap<Location, Listing>>);

impl Listings {
    pub(crate) fn get(&self, tree: &impl Tree, directory: &Location) -> Listing {
        self.0
            .borrow_mut()
            .entry(directory.clone())
            .or_insert_with(|| tree.list(directory, MAX_ENTRIES).map(Rc::from))
            .clone()
    }
}
