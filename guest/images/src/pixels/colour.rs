//! Converts to sRGB, which is how a model takes every picture.

use std::sync::Arc;

use moxcms::{
    CicpColorPrimaries, CicpProfile, ColorProfile, DataColorSpace, MatrixCoefficients,
    Transform8BitExecutor, TransformOptions,
};

use super::swatch::differ;
use super::tone::HdrSignal;
use super::{Bitmap, Layout, alpha, ycc};
use crate::note::Note;

/// How a file states its colour space.
pub enum Colour {
    Icc(Vec<u8>),
    /// As numbered by ITU-T H.273.
    CodePoints {
        primaries: u8,
        transfer: u8,
    },
}

pub struct ToSrgb {
    from: Layout,
    transform: Transform,
}

enum Transform {
    Profile(Arc<Transform8BitExecutor>),
    Hdr(Box<HdrSignal>),
}

impl ToSrgb {
    /// `None` if the colours need no change.
    pub fn new(colour: Option<&Colour>, notes: &mut Vec<Note>) -> Option<Self> {
        let conversion = Self::build(colour?);
        notes.extend(conversion.is_none().then_some(Note::UnusableColourProfile));
        if let Some(Self {
            transform: Transform::Hdr(_),
            ..
        }) = conversion
        {
            notes.push(Note::ToneMapped);
        }
        conversion.filter(|conversion| !conversion.changes_nothing())
    }

    fn build(colour: &Colour) -> Option<Self> {
        let profile = match *colour {
            Colour::Icc(ref icc) => ColorProfile::new_from_slice(icc).ok()?,
            Colour::CodePoints {
                primaries,
                transfer,
            } => ColorProfile::new_from_cicp(CicpProfile {
                color_primaries: CicpColorPrimaries::try_from(primaries).ok()?,
                transfer_characteristics: transfer.try_into().ok()?,
                matrix_coefficients: MatrixCoefficients::Identity,
                full_range: true,
            }),
        };
        if let Some(signal) = HdrSignal::new(&profile) {
            return Some(Self {
                from: Layout::Rgb,
                transform: Transform::Hdr(Box::new(signal)),
            });
        }
        let (from, layout) = match profile.color_space {
            DataColorSpace::Rgb => (Layout::Rgb, moxcms::Layout::Rgb),
            DataColorSpace::Gray => (Layout::Grey, moxcms::Layout::Gray),
            DataColorSpace::Cmyk => (Layout::Cmyk, moxcms::Layout::Rgba),
            _ => return None,
        };
        let transform = profile.create_transform_8bit(
            layout,
            &ColorProfile::new_srgb(),
            moxcms::Layout::Rgb,
            TransformOptions::default(),
        );
        Some(Self {
            from,
            transform: Transform::Profile(transform.ok()?),
        })
    }

    /// sRGB profiles differ in their bytes and names, so this one is tried on a grid of colours.
    fn changes_nothing(&self) -> bool {
        const STEPS: [u8; 7] = [0, 12, 40, 90, 150, 210, 255];
        let grid = STEPS
            .iter()
            .flat_map(|&r| STEPS.iter().flat_map(move |&g| STEPS.map(|b| [r, g, b])));
        let (probe, expected): (Vec<u8>, Vec<u8>) = match self.from {
            Layout::Grey => (
                STEPS.into(),
                STEPS.iter().flat_map(|&grey| [grey; 3]).collect(),
            ),
            Layout::Rgb => (grid.clone().flatten().collect(), grid.flatten().collect()),
            _ => return false,
        };
        self.convert(&probe)
            .iter()
            .zip(expected)
            .all(|(got, expected)| got.abs_diff(expected) <= 2)
    }

    /// Most of a screenshot repeats the row above, so only the stretches that differ are converted.
    fn convert_rows(&self, bitmap: &Bitmap) -> Vec<u8> {
        const STRETCH: usize = 16;
        let (channels, stride) = (self.from.channels(), bitmap.size.width as usize * 3);
        let mut rgb: Vec<u8> = Vec::with_capacity(stride * bitmap.size.height as usize);
        let (mut above, mut changed, mut samples) = (None::<&[u8]>, Vec::new(), Vec::new());
        for row in bitmap.rows() {
            let Some(above) = above.replace(row) else {
                rgb.extend(self.convert(row));
                continue;
            };
            changed.clear();
            samples.clear();
            let stretches = row
                .chunks(STRETCH * channels)
                .zip(above.chunks(STRETCH * channels));
            for (index, (stretch, _)) in stretches.enumerate().filter(|(_, (a, b))| differ(a, b)) {
                changed.push(index);
                samples.extend_from_slice(stretch);
            }
            let start = rgb.len();
            rgb.extend_from_within(start - stride..);
            for (index, stretch) in changed
                .iter()
                .zip(self.convert(&samples).chunks(STRETCH * 3))
            {
                rgb[start + index * STRETCH * 3..][..stretch.len()].copy_from_slice(stretch);
            }
        }
        rgb
    }

    /// Converts a photo's planes at the resolution of its chroma, a quarter of the pixels. Each
    /// luma sample moves as much as the mean of its square does.
    pub fn convert_half_chroma(&self, [luma, cb, cr]: &mut [Bitmap; 3]) {
        let before = ycc::halved(luma).data;
        let rgb = self.convert(&ycc::to_rgb(&before, &cb.data, &cr.data));
        let after;
        [after, cb.data, cr.data] = ycc::from_rgb(&rgb);
        ycc::shift_squares(luma, &before, &after);
    }

    pub fn is_for_rgb(&self) -> bool {
        self.from == Layout::Rgb
    }

    fn convert(&self, samples: &[u8]) -> Vec<u8> {
        let transform = match &self.transform {
            Transform::Profile(transform) => transform,
            Transform::Hdr(signal) => return signal.convert(samples),
        };
        let mut rgb = vec![0; samples.len() / self.from.channels() * 3];
        transform
            .transform(samples, &mut rgb)
            .expect("both hold the same number of pixels");
        rgb
    }
}

/// Takes opaque pixels to grey or RGB in sRGB. As in browsers, a profile that was made for
/// another colour model is ignored.
pub fn to_srgb(mut bitmap: Bitmap, conversion: Option<&ToSrgb>) -> Bitmap {
    match (
        bitmap.layout,
        conversion.map(|conversion| (conversion, conversion.from)),
    ) {
        // Grey with alpha comes this far as RGB.
        (Layout::Grey, Some((conversion, from @ (Layout::Grey | Layout::Rgb))))
        | (Layout::Rgb, Some((conversion, from @ Layout::Grey)))
            if bitmap.is_grey() =>
        {
            let ramp: Vec<_> = (0..=u8::MAX)
                .flat_map(|grey| std::iter::repeat_n(grey, from.channels()))
                .collect();
            let curve = conversion.convert(&ramp);
            bitmap
                .data
                .iter_mut()
                .for_each(|grey| *grey = curve[usize::from(*grey) * 3 + 1]);
        }
        (layout, Some((conversion, from))) if layout == from => {
            (bitmap.data, bitmap.layout) = (conversion.convert_rows(&bitmap), Layout::Rgb);
        }
        (Layout::Cmyk, _) => {
            // The light that each ink lets through, times the light that black does.
            bitmap.data.iter_mut().for_each(|ink| *ink = !*ink);
            alpha::premultiply_row(&mut bitmap.data);
            alpha::composite(&mut bitmap.data, 0);
            bitmap.layout = Layout::Rgb;
        }
        _ => {}
    }
    bitmap
}
