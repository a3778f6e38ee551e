//! Writes turns as a careless agent would: each image stays where it came, allowed there or not.

use serde_json::{Value, json};
use view_image::Dialect::{self, Anthropic, Bedrock, Gemini, Ollama, OpenaiChat, OpenaiResponses};

use super::{Image, Item, Provider, Role, Turn, read};

/// The tool that the turns call.
const TOOL: &str = "browser";

impl Provider {
    /// A request with this history and these tool definitions.
    pub fn request(&self, messages: &[Value], tools: &[Value]) -> Value {
        let mut request = match self.dialect {
            Anthropic => json!({"model": self.model, "max_tokens": 1024, "tools": tools}),
            Bedrock => json!({"modelId": self.model, "toolConfig": {"tools": tools}}),
            _ => json!({"model": self.model, "tools": tools}),
        };
        request[read::history_key(self.dialect)] = messages.into();
        request
    }
}

/// The messages for a turn. A turn of [`Role::Tool`] holds all the results of a round.
pub fn messages(dialect: Dialect, turn: &Turn) -> Vec<Value> {
    let role = match (turn.role, dialect) {
        (Role::Assistant, Gemini) => "model",
        (Role::Assistant, _) => "assistant",
        _ => "user",
    };
    let items = &turn.items;
    match (dialect, turn.role) {
        (Gemini, _) => vec![json!({"role": role, "parts": parts(dialect, items)})],
        (Anthropic | Bedrock, _) | (OpenaiChat | OpenaiResponses, Role::User) => {
            vec![json!({"role": role, "content": parts(dialect, items)})]
        }
        (OpenaiResponses, Role::Assistant) => {
            let items = items.iter().map(|item| match item {
                Item::Text(text) => json!({"role": role, "content": text}),
                item => part(dialect, item),
            });
            items.collect()
        }
        (_, Role::Tool) => parts(dialect, items),
        _ => {
            let mut message = flat(role, items);
            let calls: Vec<_> = items
                .iter()
                .filter(|it| matches!(it, Item::Call(_)))
                .cloned()
                .collect();
            if !calls.is_empty() {
                message["tool_calls"] = parts(dialect, &calls).into();
            }
            vec![message]
        }
    }
}

/// A message with one text and, as Ollama has them, its images.
fn flat(role: &str, items: &[Item]) -> Value {
    let mut message = json!({"role": role, "content": words(items)});
    let images = pictures(Ollama, items);
    if !images.is_empty() {
        message["images"] = images.into();
    }
    message
}

fn words(items: &[Item]) -> String {
    let texts = items.iter().filter_map(|item| match item {
        Item::Text(text) => Some(text.as_str()),
        _ => None,
    });
    texts.collect::<Vec<_>>().join("\n")
}

fn pictures(dialect: Dialect, items: &[Item]) -> Vec<Value> {
    let images = items.iter().filter(|item| matches!(item, Item::Image(_)));
    images.map(|item| part(dialect, item)).collect()
}

fn parts(dialect: Dialect, items: &[Item]) -> Vec<Value> {
    items.iter().map(|item| part(dialect, item)).collect()
}

fn part(dialect: Dialect, item: &Item) -> Value {
    match (item, dialect) {
        (Item::Text(text), OpenaiResponses) => json!({"type": "input_text", "text": text}),
        (Item::Text(text), Gemini | Bedrock) => json!({"text": text}),
        (Item::Text(text), _) => json!({"type": "text", "text": text}),

        (Item::Image(image), _) => image_part(dialect, image),
        (Item::Link(url), OpenaiChat) => json!({"type": "image_url", "image_url": {"url": url}}),
        (Item::Link(url), OpenaiResponses) => {
            json!({"type": "input_image", "image_url": url, "detail": "high"})
        }
        (Item::Link(url), Anthropic) => {
            json!({"type": "image", "source": {"type": "url", "url": url}})
        }
        (Item::Link(url), Gemini) => json!({"fileData": {"mimeType": "image/png", "fileUri": url}}),
        (Item::Link(url), _) => part(dialect, &Item::Text(url.clone())),

        (Item::Reasoning(signature), Anthropic) => {
            json!({"type": "thinking", "thinking": "Hm.", "signature": signature})
        }
        (Item::Reasoning(signature), Bedrock) => {
            json!({"reasoningContent": {"reasoningText": {"text": "Hm.", "signature": signature}}})
        }
        (Item::Reasoning(signature), Gemini) => {
            json!({"text": "Hm.", "thought": true, "thoughtSignature": signature})
        }
        (Item::Reasoning(signature), _) => {
            json!({"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": signature})
        }

        (Item::Call(id), OpenaiChat) => {
            json!({"id": id, "type": "function", "function": {"name": TOOL, "arguments": "{}"}})
        }
        (Item::Call(id), OpenaiResponses) => {
            json!({"type": "function_call", "call_id": id, "name": TOOL, "arguments": "{}"})
        }
        (Item::Call(id), Anthropic) => {
            json!({"type": "tool_use", "id": id, "name": TOOL, "input": {}})
        }
        (Item::Call(id), Bedrock) => {
            json!({"toolUse": {"toolUseId": id, "name": TOOL, "input": {}}})
        }
        (Item::Call(id), Gemini) => {
            json!({"functionCall": {"id": id, "name": TOOL, "args": {}}, "thoughtSignature": "c2ln"})
        }
        (Item::Call(id), _) => json!({"id": id, "function": {"name": TOOL, "arguments": {}}}),

        (
            Item::Result {
                id,
                is_error,
                items,
            },
            _,
        ) => result(dialect, id, *is_error, items),
    }
}

fn image_part(dialect: Dialect, Image { mime, data }: &Image) -> Value {
    let mime = mime.as_deref().unwrap_or("image/png");
    match dialect {
        OpenaiChat | OpenaiResponses => {
            part(dialect, &Item::Link(format!("data:{mime};base64,{data}")))
        }
        Anthropic => {
            json!({"type": "image", "source": {"type": "base64", "media_type": mime, "data": data}})
        }
        Bedrock => {
            json!({"image": {"format": mime.trim_start_matches("image/"), "source": {"bytes": data}}})
        }
        Gemini => json!({"inlineData": {"mimeType": mime, "data": data}}),
        _ => json!(data),
    }
}

fn result(dialect: Dialect, id: &str, is_error: bool, items: &[Item]) -> Value {
    let content = match items {
        [Item::Text(text)] if dialect != Bedrock => json!(text),
        _ => parts(dialect, items).into(),
    };
    match dialect {
        OpenaiChat => json!({"role": "tool", "tool_call_id": id, "content": content}),
        OpenaiResponses => {
            json!({"type": "function_call_output", "call_id": id, "output": content})
        }
        Anthropic => {
            json!({"type": "tool_result", "tool_use_id": id, "is_error": is_error, "content": content})
        }
        Bedrock if is_error => {
            json!({"toolResult": {"toolUseId": id, "status": "error", "content": content}})
        }
        Bedrock => json!({"toolResult": {"toolUseId": id, "content": content}}),
        Gemini => {
            let mut response =
                json!({"id": id, "name": TOOL, "response": {"output": words(items)}});
            let images = pictures(dialect, items);
            if !images.is_empty() {
                response["parts"] = images.into();
            }
            json!({"functionResponse": response})
        }
        _ => {
            let mut message = flat("tool", items);
            message["tool_name"] = TOOL.into();
            message["tool_call_id"] = id.into();
            message
        }
    }
}
