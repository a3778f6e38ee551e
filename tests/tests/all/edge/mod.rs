//! `view-image-http.wasm`, on wasmtime's own `wasi:http`.

mod memory;
mod runtime;

use std::process::Command;

use futures::{StreamExt, stream};
use hyper::Request;
use hyper::body::Bytes;
use serde_json::{Value, json};
use view_image::{Dialect, PrepareOptions, Tool, ToolSettings};
use view_image_tests::fixtures::jpeg::Jpeg;
use view_image_tests::fixtures::scene::{card, photo, text};
use view_image_tests::fixtures::{self, png};
use wasmtime_wasi_http::Error;

use crate::disk::Disk;
use crate::support::{binary, engine};
use runtime::{MIB, chunks, post, send};

fn base64(file: &[u8]) -> String {
    base64_simd::STANDARD.encode_to_string(file)
}

/// An Anthropic request with a turn for each image.
fn request_with(images: impl IntoIterator<Item = String>) -> String {
    let turns = images.into_iter().flat_map(|data| {
        let source = json!({"type": "base64", "media_type": "image/jpeg", "data": data});
        [
            json!({"role": "assistant", "content": "Show me."}),
            json!({"role": "user", "content": [{"type": "image", "source": source}]}),
        ]
    });
    let messages: Vec<_> = turns.skip(1).collect();
    json!({"model": "claude-opus-4-7", "messages": messages}).to_string()
}

fn prepared_by_the_host(request: &str) -> view_image::Prepared {
    let sandbox = engine().sandbox().build().unwrap();
    let tool = Tool::new(&sandbox, Dialect::Anthropic, ToolSettings::default()).unwrap();
    tool.prepare_blocking(request, &PrepareOptions::default())
        .unwrap()
}

#[test]
fn a_view_is_the_commands_element_under_each_option() {
    let disk = Disk::new();
    let tall = png::plain(text(900, 5000, [0; 3], [255; 3]));
    let jpeg = Jpeg::default().encode(&photo(2400, 1600));
    let bmp = fixtures::save(card(300, 200), image::ImageFormat::Bmp);
    for (file, query) in [
        (&jpeg, ""),
        (&jpeg, "profile=claude&detail=low"),
        (&jpeg, "region=100,50,300,200&scale-percent=50"),
        (&jpeg, "max-side=640&max-bytes=20000"),
        (&tall, ""),
        (&tall, "max-pictures=1&max-tokens=500"),
        (&bmp, "page=1-3"),
        (&bmp, "page=2"),
        (&b"<html>".to_vec(), ""),
    ] {
        disk.file("é \"a\".img", file);
        let options = query.split_terminator('&').map(|pair| format!("--{pair}"));
        let printed = Command::new(binary())
            .current_dir(&disk.top)
            .args(["view", "--json", "é \"a\".img"])
            .args(options)
            .output()
            .unwrap();
        let printed: Value = serde_json::from_slice(&printed.stdout).unwrap();
        let reply = post(&format!("/view?name=%C3%A9+%22a%22.img&{query}"), file);
        assert!(reply.json() == printed[0], "{query}: {}", reply.outcome());
        assert_eq!(reply.status == 200, printed[0].get("error").is_none());
    }
}

#[test]
fn a_prepared_request_is_the_hosts_byte_for_byte() {
    let files = [
        Jpeg::default().encode(&card(3000, 2000)),
        Jpeg::default().encode(&card(300, 200)),
        png::plain(card(64, 48)),
        b"no image".to_vec(),
    ];
    let request = request_with(files.map(|file| base64(&file)));
    let expected = prepared_by_the_host(&request);
    assert!(post("/prepare?dialect=anthropic", &request).body == expected.body);

    let reported = post("/prepare?dialect=anthropic&report", &request).json();
    assert!(reported["body"] == expected.body.parse::<Value>().unwrap());
    let changes = reported["report"]["changes"].as_array().unwrap().iter();
    let actions: Vec<_> = changes.map(|change| &change["action"]).collect();
    assert_eq!(actions, ["converted", "relabelled", "replaced"]);
    assert_eq!(reported["report"]["images"], 3);
}

