//! The sum of the linear memories. The runtime checks the promised 100 MiB on every request.

use std::sync::LazyLock;

use view_image::Options;
use view_image_tests::fixtures::scene::{flat, noise};

use super::*;

const PREPARE: &str = "/prepare?dialect=anthropic";

static PHOTO: LazyLock<Vec<u8>> = LazyLock::new(|| Jpeg::default().encode(&photo(4032, 3024)));

#[track_caller]
fn assert_takes_at_most(reply: &runtime::Reply, mib: usize, what: &str) {
    println!("{what}: {} MiB", reply.memory.div_ceil(MIB));
    assert_eq!(reply.outcome(), "200 ok", "{}", reply.json()["error"]);
    assert!(reply.memory <= mib * MIB, "{} MiB", reply.memory / MIB);
}

#[test]
fn a_12_megapixel_photo_fits() {
    let reply = post("/view", &*PHOTO);
    assert_takes_at_most(&reply, 48, &format!("a photo of {} bytes", PHOTO.len()));
    let sandbox = engine().sandbox().build().unwrap();
    let view = sandbox.view_bytes_blocking(None, &PHOTO[..], &Options::default());
    assert!(reply.json()["pictures"][0]["data"] == view.unwrap().pictures[0].data);
}

#[test]
fn a_request_of_20_megabytes_fits() {
    let screenshot = png::plain(photo(640, 400));
    for (what, file) in [("photos", &*PHOTO), ("small images", &screenshot)] {
        let mut images = vec![base64(file); 20_000_000 / base64(file).len()];
        while images.concat().len() < 20_000_000 {
            images.push(base64(&screenshot));
        }
        let count = images.len();
        let request = request_with(images);
        let reply = post(PREPARE, &request);
        let what = format!("{what}, {count} in {} bytes", request.len());
        assert_takes_at_most(&reply, 90, &what);
        assert!(reply.body == prepared_by_the_host(&request).body);
        let undeclared = send(Request::post(PREPARE), chunks(request.as_bytes()));
        assert!(undeclared.body == reply.body);
    }
}

#[test]
fn pictures_that_outgrow_their_room_are_all_sent() {
    // A GIF of two colours is small, and its scaled picture is not.
    let speckles = noise(2700, 1000);
    let pixels: Vec<_> = speckles.pixels().map(|pixel| pixel[0] & 1).collect();
    let mut file = Vec::new();
    gif::Encoder::new(&mut file, 2700, 1000, &[0, 0, 255, 255, 255, 0])
        .unwrap()
        .write_frame(&gif::Frame::from_indexed_pixels(2700, 1000, pixels, None))
        .unwrap();
    let request = request_with(vec![base64(&file); 12]);
    let reply = post(PREPARE, &request);
    assert!(reply.body.len() > 16 * MIB, "{}", reply.body.len());
    assert!(reply.body == prepared_by_the_host(&request).body);
}

#[test]
fn an_image_that_would_not_fit_is_refused_alone_or_in_a_request() {
    let rows = fdeflate::compress_to_vec(&vec![0; 6000 * 6000 * 3 + 20_000]);
    let interlaced = png::assemble((6000, 6000), true, &rows);
    assert_eq!(post("/view", &interlaced).outcome(), "413 out-of-memory");
    let request = request_with([base64(&interlaced)]);
    assert_eq!(post(PREPARE, request).outcome(), "413 out-of-memory");
}

/// Each kind of request grows until it is refused, so the last ones come close to the limit.
#[test]
fn no_shape_of_request_passes_the_limit_before_it_is_refused() {
    let padded = |length: usize| {
        let mut file = png::plain(card(64, 48));
        file.resize(file.len() + length, 0xff);
        base64(&file)
    };
    let messages = |list: String| format!(r#"{{"messages":[{list}]}}"#);
    let list = |item: &str, length: usize| vec![item; length / item.len()].join(",");
    let user = |members: String| messages(format!(r#"{{"role":"user",{members}}}"#));
    let output = |text: String| messages(json!({"role": "tool", "content": text}).to_string());
    let tiny = base64(b"GIF89a and then no image");
    let shapes: [(&str, &dyn Fn(usize) -> String); 9] = [
        ("anthropic", &|length| messages(list("{}", length))),
        ("anthropic", &|length| request_with([padded(length)])),
        ("anthropic", &|length| {
            request_with([padded(length / 2).replace('/', "/\n")])
        }),
        ("anthropic", &|length| {
            request_with(vec![padded(length / 8).replace('/', "_"); 8])
        }),
        ("anthropic", &|length| user(list(r#""":"""#, length))),
        ("ollama", &|length| {
            user(format!(r#""images":[{}]"#, list(r#""AAAA""#, length)))
        }),
        ("openai-chat", &|length| output(padded(length))),
        ("openai-chat", &|length| output(list("a\n", length))),
        ("openai-chat", &|length| output(list(&tiny, length))),
    ];
    for (index, (dialect, shape)) in shapes.into_iter().enumerate() {
        let lengths = std::iter::successors(Some(10_000), |length| Some(length * 3 / 2));
        let mut outcomes = lengths.map(|length| {
            let reply = post(&format!("/prepare?dialect={dialect}"), shape(length));
            println!("shape {index}, {length} bytes: {} MiB", reply.memory / MIB);
            reply.status
        });
        assert_eq!(outcomes.next(), Some(200), "shape {index}");
        assert_eq!(outcomes.find(|status| *status != 200), Some(413));
    }
}

#[test]
fn a_small_png_of_25_megapixels_is_scaled_without_being_held() {
    let reply = post("/view", png::plain(flat(5000, 5000, [9, 90, 200])));
    assert_takes_at_most(&reply, 48, "a flat PNG");
    assert_eq!(reply.json()["pictures"][0]["width"], 1600);
}
