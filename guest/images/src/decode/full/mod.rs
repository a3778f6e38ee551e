//! The heavy decoders, which only `images-full` holds.

mod exr;
mod heif;
mod jxl;
mod light;
mod listing;
mod pdf;
mod psd;
mod radiance;
mod raw;
mod svg;

use super::Opened;
use crate::format::Format;
use crate::problem::{Problem, Result};

/// Opens the page at `index`, counted from 0.
pub fn open(format: Format, bytes: &[u8], index: u32) -> Result<Opened<'_>> {
    match format {
        Format::Heic | Format::Avif => heif::open(format, bytes, index),
        Format::Jxl => jxl::open(bytes, index),
        Format::Psd => psd::open(bytes),
        Format::Dng | Format::Raw => raw::open(format, bytes),
        Format::Hdr => radiance::open(bytes),
        Format::Exr => exr::open(bytes, index),
        Format::Pdf => pdf::open(bytes, index),
        Format::Svg => svg::open(bytes),
        _ => Err(Problem::unsupported(&format.to_string())),
    }
}
