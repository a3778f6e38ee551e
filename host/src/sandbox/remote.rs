//! Files in a container or on another machine. `files` decides what to ask for, and this asks.

use std::pin::{Pin, pin};
use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{fmt, io};

use futures::future::{Either, join_all, select};
use futures_timer::Delay;
use tokio::sync::Semaphore;

use super::Sandbox;
use crate::Error;
use crate::bindings::remote::{Entry, Fact, Finding, Step};
use crate::bindings::types;
use crate::call::Question;

/// How many of a sandbox's files may be on their way or waiting to be shown, which bounds the memory
/// that they take. It is one tool call's worth.
pub(super) const MAX_FETCHES: usize = 8;

/// Hands over the files of a container or another machine. See [`SandboxBuilder::remote`].
///
/// It is given only absolute paths inside the roots, free of `.` and `..`. The rest of a path is the
/// model's text, so never put one in a shell command unquoted. Its futures are dropped once a call has
/// waited for them as long as the sandbox's timeout, so they must not block their thread.
///
/// [`SandboxBuilder::remote`]: crate::SandboxBuilder::remote
pub trait Remote: Send + Sync + 'static {
    /// The contents of the file at `path`. More than `max_bytes` are refused, so the reading may
    /// stop one byte after that.
    fn read(
        &self,
        path: &str,
        max_bytes: u64,
    ) -> impl Future<Output = Result<Vec<u8>, RemoteError>> + Send;

    /// The entries of the directory at `path`. Without this, there are no look-alike names, close
    /// matches or lists of a directory's images.
    fn list(&self, path: &str) -> impl Future<Output = Result<Vec<Entry>, RemoteError>> + Send {
        let _ = path;
        async { Err(io::Error::from(io::ErrorKind::Unsupported).into()) }
    }
}

/// Why a [`Remote`] has nothing to hand over.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RemoteError {
    /// The model is told of `NotFound`, `IsADirectory` and `PermissionDenied`. Of any other error
    /// it learns only that there was one, and the details go to `tracing`.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The path goes through symbolic links, and is really this absolute path, which is then checked
    /// against the roots. A source that follows links without saying so must confine them itself.
    #[error("the path leads to {0:?}")]
    LeadsTo(String),
    /// The file has this many bytes, which is too many.
    #[error("the file has {0} bytes")]
    TooLarge(u64),
}

type Reply<'a, T> = Pin<Box<dyn Future<Output = Result<T, RemoteError>> + Send + 'a>>;

/// [`Remote`] as a trait object.
pub(super) trait AnyRemote: Send + Sync {
    fn read<'a>(&'a self, path: &'a str, max_bytes: u64) -> Reply<'a, Vec<u8>>;
    fn list<'a>(&'a self, path: &'a str) -> Reply<'a, Vec<Entry>>;
}

impl<T: Remote> AnyRemote for T {
    fn read<'a>(&'a self, path: &'a str, max_bytes: u64) -> Reply<'a, Vec<u8>> {
        Box::pin(Remote::read(self, path, max_bytes))
    }

    fn list<'a>(&'a self, path: &'a str) -> Reply<'a, Vec<Entry>> {
        Box::pin(Remote::list(self, path))
    }
}

#[derive(Clone)]
pub(super) struct RemoteRoots {
    pub(super) source: Arc<dyn AnyRemote>,
    pub(super) names: Vec<String>,
    pub(super) home: Option<String>,
    pub(super) working_directory: Option<String>,
    pub(super) fetches: Arc<Semaphore>,
}

impl fmt::Debug for RemoteRoots {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.names.fmt(formatter)
    }
}

impl RemoteRoots {
    /// The name and the contents of the file that `path` means.
    pub(super) async fn fetch(
        &self,
        sandbox: &Sandbox,
        path: &str,
        options: &types::Options,
    ) -> Result<(String, Vec<u8>), Error> {
        let mut question = Question {
            path: path.to_owned(),
            roots: self.names.clone(),
            known: Vec::new(),
            options: types::Options {
                home: self.home.clone(),
                working_directory: self.working_directory.clone(),
                ..options.clone()
            },
        };
        let mut patience = Patience(sandbox.limits.timeout);
        let silent = || Error::unanswered(path, sandbox.limits.timeout);
        loop {
            match next_step(sandbox, question.clone()).await? {
                Step::ReadFile(file) => {
                    let read = self.source.read(&file.path, file.max_bytes);
                    let finding = match patience.wait(read).await.ok_or_else(silent)? {
                        // The decoders refuse too many bytes too, but only once they hold a copy.
                        Ok(bytes) if bytes.len() as u64 > file.max_bytes => {
                            Finding::TooLarge(bytes.len() as u64)
                        }
                        Ok(bytes) => return Ok((file.name, bytes)),
                        Err(error) => finding(&file.path, error),
                    };
                    question.known.push(Fact {
                        path: file.path,
                        finding,
                    });
                }
                Step::ListDirectories(paths) => {
                    let listings = join_all(paths.into_iter().map(|path| self.list(path)));
                    let facts = patience.wait(listings).await.ok_or_else(silent)?;
                    question.known.extend(facts);
                }
            }
        }
    }

    async fn list(&self, path: String) -> Fact {
        let finding = match self.source.list(&path).await {
            Ok(entries) => Finding::Entries(entries),
            Err(error) => match finding(&path, error) {
                finding @ (Finding::Missing | Finding::LeadsTo(_)) => finding,
                _ => Finding::Unlisted,
            },
        };
        Fact { path, finding }
    }
}

/// How much longer a call waits for the source, over all its steps.
struct Patience(Duration);

impl Patience {
    async fn wait<T>(&mut self, answer: impl Future<Output = T>) -> Option<T> {
        /// The timer cannot add much more than this to the clock.
        const FOR_EVER: Duration = Duration::from_secs(365 * 24 * 3600);
        let start = Instant::now();
        match select(pin!(answer), Delay::new(self.0.min(FOR_EVER))).await {
            Either::Left((answer, _)) => {
                self.0 = self.0.saturating_sub(start.elapsed());
                Some(answer)
            }
            Either::Right(_) => None,
        }
    }
}

async fn next_step(sandbox: &Sandbox, question: Question) -> Result<Step, Error> {
    let (engine, limits, path) = (&sandbox.engine, sandbox.limits, question.path.clone());
    let stopped = |cause| Error::stopped(Some(&path), cause);
    let programs = engine.loader.library().programs.get().await;
    let programs = programs.map_err(stopped)?;
    let ask = move |stop| question.ask(&programs, limits.memory_bytes, stop);
    let answer = engine.scheduler.run(sandbox.lane, limits.timeout, ask);
    Ok(answer.await.map_err(stopped)??)
}

fn finding(path: &str, error: RemoteError) -> Finding {
    match error {
        RemoteError::LeadsTo(target) => Finding::LeadsTo(target),
        RemoteError::TooLarge(bytes) => Finding::TooLarge(bytes),
        RemoteError::Io(error) => match error.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => Finding::Missing,
            io::ErrorKind::IsADirectory => Finding::Directory,
            io::ErrorKind::PermissionDenied => Finding::Denied,
            io::ErrorKind::Unsupported => Finding::Failed,
            _ => {
                tracing::warn!(?path, %error, "the remote sandbox failed");
                Finding::Failed
            }
        },
    }
}
