//! What a model gets for the bytes of a file.

pub mod bad_input;
mod colour;
mod damage;
mod fitting;
mod formats;
pub mod heavy;
mod jpeg;
mod metadata;
mod orientation;
mod pages;
mod region;
mod text;
mod tiff_layouts;
mod transparency;

use std::fmt::Debug;

use image::imageops::{self, FilterType};
use image::{DynamicImage, ImageFormat, RgbImage};
use view_image::{Error, Options, Picture, Region, Source};
use view_image_tests::accepted;
pub use view_image_tests::fixtures::in_every_format;
use view_image_tests::fixtures::jpeg::Jpeg;
use view_image_tests::fixtures::{self, Metadata, png, tiff, webp};

use crate::support::engine;

/// A view of one picture, which has passed [`accepted::decode`].
#[derive(Debug)]
struct Shown {
    text: String,
    source: Source,
    picture: Picture,
    file: Vec<u8>,
    /// Without the padding.
    pixels: RgbImage,
}

fn try_show_named(name: Option<&str>, file: &[u8], options: &Options) -> Result<Shown, Error> {
    let sandbox = engine().sandbox().build().unwrap();
    // Slices have their own tests.
    let whole = Options {
        max_pictures: Some(1),
        ..options.clone()
    };
    let view = sandbox.view_bytes_blocking(name, file, &whole)?;
    let [picture] = <[_; 1]>::try_from(view.pictures).unwrap();
    let (file, canvas) = accepted::decode(&picture);
    if options.profile.is_none() {
        accepted::assert_portable(&picture);
    }
    let pixels = imageops::crop_imm(&canvas, 0, 0, picture.content.width, picture.content.height);
    Ok(Shown {
        text: view.text,
        source: view.source,
        pixels: pixels.to_image(),
        picture,
        file,
    })
}

fn try_show(file: &[u8], options: &Options) -> Result<Shown, Error> {
    try_show_named(Some("a.png"), file, options)
}

#[track_caller]
fn show(file: &[u8]) -> Shown {
    show_with(file, &Options::default())
}

#[track_caller]
fn show_with(file: &[u8], options: &Options) -> Shown {
    try_show(file, options).unwrap()
}

#[track_caller]
fn refusal(file: &[u8], options: &Options) -> Error {
    match try_show(file, options) {
        Ok(shown) => panic!("it was shown: {}", shown.text),
        Err(error) => error,
    }
}

fn max_side(side: u32) -> Options {
    Options {
        max_side: Some(side),
        ..Options::default()
    }
}

fn region(x: u32, y: u32, width: u32, height: u32) -> Options {
    Options {
        region: Some(Region {
            x,
            y,
            width,
            height,
        }),
        ..Options::default()
    }
}

fn profile(profile: &str) -> Options {
    Options {
        profile: Some(profile.to_owned()),
        ..Options::default()
    }
}

impl Shown {
    fn size(&self) -> (u32, u32) {
        (self.picture.width, self.picture.height)
    }

    fn source_size(&self) -> (u32, u32) {
        (self.source.width, self.source.height)
    }

    /// The colour at a share of the width and of the height.
    fn at(&self, across: f64, down: f64) -> [u8; 3] {
        let along = |side: u32, share: f64| (f64::from(side - 1) * share).round() as u32;
        let (width, height) = self.pixels.dimensions();
        self.pixels
            .get_pixel(along(width, across), along(height, down))
            .0
    }

    fn says(&self, words: &str) -> bool {
        self.text.to_lowercase().contains(words)
    }

    fn admits_damage(&self) -> bool {
        self.says("truncated") || self.says("damaged")
    }

    /// Asserts that the picture shows its region of the upright `source`.
    #[track_caller]
    fn assert_shows(&self, source: &RgbImage, case: impl Debug) {
        // One pixel's shift of a test card scores about 20, and JPEG with a softer filter over 30.
        const LEAST_PSNR: f64 = 28.0;
        assert_eq!(self.source_size(), source.dimensions(), "{case:?}");
        let Region {
            x,
            y,
            width,
            height,
        } = self.picture.region;
        let part = imageops::crop_imm(source, x, y, width, height).to_image();
        let size = (
            width.min(self.pixels.width()),
            height.min(self.pixels.height()),
        );
        let psnr = psnr(&resized(&part, size), &resized(&self.pixels, size));
        assert!(psnr >= LEAST_PSNR, "{case:?}: {psnr:.1} dB; {}", self.text);
    }
}

fn resized(image: &RgbImage, (width, height): (u32, u32)) -> RgbImage {
    imageops::resize(image, width, height, FilterType::Lanczos3)
}

fn psnr(a: &RgbImage, b: &RgbImage) -> f64 {
    assert_eq!(a.dimensions(), b.dimensions());
    let squares: f64 = a
        .iter()
        .zip(b.iter())
        .map(|(a, b)| f64::from(a.abs_diff(*b)).powi(2))
        .sum();
    10.0 * (255.0 * 255.0 * a.len() as f64 / squares).log10()
}

#[track_caller]
fn assert_near(actual: [u8; 3], expected: [u8; 3], levels: u8, case: impl Debug) {
    let is_near = actual
        .iter()
        .zip(expected)
        .all(|(a, b)| a.abs_diff(b) <= levels);
    assert!(is_near, "{case:?}: {actual:?} should be {expected:?}");
}

/// The numbers in a text.
fn numbers(text: &str) -> Vec<f64> {
    let words = text.split(|char: char| !char.is_ascii_digit() && char != '.');
    words
        .filter_map(|word| word.trim_end_matches('.').parse().ok())
        .collect()
}
