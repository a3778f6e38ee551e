//! Whatever a model or another tool writes is answered, and any request is guarded or refused.

use serde_json::Value;
use view_image::{ConversationError, Dialect, PrepareOptions, Tool, ToolCall, ToolSettings};
use view_image_tests::{accepted, samples};

use super::{Rng, Tally, mutate, rounds};
use crate::disk::Disk;
use crate::support::engine;

fn tool(disk: &Disk, dialect: Dialect) -> Tool {
    disk.png("a.png", 50);
    let sandbox = engine().sandbox().root(&disk.top).build().unwrap();
    Tool::new(&sandbox, dialect, ToolSettings::default()).unwrap()
}

/// Mostly still JSON, if it was, since other text stops at the first parser.
fn mutated(text: &str, random: &mut Rng) -> String {
    match serde_json::from_str::<Value>(text) {
        Ok(mut value) if random.u8(..4) > 0 => {
            (0..random.u8(1..=3)).for_each(|_| mutate::json(&mut value, random));
            value.to_string()
        }
        _ => mutate::text(text, random),
    }
}

fn check_answers(what: &str, texts: &[String], call: fn(&str) -> ToolCall) {
    let (disk, mut tally) = (Disk::new(), Tally::default());
    let tools = Dialect::ALL.map(|dialect| tool(&disk, dialect));
    for (index, whole) in texts.iter().enumerate() {
        for (round, mut random) in rounds(index, 300) {
            let (tool, text) = (random.choice(&tools).unwrap(), mutated(whole, &mut random));
            tally.add(&format!("{round}-{index}.{what}"), text.as_bytes(), || {
                let answer = tool.answer_blocking(&[call(&text)]).unwrap();
                let [reply] = &answer.replies[..] else {
                    panic!("{} replies", answer.replies.len());
                };
                assert!(!answer.messages.is_empty());
                assert_eq!(reply.pictures().count(), reply.shown as usize);
                reply.pictures().for_each(|it| drop(accepted::decode(it)));
                if reply.shown > 0 { "shown" } else { "words" }
            });
        }
    }
    tally.finish(what, ["shown", "words"]);
}

#[test]
fn arguments_are_always_answered() {
    check_answers("arguments", &samples::ARGUMENTS.map(String::from), |text| {
        ToolCall::arguments("1", "view_image", text)
    });
}

#[test]
fn another_tools_output_is_always_answered() {
    check_answers("outputs", &samples::outputs(), |text| {
        ToolCall::output("1", "browser", text)
    });
}

#[test]
fn a_request_is_refused_or_becomes_json_that_a_second_pass_leaves_alone() {
    let (disk, mut tally) = (Disk::new(), Tally::default());
    for (index, (dialect, whole)) in samples::requests().into_iter().enumerate() {
        let tool = tool(&disk, dialect);
        let prepare = |request: &str| tool.prepare_blocking(request, &PrepareOptions::default());
        assert_ne!(prepare(&whole).unwrap().body, whole);
        for (round, mut random) in rounds(index, 300) {
            let request = mutated(&whole, &mut random);
            let case = format!("{round}-{index}.{dialect}");
            tally.add(&case, request.as_bytes(), || {
                let body = match prepare(&request) {
                    Err(ConversationError::Invalid(_)) => return "refused",
                    prepared => prepared.unwrap().body,
                };
                let is_json = |text| serde_json::from_str::<Value>(text).is_ok();
                assert!(is_json(&body) || !is_json(&request), "{case}: {body}");
                assert_eq!(prepare(&body).unwrap().body, body, "{case}");
                "guarded"
            });
        }
    }
    tally.finish("requests", ["guarded", "refused"]);
}
