//! The wire formats: [`read`] turns each into one model of turns and parts, and [`write`] makes
//! their JSON. No rule about images is here.

mod image;
mod read;
pub mod write;

use std::borrow::Cow;

use crate::json::Json;
use crate::wit::Dialect;
pub use image::ImagePart;
pub use read::read;

impl Dialect {
    pub fn name(self) -> &'static str {
        match self {
            Self::OpenaiChat => "openai-chat",
            Self::OpenaiResponses => "openai-responses",
            Self::Anthropic => "anthropic",
            Self::Gemini => "gemini",
            Self::Bedrock => "bedrock",
            Self::Ollama => "ollama",
            Self::Mcp => "mcp",
        }
    }

    pub fn default_profile(self) -> &'static str {
        match self {
            Self::OpenaiResponses => "openai",
            Self::Anthropic => "claude",
            Self::Gemini => "gemini",
            Self::Bedrock => "bedrock",
            Self::OpenaiChat | Self::Ollama | Self::Mcp => "portable",
        }
    }

    /// The member of a request that holds its turns.
    pub fn list(self) -> &'static str {
        match self {
            Self::OpenaiResponses => "input",
            Self::Gemini => "contents",
            Self::Mcp => "content",
            _ => "messages",
        }
    }

    /// Whether an image part says its level of detail.
    pub fn has_detail(self) -> bool {
        matches!(self, Self::OpenaiChat | Self::OpenaiResponses)
    }

    /// Whether results are blocks of a user message that may hold other blocks after them.
    pub fn results_are_blocks(self) -> bool {
        matches!(self, Self::Anthropic | Self::Bedrock)
    }
}

/// A message, or an item of OpenAI's Responses.
pub struct Turn<'a> {
    pub json: Json<'a>,
    /// Its index in the request's list. A system prompt has none.
    pub index: Option<usize>,
    /// Gemini takes one turn in the place of the list.
    pub is_unlisted: bool,
    pub role: Role,
    /// Its string or list of parts.
    pub content: Option<Json<'a>>,
    pub holders: Vec<Holder<'a>>,
    /// The parts that are signed together with all that precedes them.
    pub reasoning: Vec<Json<'a>>,
    /// The last of its parts that is a tool's result.
    pub last_result: Option<Json<'a>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Model,
    User,
    Results,
    /// A system message, or the turn that separates results from their images.
    Other,
}

/// A message's own parts, or those of one tool result.
pub struct Holder<'a> {
    pub owner: Owner<'a>,
    pub layout: Layout<'a>,
    pub parts: Vec<Part<'a>>,
}

pub enum Owner<'a> {
    /// A message that may hold images.
    Message,
    /// One that may not.
    TextOnly {
        is_model: bool,
    },
    Tool(Call<'a>),
}

#[derive(Clone)]
pub struct Call<'a> {
    pub id: Cow<'a, str>,
    /// Empty if the request does not hold the call.
    pub name: Cow<'a, str>,
    pub is_error: bool,
}

#[derive(Clone, Copy)]
pub enum Layout<'a> {
    /// A string, or a list in which text and images mix.
    Mixed(Json<'a>),
    /// An object whose images are in a list of their own, under this key.
    Apart(Json<'a>, &'static str),
    /// One image, which nothing else can replace.
    Screenshot,
}

pub enum Part<'a> {
    /// A string.
    Text(Json<'a>),
    Image(ImagePart<'a>),
}
