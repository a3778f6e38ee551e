#![doc = include_str!("../../README.md")]

mod agent;
pub mod bindings;
mod call;
pub mod components;
mod engine;
mod error;
mod options;
mod points;
mod sandbox;
mod schedule;
mod tool;
mod usage;

pub use agent::{AgentSetup, BindError, Bound, ToolProvider, Warning};
pub use bindings::conversation::{
    Action, CallState, Change, Dialect, Fitted, Report, Retention, ToolCall,
};
pub use bindings::remote::{Entry, EntryKind};
pub use bindings::types::{Detail, Excess, Fault, Picture, Region, Size, Source, View};
pub use call::cache::CacheStats;
pub use engine::{Engine, EngineBuilder};
pub use error::{Cause, Error, SetupError};
pub use options::{Limits, Options};
pub use sandbox::remote::{Remote, RemoteError};
pub use sandbox::{Sandbox, SandboxBuilder};
pub use tool::{
    Answer, ConversationError, Part, PrepareOptions, Prepared, Reply, Tool, ToolSettings,
};
pub use usage::Usage;

/// The reference for embedding, here so that its examples are tested.
#[cfg(doctest)]
#[doc = include_str!("../../docs/embedding.md")]
struct EmbeddingGuide;

#[cfg(doctest)]
#[doc = include_str!("../../docs/conversation.md")]
struct ConversationGuide;
