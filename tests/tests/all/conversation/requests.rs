//! Images that are already parts of a request.

use image::{DynamicImage, ImageFormat, Rgba, RgbaImage};
use jpeg_encoder::ColorType;
use view_image::ConversationError;
use view_image_tests::fixtures::jpeg::Jpeg;
use view_image_tests::fixtures::{Metadata, gif, png as png_file, save, scene};

use super::*;

fn flat(width: u32, height: u32) -> String {
    base64(png_file::plain(scene::flat(width, height, [9, 90, 200])))
}

fn from_user(model: &str, parts: &[Value]) -> Value {
    json!({"model": model, "messages": [{"role": "user", "content": parts}]})
}

#[test]
fn a_safe_request_comes_back_byte_for_byte() {
    let request = format!(
        "{{ \"z\":1.50e3, \"big\":123456789012345678901234567890,\r\n\t\"messages\":[{{\"role\":\"user\",\
         \"content\":[{}, {}, {{\"type\":\"text\",\"text\":\"\\u00e9\\ud83d\"}}]}}]}}\n",
        block(&small(64)).to_string().replace('/', "\\/"),
        json!({"type": "image", "source": {"type": "url", "url": "https://example.com/a.png"}}),
    );
    let tool = tool(Dialect::Anthropic, ToolSettings::default());
    let prepared = prepare_text(&tool, &request, &PrepareOptions::default());
    assert_eq!(prepared.body, request);
    assert_eq!(
        (prepared.report.changes.len(), prepared.report.images),
        (0, 2)
    );
}

#[test]
fn an_early_image_is_fitted_to_the_limit_on_base64() {
    let noise = base64(png_file::plain(scene::noise(1200, 1200)));
    let request = steps([json!([block(&noise)]), json!("ok")]);
    let files = files(&prepare(Dialect::Anthropic, &request));
    assert!(files.len() == 1 && files[0].len() <= 3_750_000);
}

#[test]
fn a_tall_image_stays_one_picture_and_its_factor_is_told() {
    let sent = prepare(
        Dialect::Anthropic,
        &steps([json!([block(&flat(1280, 9000))])]),
    );
    assert_eq!(sizes(&sent), [(284, 2000)]);
    assert_says(&sent, "Multiply shown");
}

#[test]
fn the_cap_for_many_images_holds_from_the_first() {
    let first = [json!([block(&flat(2560, 1440))])];
    let alone = prepare(Dialect::Anthropic, &steps(first.clone()));
    let more = (40..60).map(|width| json!([block(&small(width))]));
    let many = prepare(Dialect::Anthropic, &steps(first.into_iter().chain(more)));
    assert_eq!(sizes(&alone), [(2000, 1125)]);
    assert_eq!(alone["messages"][2], many["messages"][2]);
    assert_eq!(files(&many).len(), 21);
}

#[test]
fn what_cannot_be_shown_becomes_a_note_and_costs_nothing_else() {
    let signature_and_noise = [&png(64)[..8], &scene::noise(32, 22).into_raw()].concat();
    for (data, note) in [
        (String::new(), "empty"),
        ("!!!".to_owned(), "not valid base64"),
        (
            base64("<!DOCTYPE html><html><body>Sign in</body></html>"),
            "HTML",
        ),
        (base64(signature_and_noise), "cannot be shown"),
    ] {
        let parts =
            [data, small(64)].map(|data| url_part(&format!("data:image/png;base64,{data}")));
        let sent = prepare(Dialect::OpenaiChat, &from_user("gpt-4o", &parts));
        assert_eq!(files(&sent), [png(64)]);
        assert_says(&sent["messages"][0]["content"][0], note);
    }
}

#[test]
fn damaged_bytes_are_never_sent_on() {
    let whole = png_file::plain(scene::noise(200, 200));
    let half = &whole[..whole.len() / 2];
    let sent = prepare(
        Dialect::Anthropic,
        &from_user(CLAUDE, &[block(&base64(half))]),
    );
    assert_eq!(sizes(&sent), [(200, 200)]);
    assert_ne!(files(&sent)[0], half);
}

#[test]
fn the_type_comes_from_the_bytes_in_every_dialect() {
    let jpeg = base64(save(scene::card(64, 64), ImageFormat::Jpeg));
    let request = |dialect, kind: &str| {
        let (mime, url) = (
            format!("image/{kind}"),
            format!("data:image/{kind};base64,{jpeg}"),
        );
        let user = |part: Value| json!([{"role": "user", "content": [part]}]);
        match dialect {
            Dialect::OpenaiChat => json!({"messages": user(url_part(&url))}),
            Dialect::OpenaiResponses => {
                json!({"input": user(json!({"type": "input_image", "image_url": url, "detail": "auto"}))})
            }
            Dialect::Anthropic => {
                json!({"messages": user(json!({"type": "image", "cache_control": {"type": "ephemeral"}, "source": {"type": "base64", "media_type": mime, "data": jpeg}}))})
            }
            Dialect::Gemini => {
                json!({"contents": [{"parts": [{"inline_data": {"mime_type": mime, "data": jpeg}}]}]})
            }
            Dialect::Bedrock => {
                json!({"messages": user(json!({"image": {"format": kind, "source": {"bytes": jpeg}}}))})
            }
            Dialect::Ollama => {
                json!({"messages": [{"role": "user", "images": [if kind == "png" { &url } else { &jpeg }]}]})
            }
            Dialect::Mcp => json!({"content": [{"type": "image", "mimeType": mime, "data": jpeg}]}),
        }
    };
    for dialect in Dialect::ALL {
        assert_eq!(
            prepare(dialect, &request(dialect, "png")),
            request(dialect, "jpeg"),
            "{dialect}"
        );
    }
}