#[test]
fn each_setting_of_the_guard_has_its_effect() {
    let url = format!(
        "data:image/png;base64,{}",
        base64(&png::plain(card(640, 480)))
    );
    let call = json!({"type": "tool_use", "id": "1", "name": "shot", "input": {}});
    let result = json!({"type": "tool_result", "tool_use_id": "1", "content": url});
    let request = json!({"messages": [
        {"role": "assistant", "content": [call]},
        {"role": "user", "content": [result]},
        {"role": "assistant", "content": "A card."},
        {"role": "user", "content": "Thanks."},
    ]});
    let tokens = |query: &str| {
        let target = format!("/prepare?dialect=anthropic&report=true&{query}");
        let report = &post(&target, request.to_string()).json()["report"];
        report["image_tokens"].as_u64().unwrap()
    };
    let whole = tokens("");
    assert_eq!(
        tokens("no-lifting-for=other&retention=last:1&repair"),
        whole
    );
    for query in ["max-side=100", "image-tokens=100"] {
        assert!((1..whole).contains(&tokens(query)), "{query}");
    }
    for query in [
        "no-lifting",
        "no-lifting-for=other&no-lifting-for=shot",
        "tool-name=shot",
        "retention=next-call",
        "profile=text-only",
    ] {
        assert_eq!(tokens(query), 0, "{query}");
    }
}

#[test]
fn each_refusal_has_its_status_and_names_the_cause() {
    let good = png::plain(card(64, 48));
    let huge = png::assemble((60_000, 60_000), false, b"");
    let prepare = "/prepare?dialect=anthropic";
    for (target, body, outcome, word) in [
        ("/", &good[..], "404 no-such-route", "/view"),
        ("/view?maxside=9", &good, "400 invalid-options", "max-side"),
        ("/view?max-side=big", &good, "400 invalid-options", "big"),
        ("/view?max-side=0", &good, "400 invalid-options", "at least"),
        ("/view?page=1&page=2", &good, "400 invalid-options", "once"),
        ("/view?region=1,2", &good, "400 invalid-options", "X,Y,W,H"),
        ("/view", b"", "400 empty", "empty"),
        ("/view", &huge, "413 too-many-pixels", "60000"),
        ("/view", b"<html>", "415 not-an-image", "HTML"),
        ("/view", b"%PDF-1.7", "415 needs-full-decoders", "PDF"),
        ("/view", &good[..40], "422 corrupt", "PNG"),
        ("/view?region=99,0,1,1", &good, "422 bad-region", "64"),
        ("/view?page=2", &good, "422 no-such-page", "1"),
        ("/prepare", b"{}", "400 invalid-options", "anthropic"),
        (
            "/prepare?dialect=mcp&profile=%7B",
            b"{}",
            "400 invalid-options",
            "profile",
        ),
        (prepare, b"{", "400 invalid-request", "JSON"),
        (prepare, b"\xff", "400 invalid-request", "UTF-8"),
    ] {
        let reply = post(target, body);
        let message = reply.json()["error"]["message"].to_string();
        assert_eq!(reply.outcome(), outcome, "{target}: {message}");
        assert!(message.contains(word), "{target}: {message}");
    }

    let got = send(Request::get("/view"), stream::empty());
    assert_eq!(got.outcome(), "405 method-not-allowed");
    assert_eq!(got.headers["allow"], "POST");
    let zipped = Request::post(prepare).header("content-encoding", "gzip");
    assert_eq!(
        send(zipped, stream::empty()).outcome(),
        "415 unsupported-encoding"
    );
    let cut = chunks(&good[..99]).chain(stream::iter([Err(Error::ConnectionTerminated)]));
    assert_eq!(
        send(Request::post("/view"), cut).outcome(),
        "400 invalid-request"
    );
}

#[test]
fn a_body_over_the_limit_is_refused_without_waiting_for_its_end() {
    for target in ["/view", "/prepare?dialect=anthropic"] {
        let declared = Request::post(target).header("content-length", 32 * MIB + 1);
        let endless = stream::repeat_with(|| Ok(Bytes::from_static(&[b' '; 60_000])));
        for reply in [
            send(declared, stream::pending()),
            send(Request::post(target), endless),
        ] {
            assert_eq!(reply.outcome(), "413 too-many-bytes");
            let message = reply.json()["error"]["message"].to_string();
            assert!(message.contains(&(32 * MIB).to_string()), "{message}");
        }
    }
}

#[test]
fn a_body_at_the_limit_is_shown_with_or_without_a_length() {
    let mut file = png::plain(card(64, 48));
    file.resize(32 * MIB, 0);
    let declared = post("/view", &file);
    assert_eq!(declared.outcome(), "200 ok");
    assert!(send(Request::post("/view"), chunks(&file)).body == declared.body);
}
