//! The stated limits: above what people bring, and a quick refusal with the numbers past them.

use std::io::Seek;
use std::process::Command;
use std::time::{Duration, Instant};

use jpeg_encoder::{Encoder, ImageBuffer, JpegColorType};
use serde_json::json;
use view_image::{Dialect, Error, Fault, Options, PrepareOptions, Sandbox, Tool, View};
use view_image_tests::fixtures::scene::{self, card};
use view_image_tests::fixtures::tiff::{self, Order, Page, tag};
use view_image_tests::fixtures::{jpeg, png};

use super::{MIB, capped};
use crate::disk::Disk;
use crate::pictures::bad_input::claiming;
use crate::pictures::heavy::fixture;
use crate::support::{binary, engine};

fn view(sandbox: &Sandbox, file: &[u8]) -> Result<View, Error> {
    sandbox.view_bytes_blocking(None, file, &Options::default())
}

fn tool(sandbox: &Sandbox) -> Tool {
    Tool::new(sandbox, Dialect::Anthropic, Default::default()).unwrap()
}

fn prepare(tool: &Tool, request: &str) -> Result<u32, String> {
    let prepared = tool.prepare_blocking(request, &PrepareOptions::default());
    (prepared.map(|it| it.report.images)).map_err(|error| error.to_string())
}

/// The largest size that phones take, made a row at a time.
struct HugePhoto;

impl ImageBuffer for HugePhoto {
    fn get_jpeg_color_type(&self) -> JpegColorType {
        JpegColorType::Ycbcr
    }

    fn width(&self) -> u16 {
        16_320
    }

    fn height(&self) -> u16 {
        12_240
    }

    fn fill_buffers(&self, y: u16, [luma, blue, red, _]: &mut [Vec<u8>; 4]) {
        luma.extend((0..self.width()).map(|x| (x / 64) as u8));
        blue.extend((0..self.width()).map(|_| (y / 48) as u8));
        red.extend((0..self.width()).map(|_| 128));
    }
}

#[test]
fn a_photo_of_200_megapixels_takes_under_128_mib() {
    let mut file = Vec::new();
    let mut encoder = Encoder::new(&mut file, 85);
    encoder.set_sampling_factor(jpeg::SamplingFactor::F_2_2);
    encoder.encode_image(HugePhoto).unwrap();
    let shown = view(&capped(engine(), 128 * MIB), &file).unwrap();
    assert_eq!(shown.pictures[0].region.height, 12_240);
}

#[test]
fn a_page_30_000_pixels_tall_takes_under_256_mib() {
    let file = png::plain(scene::text(1280, 30_000, [0; 3], [255; 3]));
    let shown = view(&capped(engine(), 256 * MIB), &file).unwrap();
    assert!(shown.source.height == 30_000 && shown.pictures.len() > 1);
}

#[test]
fn a_request_of_100_megabytes_takes_under_256_mib_and_one_past_the_limit_is_refused() {
    let data = base64_simd::STANDARD.encode_to_string(png::plain(scene::noise(1600, 1600)));
    let source = json!({"type": "base64", "media_type": "image/png", "data": data});
    let turn = json!({"role": "user", "content": [{"type": "image", "source": source}]});
    let mut request = json!({"messages": vec![turn; 10]}).to_string();
    assert!(request.len() > 100_000_000);
    assert_eq!(
        prepare(&tool(&capped(engine(), 256 * MIB)), &request),
        Ok(10)
    );

    request += &" ".repeat((256 << 20) + 1 - request.len());
    let error = prepare(&tool(&capped(engine(), 512 * MIB)), &request).unwrap_err();
    assert!(
        error.contains("268435457 bytes, over the limit of 268435456"),
        "{error}"
    );
}

#[test]
fn the_command_stops_reading_a_request_at_the_limit() {
    let mut file = tempfile::tempfile().unwrap();
    file.set_len(4 << 30).unwrap();
    let output = Command::new(binary())
        .args(["prepare", "--dialect", "anthropic"])
        .stdin(file.try_clone().unwrap())
        .output()
        .unwrap();
    let complaint = String::from_utf8_lossy(&output.stderr);
    assert!(complaint.contains("limit of 268435456"), "{complaint}");
    assert!(file.stream_position().unwrap() < 257 * MIB);
}

