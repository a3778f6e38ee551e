//! Shows floating-point samples that measure light, where 1 is white and more is brighter.

use shared::types::{Region, Size};

use crate::format::Format;
use crate::geometry::Area;
use crate::note::Note;
use crate::pixels::{self, Model, Pixels, RowFormat, Sample, ToneCurve};
use crate::problem::{Problem, Result};

const MID_GREY: f32 = 0.18;
/// Enough pixels to judge the exposure by.
const PROBES: usize = 1 << 16;

/// A whole frame. The exposure comes from all of it, so that every region agrees.
pub struct Light {
    pub samples: Vec<f32>,
    pub model: Model,
    pub size: Size,
    pub is_premultiplied: bool,
}

impl Light {
    /// Room for a frame of floats, and as much again for decoding and showing it.
    pub fn held_bytes(size: Size, channels: usize) -> u64 {
        2 * size.area() * (channels * size_of::<f32>()) as u64
    }

    /// A frame for a decoder to fill.
    pub fn unread(size: Size, model: Model) -> Self {
        let sample = Sample::F32;
        Self {
            samples: vec![f32::NAN; RowFormat { model, sample }.frame_bytes(size) / sample.bytes()],
            model,
            size,
            is_premultiplied: false,
        }
    }

    /// Makes grey what a decoder that failed has left unread.
    pub fn salvage(&mut self, format: Format, notes: &mut Vec<Note>) -> Result<()> {
        if self.samples.iter().all(|sample| sample.is_nan()) {
            return Err(Problem::no_pixels(format));
        }
        notes.push(Note::Damaged);
        let unread = self.samples.iter_mut().filter(|sample| sample.is_nan());
        unread.for_each(|sample| *sample = MID_GREY);
        Ok(())
    }

    pub fn scale(&self, window: Region, size: Size, notes: &mut Vec<Note>) -> Pixels {
        let (gain, peak) = self.exposure();
        if peak > 1.0 || gain != 1.0 {
            notes.push(Note::ToneMapped);
        }
        notes.extend((gain != 1.0).then_some(Note::Exposure(gain.log2().round() as i32)));

        let curve = ToneCurve::new(peak * gain);
        let mut data = Vec::with_capacity(self.samples.len());
        for (colour, alpha) in self.pixels() {
            let gain = match alpha {
                Some(alpha) if self.is_premultiplied && alpha > 0.0 => gain / alpha.min(1.0),
                _ => gain,
            };
            let shown = curve.map([0, 1, 2].map(|at| colour[at % colour.len()] * gain));
            data.extend(&shown[..colour.len()]);
            data.extend(alpha.map(|alpha| (alpha * 255.0 + 0.5) as u8));
        }
        let format = RowFormat {
            model: self.model,
            sample: Sample::U8,
        };
        pixels::scale_frame(&data, format, self.size, window, size, notes)
    }

    fn pixels(&self) -> impl Iterator<Item = (&[f32], Option<f32>)> + Clone {
        let channels = self.model.channels();
        let colours = channels - usize::from(self.model.has_alpha());
        let pixels = self.samples.chunks_exact(channels);
        pixels.map(move |pixel| (&pixel[..colours], pixel.get(colours).copied()))
    }

    /// The gain and the brightest value. Files in physical units would be all white or all black,
    /// so they get the whole number of stops that brings their median to mid-grey.
    fn exposure(&self) -> (f32, f32) {
        let brightness = self
            .pixels()
            .map(|(colour, _)| colour.iter().copied().fold(0.0, f32::max))
            .filter(|value| value.is_normal());
        let peak = brightness.clone().fold(0.0, f32::max);
        let step = (self.samples.len() / self.model.channels() / PROBES) | 1;
        let mut probes: Vec<_> = brightness.step_by(step).collect();
        probes.sort_unstable_by(f32::total_cmp);
        match probes.get(probes.len() / 2) {
            Some(&median) if median > 4.0 || peak < 1.0 / 32.0 => {
                ((MID_GREY / median).log2().round().exp2(), peak)
            }
            _ => (1.0, peak),
        }
    }
}
