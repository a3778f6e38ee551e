//! The one way by which every image reaches the decoders.

use tracing::field::Empty;

use super::Sandbox;
use crate::bindings::types;
use crate::call::{Call, Input};
use crate::{Error, Fault, View};

/// Where an image is.
pub(crate) enum Origin<'a> {
    Path(&'a str),
    /// With a name for the text.
    Bytes(Option<&'a str>, Vec<u8>),
    Base64(&'a str),
}

pub(crate) struct Job<'a> {
    pub(crate) origin: Origin<'a>,
    pub(crate) options: types::Options,
    pub(crate) wants_digest: bool,
}

pub(crate) struct Viewed {
    pub(crate) view: View,
    /// Of the image's content, in hexadecimal, if it was wanted.
    pub(crate) digest: Option<String>,
}

impl Sandbox {
    pub(crate) fn reads_files(&self) -> bool {
        self.roots().next().is_some()
    }

    pub(crate) fn memory_bytes(&self) -> u64 {
        self.limits.memory_bytes
    }

    pub(crate) async fn run_job(&self, job: Job<'_>) -> Result<Viewed, Error> {
        let name = match job.origin {
            Origin::Path(path) => Some(path),
            Origin::Bytes(name, _) => name,
            Origin::Base64(_) => None,
        };
        let span = tracing::info_span!(
            "view",
            ?name,
            pictures = Empty,
            tokens = Empty,
            error = Empty
        );
        let result = tracing::Instrument::instrument(self.run(name, job), span.clone()).await;
        match &result {
            Ok(Viewed { view, .. }) => {
                let tokens = view
                    .pictures
                    .iter()
                    .map(|picture| u64::from(picture.tokens));
                span.record("pictures", view.pictures.len())
                    .record("tokens", tokens.sum::<u64>())
            }
            Err(error) => span.record("error", error.kind()),
        };
        result.map_err(|error| error.with_access_hint(self.access_hint.as_deref()))
    }

    async fn run(&self, name: Option<&str>, job: Job<'_>) -> Result<Viewed, Error> {
        let mut options = job.options;
        // Held until a remote file has been shown.
        let _fetch_permit;
        let input = match (job.origin, &self.remote) {
            (Origin::Path(path), None) => {
                options.home.clone_from(&self.roots.home);
                options
                    .working_directory
                    .clone_from(&self.roots.working_directory);
                options.aliases = Some(self.roots.aliases.clone());
                Input::Path(path.to_owned(), self.roots.clone())
            }
            (Origin::Path(path), Some(remote)) => {
                _fetch_permit = remote.fetches.acquire().await;
                let (name, bytes) = remote.fetch(self, path, &options).await?;
                Input::Bytes(Some(name), bytes.into())
            }
            (Origin::Bytes(name, bytes), _) => Input::Bytes(name.map(String::from), bytes.into()),
            (Origin::Base64(text), _) => Input::Base64(text.into()),
        };
        let stopped = |cause| Error::stopped(name, cause);
        let library = || self.engine.loader.library();
        let call = Call {
            programs: library().programs.get().await.map_err(stopped)?,
            cache: self.engine.results.clone(),
            input,
            options,
            wants_digest: job.wants_digest,
            memory_bytes: self.limits.memory_bytes,
        };
        let attempt = |call: Call| {
            let scheduler = &self.engine.scheduler;
            scheduler.run(self.lane, self.limits.timeout, |stop| call.run(stop))
        };
        let (mut answer, mut digest) = attempt(call.clone()).await.map_err(stopped)?;
        if let Err(error) = &answer
            && let Fault::NeedsFullDecoders(format) = &error.kind
        {
            let programs = library().full_programs.get().await.map_err(stopped)?;
            let ended = attempt(Call { programs, ..call }).await;
            (answer, digest) = ended.map_err(|cause| Error::stopped_in(format, name, cause))?;
        }
        Ok(Viewed {
            view: answer?,
            digest,
        })
    }
}
