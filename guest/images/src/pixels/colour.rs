//! Converts to sRGB, which is how a model takes every picture.

use std::sync::Arc;

use moxcms::{
    CicpColorPrimaries, CicpProfile, ColorProfile, DataColorSpace, MatrixCoefficients,
    Transform8BitExecutor, TransformOptions,
};

use super::rows::multiply;
use super::{Bitmap, Layout};
use crate::describe::Note;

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
    transform: Arc<Transform8BitExecutor>,
}

impl ToSrgb {
    /// `None` if the colours need no change.
    pub fn new(colour: Option<&Colour>, notes: &mut Vec<Note>) -> Option<Self> {
        let conversion = Self::build(colour?);
        notes.extend(conversion.is_none().then_some(Note::UnusableColourProfile));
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
            transform: transform.ok()?,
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

    fn convert(&self, samples: &[u8]) -> Vec<u8> {
        let mut rgb = vec![0; samples.len() / self.from.channels() * 3];
        self.transform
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
        (Layout::Grey, Some((conversion, from @ (Layout::Grey | Layout::Rgb))))
        | (Layout::Rgb, Some((conversion, from @ Layout::Grey))) => {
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
            (bitmap.data, bitmap.layout) = (conversion.convert(&bitmap.data), Layout::Rgb);
        }
        (Layout::Cmyk, _) => {
            let inks = bitmap.data.as_chunks().0.iter();
            bitmap.data = inks
                .flat_map(|&[c, m, y, k]| [c, m, y].map(|ink: u8| multiply(!ink, !k)))
                .collect();
            bitmap.layout = Layout::Rgb;
        }
        _ => {}
    }
    bitmap
}
