//! Maps 16-bit and floating-point samples onto 8 bits without clipping any.

use super::{Model, RowFormat, Sample, is_uniform};
use crate::note::Note;

/// The sample values that become black and white.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Levels {
    black: f32,
    white: f32,
}

/// The white that a sample type stands for.
fn nominal_white(sample: Sample) -> f32 {
    match sample {
        Sample::U8 => 255.0,
        Sample::U16 | Sample::U16BigEndian => 65535.0,
        Sample::F32 => 1.0,
    }
}

/// The values that an image uses, as far as they decide its levels.
pub struct Range {
    format: RowFormat,
    low: f32,
    high: f32,
    first_pixel: Vec<u8>,
    is_blank: bool,
}

impl Range {
    pub fn new(format: RowFormat) -> Self {
        Self {
            format,
            low: f32::INFINITY,
            high: f32::NEG_INFINITY,
            first_pixel: Vec::new(),
            is_blank: true,
        }
    }

    /// An ordinary 16-bit picture is known for one after a few rows.
    pub fn needs_more(&self) -> bool {
        match self.format.sample {
            Sample::U8 => false,
            Sample::F32 => true,
            _ => self.format.model != Model::Cmyk && self.is_sliver(),
        }
    }

    pub fn add(&mut self, row: &[u8]) {
        if self.first_pixel.is_empty() {
            self.first_pixel = row[..self.format.pixel_bytes()].to_vec();
        }
        self.is_blank = self.is_blank
            && row.starts_with(&self.first_pixel)
            && is_uniform(row, self.first_pixel.len());
        for_each_sample(row, self.format, |value, is_alpha| {
            if value.is_finite() && !is_alpha {
                (self.low, self.high) = (self.low.min(value), self.high.max(value));
            }
        });
    }

    /// Colours keep their hue only if zero stays black.
    fn black(&self) -> f32 {
        if self.format.model.channels() > 2 {
            self.low.min(0.0)
        } else {
            self.low
        }
    }

    /// Depth maps and sensors of 14 bits or fewer use so little of the range that they look flat.
    fn is_sliver(&self) -> bool {
        let white = nominal_white(self.format.sample);
        self.high <= white / 4.0 || self.high - self.black() <= white / 8.0
    }

    /// The nominal range, unless the samples leave it or use a sliver of it.
    pub fn levels(self, notes: &mut Vec<Note>) -> Levels {
        let nominal = Levels {
            black: 0.0,
            white: nominal_white(self.format.sample),
        };
        let is_inside = self.low >= nominal.black && self.high <= nominal.white;
        if is_inside && (self.is_blank || self.low >= self.high || !self.is_sliver()) {
            return nominal;
        }
        // One value alone gives no scale, so it is set against zero.
        let (black, white) = if self.black() == self.high {
            (self.low.min(0.0), self.high.max(0.0))
        } else {
            (self.black(), self.high)
        };
        notes.push(Note::Levels { black, white });
        Levels { black, white }
    }
}

impl Levels {
    pub fn narrow(self, row: &[u8], format: RowFormat, out: &mut Vec<u8>) {
        let gain = 255.0 / (self.white - self.black);
        let alpha_gain = 255.0 / nominal_white(format.sample);
        out.clear();
        for_each_sample(row, format, |value, is_alpha| {
            let scaled = if is_alpha {
                value * alpha_gain
            } else {
                (value - self.black) * gain
            };
            out.push((scaled + 0.5) as u8);
        });
    }
}

#[inline(always)]
fn for_each_sample(row: &[u8], format: RowFormat, mut visit: impl FnMut(f32, bool)) {
    let channels = format.model.channels();
    let mut is_alpha = (1..=channels)
        .map(|channel| format.model.has_alpha() && channel == channels)
        .cycle();
    let visit = |value: f32| visit(value, is_alpha.next() == Some(true));
    match format.sample {
        Sample::U8 => row.iter().map(|&n| n.into()).for_each(visit),
        Sample::U16 => row
            .as_chunks()
            .0
            .iter()
            .map(|&n| u16::from_ne_bytes(n).into())
            .for_each(visit),
        Sample::U16BigEndian => row
            .as_chunks()
            .0
            .iter()
            .map(|&n| u16::from_be_bytes(n).into())
            .for_each(visit),
        Sample::F32 => row
            .as_chunks()
            .0
            .iter()
            .map(|&n| f32::from_ne_bytes(n))
            .for_each(visit),
    }
}
