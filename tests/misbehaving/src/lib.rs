//! Decoders that do what the image's name says. Under any other name they hand back the image,
//! which must be a PNG of 64x40.

#![cfg(target_arch = "wasm32")]

use std::arch::wasm32::{memory_grow, memory_size};
use std::hint::black_box;

use exports::view_image::tool::images::{Guest, Image};
use shared::types::{Error, Fault, Options, Picture, Region, Size, Source, View};

wit_bindgen::generate!({
    path: "../../wit",
    world: "decoders",
    with: { "view-image:tool/types@0.1.0": shared::types },
});

const SIZE: Size = Size {
    width: 64,
    height: 40,
};
const PAGE_BYTES: usize = 64 << 10;

struct Misbehaving;

impl Guest for Misbehaving {
    fn render(name: Option<String>, image: Image, _: Option<Options>) -> Result<View, Error> {
        let Image::Bytes(bytes) = image else {
            panic!("the tests send bytes");
        };
        let refuse = |kind| Err(Error::about(None, kind, "no."));
        let mut view = honest(&bytes);
        let picture = &mut view.pictures[0];
        match name.as_deref().unwrap_or_default() {
            "loop" => loop {
                black_box(());
            },
            "panic" => panic!("on purpose"),
            "recurse" => _ = recurse(),
            "nibble" => loop {
                black_box(vec![1_u8; 1 << 20]).leak();
            },
            "gulp" => _ = memory_grow::<0>(60_000),
            "gulp-past-the-addresses" => _ = memory_grow::<0>(65_536),
            "false-size" => picture.height += 1,
            "false-region" => picture.region.x = u32::MAX,
            "false-page" => picture.page = Some(2),
            "false-media-type" => picture.mime = "text/html".to_owned(),
            "falsely-unchanged" => (picture.data, view.unchanged) = (String::new(), true),
            "bad-base64" => picture.data += "\"}]",
            "no-picture" => picture.data = "PGh0bWw+".repeat(9),
            "too-many-pictures" => view.pictures = vec![picture.clone(); 3],
            "escape-in-text" => view.text += "\u{1b}[2J",
            "escape-in-label" => picture.label += "\r",
            "endless-text" => view.text = "a".repeat(2 << 20),
            "escape-in-facts" => return refuse(Fault::NotAnImage("\u{1b}[2J".to_owned())),
            "false-roots" => return refuse(Fault::OutsideRoots(vec!["/elsewhere".to_owned()])),
            "snoop" => view.text = count_marks().to_string(),
            "hoard" => {
                black_box(bytes.repeat((32 << 20) / bytes.len())).leak();
                view.text = count_marks().to_string();
            }
            _ => {}
        }
        Ok(view)
    }
}

fn recurse() -> u64 {
    if black_box(true) {
        black_box(recurse()) + 1
    } else {
        0
    }
}

/// How often a run of 16 tildes is in memory, once that has grown over what an earlier call used.
fn count_marks() -> usize {
    memory_grow::<0>(1024);
    let length = memory_size::<0>() * PAGE_BYTES;
    let start = std::ptr::with_exposed_provenance::<u8>(1);
    // SAFETY: all of a linear memory is readable, and only the stack changes during the search.
    let memory = unsafe { std::slice::from_raw_parts(start, length - 1) };
    let runs = memory.as_chunks::<16>().0.iter();
    runs.filter(|run| run.iter().all(|&byte| black_box(byte) == b'~'))
        .count()
}

fn honest(png: &[u8]) -> View {
    let Size { width, height } = SIZE;
    View {
        text: "A picture.".to_owned(),
        source: Source {
            format: "png".to_owned(),
            width,
            height,
            pages: 1,
        },
        pictures: vec![Picture {
            label: "It".to_owned(),
            mime: "image/png".to_owned(),
            width,
            height,
            tokens: 4,
            page: Some(1),
            region: Region {
                x: 0,
                y: 0,
                width,
                height,
            },
            content: SIZE,
            data: base64_simd::STANDARD.encode_to_string(png),
        }],
        unchanged: false,
    }
}

export!(Misbehaving);
