//! Runs the jobs of a plan, and joins the pieces of an answer.

use std::mem;

use futures::{StreamExt, TryStreamExt, stream};

use super::{ConversationError, wit};
use crate::sandbox::job::{Job, Origin, Viewed};
use crate::{Cause, Sandbox};

/// More than can run at once, and few enough that waiting jobs hold little.
const MAX_STARTED: usize = 32;

/// The pictures stay here while the component gets the rest of each outcome.
pub(super) struct Materials<'a> {
    request: &'a str,
    /// By job, then by picture.
    data: Vec<Vec<String>>,
}

pub(super) async fn run<'a>(
    sandbox: &Sandbox,
    request: &'a str,
    jobs: Vec<wit::Job>,
    wants_digests: bool,
) -> Result<(Vec<wit::Outcome>, Materials<'a>), ConversationError> {
    let started = stream::iter(jobs)
        .enumerate()
        .map(|(index, job)| async move {
            let done = run_one(sandbox, request, job, wants_digests).await;
            done.map(|done| (index, done))
        });
    // A small file can make a large picture, and a request can hold any number of them.
    let (limit, mut held) = (sandbox.memory_bytes(), 0);
    let kept = started.buffer_unordered(MAX_STARTED).map(move |done| {
        let (index, (outcome, data)) = done?;
        held += data.iter().map(|data| data.len() as u64).sum::<u64>();
        if held > limit {
            return Err(ConversationError::Stopped(Cause::OutOfMemory(limit)));
        }
        Ok((index, (outcome, data)))
    });
    let mut done: Vec<_> = kept.try_collect().await?;
    done.sort_by_key(|(index, _)| *index);
    let (outcomes, data) = done.into_iter().map(|(_, done)| done).unzip();
    Ok((outcomes, Materials { request, data }))
}

async fn run_one(
    sandbox: &Sandbox,
    request: &str,
    job: wit::Job,
    wants_digests: bool,
) -> Result<(wit::Outcome, Vec<String>), ConversationError> {
    let origin = match &job.origin {
        wit::Origin::Path(path) => Origin::Path(path),
        wit::Origin::Span(span) => Origin::Base64(slice(request, *span)?),
        wit::Origin::Base64(text) => Origin::Base64(text),
    };
    let job = Job {
        origin,
        options: job.options,
        wants_digest: wants_digests || job.digest.is_some(),
    };
    Ok(match sandbox.run_job(job).await {
        Ok(Viewed { mut view, digest }) => {
            let pictures = view.pictures.iter_mut();
            let data: Vec<_> = pictures
                .map(|picture| mem::take(&mut picture.data))
                .collect();
            let viewed = wit::Viewed {
                view,
                lengths: data.iter().map(|data| data.len() as u32).collect(),
                digest,
            };
            (Ok(viewed), data)
        }
        Err(error) => {
            let failure = wit::Failure {
                kind: error.kind().to_owned(),
                message: error.to_string(),
            };
            (Err(failure), Vec::new())
        }
    })
}

impl Materials<'_> {
    pub(super) fn join(&self, pieces: &[wit::Piece]) -> Result<String, ConversationError> {
        let texts = pieces.iter().map(|piece| match piece {
            wit::Piece::Text(text) => Ok(text.as_str()),
            wit::Piece::Span(span) => slice(self.request, *span),
            wit::Piece::Data(index) => (self.data.get(index.job as usize))
                .and_then(|pictures| pictures.get(index.picture as usize))
                .map(String::as_str)
                .ok_or_else(|| ConversationError::crashed("a piece names no picture")),
        });
        Ok(texts.collect::<Result<Vec<_>, _>>()?.concat())
    }
}

fn slice(request: &str, span: wit::Span) -> Result<&str, ConversationError> {
    request
        .get(span.start as usize..span.end as usize)
        .ok_or_else(|| ConversationError::crashed("a span is not in the request"))
}
