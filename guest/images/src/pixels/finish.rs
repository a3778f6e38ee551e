//! The steps between a decoder and an encoder. They run after scaling, on few pixels.

use super::{
    Bitmap, Content, Layout, Pixels, PlaneModel, Planes, Rgb, ToSrgb, colour, flatten, is_uniform,
    ycc,
};
use crate::geometry::{Area, Orientation, size};
use crate::note::Note;

/// Up to here exact pixels cost few bytes, whatever they show.
const SMALL_AREA: u64 = 200 * 200;

pub struct Finish {
    pub to_srgb: Option<ToSrgb>,
    pub orientation: Orientation,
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

impl Image {
    /// Grey, or Y, Cb and Cr. The chroma of RGB comes out at half size if it `is_photo`.
    pub fn into_planes(self, is_photo: bool) -> Vec<Bitmap> {
        match self {
            Self::Ycc(planes) => planes.into(),
            Self::Packed(bitmap) if bitmap.layout == Layout::Grey => vec![bitmap],
            Self::Packed(Bitmap { size, data, .. }) => {
                let layout = Layout::Grey;
                let [y, cb, cr] = ycc::from_rgb(&data).map(|data| Bitmap { size, layout, data });
                match is_photo {
                    true => vec![y, ycc::halved(&cb), ycc::halved(&cr)],
                    false => vec![y, cb, cr],
                }
            }
        }
    }
}

impl Finish {
    /// Upright, opaque sRGB, in grey or RGB.
    pub fn bitmap(&self, bitmap: Bitmap, notes: &mut Vec<Note>) -> Bitmap {
        self.colours(bitmap, notes).oriented(self.orientation)
    }

    /// The same without turning it.
    pub fn colours(&self, bitmap: Bitmap, notes: &mut Vec<Note>) -> Bitmap {
        let bitmap = colour::to_srgb(flatten::flatten(bitmap, notes), self.to_srgb.as_ref());
        let channels = bitmap.layout.channels();
        if is_uniform(&bitmap.data, channels) && !notes.contains(&Note::FullyTransparent) {
            notes.push(Note::Blank(Rgb::of(&bitmap.data[..channels])));
        }
        bitmap
    }

    /// The same without leaving YCbCr, for JPEG. `None` if a step needs RGB.
    pub fn planes(&self, pixels: &Pixels) -> Option<Finished> {
        let Pixels::Planar(
            planes @ Planes {
                model: PlaneModel::Ycc | PlaneModel::VideoYcc,
                size: full,
                ..
            },
        ) = pixels
        else {
            return None;
        };
        if pixels.is_blank()
            || self
                .to_srgb
                .as_ref()
                .is_some_and(|to_srgb| !to_srgb.is_for_rgb())
        {
            return None;
        }
        let luma = planes.scaled(0, *full);
        let content = content_of(&luma);
        let chroma = match content {
            Content::Photo => size(full.width.div_ceil(2), full.height.div_ceil(2)),
            _ if self.to_srgb.is_some() => return None,
            _ => *full,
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

impl Finished {
    /// The artefacts of a source that `was_lossy` are not worth keeping exactly.
    pub fn of(bitmap: Bitmap, was_lossy: bool) -> Self {
        let bitmap = bitmap.narrowed();
        let content = content_of(&bitmap);
        let lossless = !was_lossy && (bitmap.size.area() <= SMALL_AREA || content == Content::Flat);
        Self {
            image: Image::Packed(bitmap),
            content,
            lossless,
        }
    }

    pub fn exact(bitmap: Bitmap) -> Self {
        Self {
            image: Image::Packed(bitmap),
            content: Content::Flat,
            lossless: true,
        }
    }

    /// A bitmap that shows where the detail is.
    pub fn outline(&self) -> &Bitmap {
        let (Image::Packed(bitmap) | Image::Ycc([bitmap, ..])) = &self.image;
        bitmap
    }
}

/// Every pixel of a small picture matters, as in text.
fn content_of(bitmap: &Bitmap) -> Content {
    match Content::of(bitmap) {
        Content::Photo if bitmap.size.area() <= SMALL_AREA => Content::Text,
        content => content,
    }
}
