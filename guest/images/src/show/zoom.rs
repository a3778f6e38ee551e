//! How large to show a region.

use profiles::Fit;
use shared::types::Size;

use super::picture::padded;
use crate::geometry::{Area, size};
use crate::request::Request;

/// Up to this side, a region is asked for to check pixels and not to read.
const PIXEL_CHECK_SIDE: u32 = 64;
/// The side to which such a region grows, and the most that one pixel does.
const PIXEL_CHECK_SHOWN_SIDE: u32 = 512;
const MAX_REPEAT: u32 = 32;
/// A small region grows towards this many pixels.
const READING_AREA: f64 = 1_600_000.0;
/// Past this, smoothing only makes the blur larger.
const MAX_SMOOTH_FACTOR: f64 = 3.0;
/// Less than this costs more in blur than it gains in size.
const MIN_SMOOTH_FACTOR: f64 = 1.25;

pub struct Zoom {
    pub fit: Fit,
    /// Whether an enlargement by a whole factor is left unsmoothed.
    pub repeats_pixels: bool,
    pub names_colours: bool,
}

pub fn zoom(region: Size, is_vector: bool, request: &Request) -> Zoom {
    let Request {
        profile, sizing, ..
    } = request;
    let plain = Zoom {
        fit: profile.fit(region, sizing),
        repeats_pixels: !is_vector,
        names_colours: false,
    };
    if request.region.is_none() {
        return plain;
    }
    let largest = profile.largest(region, sizing);
    let long_side = region.width.max(region.height);
    let room = f64::from(largest.width.max(largest.height)) / f64::from(long_side);
    if long_side <= PIXEL_CHECK_SIDE && !is_vector && room >= 1.0 {
        let repeat = (PIXEL_CHECK_SHOWN_SIDE / long_side)
            .min(MAX_REPEAT)
            .min(room as u32);
        let fit = padded(request, size(region.width * repeat, region.height * repeat));
        return Zoom {
            fit,
            repeats_pixels: true,
            names_colours: true,
        };
    }

    let wanted = (READING_AREA / region.area() as f64).sqrt();
    let factor = if is_vector {
        wanted
    } else {
        wanted.min(MAX_SMOOTH_FACTOR)
    };
    if factor.min(room) < MIN_SMOOTH_FACTOR {
        return plain;
    }
    let grow = |side: u32| (f64::from(side) * factor).round() as u32;
    let (width, height) = (grow(region.width), grow(region.height));
    let content = if width <= largest.width && height <= largest.height {
        size(width, height)
    } else {
        largest
    };
    Zoom {
        fit: padded(request, content),
        repeats_pixels: false,
        names_colours: false,
    }
}
