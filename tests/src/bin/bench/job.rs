//! What the peers must make of a file.
//!
//! It is worked out before the clock starts, in their favour: we get the path alone.

use std::path::{Path, PathBuf};

use anyhow::Result;
use image::ImageFormat::{Gif, Jpeg, Png, WebP};
use image::{ImageDecoder, ImageReader};
use serde::Serialize;

pub const MAX_SIDE: u32 = 1568;
pub const CLASSES: [&str; 6] = ["photo", "screenshot", "chart", "tall page", "WebP", "small"];

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Output {
    /// Decode the file, and pass on its bytes.
    Unchanged,
    /// At quality 85.
    Jpeg,
    /// At the library's default settings.
    Png,
}

#[derive(Serialize)]
pub struct Job {
    pub path: PathBuf,
    pub output: Output,
    /// The size to scale to, before the orientation is applied.
    pub width: u32,
    pub height: u32,
    /// As in EXIF, from 1 to 8.
    pub orientation: u8,
    #[serde(skip)]
    pub class: &'static str,
    #[serde(skip)]
    pub is_jpeg_or_png: bool,
}

impl Job {
    pub fn plan(path: &Path) -> Result<Self> {
        let mut reader = ImageReader::open(path)?.with_guessed_format()?;
        reader.no_limits();
        let format = reader.format();
        let mut decoder = reader.into_decoder()?;
        let (width, height) = decoder.dimensions();
        let orientation = decoder.orientation()?.to_exif();
        let long = width.max(height);
        let scale = f64::from(long.min(MAX_SIDE)) / f64::from(long);
        let fitted = |side: u32| (f64::from(side) * scale).round_ties_even().max(1.0) as u32;
        let output = match format {
            Some(Gif | Jpeg | Png | WebP) if long <= MAX_SIDE && orientation == 1 => {
                Output::Unchanged
            }
            Some(Jpeg | WebP) if !decoder.color_type().has_alpha() => Output::Jpeg,
            _ => Output::Png,
        };
        let name = name(path);
        let class = match format {
            _ if long <= 512 => "small",
            Some(WebP) => "WebP",
            _ if 2 * height > 5 * width => "tall page",
            _ if name.contains("chart") || name.contains("diagram") => "chart",
            Some(Jpeg) => "photo",
            _ => "screenshot",
        };
        Ok(Self {
            path: path.to_owned(),
            output,
            width: fitted(width),
            height: fitted(height),
            orientation,
            class,
            is_jpeg_or_png: matches!(format, Some(Jpeg | Png)),
        })
    }
}

pub fn name(path: &Path) -> String {
    path.file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}
