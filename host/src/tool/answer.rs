//! Answers a model's tool calls.

use std::sync::Arc;

use serde_json::Value;
use tracing::Instrument;

use super::jobs::{self, Materials};
use super::{ConversationError, Tool, parse, wit};
use crate::{CallState, Picture, Retention, ToolCall};

/// The results of a round of tool calls.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Answer {
    /// What to append to the history, in the tool's dialect. For MCP, a result for each call.
    pub messages: Vec<Value>,
    /// The same in no dialect: one for each call.
    pub replies: Vec<Reply>,
}

/// The result of one tool call.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reply {
    /// Nothing that was asked for could be shown, or the other tool failed.
    pub is_error: bool,
    /// In reading order.
    pub parts: Vec<Part>,
    /// How many images were shown.
    pub shown: u32,
    /// How many were asked for and not shown.
    pub failed: u32,
}

/// A part of a [`Reply`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Part {
    /// Words for the model.
    Text(String),
    /// A picture, which the text before it labels.
    Picture(Picture),
}

impl Reply {
    /// Its pictures, in order.
    pub fn pictures(&self) -> impl Iterator<Item = &Picture> {
        self.parts.iter().filter_map(|part| match part {
            Part::Picture(picture) => Some(picture),
            Part::Text(_) => None,
        })
    }

    fn new(reply: wit::Reply, materials: &Materials) -> Result<Self, ConversationError> {
        let parts = reply.parts.into_iter().map(|part| match part {
            wit::Part::Text(text) => Ok(Part::Text(text)),
            wit::Part::Picture(wit::Attachment { picture, data }) => {
                let data = materials.join(&[data])?;
                Ok(Part::Picture(Picture { data, ..picture }))
            }
        });
        Ok(Self {
            is_error: reply.is_error,
            parts: parts.collect::<Result<_, _>>()?,
            shown: reply.shown,
            failed: reply.failed,
        })
    }
}

impl ToolCall {
    /// A call of this tool, with its arguments as the model wrote them.
    pub fn arguments(
        id: impl Into<String>,
        name: impl Into<String>,
        json: impl Into<String>,
    ) -> Self {
        Self::new(id.into(), name.into(), CallState::Arguments(json.into()))
    }

    /// A call of another tool, with the text that it returned. Images in it become pictures.
    pub fn output(id: impl Into<String>, name: impl Into<String>, text: impl Into<String>) -> Self {
        Self::new(id.into(), name.into(), CallState::Output(text.into()))
    }

    /// The same for a tool that failed.
    pub fn failed(id: impl Into<String>, name: impl Into<String>, text: impl Into<String>) -> Self {
        Self::new(id.into(), name.into(), CallState::Failed(text.into()))
    }

    fn new(id: String, name: String, state: CallState) -> Self {
        Self { id, name, state }
    }
}

impl Tool {
    /// Answers all the tool calls of one turn of the model, in order. Their images are viewed in
    /// parallel.
    ///
    /// Pass the other tools' results too: most providers want a round's results side by side.
    ///
    /// # Errors
    ///
    /// Fails only if the round itself passes a limit of the sandbox. Wrong arguments and images
    /// that cannot be shown are replies.
    pub async fn answer(&self, calls: &[ToolCall]) -> Result<Answer, ConversationError> {
        let span = tracing::info_span!("answer", tool = self.name(), calls = calls.len());
        self.run_round(calls.into()).instrument(span).await
    }

    /// Answers a round that is one call of this tool.
    ///
    /// # Errors
    ///
    /// As for [`Tool::answer`].
    pub async fn call(&self, id: &str, arguments: &str) -> Result<Answer, ConversationError> {
        self.answer(&[ToolCall::arguments(id, self.name(), arguments)])
            .await
    }

    /// [`Tool::answer`], blocking this thread.
    ///
    /// # Errors
    ///
    /// As for [`Tool::answer`].
    pub fn answer_blocking(&self, calls: &[ToolCall]) -> Result<Answer, ConversationError> {
        pollster::block_on(self.answer(calls))
    }

    /// [`Tool::call`], blocking this thread.
    ///
    /// # Errors
    ///
    /// As for [`Tool::answer`].
    pub fn call_blocking(&self, id: &str, arguments: &str) -> Result<Answer, ConversationError> {
        pollster::block_on(self.call(id, arguments))
    }

    async fn run_round(&self, calls: Arc<[ToolCall]>) -> Result<Answer, ConversationError> {
        let sandbox = self.sandbox();
        let (settings, planned) = (self.0.guest_settings.clone(), calls.clone());
        let jobs = sandbox
            .converse(move |it| it.guest.call_plan_round(it.store, &settings, &planned))
            .await?;
        let wants_digests = self.settings().retention != Retention::Keep;
        let (outcomes, materials) = jobs::run(sandbox, "", jobs, wants_digests).await?;
        let settings = self.0.guest_settings.clone();
        let answer = sandbox
            .converse(move |it| {
                it.guest
                    .call_answer_round(it.store, &settings, &calls, &outcomes)
            })
            .await?;
        let replies = answer.replies.into_iter();
        Ok(Answer {
            messages: parse(&materials.join(&answer.messages)?)?,
            replies: replies
                .map(|reply| Reply::new(reply, &materials))
                .collect::<Result<_, _>>()?,
        })
    }
}
