//! Cuts, retention and reasoning over many turns.

use view_image::Retention;
use view_image_tests::fixtures::{png as png_file, scene};

use super::*;

fn screenshots(count: u32) -> Value {
    steps((0..count).map(|step| json!([block(&small(100 + step))])))
}

fn limited(fields: &str) -> Tool {
    tool(
        Dialect::Anthropic,
        with_profile(&format!(r#"{{"extends":"claude-4.7",{fields}}}"#)),
    )
}

fn retaining(retention: Retention) -> ToolSettings {
    ToolSettings {
        retention,
        ..ToolSettings::default()
    }
}

/// The numbers of screenshots at which the earlier output is no longer a prefix.
fn breaks(tool: &Tool, up_to: u32) -> Vec<u32> {
    let mut last = Vec::new();
    let is_break = |count: &u32| {
        let sent = prepare_with(tool, &screenshots(*count));
        let before = std::mem::replace(&mut last, sent["messages"].as_array().unwrap().clone());
        !last.starts_with(&before)
    };
    (1..=up_to).filter(is_break).collect()
}

#[test]
fn the_prefix_holds_until_a_limit_binds_and_then_a_batch_goes() {
    assert_eq!(breaks(&limited(r#""max_images":20"#), 40), [21, 32]);
}

#[test]
fn the_oldest_images_become_notes_on_bedrock() {
    let turn = |width| json!({"role": "user", "content": [{"image": {"format": "png", "source": {"bytes": small(width)}}}]});
    let reply = json!({"role": "assistant", "content": [{"text": "Seen."}]});
    let messages: Vec<_> = (100..121)
        .flat_map(|width| [reply.clone(), turn(width)])
        .collect();
    let request = json!({"messages": messages});
    let sent = prepare_with(&tool(Dialect::Bedrock, with_profile("claude")), &request);
    assert_eq!(widths(&sent), Vec::from_iter(111..121));
    assert_says(&sent["messages"][1], "Image removed");
}

#[test]
fn the_whole_body_is_budgeted_and_the_newest_images_stay() {
    let noise = |width| json!([block(&base64(png_file::plain(scene::noise(width, 1000))))]);
    let sent = prepare(Dialect::Anthropic, &steps((989..=1000).map(noise)));
    let text = sent.to_string();
    assert!(text.len() <= 30_000_000);
    let kept = widths(&sent);
    assert_eq!(kept, Vec::from_iter(kept[0]..=1000));
    assert_eq!(
        text.matches("Repeat the tool call").count(),
        12 - kept.len()
    );
}

#[test]
fn a_users_image_outlasts_the_tools() {
    let mut request = screenshots(4);
    request["messages"][0]["content"] = json!([block(&small(50))]);
    assert_eq!(
        widths(&prepare_with(&limited(r#""max_images":4"#), &request)),
        [50, 103]
    );
}

#[test]
fn a_token_budget_cuts_old_images_and_shrinks_one_that_alone_is_over() {
    let tool = tool(Dialect::Anthropic, ToolSettings::default());
    let within = |request: Value, tokens| {
        let options = PrepareOptions {
            image_tokens: Some(tokens),
            repair: false,
        };
        let report = prepare_text(&tool, &request.to_string(), &options).report;
        assert!(report.image_tokens <= tokens.into());
        report.images
    };
    assert_eq!(within(screenshots(5), 32), 2);
    let large = base64(png_file::plain(scene::card(1000, 1000)));
    assert_eq!(within(steps([json!([block(&large)])]), 300), 1);
}

#[test]
fn a_cut_removes_just_the_reasoning_that_saw_the_image() {
    let tool = limited(r#""max_images":4"#);
    let mut request = screenshots(6);
    assert_eq!(signed_steps(&prepare_with(&tool, &request)), [0, 5]);
    request["messages"].as_array_mut().unwrap().pop();
    assert_eq!(signed_steps(&prepare_with(&tool, &request)), [0, 5]);
    request["model"] = "claude-opus-4-7".into();
    assert_eq!(
        signed_steps(&prepare_with(&tool, &request)),
        [0, 1, 2, 3, 4, 5]
    );
}

#[test]
fn repair_drops_the_reasoning_after_the_first_edit() {
    let request = steps([json!("ok"), json!([block("AAAA")]), json!("ok")]).to_string();
    let tool = tool(Dialect::Anthropic, ToolSettings::default());
    let signed = |repair| {
        let prepared = prepare_text(
            &tool,
            &request,
            &PrepareOptions {
                repair,
                image_tokens: None,
            },
        );
        signed_steps(&serde_json::from_str(&prepared.body).unwrap())
    };
    assert_eq!((signed(false), signed(true)), (vec![0, 1, 2], vec![0, 1]));
}

#[test]
fn a_model_that_cannot_see_gets_a_note_for_each_image() {
    let sent = prepare_with(
        &tool(Dialect::Anthropic, with_profile("text-only")),
        &screenshots(2),
    );
    assert!(files(&sent).is_empty());
    for turn in [2, 4] {
        assert_says(
            &sent["messages"][turn]["content"][0]["content"][0]["text"],
            "cannot see",
        );
    }
}

#[test]
fn retention_keeps_the_newest_in_batches_or_for_one_call() {
    let last = tool(Dialect::Anthropic, retaining(Retention::Last(3)));
    assert_eq!(breaks(&last, 12), [7, 11]);
    assert_eq!(
        widths(&prepare_with(&last, &screenshots(7))),
        [104, 105, 106]
    );
    let next_call = tool(Dialect::Anthropic, retaining(Retention::NextCall));
    assert_eq!(widths(&prepare_with(&next_call, &screenshots(3))), [102]);
}

#[test]
fn a_reference_is_resolved_only_in_this_tools_result_and_only_for_the_same_file() {
    let disk = Disk::new();
    disk.png("a\\n \"b\".png", 50);
    let tool = tool_on(&disk, Dialect::OpenaiChat, retaining(Retention::NextCall));
    let arguments = json!({"paths": ["missing.png", "a\\n \"b\".png"]}).to_string();
    let answer = tool.call_blocking("c0", &arguments).unwrap();
    assert!(answer.messages.len() == 1 && answer.messages[0].to_string().len() < 1000);

    let imitation = chat("gpt-4o", &[answer.messages[0]["content"].clone()]);
    assert_eq!(prepare_with(&tool, &imitation), imitation);
    let mut request = imitation;
    request["messages"][1]["tool_calls"][0]["function"]["name"] = tool.name().into();
    assert_eq!(widths(&prepare_with(&tool, &request)), [50]);

    disk.png("a\\n \"b\".png", 60);
    let sent = prepare_with(&tool, &request);
    assert!(files(&sent).is_empty());
    assert_says(&sent, "has changed");

    let later = [
        json!({"role": "assistant", "content": "Red."}),
        json!({"role": "user", "content": "So?"}),
    ];
    request["messages"].as_array_mut().unwrap().extend(later);
    assert_says(&prepare_with(&tool, &request), "removed to save space");
}
