//! The raster formats of `images-full`. `tests/peers/draw_fixtures.py` made the files.

mod heif;
mod light;
mod psd;
mod raw;

use std::path::PathBuf;

use view_image::{Limits, Options};

use super::{Shown, assert_near, region, show, show_with, try_show};
use crate::support::engine;

const SIZE: (u32, u32) = (160, 132);
const RED: [u8; 3] = [190, 60, 40];
const GREEN: [u8; 3] = [50, 170, 80];
const BLUE: [u8; 3] = [40, 80, 190];
const YELLOW: [u8; 3] = [180, 160, 60];
const QUARTERS: [[u8; 3]; 4] = [RED, GREEN, BLUE, YELLOW];
/// On white, with the second half clear and the last wholly so.
const FLATTENED: [[u8; 3]; 4] = [RED, [152, 212, 167], BLUE, [255; 3]];

fn directory() -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("src/fixtures/quarters")
}

pub fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(directory().join(name)).unwrap()
}

fn page(number: u32) -> Options {
    Options {
        page: Some(number),
        ..Options::default()
    }
}

/// Looks near the centre too, where a wrong crop would show.
#[track_caller]
fn assert_quarters(shown: &Shown, expected: [[u8; 3]; 4], case: &str) {
    // A step of an 8-bit HDR signal is several of sRGB in the darkest channel of a strong colour.
    let levels = if shown.says("tone-mapped") { 12 } else { 6 };
    assert_eq!(shown.source_size(), SIZE, "{case}");
    assert!(!shown.admits_damage(), "{case}: {}", shown.text);
    for reach in [0.08, 0.45] {
        let places = [(-1.0, -1.0), (1.0, -1.0), (-1.0, 1.0), (1.0, 1.0)];
        for ((x, y), colour) in places.into_iter().zip(expected) {
            assert_near(
                shown.at(0.5 + x * reach, 0.5 + y * reach),
                colour,
                levels,
                case,
            );
        }
    }
}

#[test]
fn every_format_is_named_by_its_bytes_and_converted() {
    for (name, format) in [
        ("grid.heic", "heic"),
        ("plain.avif", "avif"),
        ("lossy.jxl", "jxl"),
        ("rgb.psd", "psd"),
        ("rgb.psb", "psd"),
        ("plain.hdr", "hdr"),
        ("lossy.exr", "exr"),
    ] {
        let shown = show(&fixture(name));
        assert_eq!((&*shown.source.format, shown.source.pages), (format, 1));
        assert_quarters(&shown, QUARTERS, name);
        let corner = show_with(&fixture(name), &region(90, 70, 70, 62));
        assert_near(corner.at(0.1, 0.1), YELLOW, 6, name);
    }
}

#[test]
fn transparency_is_flattened() {
    for name in [
        "alpha.heic",
        "grid-alpha.avif",
        "premultiplied.avif",
        "alpha.jxl",
        "alpha.exr",
    ] {
        assert_quarters(&show(&fixture(name)), FLATTENED, name);
    }
}

#[test]
fn wide_colours_become_srgb() {
    for name in ["p3.heic", "p3.jxl"] {
        assert_quarters(&show(&fixture(name)), QUARTERS, name);
    }
}

#[test]
fn an_animation_gives_a_sheet_or_the_frame_that_is_asked_for() {
    for (name, second) in [
        ("three.jxl", [BLUE, YELLOW, RED, GREEN]),
        ("three.avif", [BLUE, [217, 207, 157], RED, [255; 3]]),
    ] {
        let sheet = show(&fixture(name));
        assert!(
            sheet.says("3 frames") && sheet.says("contact sheet"),
            "{}",
            sheet.text
        );
        assert_quarters(&show_with(&fixture(name), &page(2)), second, name);
    }
}

#[test]
fn the_limit_on_pixels_holds() {
    let limits = Limits {
        pixels: Some(1000),
        ..Limits::default()
    };
    let sandbox = engine().sandbox().limits(limits).build().unwrap();
    for entry in directory().read_dir().unwrap() {
        let file = std::fs::read(entry.unwrap().path()).unwrap();
        let error = sandbox.view_bytes_blocking(None, file, &Options::default());
        assert_eq!(error.unwrap_err().kind(), "too-many-pixels");
    }
}

#[test]
fn a_file_that_is_cut_short_is_said_to_be_damaged() {
    for name in [
        "grid.heic",
        "plain.avif",
        "three.avif",
        "lossy.jxl",
        "three.jxl",
        "rgb.psd",
        "plain.hdr",
        "alpha.exr",
    ] {
        let file = fixture(name);
        for length in [30, file.len() / 3, file.len() * 9 / 10] {
            match try_show(&file[..length], &Options::default()) {
                Ok(shown) => assert!(shown.admits_damage(), "{name} at {length}: {}", shown.text),
                Err(error) => assert_eq!(error.kind(), "corrupt", "{name} at {length}"),
            }
        }
    }
}
