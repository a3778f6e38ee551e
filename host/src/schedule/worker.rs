//! The threads that run calls.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, MutexGuard, PoisonError};
use std::thread;
use std::time::Instant;

use super::{Failures, Job, Lane, MAX_STUCK, MAX_STUCK_IN_LANE, Phase, Running, Shared, State};
use crate::Cause;

/// Guests run on this stack, and may use 1 MiB of it.
const STACK_BYTES: usize = 4 << 20;

/// Starts a worker if calls are waiting that no worker is free for, and there is room for one.
pub(super) fn hire(shared: &Arc<Shared>, state: &mut State) -> Failures {
    let busy = state.running.len() - state.stuck().count();
    let mut failures = Failures::default();
    if state.workers >= shared.concurrency.min(busy + state.waiting.len()) {
        return failures;
    }
    let shared = shared.clone();
    let spawned = thread::Builder::new()
        .name("view-image-worker".to_owned())
        .stack_size(STACK_BYTES)
        .spawn(move || run(&shared));
    match spawned {
        Ok(_) => state.workers += 1,
        Err(error) if state.workers == 0 => {
            while let Some((_, job)) = state.waiting.pop() {
                failures.0.push((
                    job.ticket,
                    Cause::Crashed(format!("cannot start a thread: {error}")),
                ));
            }
        }
        Err(_) => {}
    }
    failures
}

fn run(shared: &Shared) {
    let mut state = shared.lock();
    while !state.closed {
        let Some((lane, job)) = state.waiting.pop() else {
            state = shared
                .wake_worker
                .wait(state)
                .unwrap_or_else(PoisonError::into_inner);
            continue;
        };
        let stuck_in_lane = state.stuck().filter(|call| call.lane == lane).count();
        if stuck_in_lane >= MAX_STUCK_IN_LANE || state.stuck().count() >= MAX_STUCK {
            drop(state);
            job.ticket.fail(Cause::Stalled);
            state = shared.lock();
            continue;
        }
        let phase;
        (state, phase) = execute(shared, state, lane, job);
        if phase == Phase::Stuck {
            // Another worker has taken this one's place.
            return;
        }
    }
}

/// Runs `job` without the lock, and tells in which phase it ended.
fn execute<'a>(
    shared: &'a Shared,
    mut state: MutexGuard<'a, State>,
    lane: Lane,
    job: Job,
) -> (MutexGuard<'a, State>, Phase) {
    let Job {
        ticket,
        timeout,
        work,
    } = job;
    let deadline = Instant::now().checked_add(timeout);
    state.running.push(Running {
        lane,
        ticket: ticket.clone(),
        timeout,
        phase: Phase::Working { deadline },
    });
    // In a steady stream of calls it is due earlier already, and sleeps on.
    if deadline.is_some_and(|deadline| state.next_check.is_none_or(|check| deadline < check)) {
        shared.wake_watchdog.notify_one();
    }
    drop(state);

    if catch_unwind(AssertUnwindSafe(|| drop(work()))).is_err() {
        ticket.fail(Cause::Crashed("the host panicked".to_owned()));
    }

    let mut state = shared.lock();
    let index = state
        .running
        .iter()
        .position(|call| Arc::ptr_eq(&call.ticket, &ticket));
    let call = state
        .running
        .swap_remove(index.expect("only its worker removes a call"));
    (state, call.phase)
}
