//! Reads a request of any dialect into turns. It refuses parts that the dialect does not have.

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;
use view_image::Dialect;

/// Who speaks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// The operator.
    System,
    /// The user, and in some dialects the tools.
    User,
    /// The model.
    Assistant,
    /// The tools, where they have a role of their own.
    Tool,
}

/// One element of a request's history.
#[derive(Clone, Debug)]
pub struct Turn {
    /// Who speaks.
    pub role: Role,
    /// What they say.
    pub items: Vec<Item>,
}

/// A part of a turn.
#[derive(Clone, Debug)]
pub enum Item {
    /// Words.
    Text(String),
    /// An image that is in the request.
    Image(Image),
    /// The address of an image that the provider fetches.
    Link(String),
    /// Reasoning, with its signature.
    Reasoning(String),
    /// A tool call, with its id.
    Call(String),
    /// The answer to a call.
    Result {
        /// The call's.
        id: String,
        /// The tool failed.
        is_error: bool,
        /// Text and images.
        items: Vec<Item>,
    },
}

/// An image part.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Image {
    /// The type that it claims, where the dialect has one.
    pub mime: Option<String>,
    /// What should be base64.
    pub data: String,
}

pub(super) fn history_key(dialect: Dialect) -> &'static str {
    match dialect {
        Dialect::OpenaiResponses => "input",
        Dialect::Gemini => "contents",
        _ => "messages",
    }
}

/// The request's messages.
pub fn history(dialect: Dialect, request: &Value) -> &[Value] {
    list(&request[history_key(dialect)])
}

/// One for each of the request's messages.
pub fn turns(dialect: Dialect, request: &Value) -> Result<Vec<Turn>> {
    let messages = history(dialect, request).iter().enumerate();
    messages
        .map(|(at, it)| turn(dialect, it).with_context(|| format!("message {at}")))
        .collect()
}

/// All the images in `turns`, nested ones too.
pub fn images(turns: &[Turn]) -> Vec<&Image> {
    let images = leaves(turns).filter_map(|item| match item {
        Item::Image(image) => Some(image),
        _ => None,
    });
    images.collect()
}

/// Every item, with a result's own in its place.
pub(super) fn leaves(turns: &[Turn]) -> impl Iterator<Item = &Item> {
    turns
        .iter()
        .flat_map(|turn| &turn.items)
        .flat_map(|item| match item {
            Item::Result { items, .. } => items.as_slice(),
            item => std::slice::from_ref(item),
        })
}

fn turn(dialect: Dialect, message: &Value) -> Result<Turn> {
    let only = |role, item| {
        Ok(Turn {
            role,
            items: vec![item],
        })
    };
    let result = |id, items| {
        Ok::<_, anyhow::Error>(Item::Result {
            id: text(id)?,
            is_error: false,
            items,
        })
    };
    match message["type"].as_str() {
        Some("function_call") => {
            return only(Role::Assistant, Item::Call(text(&message["call_id"])?));
        }
        Some("reasoning") => {
            return only(
                Role::Assistant,
                Item::Reasoning(text(&message["encrypted_content"])?),
            );
        }
        Some("function_call_output") => {
            return only(
                Role::Tool,
                result(&message["call_id"], content(dialect, &message["output"])?)?,
            );
        }
        _ => {}
    }
    let has_tool_role = matches!(dialect, Dialect::OpenaiChat | Dialect::Ollama);
    let role = match (message["role"].as_str(), dialect) {
        (Some("user"), _) => Role::User,
        (Some("model"), Dialect::Gemini) => Role::Assistant,
        (Some("assistant"), _) if dialect != Dialect::Gemini => Role::Assistant,
        (Some("tool"), _) if has_tool_role => Role::Tool,
        (Some("system" | "developer"), _) => Role::System,
        (role, _) => bail!("no such role: {role:?}"),
    };
    let key = if dialect == Dialect::Gemini {
        "parts"
    } else {
        "content"
    };
    let mut items = content(dialect, &message[key])?;
    for data in list(&message["images"]) {
        ensure!(dialect == Dialect::Ollama, "only Ollama has `images`");
        items.push(Item::Image(Image {
            mime: None,
            data: text(data)?,
        }));
    }
    for call in list(&message["tool_calls"]) {
        items.push(Item::Call(text(&call["id"])?));
    }
    if role == Role::Tool {
        return only(role, result(&message["tool_call_id"], items)?);
    }
    Ok(Turn { role, items })
}

