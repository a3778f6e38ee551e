//! A whole agent on `async-openai`, which answers a question about the images in this directory.
//!
//! `OPENAI_API_KEY=… OPENAI_BASE_URL=… openai-agent MODEL QUESTION`

use anyhow::{Context, Result, bail};
use async_openai::Client;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use view_image::{Dialect, Engine, PrepareOptions, Reply, Tool, ToolCall, ToolSettings, Usage};

const MAX_STEPS: usize = 20;

#[tokio::main]
async fn main() -> Result<()> {
    let [_, model, question] = &std::env::args().collect::<Vec<_>>()[..] else {
        bail!("usage: openai-agent MODEL QUESTION");
    };
    let sandbox = Engine::new()?
        .sandbox()
        .mount(".", "/workspace")
        .profile(model)
        .build()?;
    let tool = Tool::new(&sandbox, Dialect::OpenaiChat, ToolSettings::default())?;
    let client = Client::new();

    let mut usage = Usage::default();
    let mut messages = vec![
        json!({"role": "system", "content": tool.guidance()}),
        json!({"role": "user", "content": question}),
    ];
    for _ in 0..MAX_STEPS {
        // The history stays as it is. Only what is sent goes through the guard.
        let request = json!({"model": model, "tools": [tool.definition()], "messages": messages});
        let prepared = tool
            .prepare(&request.to_string(), &PrepareOptions::default())
            .await?;
        let response: Value = client
            .chat()
            .create_byot(RawValue::from_string(prepared.body)?)
            .await?;

        let message = &response["choices"][0]["message"];
        let calls = message["tool_calls"].as_array().into_iter().flatten();
        let calls: Vec<_> = calls.map(|call| tool_call(&tool, call)).collect();
        if calls.is_empty() {
            println!(
                "{}",
                message["content"]
                    .as_str()
                    .context("the model gave no answer")?
            );
            eprintln!(
                "{} calls, {} pictures, {} tokens",
                usage.uses, usage.pictures, usage.tokens
            );
            return Ok(());
        }
        let answer = tool.answer(&calls).await?;
        usage += answer.replies.iter().map(Reply::usage).sum();
        messages.push(message.clone());
        messages.extend(answer.messages);
    }
    bail!("the model gave no answer in {MAX_STEPS} steps")
}

fn tool_call(tool: &Tool, call: &Value) -> ToolCall {
    let text = |pointer| {
        call.pointer(pointer)
            .and_then(Value::as_str)
            .unwrap_or_default()
    };
    let (id, name) = (text("/id"), text("/function/name"));
    if name == tool.name() {
        ToolCall::arguments(id, name, text("/function/arguments"))
    } else {
        // Run your other tools here. `ToolCall::output` turns the images in their text into pictures.
        ToolCall::failed(id, name, "There is no such tool.")
    }
}
