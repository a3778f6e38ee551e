//! The steps between a decoder and an encoder, in order. They run after scaling, on few pixels.

use shared::types::Size;

use super::{Bitmap, Content, MISSING, Pixels, PlaneModel, Planes, ToSrgb, colour, flatten};
use crate::describe::Note;
use crate::geometry::{Area, Orientation, size};

/// Up to here exact pixels cost few bytes, whatever they show.
const SMALL_AREA: u64 = 200 * 200;

pub struct Finish {
    pub to_srgb: Option<ToSrgb>,
    pub orientation: Orientation,
    /// The whole factor by which to enlarge.
    pub repeat: u32,
    pub canvas: Size,
    /// Whether JPEG is allowed, which is the only use of planes.
    pub keep_planes: bool,
}

pub struct Finished {
    pub image: Image,
    pub content: Content,
    /// Whether the pixels are worth keeping exactly.
    pub lossless: bool,
}

pub enum Image {
    /// Grey or RGB.
    Packed(Bitmap),
    /// Y, Cb and Cr. The chroma of a photo is at half size.
    Ycc([Bitmap; 3]),
}

impl Finish {
    pub fn apply(&self, pixels: Pixels, notes: &mut Vec<Note>) -> Finished {
        let (bitmap, was_lossy) = match pixels {
            Pixels::Planar(planes) => match self.finish_planes(&planes) {
                Some(finished) => return finished,
                None => (planes.into_bitmap(), true),
            },
            Pixels::Packed(bitmap) => (bitmap, false),
        };
        let bitmap = colour::to_srgb(flatten::flatten(bitmap, notes), self.to_srgb.as_ref());
        let is_small = bitmap.size.area() <= SMALL_AREA;
        let content = content_of(&bitmap);
        let lossless = self.repeat > 1 || !was_lossy && (is_small || content == Content::Flat);
        let bitmap = bitmap
            .oriented(self.orientation)
            .repeated(self.repeat)
            .padded(self.canvas, MISSING);
        Finished {
            image: Image::Packed(bitmap),
            content,
            lossless,
        }
    }

    /// `None` if a step needs RGB.
    fn finish_planes(&self, planes: &Planes) -> Option<Finished> {
        let full = planes.size;
        let can_keep = self.keep_planes
            && matches!(planes.model, PlaneModel::Ycc | PlaneModel::VideoYcc)
            && self.to_srgb.as_ref().is_none_or(ToSrgb::is_for_rgb)
            && self.orientation.turn(full) == self.canvas;
        let luma = can_keep.then(|| planes.scaled(0, full))?;
        let content = content_of(&luma);
        let chroma = match content {
            Content::Photo => size(full.width.div_ceil(2), full.height.div_ceil(2)),
            _ if self.to_srgb.is_some() => return None,
            _ => full,
        };
        let planes = [luma, planes.scaled(1, chroma), planes.scaled(2, chroma)];
        let mut planes = planes.map(|plane| plane.oriented(self.orientation));
        if let Some(to_srgb) = &self.to_srgb {
            to_srgb.convert_half_chroma(&mut planes);
        }
        Some(Finished {
            image: Image::Ycc(planes),
            content,
            lossless: false,
        })
    }
}

/// Every pixel of a small picture matters, as in text.
fn content_of(bitmap: &Bitmap) -> Content {
    match Content::of(bitmap) {
        Content::Photo if bitmap.size.area() <= SMALL_AREA => Content::Text,
        content => content,
    }
}
