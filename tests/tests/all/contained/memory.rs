//! The common decoders keep to `limits.memory-bytes` by themselves, for hosts that set no cap.

use image::{DynamicImage, ImageFormat, imageops};
use jpeg_encoder::ColorType;
use view_image::bindings::types::{Detail, Fault, Limits, Options, Purpose, Region};
use view_image::bindings::{Decoders, Image};
use view_image_tests::fixtures::jpeg::{Jpeg, SamplingFactor};
use view_image_tests::fixtures::scene::{noise, photo, text, text_on_clear};
use view_image_tests::fixtures::tiff::Page;
use view_image_tests::fixtures::{self, Metadata, gif, png, webp};
use wasmtime::component::Linker;
use wasmtime::{ResourceLimiter, Store};

use crate::components::{ENGINE, IMAGES};
use crate::pictures::in_every_format;

/// Large enough that a frame outweighs the fixed allowance, and must be scaled.
const SIZE: (u32, u32) = (2400, 1500);

/// The size of the linear memory.
struct Meter(u64);

impl ResourceLimiter for Meter {
    fn memory_growing(&mut self, _: usize, to: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        self.0 = to as u64;
        Ok(true)
    }

    fn table_growing(&mut self, _: usize, _: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        Ok(true)
    }
}

/// The lowest limit under which `file` is not refused for memory, and what it then takes.
fn lowest_limit(file: &[u8], options: &Options) -> (u64, u64) {
    let (image, mut limit) = (Image::Bytes(file.to_vec()), 0);
    loop {
        let options = Options {
            limits: Some(Limits {
                file_bytes: None,
                pixels: None,
                memory_bytes: Some(limit),
            }),
            ..options.clone()
        };
        let mut store = Store::new(&ENGINE, Meter(0));
        store.limiter(|meter| meter);
        let decoders = Decoders::instantiate(&mut store, &IMAGES, &Linker::new(&ENGINE)).unwrap();
        let images = decoders.view_image_tool_images();
        let answer = images.call_render(&mut store, Some("a"), &image, Some(&options));
        match answer.unwrap().map_err(|error| error.kind) {
            Err(Fault::OutOfMemory(excess)) if excess.actual > limit => limit = excess.actual,
            Ok(_) | Err(Fault::Corrupt) if limit > 0 => return (limit, store.data().0),
            other => panic!("under {limit}: {:?}", other.map(|view| view.text)),
        }
    }
}

fn files() -> Vec<(&'static str, Vec<u8>)> {
    let (width, height) = SIZE;
    let (image, clear) = (photo(width, height), text_on_clear(width, height, 2, &[0]));
    let page = DynamicImage::from(text(width, height, [0; 3], [255; 3])).into_rgba8();
    let frames = [page.clone(), imageops::flip_vertical(&page)].map(|frame| (frame, (0, 0)));
    let full_chroma = Jpeg {
        sampling: SamplingFactor::F_1_1,
        progressive: true,
        ..Jpeg::with(Metadata::oriented(6))
    };
    let turned_p3 = Jpeg::with(Metadata {
        icc: Some(moxcms::ColorProfile::new_display_p3().encode().unwrap()),
        ..Metadata::oriented(6)
    });
    let deep = DynamicImage::from(clear.clone()).into_rgba16();
    let mut files = in_every_format(&image);
    files.extend([
        ("turned jpeg", full_chroma.encode(&image)),
        ("noisy jpeg", turned_p3.encode(&noise(width, height))),
        ("noisy png", png::plain(noise(width, height))),
        (
            "cmyk jpeg",
            Jpeg::default().encode_samples(&page, SIZE, ColorType::Cmyk),
        ),
        ("clear png", png::plain(clear.clone())),
        ("16-bit png", png::plain(deep.clone())),
        ("tall png", png::plain(text(700, 9000, [0; 3], [255; 3]))),
        ("apng", png::animated(&frames)),
        ("gif", gif::animated(&frames[..1])),
        ("animated gif", gif::animated(&frames)),
        ("clear webp", webp::lossless(clear, &Metadata::default())),
        ("lossy webp", webp::lossy_card(None, &Metadata::default())),
        ("animated webp", webp::animated(&frames)),
        ("planar tiff", Page::planar(&image).encode()),
        ("16-bit tiff", fixtures::save(deep, ImageFormat::Tiff)),
        (
            "ico",
            fixtures::save(text_on_clear(256, 256, 2, &[0]), ImageFormat::Ico),
        ),
    ]);
    files
}

#[test]
fn every_format_stays_within_the_lowest_limit_that_admits_it() {
    let small = Options {
        max_side: Some(200),
        ..Options::default()
    };
    let zoom = Options {
        region: Some(Region {
            x: 10,
            y: 10,
            width: 1900,
            height: 1200,
        }),
        detail: Some(Detail::Original),
        ..Options::default()
    };
    let guard = Options {
        profile: Some("claude-4.7".to_owned()),
        purpose: Some(Purpose::Guard),
        ..Options::default()
    };
    let mut over = Vec::new();
    for (format, file) in files() {
        let cut = &file[..file.len() * 9 / 10];
        for (case, file, options) in [
            ("whole", &file[..], &Options::default()),
            ("small", &file, &small),
            ("zoom", &file, &zoom),
            ("guard", &file, &guard),
            ("cut", cut, &small),
        ] {
            // The `image` crate puts a TIFF's directory last.
            if case == "cut" && format == "16-bit tiff" {
                continue;
            }
            let (limit, taken) = lowest_limit(file, options);
            let line = format!("{format}, {case}: {taken} of {limit}");
            println!("{line}");
            over.extend((taken > limit).then_some(line));
        }
    }
    assert!(over.is_empty(), "{over:#?}");
}
