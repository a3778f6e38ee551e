//! What a caller and its call share: a way to stop, and a way to answer.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use futures::channel::oneshot;

use crate::Cause;

/// Tells a running call that nobody waits for it any more.
#[derive(Clone, Default)]
pub(crate) struct Stop(Arc<AtomicBool>);

impl Stop {
    pub(crate) fn is_requested(&self) -> bool {
        self.0.load(Ordering::SeqCst)
    }

    pub(crate) fn request(&self) {
        self.0.store(true, Ordering::SeqCst);
    }
}

/// The way back to a caller, whatever it waits for.
pub(super) trait Ticket: Send + Sync {
    fn stop(&self) -> &Stop;
    fn fail(&self, cause: Cause);
}

pub(super) struct Reply<T> {
    stop: Stop,
    sender: Mutex<Option<oneshot::Sender<Result<T, Cause>>>>,
}

impl<T> Reply<T> {
    pub(super) fn new(sender: oneshot::Sender<Result<T, Cause>>) -> Self {
        Self {
            stop: Stop::default(),
            sender: Mutex::new(Some(sender)),
        }
    }

    /// The first result counts.
    pub(super) fn send(&self, result: Result<T, Cause>) {
        let sender = self
            .sender
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .take();
        if let Some(sender) = sender {
            let _ = sender.send(result);
        }
    }
}

impl<T: Send> Ticket for Reply<T> {
    fn stop(&self) -> &Stop {
        &self.stop
    }

    fn fail(&self, cause: Cause) {
        self.send(Err(cause));
    }
}

/// Errors to hand to callers once the lock is released, since waking one may run its code.
#[derive(Default)]
#[must_use]
pub(super) struct Failures(pub(super) Vec<(Arc<dyn Ticket>, Cause)>);

impl Failures {
    pub(super) fn deliver(self) {
        for (ticket, cause) in self.0 {
            ticket.fail(cause);
        }
    }
}
