//! Turns a page's stored samples into pixels of a kind that the scaler takes.

use shared::types::Size;
use tiff::ColorType;
use tiff::decoder::BufferLayoutPreference;
use tiff::tags::SampleFormat;

use crate::geometry::Area;
use crate::note::Note;
use crate::pixels::{Model, Palette, RowFormat, Sample, channels};
use crate::problem::{Problem, Result};

const ASSOCIATED_ALPHA: u16 = 1;
const UNASSOCIATED_ALPHA: u16 = 2;

pub struct Stored<'a> {
    pub size: Size,
    pub color: ColorType,
    pub layout: &'a BufferLayoutPreference,
    /// What the first sample after the colour means.
    pub extra: Option<u16>,
    pub palette: Option<&'a Palette>,
}

impl Stored<'_> {
    pub fn into_pixels(self, data: Vec<u8>, notes: &mut Vec<Note>) -> Result<(Vec<u8>, RowFormat)> {
        let bits = usize::from(self.color.bit_depth());
        if let (Some(palette), 1) = (self.palette, self.color.num_samples()) {
            return Ok((
                self.unpack(&data, palette),
                RowFormat {
                    model: palette.model(),
                    sample: Sample::U8,
                },
            ));
        }
        let (mut data, sample) = match (self.layout.sample_format, bits) {
            (SampleFormat::Uint, 1 | 2 | 4) => {
                (self.unpack(&data, &Palette::greys(bits, None)), Sample::U8)
            }
            (SampleFormat::Uint, 8) => (data, Sample::U8),
            (SampleFormat::Uint, 16) => (data, Sample::U16),
            (SampleFormat::IEEEFP, 32) => (data, Sample::F32),
            (SampleFormat::Uint, 32) => floats(&data, |n| u32::from_ne_bytes(n) as f32),
            (SampleFormat::Uint, 64) => floats(&data, |n| u64::from_ne_bytes(n) as f32),
            (SampleFormat::Int, 8) => floats(&data, |n| i8::from_ne_bytes(n).into()),
            (SampleFormat::Int, 16) => floats(&data, |n| i16::from_ne_bytes(n).into()),
            (SampleFormat::Int, 32) => floats(&data, |n| i32::from_ne_bytes(n) as f32),
            (SampleFormat::Int, 64) => floats(&data, |n| i64::from_ne_bytes(n) as f32),
            (SampleFormat::IEEEFP, 16) => floats(&data, |n| half::f16::from_ne_bytes(n).into()),
            (SampleFormat::IEEEFP, 64) => floats(&data, |n| f64::from_ne_bytes(n) as f32),
            _ => {
                return Err(Problem::unsupported(&format!(
                    "TIFF with {bits}-bit samples"
                )));
            }
        };
        let mut format = RowFormat {
            model: self.model()?,
            sample,
        };
        let (shown, total) = (
            format.model.channels(),
            data.len() / self.size.area() as usize / sample.bytes(),
        );
        notes.extend((total > shown).then_some(Note::ExtraChannels { shown, total }));
        if self.layout.planes > 1 {
            let planes = data.chunks_exact(data.len() / self.layout.planes);
            data = channels::interleave(&Vec::from_iter(planes.take(shown)), sample.bytes());
        } else if total > shown {
            let pixels = data.chunks_exact(total * sample.bytes());
            data = pixels
                .flat_map(|pixel| &pixel[..format.pixel_bytes()])
                .copied()
                .collect();
        }
        if data.len() != format.frame_bytes(self.size) || self.palette.is_some() && bits != 8 {
            return Err(Problem::unsupported("this TIFF's layout of samples"));
        }
        if let Some(palette) = self.palette {
            let with_alpha = |pixel: &[u8]| {
                let [r, g, b, _] = palette.entry(pixel[0]);
                [r, g, b, pixel.get(1).copied().unwrap_or(u8::MAX)]
            };
            (data, format.model) = (
                data.chunks(shown).flat_map(with_alpha).collect(),
                Model::Rgba,
            );
        }
        Ok((data, format))
    }

    fn model(&self) -> Result<Model> {
        Ok(match (self.color, self.extra) {
            (ColorType::RGB(_), _) => Model::Rgb,
            (ColorType::RGBA(_), Some(ASSOCIATED_ALPHA)) => Model::PremultipliedRgba,
            (ColorType::RGBA(_), _) => Model::Rgba,
            (ColorType::CMYK(_) | ColorType::CMYKA(_), _) => Model::Cmyk,
            (ColorType::YCbCr(8), _) => Model::Ycc,
            (ColorType::Multiband { .. }, Some(ASSOCIATED_ALPHA | UNASSOCIATED_ALPHA)) => {
                Model::GreyAlpha
            }
            (ColorType::Gray(_) | ColorType::Multiband { .. }, _) => Model::Grey,
            (color, _) => {
                return Err(Problem::unsupported(&format!(
                    "TIFF with {color:?} samples"
                )));
            }
        })
    }

    fn unpack(&self, data: &[u8], palette: &Palette) -> Vec<u8> {
        let per_row =
            self.size.width as usize * usize::from(self.color.num_samples()) / self.layout.planes;
        let mut samples = Vec::new();
        for row in data.chunks_exact((per_row * usize::from(self.color.bit_depth())).div_ceil(8)) {
            palette.look_up(row, per_row, &mut samples);
        }
        samples
    }
}

/// The rarer kinds of number all become floats.
fn floats<const N: usize>(data: &[u8], read: impl Fn([u8; N]) -> f32) -> (Vec<u8>, Sample) {
    let numbers = data.as_chunks().0.iter();
    let floats = Vec::from_iter(numbers.map(|&bytes| read(bytes).to_ne_bytes()));
    (floats.into_flattened(), Sample::F32)
}
