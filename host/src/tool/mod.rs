//! The tool as an agent uses it: its definition, its answers, and the guard on requests.

mod answer;
mod error;
mod jobs;
mod prepare;
mod settings;

use std::sync::Arc;

use serde_json::Value;

use crate::bindings::conversation as wit;
use crate::{Dialect, Fitted, Sandbox, Size};
pub use answer::{Answer, Part, Reply};
pub use error::ConversationError;
pub use prepare::{PrepareOptions, Prepared};
pub use settings::ToolSettings;

/// The tool, for one sandbox and one dialect. It keeps no state, and is cheap to clone.
///
/// Each async method has a blocking twin.
#[derive(Clone, Debug)]
pub struct Tool(Arc<Inner>);

#[derive(Debug)]
struct Inner {
    sandbox: Sandbox,
    settings: ToolSettings,
    guest_settings: wit::Settings,
    described: wit::Definition,
    schema: Value,
    definition: Value,
}

impl Tool {
    /// Checks the settings and makes the tool.
    ///
    /// An engine's first tool blocks while a component is loaded, or compiled if it is not cached.
    ///
    /// # Errors
    ///
    /// Fails if a setting or the profile is not valid.
    pub fn new(
        sandbox: &Sandbox,
        dialect: Dialect,
        settings: ToolSettings,
    ) -> Result<Self, ConversationError> {
        let guest_settings = settings.for_guest(sandbox, dialect);
        let asked = guest_settings.clone();
        let define = sandbox.converse(move |it| it.guest.call_define(it.store, &asked));
        let described = pollster::block_on(define)?;
        Ok(Self(Arc::new(Inner {
            sandbox: sandbox.clone(),
            settings,
            guest_settings,
            schema: parse(&described.schema)?,
            definition: parse(&described.json)?,
            described,
        })))
    }

    /// Where it reads files.
    pub fn sandbox(&self) -> &Sandbox {
        &self.0.sandbox
    }

    /// The format of its definition, messages and requests.
    pub fn dialect(&self) -> Dialect {
        self.0.guest_settings.dialect
    }

    /// The settings that it was made with.
    pub fn settings(&self) -> &ToolSettings {
        &self.0.settings
    }

    /// The name by which the model calls it.
    pub fn name(&self) -> &str {
        &self.0.described.name
    }

    /// What the model is told that it does.
    pub fn description(&self) -> &str {
        &self.0.described.description
    }

    /// The JSON Schema of its arguments.
    pub fn schema(&self) -> &Value {
        &self.0.schema
    }

    /// An element for the request's list of tools.
    pub fn definition(&self) -> &Value {
        &self.0.definition
    }

    /// Advice for the system prompt.
    pub fn guidance(&self) -> &str {
        &self.0.described.guidance
    }

    /// The longest request that [`Tool::prepare`] takes.
    pub fn max_request_bytes(&self) -> usize {
        self.0.described.max_request_bytes as usize
    }

    /// The size at which an image of this size is shown as one picture, such as the display size
    /// for a computer-use tool. Only a limit on bytes or tokens makes it smaller.
    ///
    /// # Errors
    ///
    /// Fails if a side is 0.
    pub async fn fit(&self, source: Size) -> Result<Fitted, ConversationError> {
        let settings = self.0.guest_settings.clone();
        self.sandbox()
            .converse(move |it| it.guest.call_fit(it.store, &settings, source))
            .await
    }

    /// [`Tool::fit`], blocking this thread.
    ///
    /// # Errors
    ///
    /// As for [`Tool::fit`].
    pub fn fit_blocking(&self, source: Size) -> Result<Fitted, ConversationError> {
        pollster::block_on(self.fit(source))
    }
}

fn parse<T: serde::de::DeserializeOwned>(json: &str) -> Result<T, ConversationError> {
    serde_json::from_str(json).map_err(ConversationError::crashed)
}