fn content(dialect: Dialect, content: &Value) -> Result<Vec<Item>> {
    match content {
        Value::Null => Ok(Vec::new()),
        Value::String(text) if !matches!(dialect, Dialect::Gemini | Dialect::Bedrock) => {
            Ok(vec![Item::Text(text.clone())])
        }
        Value::Array(parts) if dialect != Dialect::Ollama => {
            let parts = parts.iter().filter(|part| part.get("cachePoint").is_none());
            parts.map(|it| part(dialect, it)).collect()
        }
        _ => bail!("content of the wrong type"),
    }
}

fn part(dialect: Dialect, part: &Value) -> Result<Item> {
    use Dialect::{Anthropic, Bedrock, Gemini, OpenaiChat, OpenaiResponses};
    const UNION_KEYS: [&str; 9] = [
        "text",
        "image",
        "toolUse",
        "toolResult",
        "reasoningContent",
        "inlineData",
        "fileData",
        "functionCall",
        "functionResponse",
    ];
    let key = UNION_KEYS
        .into_iter()
        .find(|key| part.get(key).is_some())
        .unwrap_or_default();
    let inner = &part[key];
    let image = |mime, data| {
        Ok::<_, anyhow::Error>(Item::Image(Image {
            mime: Some(mime),
            data: text(data)?,
        }))
    };
    Ok(match (dialect, part["type"].as_str().unwrap_or(key)) {
        (OpenaiResponses, "input_text" | "output_text")
        | (OpenaiChat | Anthropic | Gemini | Bedrock, "text") => Item::Text(text(inner)?),
        (OpenaiChat, "image_url") => url(&part["image_url"]["url"])?,
        (OpenaiResponses, "input_image") => url(&part["image_url"])?,
        (Anthropic, "image") => match &part["source"] {
            source if source["type"] == "url" => url(&source["url"])?,
            source => image(text(&source["media_type"])?, &source["data"])?,
        },
        (Anthropic, "thinking") => Item::Reasoning(text(&part["signature"])?),
        (Anthropic, "tool_use") => Item::Call(text(&part["id"])?),
        (Anthropic, "tool_result") => Item::Result {
            id: text(&part["tool_use_id"])?,
            is_error: part["is_error"] == true,
            items: content(dialect, &part["content"])?,
        },
        (Bedrock, "image") => image(
            format!("image/{}", text(&inner["format"])?),
            &inner["source"]["bytes"],
        )?,
        (Bedrock, "reasoningContent") => {
            Item::Reasoning(text(&inner["reasoningText"]["signature"])?)
        }
        (Bedrock, "toolUse") => Item::Call(text(&inner["toolUseId"])?),
        (Bedrock, "toolResult") => Item::Result {
            id: text(&inner["toolUseId"])?,
            is_error: inner["status"] == "error",
            items: content(dialect, &inner["content"])?,
        },
        (Gemini, "inlineData") => image(text(&inner["mimeType"])?, &inner["data"])?,
        (Gemini, "fileData") => url(&inner["fileUri"])?,
        (Gemini, "functionCall") => Item::Call(text(&inner["id"])?),
        (Gemini, "functionResponse") => {
            ensure!(
                inner["response"].is_object() && inner["name"].is_string(),
                "a response needs `name` and `response`"
            );
            let mut items = content(dialect, &inner["parts"])?;
            ensure!(
                !items.iter().any(|item| matches!(item, Item::Text(_))),
                "a response's parts hold no text"
            );
            items.insert(0, Item::Text(inner["response"].to_string()));
            Item::Result {
                id: text(&inner["id"])?,
                is_error: false,
                items,
            }
        }
        (_, kind) => bail!("no such part: {kind:?}"),
    })
}

fn url(url: &Value) -> Result<Item> {
    let url = text(url)?;
    if url.starts_with("https://") {
        return Ok(Item::Link(url));
    }
    let parts = url
        .strip_prefix("data:")
        .and_then(|rest| rest.split_once(";base64,"));
    let (mime, data) = parts.context("an image's URL is not valid")?;
    Ok(Item::Image(Image {
        mime: Some(mime.to_owned()),
        data: data.to_owned(),
    }))
}

fn text(value: &Value) -> Result<String> {
    Ok(value.as_str().context("a string is missing")?.to_owned())
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