#[test]
fn a_missing_or_misplaced_prefix_is_put_right() {
    let url = format!("data:image/png;base64,{}", small(64));
    let sent = prepare(
        Dialect::OpenaiChat,
        &from_user("gpt-4o", &[url_part(&small(64))]),
    );
    assert_eq!(sent, from_user("gpt-4o", &[url_part(&url)]));
    let result =
        |data: &str| json!({"content": [{"type": "image", "mimeType": "image/png", "data": data}]});
    assert_eq!(prepare(Dialect::Mcp, &result(&url)), result(&small(64)));
}

#[test]
fn formats_that_the_server_refuses_are_converted() {
    use ImageFormat::{Bmp, Ico, Jpeg, Png, Tiff, WebP};
    for format in [Bmp, Tiff, Ico, WebP] {
        let file = save(
            image::DynamicImage::from(scene::card(64, 48)).into_rgba8(),
            format,
        );
        let part = url_part(&format!(
            "data:{};base64,{}",
            format.to_mime_type(),
            base64(file)
        ));
        let sent = prepare(Dialect::OpenaiChat, &from_user("local-model", &[part]));
        assert!(matches!(
            image::guess_format(&files(&sent)[0]),
            Ok(Png | Jpeg)
        ));
        assert_eq!(sizes(&sent), [(64, 48)]);
    }
    let frames = [0, 120, 240].map(|red| {
        (
            RgbaImage::from_pixel(64, 64, Rgba([red, 0, 0, 255])),
            (0, 0),
        )
    });
    let part =
        json!({"inlineData": {"mimeType": "image/gif", "data": base64(gif::animated(&frames))}});
    let sent = prepare(
        Dialect::Gemini,
        &json!({"contents": [{"role": "user", "parts": [part]}]}),
    );
    assert!(matches!(
        image::guess_format(&files(&sent)[0]),
        Ok(Png | Jpeg)
    ));
    assert_says(&sent, "3 frames");
}

#[test]
fn tiny_and_thin_images_reach_the_minimum_side() {
    let parts = [(16, 14), (257, 27), (1093, 5)].map(|(width, height)| block(&flat(width, height)));
    let sizes = sizes(&prepare(Dialect::Anthropic, &from_user(CLAUDE, &parts)));
    assert!(sizes.len() == 3 && sizes.iter().all(|(width, height)| *width.min(height) >= 32));
}

#[test]
fn an_image_in_an_assistant_message_moves_to_the_next_user_message() {
    let request = json!({"messages": [
        {"role": "assistant", "content": [block(&small(64))]},
        {"role": "user", "content": "And?"},
    ]});
    let sent = prepare(Dialect::Anthropic, &request);
    assert_eq!(roles(&sent["messages"]), ["assistant", "user"]);
    assert_eq!([widths(&sent), widths(&sent["messages"][1])], [[64], [64]]);
}

#[test]
fn an_image_beside_a_result_is_not_moved_within_its_message_on_every_pass() {
    for role in ["assistant", "system"] {
        let result = json!({"type": "tool_result", "tool_use_id": "a", "content": "Done."});
        let content = [result, block(&small(64))];
        let request = json!({"messages": [{"role": role, "content": content}]});
        assert_eq!(prepare(Dialect::Anthropic, &request), request, "{role}");
    }
}

#[test]
fn a_request_that_is_not_the_dialects_json_is_refused_with_the_cause() {
    let tool = tool(Dialect::Anthropic, ToolSettings::default());
    let deep = format!(
        "{{\"messages\":{}{}}}",
        "[".repeat(100_000),
        "]".repeat(100_000)
    );
    for (request, cause) in [
        ("", "not valid JSON"),
        ("{\"messages\":[}", "line 1 column 14"),
        ("{\"messages\":[]} {}", "trailing"),
        (&deep, "levels deep"),
        ("{\"contents\":[]}", "not in the anthropic dialect"),
        ("[]", "not in the anthropic dialect"),
    ] {
        let error = tool
            .prepare_blocking(request, &PrepareOptions::default())
            .unwrap_err();
        assert!(
            matches!(&error, ConversationError::Invalid(line) if line.contains(cause)),
            "{error}"
        );
    }
}

#[test]
fn what_a_provider_would_refuse_or_misread_is_converted_in_history() {
    let fixture = |name: &str| {
        let directory = concat!(env!("CARGO_MANIFEST_DIR"), "/src/fixtures/quarters/");
        std::fs::read(directory.to_owned() + name).unwrap()
    };
    let svg = r#"<svg xmlns="http://www.w3.org/2000/svg" width="1500" height="1000"><text y="99">Hi</text></svg>"#;
    let card = scene::card(200, 100);
    let turned = Jpeg::with(Metadata::oriented(6)).encode(&card);
    let cmyk = Jpeg::default().encode_samples(&[99; 64 * 40 * 4], (64, 40), ColorType::Cmyk);
    for (file, size) in [
        (fixture("plain.avif"), (160, 132)),
        (fixture("grid.heic"), (160, 132)),
        (svg.into(), (1500, 1000)),
        (turned, (100, 200)),
        (cmyk, (64, 40)),
        (
            png_file::plain(DynamicImage::from(card).into_rgb16()),
            (200, 100),
        ),
        (
            png_file::plain(scene::text_on_clear(300, 80, 2, &[0])),
            (300, 80),
        ),
    ] {
        let sent = prepare(
            Dialect::Anthropic,
            &steps([json!([block(&base64(&file))]), json!("ok")]),
        );
        assert_eq!(sizes(&sent), [size]);
        let converted = &files(&sent)[0];
        assert_ne!(*converted, file);
        let colour = image::load_from_memory(converted).unwrap().color();
        assert!(matches!(
            colour,
            image::ColorType::Rgb8 | image::ColorType::L8
        ));
    }
}
