//! The JSON of each dialect's definitions, parts and messages.

use shared::types::Detail;

use super::Call;
use crate::json::{Json, string};
use crate::rope::{Edits, Rope, rope};
use crate::wit::{Dialect, Piece};
use crate::wording::BRIDGE;

/// Text, or the JSON of an image part.
pub enum Content {
    Text(String),
    Image(Rope),
}

pub fn definition(dialect: Dialect, name: &str, description: &str, schema: &str) -> String {
    let named = format!(
        r#""name":{},"description":{}"#,
        string(name),
        string(description)
    );
    match dialect {
        Dialect::OpenaiChat | Dialect::Ollama => {
            format!(r#"{{"type":"function","function":{{{named},"parameters":{schema}}}}}"#)
        }
        Dialect::OpenaiResponses => {
            format!(r#"{{"type":"function",{named},"parameters":{schema},"strict":false}}"#)
        }
        Dialect::Anthropic => format!(r#"{{{named},"input_schema":{schema}}}"#),
        Dialect::Gemini => {
            format!(r#"{{"functionDeclarations":[{{{named},"parametersJsonSchema":{schema}}}]}}"#)
        }
        Dialect::Bedrock => {
            format!(r#"{{"toolSpec":{{{named},"inputSchema":{{"json":{schema}}}}}}}"#)
        }
        Dialect::Mcp => format!(
            r#"{{{named},"inputSchema":{schema},"annotations":{{"readOnlyHint":true,"openWorldHint":false}}}}"#
        ),
    }
}

pub fn detail_name(detail: Detail) -> &'static str {
    match detail {
        Detail::Low => "low",
        Detail::High => "high",
        Detail::Original => "original",
    }
}

pub fn detail_named(name: &str) -> Option<Detail> {
    [Detail::Low, Detail::High, Detail::Original]
        .into_iter()
        .find(|detail| detail_name(*detail) == name)
}

/// What goes before an image's base64.
pub fn data_prefix(dialect: Dialect, mime: &str) -> String {
    match dialect {
        Dialect::OpenaiChat | Dialect::OpenaiResponses => format!("data:{mime};base64,"),
        _ => String::new(),
    }
}

pub fn type_name(dialect: Dialect, mime: &str) -> &str {
    match dialect {
        Dialect::Bedrock => mime.trim_start_matches("image/"),
        _ => mime,
    }
}

pub fn image(dialect: Dialect, mime: &str, data: Piece, detail: Detail) -> Rope {
    let data = rope!["\"", data_prefix(dialect, mime), data, "\""];
    let (kind, detail) = (string(type_name(dialect, mime)), detail_name(detail));
    let (before, after) = match dialect {
        Dialect::OpenaiChat => (
            r#"{"type":"image_url","image_url":{"url":"#.to_owned(),
            format!(r#","detail":"{detail}"}}}}"#),
        ),
        Dialect::OpenaiResponses => (
            r#"{"type":"input_image","image_url":"#.to_owned(),
            format!(r#","detail":"{detail}"}}"#),
        ),
        Dialect::Anthropic => (
            format!(r#"{{"type":"image","source":{{"type":"base64","media_type":{kind},"data":"#),
            "}}".to_owned(),
        ),
        Dialect::Gemini => (
            format!(r#"{{"inlineData":{{"mimeType":{kind},"data":"#),
            "}}".to_owned(),
        ),
        Dialect::Bedrock => (
            format!(r#"{{"image":{{"format":{kind},"source":{{"bytes":"#),
            "}}}".to_owned(),
        ),
        Dialect::Mcp => (
            format!(r#"{{"type":"image","mimeType":{kind},"data":"#),
            "}".to_owned(),
        ),
        Dialect::Ollama => return data,
    };
    rope![before, data, after]
}

/// A text part up to its string.
fn text_opening(dialect: Dialect, is_model: bool) -> &'static str {
    match dialect {
        Dialect::OpenaiResponses if is_model => r#"{"type":"output_text","annotations":[],"text":"#,
        Dialect::OpenaiResponses => r#"{"type":"input_text","text":"#,
        Dialect::Gemini | Dialect::Bedrock => r#"{"text":"#,
        _ => r#"{"type":"text","text":"#,
    }
}

pub fn text(dialect: Dialect, is_model: bool, text: &str) -> Rope {
    rope![text_opening(dialect, is_model), string(text), "}"]
}

/// For a list in which text and images mix.
pub fn parts(dialect: Dialect, contents: Vec<Content>) -> Vec<Rope> {
    let part = |content| match content {
        Content::Text(words) => text(dialect, false, &words),
        Content::Image(part) => part,
    };
    contents.into_iter().map(part).collect()
}

/// For a place that keeps them apart: the lines of text, and the images.
pub fn apart(contents: Vec<Content>) -> (String, Vec<Rope>) {
    let (mut lines, mut images) = (Vec::new(), Vec::new());
    for content in contents {
        match content {
            Content::Text(line) => lines.push(line),
            Content::Image(part) => images.push(part),
        }
    }
    (lines.join("\n"), images)
}

/// Adds to a string or a list of parts.
pub fn append(dialect: Dialect, edits: &mut Edits, content: Json, more: Vec<Content>) {
    if more.is_empty() {
        return;
    }
    let more = parts(dialect, more);
    if content.is_string() {
        edits.insert(
            content.range().start,
            rope!["[", text_opening(dialect, false)],
        );
        edits.insert(
            content.range().end,
            rope!["},", Rope::with_commas(more), "]"],
        );
    } else if content.is_array() {
        edits.splice(content, &[], more);
    }
}

/// Adds a note to an object whose images are apart from its text.
pub fn add_note(dialect: Dialect, edits: &mut Edits, object: Json, note: &str) {
    let (object, keys) = match (dialect, object.get("response")) {
        (Dialect::Gemini, Some(response)) if response.is_object() => {
            (response, &["output", "error", "image_notes"][..])
        }
        (Dialect::Gemini, Some(response)) => {
            edits.insert(response.range().start, r#"{"output":"#);
            let rest = format!(r#","image_notes":{}}}"#, string(note));
            return edits.insert(response.range().end, rest);
        }
        (Dialect::Gemini, None) => {
            return edits.set(
                object,
                "response",
                format!(r#"{{"output":{}}}"#, string(note)),
            );
        }
        _ => (object, &["content"][..]),
    };
    let mut texts = keys.iter().filter_map(|key| object.get(key));
    match texts.find(|text| text.is_string()) {
        Some(text) => edits.add_line(text, note),
        None => edits.set(object, keys[keys.len() - 1], string(note)),
    }
}

pub fn user_message(dialect: Dialect, contents: Vec<Content>) -> Rope {
    match dialect {
        Dialect::Ollama => rope![r#"{"role":"user","#, ollama_fields(contents), "}"],
        _ => blocks_message(dialect, parts(dialect, contents)),
    }
}

pub fn blocks_message(dialect: Dialect, blocks: Vec<Rope>) -> Rope {
    let key = if dialect == Dialect::Gemini {
        "parts"
    } else {
        "content"
    };
    rope![
        format!(r#"{{"role":"user","{key}":"#),
        Rope::array(blocks),
        "}"
    ]
}

/// The assistant's turn between tool results and a user message.
pub fn bridge(dialect: Dialect) -> Rope {
    let words = string(BRIDGE);
    Rope::from(match dialect {
        Dialect::Gemini => format!(r#"{{"role":"model","parts":[{{"text":{words}}}]}}"#),
        Dialect::Bedrock => format!(r#"{{"role":"assistant","content":[{{"text":{words}}}]}}"#),
        _ => format!(r#"{{"role":"assistant","content":{words}}}"#),
    })
}

/// A tool's result: a message, or a block of one in Anthropic, Bedrock and Gemini.
pub fn result(dialect: Dialect, call: &Call, contents: Vec<Content>, has_status: bool) -> Rope {
    let (id, name) = (string(&call.id), string(&call.name));
    let optional = |is_wanted: bool, field: &str| {
        if is_wanted {
            field.to_owned()
        } else {
            String::new()
        }
    };
    let has_images = contents
        .iter()
        .any(|content| matches!(content, Content::Image(_)));
    let list = |contents| Rope::array(parts(dialect, contents));
    let string_or_list = |contents| match has_images {
        true => list(contents),
        false => string(&apart(contents).0).into(),
    };
    match dialect {
        Dialect::OpenaiChat => rope![
            format!(r#"{{"role":"tool","tool_call_id":{id},"content":"#),
            string_or_list(contents),
            "}"
        ],
        Dialect::OpenaiResponses => rope![
            format!(r#"{{"type":"function_call_output","call_id":{id},"output":"#),
            string_or_list(contents),
            "}"
        ],
        Dialect::Anthropic => rope![
            format!(r#"{{"type":"tool_result","tool_use_id":{id},"content":"#),
            list(contents),
            optional(call.is_error, r#","is_error":true"#),
            "}"
        ],
        Dialect::Bedrock => rope![
            format!(r#"{{"toolResult":{{"toolUseId":{id},"content":"#),
            list(contents),
            optional(call.is_error && has_status, r#","status":"error""#),
            "}}"
        ],
        Dialect::Gemini => {
            let (text, images) = apart(contents);
            let key = if call.is_error { "error" } else { "output" };
            let mut result = rope![
                r#"{"functionResponse":{"#,
                optional(!call.id.is_empty(), &format!(r#""id":{id},"#)),
                format!(r#""name":{name},"response":{{"{key}":{}}}"#, string(&text))
            ];
            if has_images {
                result.push(rope![r#","parts":"#, Rope::array(images)]);
            }
            rope![result, "}}"]
        }
        Dialect::Ollama => rope![
            format!(r#"{{"role":"tool","tool_name":{name},"#),
            optional(!call.id.is_empty(), &format!(r#""tool_call_id":{id},"#)),
            ollama_fields(contents),
            "}"
        ],
        Dialect::Mcp => rope![
            r#"{"content":"#,
            list(contents),
            format!(r#","isError":{}}}"#, call.is_error)
        ],
    }
}

fn ollama_fields(contents: Vec<Content>) -> Rope {
    let (text, images) = apart(contents);
    let mut fields = rope![r#""content":"#, string(&text)];
    if !images.is_empty() {
        fields.push(rope![r#","images":"#, Rope::array(images)]);
    }
    fields
}
