//! The guard on requests.

use std::fmt;
use std::sync::Arc;

use tracing::Instrument;

use super::{ConversationError, Tool, jobs, wit};
use crate::{Action, Change, Report};

/// The settings of one [`Tool::prepare`], beside the tool's.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PrepareOptions {
    /// The history was sent unguarded, so bound reasoning after the first edit is removed. Keep the
    /// result as the history from then on.
    pub repair: bool,
    /// The most tokens that the request's images may cost together. Default: no limit.
    pub image_tokens: Option<u32>,
}

/// A request that the provider accepts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Prepared {
    /// Its JSON.
    pub body: String,
    /// What changed and why.
    pub report: Report,
}

impl Tool {
    /// Makes the body of a request, in the tool's dialect, one that the provider accepts.
    ///
    /// Call it on every request, and keep the history as it was: then the output for earlier turns
    /// stays the same, and so prompt caches and signed reasoning hold.
    ///
    /// # Errors
    ///
    /// Fails if `request` is not JSON in that dialect. An image that cannot be shown is no error.
    pub async fn prepare(
        &self,
        request: &str,
        options: &PrepareOptions,
    ) -> Result<Prepared, ConversationError> {
        let guard = wit::Guard {
            repair: Some(options.repair),
            image_tokens: options.image_tokens,
            reads_files: Some(self.sandbox().reads_files()),
        };
        let span = tracing::info_span!("prepare", dialect = %self.dialect(), bytes = request.len());
        self.run_guard(request, guard).instrument(span).await
    }

    /// [`Tool::prepare`], blocking this thread.
    ///
    /// # Errors
    ///
    /// As for [`Tool::prepare`].
    pub fn prepare_blocking(
        &self,
        request: &str,
        options: &PrepareOptions,
    ) -> Result<Prepared, ConversationError> {
        pollster::block_on(self.prepare(request, options))
    }

    async fn run_guard(
        &self,
        request: &str,
        guard: wit::Guard,
    ) -> Result<Prepared, ConversationError> {
        let sandbox = self.sandbox();
        let shared = Arc::<str>::from(request);
        let (settings, text) = (self.0.guest_settings.clone(), shared.clone());
        let jobs = sandbox
            .converse(move |it| {
                it.guest
                    .call_plan_request(it.store, &settings, guard, &text)
            })
            .await?;
        let (outcomes, materials) = jobs::run(sandbox, request, jobs, false).await?;
        let settings = self.0.guest_settings.clone();
        let prepared = sandbox
            .converse(move |it| {
                it.guest
                    .call_prepare_request(it.store, &settings, guard, &shared, &outcomes)
            })
            .await?;
        Ok(Prepared {
            body: materials.join(&prepared.body)?,
            report: prepared.report,
        })
    }
}

/// A line for each change, then a summary.
impl fmt::Display for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        for change in &self.changes {
            writeln!(formatter, "{change}")?;
        }
        write!(
            formatter,
            "profile: {}, changes: {}, images: {}, image tokens: {}",
            self.profile,
            self.changes.len(),
            self.images,
            self.image_tokens
        )
    }
}

impl fmt::Display for Change {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let action = match self.action {
            Action::Lifted => "lifted an image",
            Action::Resolved => "resolved a reference",
            Action::Moved => "moved an image",
            Action::Relabelled => "relabelled an image",
            Action::Converted => "converted an image",
            Action::Replaced => "replaced an image with a note",
            Action::Removed => "removed an image",
            Action::ReasoningRemoved => "removed reasoning",
            Action::TurnAdded => "added a turn",
            Action::OverLimit => "warning",
        };
        write!(formatter, "{}: {action}: {}", self.place, self.reason)
    }
}
