//! The tool and the guard, through the real components.

mod command;
mod history;
mod requests;
mod results;
mod rounds;

use base64_simd::STANDARD;
use serde_json::{Value, json};
use view_image::{Dialect, Options, PrepareOptions, Prepared, Tool, ToolSettings};

use crate::disk::{Disk, png};
use crate::support::engine;

const CLAUDE: &str = "claude-opus-5-5";

fn base64(file: impl AsRef<[u8]>) -> String {
    STANDARD.encode_to_string(file)
}

/// A small image whose width tells it from the others.
fn small(width: u32) -> String {
    base64(png(width))
}

fn with_profile(profile: &str) -> ToolSettings {
    ToolSettings {
        options: Options {
            profile: Some(profile.to_owned()),
            ..Options::default()
        },
        ..ToolSettings::default()
    }
}

fn tool(dialect: Dialect, settings: ToolSettings) -> Tool {
    Tool::new(&engine().sandbox().build().unwrap(), dialect, settings).unwrap()
}

fn tool_on(disk: &Disk, dialect: Dialect, settings: ToolSettings) -> Tool {
    let sandbox = engine().sandbox().root(&disk.top).build().unwrap();
    Tool::new(&sandbox, dialect, settings).unwrap()
}

/// Also asserts that a second pass changes nothing.
#[track_caller]
fn prepare_text(tool: &Tool, request: &str, options: &PrepareOptions) -> Prepared {
    let prepared = tool.prepare_blocking(request, options).unwrap();
    let again = tool.prepare_blocking(&prepared.body, options).unwrap();
    assert!(
        again.body == prepared.body,
        "not idempotent: {}",
        again.report
    );
    prepared
}

#[track_caller]
fn prepare_with(tool: &Tool, request: &Value) -> Value {
    let prepared = prepare_text(tool, &request.to_string(), &PrepareOptions::default());
    serde_json::from_str(&prepared.body).unwrap()
}

#[track_caller]
fn prepare(dialect: Dialect, request: &Value) -> Value {
    prepare_with(&tool(dialect, ToolSettings::default()), request)
}

/// The file in each string that is a whole image, in order.
fn files(json: &Value) -> Vec<Vec<u8>> {
    match json {
        Value::Array(items) => items.iter().flat_map(files).collect(),
        Value::Object(fields) => fields.values().flat_map(files).collect(),
        Value::String(text) => {
            let url = text
                .strip_prefix("data:")
                .and_then(|url| url.split_once(','));
            let file = STANDARD.decode_to_vec(url.map_or(text.as_str(), |(_, data)| data));
            file.into_iter()
                .filter(|file| image::guess_format(file).is_ok())
                .collect()
        }
        _ => Vec::new(),
    }
}

fn sizes(json: &Value) -> Vec<(u32, u32)> {
    let decode = |file: Vec<u8>| image::load_from_memory(&file).unwrap();
    let images = files(json).into_iter().map(decode);
    images
        .map(|image| (image.width(), image.height()))
        .collect()
}

fn widths(json: &Value) -> Vec<u32> {
    sizes(json).into_iter().map(|(width, _)| width).collect()
}

fn roles(messages: &Value) -> Vec<&str> {
    let messages = messages.as_array().unwrap().iter();
    messages
        .map(|message| message["role"].as_str().unwrap())
        .collect()
}

#[track_caller]
fn assert_says(json: &Value, words: &str) {
    let text = json.to_string();
    assert!(text.contains(words), "no {words:?} in {text:.2000}");
}

fn block(data: &str) -> Value {
    json!({"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": data}})
}

fn url_part(url: &str) -> Value {
    json!({"type": "image_url", "image_url": {"url": url}})
}

/// An Anthropic conversation with a signed call of `shot` for each of `results`.
fn steps(results: impl IntoIterator<Item = Value>) -> Value {
    let mut messages = vec![json!({"role": "user", "content": "Go."})];
    for (step, content) in results.into_iter().enumerate() {
        let id = format!("t{step}");
        messages.extend([
            json!({"role": "assistant", "content": [
                {"type": "thinking", "thinking": "Hm.", "signature": format!("s{step}")},
                {"type": "tool_use", "id": id, "name": "shot", "input": {}},
            ]}),
            json!({"role": "user", "content": [
                {"type": "tool_result", "tool_use_id": id, "content": content},
            ]}),
        ]);
    }
    json!({"model": CLAUDE, "messages": messages})
}

/// The steps of [`steps`] that still have their reasoning.
fn signed_steps(request: &Value) -> Vec<usize> {
    let messages = request["messages"].as_array().unwrap().iter();
    let signatures = messages.filter_map(|message| message["content"][0]["signature"].as_str());
    signatures
        .map(|signature| signature[1..].parse().unwrap())
        .collect()
}

/// An OpenAI chat with one round, which has a call of `shot` for each of `results`.
fn chat(model: &str, results: &[Value]) -> Value {
    let call = |id| json!({"id": format!("c{id}"), "type": "function", "function": {"name": "shot", "arguments": "{}"}});
    let calls: Vec<_> = (0..results.len()).map(call).collect();
    let mut messages = vec![
        json!({"role": "user", "content": "Go."}),
        json!({"role": "assistant", "content": null, "tool_calls": calls}),
    ];
    messages.extend(results.iter().enumerate().map(
        |(id, content)| json!({"role": "tool", "tool_call_id": format!("c{id}"), "content": content}),
    ));
    json!({"model": model, "messages": messages})
}
