//! Why a request is not served, and the status that says so.

use serde_json::{Value, json};
use shared::types::{Error, Fault};

use crate::response::Response;

pub struct Refusal {
    status: u16,
    pub kind: &'static str,
    pub message: String,
}

impl Refusal {
    pub fn new(status: u16, kind: &'static str, message: impl Into<String>) -> Self {
        Self {
            status,
            kind,
            message: message.into(),
        }
    }

    pub fn invalid_options(message: impl Into<String>) -> Self {
        Self::new(400, "invalid-options", message)
    }

    pub fn invalid_request(message: impl Into<String>) -> Self {
        Self::new(400, "invalid-request", message)
    }

    /// Answers with `object`, and the error as a member of it.
    pub fn added_to(self, mut object: Value) -> Response {
        object["error"] = json!({"kind": self.kind, "message": self.message});
        Response::json(self.status, object)
    }
}

impl From<Refusal> for Response {
    fn from(refusal: Refusal) -> Self {
        refusal.added_to(json!({}))
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        let (status, kind) = match error.kind {
            Fault::InvalidOptions => (400, "invalid-options"),
            Fault::Empty => (400, "empty"),
            Fault::TooManyBytes(_) => (413, "too-many-bytes"),
            Fault::TooManyPixels(_) => (413, "too-many-pixels"),
            Fault::OutOfMemory(_) => (413, "out-of-memory"),
            Fault::TooComplex(_) => (413, "too-complex"),
            Fault::NotAnImage(_) => (415, "not-an-image"),
            Fault::UnsupportedFormat(_) => (415, "unsupported-format"),
            Fault::NeedsFullDecoders(_) => (415, "needs-full-decoders"),
            Fault::Corrupt => (422, "corrupt"),
            Fault::NeedsPassword => (422, "needs-password"),
            Fault::BadRegion(_) => (422, "bad-region"),
            Fault::NoSuchPage(_) => (422, "no-such-page"),
            // Only `files` knows of paths.
            Fault::NotFound(_)
            | Fault::OutsideRoots(_)
            | Fault::IsDirectory(_)
            | Fault::NotAFile
            | Fault::InvalidPath
            | Fault::Unreadable => (500, "crashed"),
        };
        Self::new(status, kind, error.message)
    }
}