#[test]
fn json_may_nest_256_levels_in_a_request_and_128_in_arguments() {
    let tool = tool(&capped(engine(), 64 * MIB));
    let nested = |levels: usize| "[".repeat(levels) + &"]".repeat(levels);
    let request = |levels: usize| format!(r#"{{"messages":[],"tools":{}}}"#, nested(levels - 1));
    assert_eq!(prepare(&tool, &request(256)), Ok(0));
    for levels in [257, 1_000_000] {
        let error = prepare(&tool, &request(levels)).unwrap_err();
        assert!(error.contains("more than 256 levels"), "{error}");
    }
    for (levels, is_refused) in [(127, false), (128, true), (1_000_000, true)] {
        let answer = tool.call_blocking("1", &nested(levels)).unwrap();
        let words = format!("{:?}", answer.replies[0].parts);
        assert_eq!(words.contains("recursion limit"), is_refused, "{words}");
    }
}

#[test]
fn a_call_with_thousands_of_paths_shows_8_and_answers_briefly() {
    let disk = Disk::new();
    let paths: Vec<_> = (0..5000).map(|number| format!("{number}.png")).collect();
    for path in &paths[..20] {
        disk.png(path, 41);
    }
    let tool = tool(&engine().sandbox().root(&disk.top).build().unwrap());
    let answer = tool.call_blocking("1", &json!({"paths": paths}).to_string());
    let answer = answer.unwrap();
    assert_eq!(answer.replies[0].pictures().count(), 8);
    assert!(answer.messages[0].to_string().len() < 10_000);
}

#[test]
fn a_file_may_have_100_000_frames_or_pages() {
    let gif = |count: usize| {
        let mut encoder = gif::Encoder::new(Vec::new(), 1, 1, &[0, 0, 0, 255, 0, 0]).unwrap();
        let mut frame = gif::Frame::from_indexed_pixels(1, 1, [1], None);
        frame.make_lzw_pre_encoded();
        (0..count).for_each(|_| encoder.write_lzw_pre_encoded_frame(&frame).unwrap());
        encoder.into_inner().unwrap()
    };
    let tiff = |count| tiff::encode(&vec![Page::new((1, 1), 1, 8, &[9]); count], Order::Little);
    let sandbox = capped(engine(), 128 * MIB);
    for file in [&gif as &dyn Fn(usize) -> Vec<u8>, &tiff] {
        let shown = view(&sandbox, &file(100_000)).unwrap();
        assert_eq!(shown.source.pages, 100_000);
        let error = view(&sandbox, &file(100_001)).unwrap_err();
        assert_eq!(error.fault(), Some(&Fault::TooComplex(100_000)));
        assert!(error.to_string().contains("100000 pages"), "{error}");
    }
}

/// `file` with `bytes` written `offset` after each `mark`.
fn patched(mut file: Vec<u8>, mark: &[u8], offset: usize, bytes: &[u8]) -> Vec<u8> {
    for at in 0..file.len() {
        if file[at..].starts_with(mark) {
            file[at + mark.len() + offset..][..bytes.len()].copy_from_slice(bytes);
        }
    }
    file
}

/// Small files of 32-bit floats whose headers claim a square of this side.
fn floats_claiming(side: u32) -> Vec<(&'static str, Vec<u8>)> {
    let sides = side.to_be_bytes().repeat(2);
    let psd = patched(
        fixture("rgb.psd"),
        b"8BPS",
        10,
        &[&sides[..], &[0, 32]].concat(),
    );
    let hdr = format!("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y {side} +X {side}\nAAAA");
    let last = (side - 1).to_le_bytes().repeat(2);
    let tiff = Page::new((side, side), 3, 32, &[0; 999])
        .set(tag::SAMPLE_FORMAT, &[3; 3])
        .set(tag::ROWS_PER_STRIP, &[side as u16]);
    vec![
        ("PSD", psd),
        ("HDR", hdr.into_bytes()),
        (
            "EXR",
            patched(fixture("lossy.exr"), b"Window\0box2i\0", 12, &last),
        ),
        ("TIFF", tiff.encode()),
    ]
}

#[test]
fn a_header_that_claims_billions_of_pixels_costs_under_50_ms() {
    const SIDE: u16 = 65_000;
    let sides = u32::from(SIDE).to_be_bytes().repeat(2);
    let heif = |name| (name, patched(fixture(name), b"ispe", 4, &sides));
    let mut files = [claiming(SIDE), floats_claiming(SIDE.into())].concat();
    files.extend(["plain.avif", "p3.heic"].map(heif));
    let sandbox = capped(engine(), 32 * MIB);
    for (format, file) in files {
        // The quickest try is the one that other tests disturbed least.
        let mut tries = (0..200).map(|_| {
            let start = Instant::now();
            let error = view(&sandbox, &file).unwrap_err();
            assert_eq!(error.kind(), "too-many-pixels", "{format}: {error}");
            start.elapsed()
        });
        let quick = tries.find(|took| *took < Duration::from_millis(50));
        println!("{format}: {:?}", quick.expect(format));
    }
}

/// A 32-bit allocator panics at 2 GiB, before any cap on memory is asked.
#[test]
fn a_frame_of_over_2_gib_is_out_of_memory_whatever_the_cap() {
    const SIDE: u32 = 17_000;
    let sides = SIDE.to_be_bytes().repeat(2);
    let header = [&sides[..], &[16, 6, 0, 0, 1]].concat();
    let small = png::interlaced(&card(8, 8));
    let rest = &small[png::AFTER_HEADER..];
    let deep_png = [png::SIGNATURE, &png::chunk(b"IHDR", &header), rest].concat();
    let mut files = floats_claiming(SIDE);
    files.push(("PNG", deep_png));
    for cap in [2048 * MIB, u64::MAX] {
        for (format, file) in &files {
            let error = view(&capped(engine(), cap), file).expect_err(format);
            assert_eq!(error.kind(), "out-of-memory", "{format}: {error:?}");
        }
    }
}
