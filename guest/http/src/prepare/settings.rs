//! The guard's settings, from the query.

use crate::query::Query;
use crate::refusal::Refusal;
use crate::view_image::tool::conversation::{Dialect, Guard, Retention, Settings};

const DIALECTS: [(&str, Dialect); 7] = [
    ("openai-chat", Dialect::OpenaiChat),
    ("openai-responses", Dialect::OpenaiResponses),
    ("anthropic", Dialect::Anthropic),
    ("gemini", Dialect::Gemini),
    ("bedrock", Dialect::Bedrock),
    ("ollama", Dialect::Ollama),
    ("mcp", Dialect::Mcp),
];

pub fn read(query: &mut Query) -> Result<(Settings, Guard), Refusal> {
    let dialects = format!("one of {}", DIALECTS.map(|(name, _)| name).join(", "));
    let settings = Settings {
        dialect: query
            .get("dialect", &dialects, dialect)?
            .ok_or_else(|| Refusal::invalid_options(format!("give a dialect: {dialects}")))?,
        name: query.text("tool-name")?,
        description: None,
        max_paths: None,
        options: Some(query.options()?),
        retention: query.get("retention", "keep, last:N or next-call", retention)?,
        lifting: Some(!query.flag("no-lifting")?),
        lifting_exempt: Some(query.all("no-lifting-for")),
    };
    let guard = Guard {
        repair: Some(query.flag("repair")?),
        image_tokens: query.number("image-tokens")?,
        reads_files: Some(false),
    };
    Ok((settings, guard))
}

fn dialect(text: &str) -> Option<Dialect> {
    let found = DIALECTS.iter().find(|(name, _)| *name == text);
    found.map(|(_, dialect)| *dialect)
}

fn retention(text: &str) -> Option<Retention> {
    match text {
        "keep" => Some(Retention::Keep),
        "next-call" => Some(Retention::NextCall),
        _ => text
            .strip_prefix("last:")?
            .parse()
            .ok()
            .map(Retention::Last),
    }
}
