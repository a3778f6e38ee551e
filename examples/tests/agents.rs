//! Each example against a scripted model on loopback, which refuses what a provider would.

use std::path::Path;
use std::process::Command;
use std::{fs, thread};

use serde_json::{Value, json};
use tiny_http::{Header, Response, Server};
use view_image::Dialect;
use view_image_tests::fixtures::{png, scene};
use view_image_tests::provider::{self, OPENAI_CHAT, OPENAI_RESPONSES, Provider, Turn};

/// The arguments of the model's calls, turn by turn.
const SCRIPT: [&[&str]; 3] = [
    &[
        r#"{"paths": ["a.png", "broken.png", "tiny.png"]}"#,
        r#"{"path": "missing.png"}"#,
    ],
    &[r#"{"path": "a.png", "region": {"x": 0, "y": 0, "width": 300, "height": 200}}"#],
    &[],
];
const ANSWER: &str = "It is a test card.";

fn completion(dialect: Dialect, turn: usize) -> Value {
    let calls = SCRIPT[turn]
        .iter()
        .enumerate()
        .map(|(index, it)| (format!("call_{turn}_{index}"), it));
    if dialect == Dialect::OpenaiChat {
        let calls: Vec<_> = calls
            .map(|(id, it)| json!({"id": id, "type": "function", "function": {"name": "view_image", "arguments": it}}))
            .collect();
        let message = if calls.is_empty() {
            json!({"role": "assistant", "content": ANSWER})
        } else {
            json!({"role": "assistant", "content": null, "tool_calls": calls})
        };
        return json!({"choices": [{"index": 0, "message": message}]});
    }
    let mut output: Vec<_> = calls
        .map(|(id, it)| json!({"type": "function_call", "id": format!("fc_{id}"), "call_id": id, "name": "view_image", "arguments": it, "status": "completed"}))
        .collect();
    if output.is_empty() {
        let content = [json!({"type": "output_text", "text": ANSWER, "annotations": []})];
        output.push(json!({"type": "message", "id": "msg_1", "role": "assistant", "status": "completed", "content": content}));
    }
    json!({"id": format!("resp_{turn}"), "object": "response", "created_at": 0, "status": "completed", "model": "gpt-5.6", "output": output})
}

/// Plays the script, and returns the turns of the last request.
fn serve(server: &Server, provider: Provider, route: &str) -> Vec<Turn> {
    let mut turns = Vec::new();
    for (turn, mut request) in server.incoming_requests().enumerate() {
        let body = std::io::read_to_string(request.as_reader()).unwrap();
        assert_eq!(request.url(), route);
        assert!(
            serde_json::from_str::<Value>(&body).unwrap()["tools"]
                .to_string()
                .contains("view_image")
        );
        turns = provider.accept(&body).unwrap();
        let json: Header = "Content-Type: application/json".parse().unwrap();
        let response = Response::from_string(completion(provider.dialect, turn).to_string());
        request.respond(response.with_header(json)).unwrap();
    }
    turns
}

fn assert_agent_sees_the_pictures(program: &str, provider: Provider, route: &'static str) {
    let directory = tempfile::tempdir().unwrap();
    let save = |name, bytes| fs::write(Path::join(directory.path(), name), bytes).unwrap();
    save("a.png", png::plain(scene::card(2600, 1400)));
    save("tiny.png", png::plain(scene::card(16, 14)));
    save("broken.png", b"<html>Sign in</html>".to_vec());

    let server = std::sync::Arc::new(Server::http("127.0.0.1:0").unwrap());
    let mut command = Command::new(program);
    command
        .args([provider.model, "What is in a.png?"])
        .current_dir(&directory)
        .env(
            "OPENAI_BASE_URL",
            format!("http://{}/v1", server.server_addr()),
        )
        .env("OPENAI_API_KEY", "none")
        .env("NO_PROXY", "127.0.0.1");
    let model = thread::spawn({
        let server = server.clone();
        move || serve(&server, provider, route)
    });
    let output = command.output().unwrap();
    server.unblock();
    let turns = model.join().unwrap();

    assert_eq!(
        String::from_utf8_lossy(&output.stdout).trim(),
        ANSWER,
        "{output:?}"
    );
    assert_eq!(provider::images(&turns).len(), 3);
    let said = format!("{turns:?}");
    assert!(
        ["2600x1400", "broken.png", "no such file"]
            .iter()
            .all(|text| said.contains(text))
    );
}

#[test]
fn the_async_openai_agent_sees_the_pictures() {
    assert_agent_sees_the_pictures(
        env!("CARGO_BIN_EXE_openai-agent"),
        OPENAI_CHAT,
        "/v1/chat/completions",
    );
}

#[test]
fn the_rig_agent_sees_the_pictures() {
    assert_agent_sees_the_pictures(
        env!("CARGO_BIN_EXE_rig-agent"),
        OPENAI_RESPONSES,
        "/v1/responses",
    );
}
