//! What a frame's samples mean, in the numbers of ITU-T H.273.

use heifer_isobmff::boxes::{ColorInfo, Property};

use crate::pixels::Colour;
use crate::pixels::channels::interleave;

const UNSPECIFIED: u8 = 2;
const BT_709: u8 = 1;
const SRGB: u8 = 13;

#[derive(Clone, Copy)]
pub struct Signal {
    pub primaries: u8,
    pub transfer: u8,
    pub matrix: u8,
    /// `None` leaves it to the frame.
    pub is_full_range: Option<bool>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Matrix {
    /// The planes are green, blue and red.
    Identity,
    YCgCo,
    /// The shares of red and of blue in luma.
    Ycc(f32, f32),
}

impl Signal {
    pub const UNKNOWN: Self = Self {
        primaries: UNSPECIFIED,
        transfer: UNSPECIFIED,
        matrix: UNSPECIFIED,
        is_full_range: None,
    };

    /// The container's word counts, and the stream's where the container has none.
    pub fn of(properties: &[&Property], stream: Option<Self>) -> Self {
        let stream = stream.unwrap_or(Self::UNKNOWN);
        let or = |stated: u16, coded: u8| match u8::try_from(stated) {
            Ok(UNSPECIFIED) | Err(_) => coded,
            Ok(stated) => stated,
        };
        let stated = properties.iter().find_map(|property| match **property {
            Property::Color(ColorInfo::Nclx {
                primaries,
                transfer,
                matrix,
                full_range,
            }) => Some(Self {
                primaries: or(primaries, stream.primaries),
                transfer: or(transfer, stream.transfer),
                matrix: or(matrix, stream.matrix),
                is_full_range: Some(full_range),
            }),
            _ => None,
        });
        stated.unwrap_or(stream)
    }

    /// An ICC profile comes first. As in browsers, the curves of ordinary video are taken as sRGB's.
    pub fn colour(self, properties: &[&Property]) -> Option<Colour> {
        let icc = properties.iter().find_map(|property| match property {
            Property::Color(ColorInfo::Icc(icc)) if !icc.is_empty() => {
                Some(Colour::Icc(icc.clone()))
            }
            _ => None,
        });
        let primaries = match self.primaries {
            0 | UNSPECIFIED => BT_709,
            other => other,
        };
        let transfer = match self.transfer {
            0 | BT_709 | UNSPECIFIED | 6 | 14 | 15 => SRGB,
            other => other,
        };
        let is_srgb = (primaries, transfer) == (BT_709, SRGB);
        icc.or((!is_srgb).then_some(Colour::CodePoints {
            primaries,
            transfer,
        }))
    }

    /// `None` for the rare ones, such as ICtCp.
    pub fn matrix(self) -> Option<Matrix> {
        Some(match (self.matrix, self.primaries) {
            (0, _) => Matrix::Identity,
            (1, _) | (12, 1 | 2) => Matrix::Ycc(0.2126, 0.0722),
            (2 | 5 | 6, _) => Matrix::JPEG,
            (4, _) => Matrix::Ycc(0.30, 0.11),
            (7, _) => Matrix::Ycc(0.212, 0.087),
            (8, _) => Matrix::YCgCo,
            (9 | 10, _) | (12, 9) => Matrix::Ycc(0.2627, 0.0593),
            (12, 12) => Matrix::Ycc(0.229, 0.0793),
            _ => return None,
        })
    }
}

impl Matrix {
    pub const JPEG: Self = Self::Ycc(0.299, 0.114);

    /// Takes three full-range planes to RGB pixels.
    pub fn to_rgb(self, [first, second, third]: [&[u8]; 3]) -> Vec<u8> {
        const ONE: f32 = 65536.0;
        let samples = first.iter().zip(second).zip(third);
        // What each plane of chroma adds to red, green and blue.
        let weights = match self {
            Self::Identity => return interleave(&[third, first, second], 1),
            Self::YCgCo => [[-1.0, 1.0], [1.0, 0.0], [-1.0, -1.0]],
            Self::Ycc(red, blue) => {
                let (cr, cb, green) = (2.0 - 2.0 * red, 2.0 - 2.0 * blue, 1.0 - red - blue);
                [
                    [0.0, cr],
                    [-blue * cb / green, -red * cr / green],
                    [cb, 0.0],
                ]
            }
        };
        let weights = weights.map(|pair| pair.map(|weight| (weight * ONE) as i32));
        let pixels = samples.map(|((&y, &u), &v)| {
            let (y, u, v) = (i32::from(y), i32::from(u) - 128, i32::from(v) - 128);
            weights.map(|[a, b]| (y + ((a * u + b * v + (1 << 15)) >> 16)).clamp(0, 255) as u8)
        });
        pixels.collect::<Vec<_>>().into_flattened()
    }
}
