//! A queue in which sandboxes take turns, so that a busy one cannot starve the others.

use std::collections::{HashMap, VecDeque};
use std::sync::atomic::{AtomicU64, Ordering};

/// Stands for one sandbox and its clones.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Lane(u64);

impl Lane {
    pub(crate) fn new() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

pub(super) struct FairQueue<T> {
    lanes: HashMap<Lane, VecDeque<T>>,
    /// Each key of `lanes`, once.
    turns: VecDeque<Lane>,
    len: usize,
}

impl<T> Default for FairQueue<T> {
    fn default() -> Self {
        Self {
            lanes: HashMap::new(),
            turns: VecDeque::new(),
            len: 0,
        }
    }
}

impl<T> FairQueue<T> {
    pub(super) fn len(&self) -> usize {
        self.len
    }

    pub(super) fn push(&mut self, lane: Lane, item: T) {
        let items = self.lanes.entry(lane).or_insert_with(|| {
            self.turns.push_back(lane);
            VecDeque::new()
        });
        items.push_back(item);
        self.len += 1;
    }

    pub(super) fn pop(&mut self) -> Option<(Lane, T)> {
        loop {
            let lane = self.turns.pop_front()?;
            let mut items = self.lanes.remove(&lane)?;
            let item = items.pop_front();
            if !items.is_empty() {
                self.lanes.insert(lane, items);
                self.turns.push_back(lane);
            }
            if let Some(item) = item {
                self.len -= 1;
                return Some((lane, item));
            }
        }
    }

    pub(super) fn remove(&mut self, lane: Lane, is_wanted: impl Fn(&T) -> bool) -> Option<T> {
        let items = self.lanes.get_mut(&lane)?;
        let item = items.remove(items.iter().position(is_wanted)?)?;
        self.len -= 1;
        Some(item)
    }
}
