//! The tool's definition and its answers.

use view_image::{Part, Region, Size, ToolCall};
use view_image_tests::fixtures::{png as png_file, scene};

use super::*;

fn view(id: &str, arguments: &Value) -> ToolCall {
    ToolCall::arguments(id, "view_image", arguments.to_string())
}

#[test]
fn the_definition_is_short_and_can_be_renamed() {
    for dialect in Dialect::ALL {
        let settings = ToolSettings {
            name: Some("look".into()),
            ..ToolSettings::default()
        };
        let tool = tool(dialect, settings);
        // JSON takes more than three characters for a token.
        assert!(tool.definition().to_string().len() < 1200);
        assert_says(tool.definition(), "\"name\":\"look\"");
        assert!(tool.guidance().contains("`look`"));
    }
    let settings = ToolSettings {
        name: Some("a b".into()),
        ..ToolSettings::default()
    };
    assert!(Tool::new(&engine().sandbox().build().unwrap(), Dialect::Mcp, settings).is_err());
}

#[test]
fn a_round_is_answered_in_order_and_passes_the_guard_unchanged() {
    let disk = Disk::new();
    disk.png("a.png", 50);
    disk.file("b.png", png_file::plain(scene::card(2560, 1440)));
    let calls = [
        view(
            "1",
            &json!({"paths": ["a.png", "missing.png", "b.png"], "detail": "low"}),
        ),
        view("2", &json!({"page": 1})),
        ToolCall::output(
            "3",
            "shot",
            format!("{{'png': b'{}', 'ok': True}}", small(70)),
        ),
        ToolCall::output("4", "shot", "saved to: a.png"),
        ToolCall::failed("5", "shot", small(80)),
    ];
    for dialect in Dialect::ALL {
        let tool = tool_on(&disk, dialect, ToolSettings::default());
        let answer = tool.answer_blocking(&calls).unwrap();
        let counts: Vec<_> = answer
            .replies
            .iter()
            .map(|reply| (reply.is_error, reply.shown, reply.failed))
            .collect();
        assert_eq!(
            counts,
            [
                (false, 2, 1),
                (true, 0, 0),
                (false, 1, 0),
                (false, 1, 0),
                (true, 1, 0)
            ]
        );
        assert_eq!(answer.replies[2].pictures().next().unwrap().data, small(70));
        let messages = Value::from(answer.messages);
        assert_eq!(widths(&messages), [50, 512, 70, 50, 80], "{dialect}");
        assert_says(&messages, "'ok': True");
        let request = match dialect {
            Dialect::OpenaiResponses => json!({"input": messages}),
            Dialect::Gemini => json!({"contents": messages}),
            Dialect::Mcp => messages[0].clone(),
            _ => json!({"messages": messages}),
        };
        assert!(prepare_with(&tool, &request) == request, "{dialect}");
    }
}

#[test]
fn a_call_past_its_limit_names_the_paths_that_were_not_shown() {
    let disk = Disk::new();
    let paths = ["a.png", "b.png", "c.png"].map(|name| disk.png(name, 50));
    let settings = ToolSettings {
        max_paths: Some(2),
        ..ToolSettings::default()
    };
    let tool = tool_on(&disk, Dialect::Anthropic, settings);
    let answer = tool
        .answer_blocking(&[view("1", &json!({"paths": paths}))])
        .unwrap();
    let reply = &answer.replies[0];
    assert_eq!((reply.shown, reply.failed), (2, 1));
    assert!(
        matches!(reply.parts.last(), Some(Part::Text(text)) if text.contains("c.png") && !text.contains("b.png"))
    );
}

#[test]
fn a_round_stays_within_the_requests_count_and_an_mcp_result_within_a_megabyte() {
    let disk = Disk::new();
    disk.file(
        "tall.png",
        png_file::plain(scene::text(800, 12_000, [0; 3], [255; 3])),
    );
    let tool = tool_on(
        &disk,
        Dialect::OpenaiChat,
        with_profile(r#"{"max_images":5}"#),
    );
    for (calls, most) in [(2, 4), (7, 5)] {
        let answer = tool.answer_blocking(&vec![view("1", &json!({"path": "tall.png"})); calls]);
        assert_eq!(files(&answer.unwrap().messages.into()).len(), most);
    }

    let noise = png_file::plain(scene::noise(1200, 1200));
    let paths = ["a.png", "b.png", "c.png"].map(|name| disk.file(name, &noise));
    let tool = tool_on(&disk, Dialect::Mcp, ToolSettings::default());
    let answer = tool
        .answer_blocking(&[view("", &json!({"paths": paths}))])
        .unwrap();
    assert_eq!(answer.replies[0].shown, 3);
    assert!(answer.messages[0].to_string().len() < 1 << 20);
}

#[test]
fn the_shown_size_is_known_in_advance_and_points_map_both_ways() {
    let disk = Disk::new();
    disk.file(
        "screen.png",
        png_file::plain(scene::flat(3840, 2160, [255; 3])),
    );
    let tool = tool_on(&disk, Dialect::Anthropic, ToolSettings::default());
    let fitted = tool
        .fit_blocking(Size {
            width: 3840,
            height: 2160,
        })
        .unwrap();
    assert_eq!(
        (fitted.content, fitted.tokens),
        (
            Size {
                width: 1456,
                height: 819
            },
            1560
        )
    );

    let answer = tool.call_blocking("1", r#"{"path":"screen.png"}"#).unwrap();
    let mut picture = answer.replies[0].pictures().next().unwrap().clone();
    assert_eq!(picture.content, fitted.content);
    assert_eq!(picture.to_shown(3000.0, 1500.0), Some((1137.5, 568.75)));
    assert_eq!(picture.to_source(1137.5, 568.75), Some((3000.0, 1500.0)));
    picture.region = Region {
        x: 100,
        y: 200,
        width: 728,
        height: 819,
    };
    assert_eq!(picture.to_source(10.0, 10.0), Some((105.0, 210.0)));
    assert_eq!(picture.to_shown(99.0, 300.0), None);
}

#[test]
fn a_long_page_from_another_tool_is_sliced_and_passes_the_guard() {
    let disk = Disk::new();
    let page = png_file::plain(scene::text(1280, 4000, [0; 3], [255; 3]));
    disk.file("page.png", &page);
    let calls = [
        ToolCall::output(
            "1",
            "browser",
            format!("{} and {}", base64(&page), small(50)),
        ),
        ToolCall::output("2", "browser", "Screenshot saved to: page.png"),
    ];
    for dialect in [Dialect::Anthropic, Dialect::OpenaiChat] {
        let tool = tool_on(&disk, dialect, ToolSettings::default());
        let answer = tool.answer_blocking(&calls).unwrap();
        let [both, saved] = [0, 1].map(|index| &answer.replies[index]);
        let slices = saved.pictures().count();
        assert!(slices > 2 && saved.pictures().all(|slice| slice.width == 1280));
        assert_eq!((both.shown, both.pictures().count()), (2, slices + 1));

        let request = json!({"messages": answer.messages});
        assert_says(&request, &format!("[Images 1 to {slices}, "));
        assert_says(&request, &format!("[Image {}, ", slices + 1));
        assert_eq!(prepare_with(&tool, &request), request);
    }
}
