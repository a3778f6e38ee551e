//! Images in other tools' results.

use view_image_tests::fixtures::{png as png_file, scene, webp};

use super::*;

fn image_result(width: u32) -> Value {
    json!([url_part(&format!("data:image/png;base64,{}", small(width)))])
}

#[test]
fn openai_chat_gets_all_results_then_one_user_message() {
    let sent = prepare(
        Dialect::OpenaiChat,
        &chat("gpt-4o", &[image_result(50), image_result(60)]),
    );
    assert_eq!(
        roles(&sent["messages"]),
        ["user", "assistant", "tool", "tool", "user"]
    );
    assert_eq!(
        [widths(&sent), widths(&sent["messages"][4])],
        [[50, 60], [50, 60]]
    );
    assert_says(&sent["messages"][4]["content"][2], "c1");
}

#[test]
fn mistral_gets_an_assistant_turn_before_the_images() {
    let sent = prepare(
        Dialect::OpenaiChat,
        &chat("mistral-large", &[image_result(50)]),
    );
    assert_eq!(
        roles(&sent["messages"]),
        ["user", "assistant", "tool", "assistant", "user"]
    );
}

#[test]
fn gemini_nests_images_from_version_3() {
    let image = json!({"inlineData": {"mimeType": "image/png", "data": small(50)}});
    let request = json!({"contents": [{"role": "user", "parts": [
        {"functionResponse": {"name": "a", "response": {"output": "A"}, "parts": [image]}},
        {"functionResponse": {"name": "b", "response": {"output": "B"}}},
    ]}]});
    let sent = |model| prepare_with(&tool(Dialect::Gemini, with_profile(model)), &request);
    assert_eq!(sent("gemini-3-pro"), request);
    let older = sent("gemini-2.5-pro");
    assert_eq!(older["contents"][0]["parts"].as_array().unwrap().len(), 2);
    assert_eq!(
        older["contents"][0]["parts"][0]["functionResponse"].get("parts"),
        None
    );
    assert_eq!(older["contents"][1]["parts"][1], image);

    let unlisted = json!({"contents": request["contents"][0]});
    let tool = tool(Dialect::Gemini, with_profile("gemini-2.5-pro"));
    assert_eq!(prepare_with(&tool, &unlisted), older);
}

#[test]
fn a_nested_image_moves_after_the_results_wherever_nesting_is_refused() {
    let image = json!({"image": {"format": "png", "source": {"bytes": small(50)}}});
    let request = json!({"messages": [{"role": "user", "content": [
        {"toolResult": {"toolUseId": "a", "content": [image]}},
        {"toolResult": {"toolUseId": "b", "content": [{"text": "B"}]}},
    ]}]});
    let sent = |model| prepare_with(&tool(Dialect::Bedrock, with_profile(model)), &request);
    assert_eq!(sent("claude-opus-4-7"), request);
    assert_eq!(sent("openai.gpt-5.4")["messages"][0]["content"][3], image);

    let mut other_model = steps([json!([block(&small(50))])]);
    let mut failed = other_model.clone();
    other_model["model"] = "local-model".into();
    failed["messages"][2]["content"][0]["is_error"] = true.into();
    for request in [other_model, failed] {
        let sent = prepare(Dialect::Anthropic, &request);
        assert_eq!(sent["messages"][2]["content"][2], block(&small(50)));
        assert_eq!(widths(&sent), [50]);
    }
}

#[test]
fn a_serialised_image_block_becomes_one_real_image() {
    let image = json!({"type": "image", "data": small(50), "mimeType": "image/png"});
    let text = json!({"content": [image], "structuredContent": {"png": small(50)}}).to_string();
    let sent = prepare(Dialect::Anthropic, &steps([text.into()]));
    assert_eq!(sent.to_string().matches(&small(50)).count(), 1);
    let content = &sent["messages"][2]["content"][0]["content"];
    assert_eq!(content[2], block(&small(50)));
    serde_json::from_str::<Value>(content[0]["text"].as_str().unwrap()).unwrap();

    let result = json!({"content": [image], "structuredContent": {"png": small(50)}});
    assert_eq!(widths(&prepare(Dialect::Mcp, &result)), [50]);
}

#[test]
fn text_that_is_no_whole_image_stays_as_it_was() {
    let webp = base64(webp::lossless(scene::card(64, 64), &Default::default()));
    let noise = base64(png_file::plain(scene::noise(64, 64)));
    let svg = base64("<svg xmlns='http://www.w3.org/2000/svg' width='9' height='9'/>");
    let request = steps(
        [
            format!("data:image/webp;base64,{webp}")[..40].to_owned(),
            format!("{} [truncated]", &noise[..noise.len() / 8 * 4]),
            format!("data:image/svg+xml;base64,{svg}"),
            format!(
                "a {{ background: url(data:image/png;base64,{}) }}",
                small(50)
            ),
            base64([&png(50)[..16], &png(50)[40..]].concat()),
            "Screenshot saved to: a.png".to_owned(),
        ]
        .map(Value::from),
    );
    assert_eq!(prepare(Dialect::Anthropic, &request), request);
}

#[test]
fn lifting_can_be_switched_off_for_all_tools_or_one() {
    let request = chat("gpt-4o", &[format!("Here: {}", small(50)).into()]);
    let lifted = |no_lifting, name: &str| {
        let settings = ToolSettings {
            no_lifting,
            no_lifting_for: vec![name.to_owned()],
            ..ToolSettings::default()
        };
        prepare_with(&tool(Dialect::OpenaiChat, settings), &request) != request
    };
    assert_eq!(
        [
            lifted(false, "cat"),
            lifted(true, "cat"),
            lifted(false, "shot")
        ],
        [true, false, false]
    );
}

#[test]
fn a_saved_file_is_shown_if_it_is_inside_the_roots_and_not_yet_overwritten() {
    let (disk, elsewhere) = (Disk::new(), Disk::new());
    disk.png("a.png", 50);
    let outside = format!("saved to: {}", elsewhere.png("b.png", 60));
    let saved = "Screenshot saved to: a.png";
    let request = steps([saved, &outside, "ls\nsaved to: a.png", saved].map(Value::from));
    let sent = prepare_with(
        &tool_on(&disk, Dialect::Anthropic, ToolSettings::default()),
        &request,
    );
    assert_eq!([widths(&sent), widths(&sent["messages"][8])], [[50], [50]]);
    assert_eq!(sent["messages"][4], request["messages"][4]);
    assert_says(&sent["messages"][2], "removed");
}
