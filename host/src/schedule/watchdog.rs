//! The thread that ends late and unwanted calls. It sleeps until one is due.

use std::sync::{Arc, PoisonError};
use std::time::{Duration, Instant};

use super::{Failures, Phase, Running, Shared, State, worker};
use crate::Cause;

/// A guest misses an interrupt that comes while it handles another, so they are repeated.
const INTERRUPT_PERIOD: Duration = Duration::from_millis(5);
/// A call that has not stopped after this long is waiting in the kernel.
const GRACE: Duration = Duration::from_millis(500);

pub(super) fn run(shared: &Arc<Shared>) {
    let mut state = shared.lock();
    // After closing, the last calls may still have to be stopped.
    while !state.closed || state.running.iter().any(must_be_stopped) {
        let now = Instant::now();
        let failures = check(shared, &mut state, now);
        if !failures.0.is_empty() {
            drop(state);
            failures.deliver();
            state = shared.lock();
            continue;
        }
        let wake = &shared.wake_watchdog;
        state = match state.next_check {
            Some(check) => {
                wake.wait_timeout(state, check - now)
                    .unwrap_or_else(PoisonError::into_inner)
                    .0
            }
            None => wake.wait(state).unwrap_or_else(PoisonError::into_inner),
        };
    }
}

fn must_be_stopped(call: &Running) -> bool {
    call.ticket.stop().is_requested() && call.phase != Phase::Stuck
}

/// Moves each running call on to its next phase if that is due, and plans the next check.
fn check(shared: &Arc<Shared>, state: &mut State, now: Instant) -> Failures {
    let mut failures = Failures::default();
    let mut newly_stuck = 0;
    let mut must_interrupt = false;
    for call in &mut state.running {
        match call.phase {
            Phase::Working { deadline } => {
                if deadline.is_some_and(|deadline| deadline <= now) {
                    call.ticket.stop().request();
                    failures
                        .0
                        .push((call.ticket.clone(), Cause::Timeout(call.timeout)));
                }
                if call.ticket.stop().is_requested() {
                    call.phase = Phase::Stopping { since: now };
                    must_interrupt = true;
                }
            }
            Phase::Stopping { since } => {
                must_interrupt = true;
                if now - since >= GRACE {
                    call.phase = Phase::Stuck;
                    newly_stuck += 1;
                }
            }
            Phase::Stuck => {}
        }
    }
    if must_interrupt {
        (shared.interrupt)();
    }
    state.workers -= newly_stuck;
    for _ in 0..newly_stuck {
        failures.0.extend(worker::hire(shared, state).0);
    }

    let due = state.running.iter().filter_map(|call| match call.phase {
        Phase::Working { deadline } => deadline,
        Phase::Stopping { .. } => Some(now + INTERRUPT_PERIOD),
        Phase::Stuck => None,
    });
    state.next_check = due.min();
    failures
}
