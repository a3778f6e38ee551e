//! Shows floating-point samples that measure light, where 1 is white and more is brighter.

use shared::types::{Region, Size};
use wide::f32x4;

use crate::format::Format;
use crate::geometry::Area;
use crate::note::Note;
use crate::pixels::{self, Model, Pixels, RowFormat, Sample, ToneCurve, positive};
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
        let data = match self.model.channels() {
            1 => self.tone_mapped::<1>(notes),
            2 => self.tone_mapped::<2>(notes),
            3 => self.tone_mapped::<3>(notes),
            _ => self.tone_mapped::<4>(notes),
        };
        let format = RowFormat {
            model: self.model,
            sample: Sample::U8,
        };
        pixels::scale_frame(&data, format, self.size, window, size, notes)
    }

    /// For pixels of `N` samples.
    fn tone_mapped<const N: usize>(&self, notes: &mut Vec<Note>) -> Vec<u8> {
        let (quads, rest) = self.samples.as_chunks::<N>().0.as_chunks::<4>();
        let last = [0, 1, 2, 3].map(|at| rest.get(at).copied().unwrap_or([0.0; N]));
        let quads = quads.iter().chain([&last]);
        let (gain, peak) = exposure(quads.clone());
        if peak > 1.0 || gain != 1.0 {
            notes.push(Note::ToneMapped);
        }
        notes.extend((gain != 1.0).then_some(Note::Exposure(gain.log2().round() as i32)));

        let curve = ToneCurve::new(peak * gain);
        let mut data = Vec::with_capacity(self.samples.len() + 4 * N);
        for quad in quads {
            let [r, g, b, alpha] = planes(quad);
            let mut gain = f32x4::splat(gain);
            if self.is_premultiplied {
                let shows = alpha.simd_gt(f32x4::ZERO);
                gain /= shows.select(alpha.fast_min(f32x4::ONE), f32x4::ONE);
            }
            let colours = curve.map([r * gain, g * gain, b * gain]);
            let alphas = (alpha * 255.0 + 0.5).trunc_int().to_array();
            let mut shown = [[0; N]; 4];
            for ((pixel, colour), alpha) in shown.iter_mut().zip(colours).zip(alphas) {
                pixel[..N.min(3)].copy_from_slice(&colour[..N.min(3)]);
                if N.is_multiple_of(2) {
                    pixel[N - 1] = alpha.clamp(0, 255) as u8;
                }
            }
            data.extend_from_slice(shown.as_flattened());
        }
        data.truncate(self.samples.len());
        data
    }
}

/// The red, green, blue and alpha of four pixels.
#[inline(always)]
fn planes<const N: usize>([a, b, c, d]: &[[f32; N]; 4]) -> [f32x4; 4] {
    let plane =
        |channel: usize| f32x4::from_array([a[channel], b[channel], c[channel], d[channel]]);
    let colour = |channel| plane(if N > 2 { channel } else { 0 });
    let alpha = if N.is_multiple_of(2) {
        plane(N - 1)
    } else {
        f32x4::ONE
    };
    [colour(0), colour(1), colour(2), alpha]
}

/// The gain and the brightest value. Files in physical units would be all white or all black, so
/// they get the whole number of stops that brings their median to mid-grey.
fn exposure<'a, const N: usize>(
    quads: impl Iterator<Item = &'a [[f32; N]; 4]> + Clone,
) -> (f32, f32) {
    let brightness = |quad| {
        let [r, g, b, _] = planes(quad);
        let brightest = positive(r).fast_max(positive(g)).fast_max(positive(b));
        brightest & brightest.is_normal()
    };
    let peaks = quads.clone().map(brightness);
    let peak = peaks.fold(f32x4::ZERO, f32x4::fast_max).reduce_max();
    let step = (quads.size_hint().0 * 4 / PROBES) | 1;
    let probes = quads.step_by(step).map(brightness);
    let probes = probes.flat_map(f32x4::to_array).chain([peak]);
    let mut probes: Vec<_> = probes.filter(|&value| value > 0.0).collect();
    let middle = probes.len().saturating_sub(1) / 2;
    let median = (peak > 0.0).then(|| *probes.select_nth_unstable_by(middle, f32::total_cmp).1);
    match median {
        Some(median) if median > 4.0 || peak < 1.0 / 32.0 => {
            ((MID_GREY / median).log2().round().exp2(), peak)
        }
        _ => (1.0, peak),
    }
}
