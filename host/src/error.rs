//! Why an image was not shown, and why an engine or a sandbox could not be made.

use std::io;
use std::path::PathBuf;
use std::time::Duration;

use wasmtime::Trap;

use crate::bindings::types::{self, Fault};

/// Why an image was not shown. It displays as one line for the model, with the next step.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    cause: Cause,
    message: String,
}

/// The cause of an [`Error`], with its facts.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cause {
    /// Something is wrong with the path, the file or the options.
    Fault(Fault),
    /// The call ran for longer than this.
    Timeout(Duration),
    /// The call needed more than this many bytes, or more than the system would give.
    OutOfMemory(u64),
    /// A component trapped or gave an answer that is not valid. Holds the details, for a log.
    Crashed(String),
    /// Too many earlier calls are still waiting for a file system that does not answer.
    Stalled,
}

impl Error {
    /// The cause's name: a case of the WIT's `fault`, such as `not-found`, or else `timeout`,
    /// `out-of-memory`, `crashed` or `stalled`.
    pub fn kind(&self) -> &'static str {
        match &self.cause {
            Cause::Fault(fault) => match fault {
                Fault::NotFound(_) => "not-found",
                Fault::OutsideRoots(_) => "outside-roots",
                Fault::IsDirectory(_) => "is-directory",
                Fault::NotAFile => "not-a-file",
                Fault::InvalidPath => "invalid-path",
                Fault::Unreadable => "unreadable",
                Fault::Empty => "empty",
                Fault::NotAnImage(_) => "not-an-image",
                Fault::UnsupportedFormat(_) => "unsupported-format",
                Fault::NeedsFullDecoders(_) => "needs-full-decoders",
                Fault::Corrupt => "corrupt",
                Fault::TooManyBytes(_) => "too-many-bytes",
                Fault::TooManyPixels(_) => "too-many-pixels",
                Fault::OutOfMemory(_) => "out-of-memory",
                Fault::TooComplex(_) => "too-complex",
                Fault::NeedsPassword => "needs-password",
                Fault::BadRegion(_) => "bad-region",
                Fault::NoSuchPage(_) => "no-such-page",
                Fault::InvalidOptions => "invalid-options",
            },
            Cause::Timeout(_) => "timeout",
            Cause::OutOfMemory(_) => "out-of-memory",
            Cause::Crashed(_) => "crashed",
            Cause::Stalled => "stalled",
        }
    }

    /// The cause, with its facts.
    pub fn cause(&self) -> &Cause {
        &self.cause
    }

    /// What is wrong with the input, unless the host stopped the call.
    pub fn fault(&self) -> Option<&Fault> {
        match &self.cause {
            Cause::Fault(fault) => Some(fault),
            _ => None,
        }
    }

    /// Adds `hint` to the refusal of a path outside the roots.
    pub(crate) fn with_access_hint(mut self, hint: Option<&str>) -> Self {
        if let (Some(Fault::OutsideRoots(_)), Some(hint)) = (self.fault(), hint) {
            self.message = format!("{} {hint}", self.message);
        }
        self
    }

    /// The error for a call about `name` that the host stopped.
    pub(crate) fn stopped(name: Option<&str>, cause: Cause) -> Self {
        let problem = match &cause {
            Cause::Timeout(limit) => format!(
                "showing it took longer than the limit of {limit:?}. Save a smaller copy and view that."
            ),
            Cause::OutOfMemory(limit) => format!(
                "showing it needs more memory than there is (the limit is {limit} bytes). \
                 Save a smaller copy and view that."
            ),
            Cause::Stalled => "the file system is not answering. Try again later.".to_owned(),
            Cause::Crashed(_) | Cause::Fault(_) => {
                "the decoder failed on it. It may be damaged: save it again as PNG or JPEG."
                    .to_owned()
            }
        };
        Self::about(name, cause, &problem)
    }

    /// The same for a file that is known to be in `format`.
    pub(crate) fn stopped_in(format: &str, name: Option<&str>, cause: Cause) -> Self {
        // rav1d panics as it reports damaged pixel data, and a guest cannot catch a panic:
        // https://github.com/memorysafety/rav1d/issues/1497
        let panic = Trap::UnreachableCodeReached.to_string();
        match &cause {
            Cause::Crashed(details) if format == "AVIF" && details.contains(&panic) => {
                let problem = "the AVIF file is damaged: its pixels do not decode. \
                               Save or download it again.";
                Self::about(name, Cause::Fault(Fault::Corrupt), problem)
            }
            _ => Self::stopped(name, cause),
        }
    }

    /// The error for a remote `path` whose source was waited for until `limit`.
    pub(crate) fn unanswered(path: &str, limit: Duration) -> Self {
        let problem =
            format!("the sandbox did not hand it over within {limit:?}. Try again later.");
        Self::about(Some(path), Cause::Timeout(limit), &problem)
    }

    fn about(name: Option<&str>, cause: Cause, problem: &str) -> Self {
        const MAX_NAME_BYTES: usize = 1024;
        let message = match name {
            // `Debug` escapes quotes, line breaks and control characters.
            Some(name) => format!(
                "{:?}: {problem}",
                &name[..name.floor_char_boundary(MAX_NAME_BYTES)]
            ),
            None => format!("Image: {problem}"),
        };
        Self { cause, message }
    }
}

impl From<types::Error> for Error {
    fn from(error: types::Error) -> Self {
        Self {
            cause: Cause::Fault(error.kind),
            message: error.message,
        }
    }
}

/// Why an engine or a sandbox could not be made. It is for the operator and may name host paths.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SetupError {
    /// A directory is missing, is no directory, or cannot be opened.
    #[error("cannot open the directory {path:?}: {error}")]
    Directory {
        /// As it was given.
        path: PathBuf,
        /// What the system said.
        error: io::Error,
    },
    /// A mount's name, or a remote root, is not an absolute path, or holds `..`.
    #[error(
        "cannot mount a directory as {0:?}: give an absolute path without `..`, such as \"/workspace\""
    )]
    MountName(String),
    /// Two different directories were given this name.
    #[error("two different directories are both called {0:?}")]
    DuplicateName(String),
    /// A sandbox was given local directories and a remote source.
    #[error("a sandbox is either local or remote: make one for each")]
    LocalAndRemote,
    /// wasmtime cannot run the components on this machine.
    #[error("cannot start the WebAssembly runtime: {0:#}")]
    Runtime(wasmtime::Error),
}
