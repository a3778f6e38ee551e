//! Our output against the providers' own SDKs. `make conformance` installs them and runs these.

use serde_json::{Value, json};
use view_image::{Dialect, PrepareOptions, Tool, ToolCall, ToolSettings};
use view_image_tests::provider::script::{SOUND, Script};
use view_image_tests::provider::{ALL, ANTHROPIC, Item, Provider, Role, Turn, write};
use view_image_tests::worker::Worker;

use crate::disk::Disk;
use crate::support::{binary, engine};

fn verdict(sdk: &mut Worker, dialect: Dialect, request: &Value) -> anyhow::Result<Value> {
    sdk.ask(&json!({"dialect": dialect.to_string(), "request": request}))
}

/// A request with the tool's definition and its answers to every kind of call.
fn tool_round(provider: Provider) -> Value {
    let disk = Disk::new();
    disk.png("a.png", 41);
    disk.png("b.png", 42);
    let sandbox = engine()
        .sandbox()
        .root(&disk.top)
        .profile(provider.model)
        .build()
        .unwrap();
    let tool = Tool::new(&sandbox, provider.dialect, ToolSettings::default()).unwrap();
    let calls = [
        ToolCall::arguments(
            "c1",
            tool.name(),
            r#"{"paths": ["a.png", "none.png", "b.png"]}"#,
        ),
        ToolCall::arguments("c2", tool.name(), r#"{"path": "a.png", "detail": "low"}"#),
        ToolCall::arguments(
            "c3",
            tool.name(),
            r#"{"path": "a.png", "detail": "original"}"#,
        ),
        ToolCall::arguments("c4", tool.name(), "{"),
        ToolCall::output("c5", "browser", &SOUND[0].data),
        ToolCall::failed("c6", "browser", "It crashed."),
    ];
    let answers = tool.answer_blocking(&calls).unwrap().messages;
    let tools = [tool.definition().clone()];
    if provider.dialect == Dialect::Mcp {
        return provider.request(&answers, &tools);
    }
    let items = calls
        .iter()
        .map(|call| Item::Call(call.id.clone()))
        .collect();
    let asking = write::messages(
        provider.dialect,
        &Turn {
            role: Role::Assistant,
            items,
        },
    );
    let request = provider.request(&[asking, answers].concat(), &tools);
    provider.accept(&request.to_string()).unwrap();
    request
}

fn providers_and_mcp() -> impl Iterator<Item = Provider> {
    let mut mcp = ANTHROPIC;
    mcp.dialect = Dialect::Mcp;
    ALL.into_iter().chain([mcp])
}

#[test]
#[ignore = "needs the SDKs: make conformance"]
fn definitions_and_results_have_the_types_of_each_sdk() {
    let mut sdk = Worker::python("sdk_types.py").unwrap();
    for provider in providers_and_mcp() {
        let verdict = verdict(&mut sdk, provider.dialect, &tool_round(provider));
        verdict.unwrap_or_else(|why| panic!("{provider:?}: {why}"));
    }
}

#[test]
#[ignore = "needs the SDKs: make conformance"]
fn prepared_requests_have_the_types_of_each_sdk() {
    let mut sdk = Worker::python("sdk_types.py").unwrap();
    let sandbox = engine().sandbox().build().unwrap();
    for (provider, seed) in ALL.into_iter().zip(0..) {
        let tool = Tool::new(&sandbox, provider.dialect, ToolSettings::default()).unwrap();
        let mut script = Script::new(seed);
        let mut turns = vec![script.user()];
        (0..24).for_each(|_| turns.extend(script.step("c2ln".to_owned())));
        let messages: Vec<_> = turns
            .iter()
            .flat_map(|turn| write::messages(provider.dialect, turn))
            .collect();
        let request = provider
            .request(&messages, &[tool.definition().clone()])
            .to_string();
        let prepared = tool
            .prepare_blocking(&request, &PrepareOptions::default())
            .unwrap();
        let verdict = verdict(
            &mut sdk,
            provider.dialect,
            &serde_json::from_str(&prepared.body).unwrap(),
        );
        verdict.unwrap_or_else(|why| panic!("{provider:?}: {why}"));
    }
}

#[test]
#[ignore = "needs the SDKs: make conformance"]
fn the_check_notices_a_wrong_key_or_value_deep_in_a_request() {
    let mut sdk = Worker::python("sdk_types.py").unwrap();
    for provider in providers_and_mcp() {
        let mistakes: &[_] = match provider.dialect {
            Dialect::OpenaiChat => &[
                (r#""url":"#, r#""size":1,"url":"#),
                (r#""image_url","#, r#""image","#),
            ],
            Dialect::OpenaiResponses => &[
                (r#""image_url":"#, r#""size":1,"image_url":"#),
                ("input_image", "image"),
            ],
            Dialect::Anthropic => &[
                (r#""data":"#, r#""size":1,"data":"#),
                ("image/png", "image/bmp"),
            ],
            Dialect::Gemini | Dialect::Mcp => &[
                (r#""data":"#, r#""size":1,"data":"#),
                (r#""image/png""#, "1"),
            ],
            Dialect::Bedrock => &[
                (r#""format":"#, r#""size":1,"format":"#),
                (r#""png""#, r#""bmp""#),
            ],
            Dialect::Ollama => &[(r#""images":"#, r#""pictures":"#), ("iVBOR", "data:,iVBOR")],
        };
        let request = tool_round(provider).to_string();
        for (right, wrong) in mistakes {
            let spoilt = serde_json::from_str(&request.replacen(right, wrong, 1)).unwrap();
            assert!(
                verdict(&mut sdk, provider.dialect, &spoilt).is_err(),
                "{provider:?}: {wrong}"
            );
        }
    }
}

#[test]
#[ignore = "needs the SDKs: make conformance"]
fn the_official_mcp_client_lists_and_calls_the_tool_in_both_styles() {
    let disk = Disk::new();
    disk.png("start/here.png", 41);
    disk.png("my project/there.png", 42);
    let root = format!("file://{}", disk.path("my%20project"));
    let mut client = Worker::python("mcp_client.py").unwrap();
    for (mode, version) in [("auto", "2026-07-28"), ("legacy", "2025-11-25")] {
        for (roots, shown) in [(vec![], 0), (vec![&root], 1)] {
            let calls = [json!({"path": "here.png"}), json!({"paths": ["there.png"]})];
            let job = json!({"command": binary(), "directory": disk.path("start"), "mode": mode, "roots": roots, "calls": calls});
            let session: Value = client.ask(&job).unwrap();
            assert_eq!(
                (&session["version"], &session["tool"]),
                (&json!(version), &json!("view_image"))
            );
            assert_eq!(
                crate::mcp::widths(&session["results"][shown]),
                [41 + shown as u32],
                "{session}"
            );
            assert_eq!(session["results"][1 - shown]["isError"], true, "{session}");
        }
    }
}
