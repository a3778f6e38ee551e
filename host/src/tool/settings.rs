//! What a caller can choose for a tool, and the names of those choices.

use std::fmt;
use std::str::FromStr;

use super::{ConversationError, wit};
use crate::{Dialect, Options, Retention, Sandbox};

/// The settings of a [`Tool`](crate::Tool). Every field has a default.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ToolSettings {
    /// Default: `view_image`.
    pub name: Option<String>,
    /// Replaces the description that the model reads.
    pub description: Option<String>,
    /// The most paths shown by one call. Default: 8.
    pub max_paths: Option<u32>,
    /// How images are shown. The limits on pictures, tokens and bytes are for a whole call, and the
    /// region and pages are always the model's. With no profile here or in the sandbox, a request's
    /// model decides, and else the dialect.
    pub options: Options,
    /// How long the images from tools stay in the requests.
    pub retention: Retention,
    /// Leaves images in other tools' text as they are.
    pub no_lifting: bool,
    /// Does so for the tools with these names.
    pub no_lifting_for: Vec<String>,
}

impl ToolSettings {
    pub(super) fn for_guest(&self, sandbox: &Sandbox, dialect: Dialect) -> wit::Settings {
        wit::Settings {
            dialect,
            name: self.name.clone(),
            description: self.description.clone(),
            max_paths: self.max_paths,
            options: Some(sandbox.guest_options(&self.options)),
            retention: Some(self.retention),
            lifting: Some(!self.no_lifting),
            lifting_exempt: Some(self.no_lifting_for.clone()),
        }
    }
}

impl Dialect {
    /// Every dialect.
    pub const ALL: [Self; 7] = [
        Self::OpenaiChat,
        Self::OpenaiResponses,
        Self::Anthropic,
        Self::Gemini,
        Self::Bedrock,
        Self::Ollama,
        Self::Mcp,
    ];
}

impl fmt::Display for Dialect {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(match self {
            Self::OpenaiChat => "openai-chat",
            Self::OpenaiResponses => "openai-responses",
            Self::Anthropic => "anthropic",
            Self::Gemini => "gemini",
            Self::Bedrock => "bedrock",
            Self::Ollama => "ollama",
            Self::Mcp => "mcp",
        })
    }
}

impl FromStr for Dialect {
    type Err = ConversationError;

    fn from_str(name: &str) -> Result<Self, ConversationError> {
        let names = Self::ALL.map(|dialect| dialect.to_string());
        let index = names.iter().position(|known| known == name);
        index.map(|index| Self::ALL[index]).ok_or_else(|| {
            ConversationError::Invalid(format!("the dialects are {}", names.join(", ")))
        })
    }
}

impl Default for Retention {
    fn default() -> Self {
        Self::Keep
    }
}

/// Reads `keep`, `last:N` or `next-call`.
impl FromStr for Retention {
    type Err = ConversationError;

    fn from_str(text: &str) -> Result<Self, ConversationError> {
        let count = || {
            text.strip_prefix("last")?
                .strip_prefix([':', ' ', '='])?
                .parse()
                .ok()
        };
        match text {
            "keep" => Ok(Self::Keep),
            "next-call" => Ok(Self::NextCall),
            _ => count().map(Self::Last).ok_or_else(|| {
                ConversationError::Invalid("retention is keep, last:N or next-call".to_owned())
            }),
        }
    }
}
