//! Holds a call's instances to its memory cap, and stops them on request.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use wasmtime::{Engine, ResourceLimiter, Store, UpdateDeadline};

use crate::Cause;
use crate::schedule::Stop;

/// Far above what the guests hold, and small in memory.
const MAX_TABLE_ELEMENTS: usize = 100_000;

/// Shared by all the stores of a call, so that the cap is on their sum.
#[derive(Clone)]
pub(crate) struct Budget {
    pub(super) limit: u64,
    used: Arc<AtomicU64>,
    pub(super) stop: Stop,
}

#[derive(Debug, thiserror::Error)]
#[error("out of memory")]
pub(super) struct OutOfMemory;

impl Budget {
    pub(super) fn new(limit: u64, stop: Stop) -> Self {
        Self {
            limit,
            used: Arc::default(),
            stop,
        }
    }

    /// Why a component stopped.
    pub(super) fn explain(&self, error: &wasmtime::Error) -> Cause {
        if error.is::<OutOfMemory>() || error.is::<wasmtime::OutOfMemory>() {
            Cause::OutOfMemory(self.limit)
        } else {
            Cause::Crashed(format!("{error:#}"))
        }
    }
}

/// A store that keeps to the budget in `state`.
pub(super) fn store<T>(
    engine: &Engine,
    mut state: T,
    budget: fn(&mut T) -> &mut Budget,
) -> Store<T> {
    let Budget { limit, stop, .. } = budget(&mut state).clone();
    let mut store = Store::new(engine, state);
    store.limiter(move |state| budget(state));
    // A guest cannot honestly hand over more than it can hold.
    store.set_hostcall_fuel(usize::try_from(limit).unwrap_or(usize::MAX));
    // The epoch moves only when some call must stop, and each store then asks if it is the one.
    store.set_epoch_deadline(0);
    store.epoch_deadline_callback(move |_| {
        Ok(if stop.is_requested() {
            UpdateDeadline::Interrupt
        } else {
            UpdateDeadline::Continue(1)
        })
    });
    store
}

// A denial traps. Told only that it cannot grow, a decoder might call a good file damaged.
impl ResourceLimiter for Budget {
    fn memory_growing(
        &mut self,
        current: usize,
        desired: usize,
        _: Option<usize>,
    ) -> wasmtime::Result<bool> {
        let more = desired.saturating_sub(current) as u64;
        if self
            .used
            .fetch_add(more, Ordering::Relaxed)
            .saturating_add(more)
            > self.limit
        {
            return Err(OutOfMemory.into());
        }
        Ok(true)
    }

    fn memory_grow_failed(&mut self, _: wasmtime::Error) -> wasmtime::Result<()> {
        Err(OutOfMemory.into())
    }

    fn table_growing(
        &mut self,
        _: usize,
        desired: usize,
        _: Option<usize>,
    ) -> wasmtime::Result<bool> {
        Ok(desired <= MAX_TABLE_ELEMENTS)
    }
}
