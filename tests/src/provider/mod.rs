//! Stands in for the providers: it refuses what they are known to refuse, with none of the
//! product's code or data.

mod pixels;
mod read;
mod rules;
pub mod script;
pub mod write;

use view_image::Dialect;

pub use read::{Image, Item, Role, Turn, history, images, turns};
pub use rules::signature;

/// One model on one platform.
#[derive(Clone, Copy, Debug)]
pub struct Provider {
    /// Its wire format.
    pub dialect: Dialect,
    /// Its id.
    pub model: &'static str,
    /// In one request.
    pub max_images: usize,
    /// It checks each piece of reasoning against all that came before it.
    pub binds_reasoning: bool,
    formats: &'static [&'static str],
    max_image_bytes: usize,
    max_request_bytes: usize,
    max_side: u32,
    /// It takes images inside tool results.
    nests: bool,
    takes_user_after_tool: bool,
}

const COMMON_FORMATS: &[&str] = &["image/png", "image/jpeg", "image/webp", "image/gif"];

const UNKNOWN: Provider = Provider {
    dialect: Dialect::OpenaiChat,
    model: "local-vlm",
    max_images: 20,
    binds_reasoning: false,
    formats: &["image/png", "image/jpeg"],
    max_image_bytes: 3_750_000,
    max_request_bytes: 20_000_000,
    max_side: 2000,
    nests: false,
    takes_user_after_tool: true,
};

/// OpenAI's Chat Completions.
pub const OPENAI_CHAT: Provider = Provider {
    model: "gpt-5.6",
    max_images: 500,
    formats: COMMON_FORMATS,
    max_image_bytes: 20_000_000,
    max_request_bytes: 50_000_000,
    max_side: 65_535,
    ..UNKNOWN
};

/// OpenAI's Responses.
pub const OPENAI_RESPONSES: Provider = Provider {
    dialect: Dialect::OpenaiResponses,
    nests: true,
    ..OPENAI_CHAT
};

/// Claude at Anthropic.
pub const ANTHROPIC: Provider = Provider {
    dialect: Dialect::Anthropic,
    model: "claude-opus-5-5",
    max_images: 100,
    binds_reasoning: true,
    formats: COMMON_FORMATS,
    max_image_bytes: 7_500_000,
    max_request_bytes: 32_000_000,
    max_side: 8000,
    nests: true,
    ..UNKNOWN
};

/// Claude on Bedrock.
pub const BEDROCK: Provider = Provider {
    dialect: Dialect::Bedrock,
    model: "us.anthropic.claude-opus-5-5-v1:0",
    max_images: 20,
    max_image_bytes: 3_750_000,
    max_request_bytes: 20_000_000,
    ..ANTHROPIC
};

const GEMINI: Provider = Provider {
    dialect: Dialect::Gemini,
    model: "gemini-3-pro",
    max_images: 3000,
    formats: &["image/png", "image/jpeg", "image/webp"],
    max_image_bytes: 7_000_000,
    max_side: u32::MAX,
    nests: true,
    ..UNKNOWN
};

const OLLAMA: Provider = Provider {
    dialect: Dialect::Ollama,
    model: "llava",
    formats: GEMINI.formats,
    max_side: u32::MAX,
    ..UNKNOWN
};

/// Each dialect that has requests, with each way of placing images.
pub const ALL: [Provider; 13] = [
    UNKNOWN,
    Provider {
        model: "mistral-large-latest",
        takes_user_after_tool: false,
        ..UNKNOWN
    },
    OPENAI_CHAT,
    OPENAI_RESPONSES,
    ANTHROPIC,
    Provider {
        model: "claude-sonnet-4-5",
        binds_reasoning: false,
        ..ANTHROPIC
    },
    Provider {
        dialect: Dialect::Anthropic,
        ..UNKNOWN
    },
    BEDROCK,
    Provider {
        model: "openai.gpt-5.6",
        binds_reasoning: false,
        nests: false,
        ..BEDROCK
    },
    GEMINI,
    Provider {
        model: "gemini-2.5-flash",
        nests: false,
        ..GEMINI
    },
    OLLAMA,
    Provider {
        model: "qwen3-vl:8b",
        nests: true,
        ..OLLAMA
    },
];
