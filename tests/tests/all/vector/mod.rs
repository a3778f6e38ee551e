//! SVG and PDF.

mod corpus;
mod pdf;
mod svg;

use image::RgbImage;
use view_image::{Error, Options};

use crate::support::engine;

fn refusal(file: &[u8], options: &Options) -> Error {
    let sandbox = engine().sandbox().build().unwrap();
    sandbox
        .view_bytes_blocking(None, file, options)
        .unwrap_err()
}

/// How many pixels are nearly black.
fn ink(picture: &RgbImage) -> usize {
    picture
        .pixels()
        .filter(|pixel| pixel.0.iter().all(|&level| level < 100))
        .count()
}
