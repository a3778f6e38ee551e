//! Runs calls on a bounded number of threads, each under a deadline.
//!
//! A call runs synchronously from start to end on one worker, so its reads cost no hand-offs and
//! the caller needs no particular async runtime. A watchdog answers for a call that is late.

mod queue;
#[cfg(test)]
mod tests;
mod ticket;
mod watchdog;
mod worker;

use std::any::Any;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{io, thread};

use futures::channel::oneshot;

use crate::Cause;
use queue::FairQueue;
pub(crate) use queue::Lane;
pub(crate) use ticket::Stop;
use ticket::{Failures, Reply, Ticket};

/// A stuck worker waits in the kernel, for a dead network share or a FIFO, and cannot be stopped.
/// Others take its place until there are this many. Then calls are refused.
const MAX_STUCK: usize = 16;
/// So that one sandbox's file system cannot get the others' calls refused.
const MAX_STUCK_IN_LANE: usize = 4;

/// The most calls that can be unfinished at once, stuck ones included.
pub(crate) fn max_threads(concurrency: usize) -> usize {
    concurrency.saturating_mul(2).saturating_add(MAX_STUCK)
}

/// What a call leaves behind.
pub(crate) struct Finished<T> {
    pub(crate) result: Result<T, Cause>,
    /// Dropped once the caller has the result, since wiping an instance's memory takes a while.
    pub(crate) remains: Box<dyn Any>,
}

pub(crate) struct Scheduler(Arc<Shared>);

struct Shared {
    concurrency: usize,
    /// Makes every running guest look at its [`Stop`].
    interrupt: Box<dyn Fn() + Send + Sync>,
    state: Mutex<State>,
    wake_worker: Condvar,
    wake_watchdog: Condvar,
}

#[derive(Default)]
struct State {
    waiting: FairQueue<Job>,
    running: Vec<Running>,
    /// Not counting the stuck ones.
    workers: usize,
    /// When the watchdog wakes next, if it will by itself.
    next_check: Option<Instant>,
    closed: bool,
}

struct Job {
    ticket: Arc<dyn Ticket>,
    timeout: Duration,
    work: Box<dyn FnOnce() -> Box<dyn Any> + Send>,
}

struct Running {
    lane: Lane,
    ticket: Arc<dyn Ticket>,
    timeout: Duration,
    phase: Phase,
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Working { deadline: Option<Instant> },
    Stopping { since: Instant },
    Stuck,
}

impl Scheduler {
    pub(crate) fn new(
        concurrency: usize,
        interrupt: impl Fn() + Send + Sync + 'static,
    ) -> io::Result<Self> {
        let shared = Arc::new(Shared {
            concurrency,
            interrupt: Box::new(interrupt),
            state: Mutex::default(),
            wake_worker: Condvar::new(),
            wake_watchdog: Condvar::new(),
        });
        let watched = shared.clone();
        thread::Builder::new()
            .name("view-image-watchdog".to_owned())
            .spawn(move || watchdog::run(&watched))?;
        Ok(Self(shared))
    }

    /// Runs `work` when it is this lane's turn. Dropping the future withdraws or stops it.
    pub(crate) async fn run<T: Send + 'static>(
        &self,
        lane: Lane,
        timeout: Duration,
        work: impl FnOnce(Stop) -> Finished<T> + Send + 'static,
    ) -> Result<T, Cause> {
        let (sender, receiver) = oneshot::channel();
        let reply = Arc::new(Reply::new(sender));
        let ticket: Arc<dyn Ticket> = reply.clone();
        let job = Job {
            ticket: ticket.clone(),
            timeout,
            work: Box::new(move || {
                let finished = work(reply.stop().clone());
                // A stopped call's trap is no news: the watchdog has the answer, if one is wanted.
                if !reply.stop().is_requested() {
                    reply.send(finished.result);
                }
                finished.remains
            }),
        };
        self.submit(lane, job);

        let mut withdrawal = Withdrawal {
            shared: &self.0,
            lane,
            ticket: Some(ticket),
        };
        let result = receiver.await;
        withdrawal.ticket = None;
        result.expect("the ticket kept the sender alive")
    }

    fn submit(&self, lane: Lane, job: Job) {
        let mut state = self.0.lock();
        state.waiting.push(lane, job);
        let failures = worker::hire(&self.0, &mut state);
        drop(state);
        self.0.wake_worker.notify_one();
        failures.deliver();
    }
}

impl Drop for Scheduler {
    /// Nothing is joined, so a stuck worker cannot hold up the program's exit.
    fn drop(&mut self) {
        self.0.lock().closed = true;
        self.0.wake_worker.notify_all();
        self.0.wake_watchdog.notify_one();
    }
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    fn stuck(&self) -> impl Iterator<Item = &Running> {
        self.running
            .iter()
            .filter(|call| call.phase == Phase::Stuck)
    }
}

/// Gives a call up if its future is dropped before the answer.
struct Withdrawal<'a> {
    shared: &'a Shared,
    lane: Lane,
    ticket: Option<Arc<dyn Ticket>>,
}

impl Drop for Withdrawal<'_> {
    fn drop(&mut self) {
        if let Some(ticket) = &self.ticket {
            ticket.stop().request();
            let mut state = self.shared.lock();
            if state
                .waiting
                .remove(self.lane, |job| Arc::ptr_eq(&job.ticket, ticket))
                .is_none()
            {
                self.shared.wake_watchdog.notify_one();
            }
        }
    }
}
