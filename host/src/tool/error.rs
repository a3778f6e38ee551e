//! Why a tool could not be made, or could not do its work.

use crate::Cause;

/// A failure for the operator. What a model gets wrong is a [`Reply`](crate::Reply), never this.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ConversationError {
    /// A setting or the request is not valid. Holds one line that says how.
    #[error("{0}")]
    Invalid(String),
    /// The work passed a limit of the sandbox, or the component failed.
    #[error("the conversation could not be processed: {}", explain(.0))]
    Stopped(Cause),
}

impl ConversationError {
    pub(super) fn crashed(details: impl ToString) -> Self {
        Self::Stopped(Cause::Crashed(details.to_string()))
    }
}

fn explain(cause: &Cause) -> String {
    match cause {
        Cause::Timeout(limit) => format!("it took longer than the limit of {limit:?}"),
        Cause::OutOfMemory(limit) => format!("it needs more than {limit} bytes of memory"),
        Cause::Crashed(details) => details.clone(),
        Cause::Stalled => "earlier calls are still waiting for a file system".to_owned(),
        Cause::Fault(fault) => format!("{fault:?}"),
    }
}
