//! Maps 16-bit and floating-point samples onto 8 bits without clipping any.

use super::{RowFormat, Sample};
use crate::describe::Note;

/// The sample values that become black and white.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Levels {
    black: f32,
    white: f32,
}

impl Levels {
    /// The range that the sample type stands for.
    pub fn nominal(sample: Sample) -> Self {
        let white = match sample {
            Sample::U8 => 255.0,
            Sample::U16 | Sample::U16BigEndian => 65535.0,
            Sample::F32 => 1.0,
        };
        Self { black: 0.0, white }
    }

    /// The nominal range, unless the samples leave it.
    pub fn of<'a>(
        rows: impl Iterator<Item = &'a [u8]>,
        format: RowFormat,
        notes: &mut Vec<Note>,
    ) -> Self {
        let nominal = Self::nominal(format.sample);
        if format.sample != Sample::F32 {
            return nominal;
        }
        let (mut low, mut high) = (f32::INFINITY, f32::NEG_INFINITY);
        for row in rows {
            for_each_sample(row, format, |value, is_alpha| {
                if value.is_finite() && !is_alpha {
                    (low, high) = (low.min(value), high.max(value));
                }
            });
        }
        if low >= nominal.black && high <= nominal.white {
            return nominal;
        }
        // Colours keep their hue only if zero stays black.
        let is_colour = format.model.channels() > 2;
        let black = if is_colour || low == high {
            low.min(0.0)
        } else {
            low
        };
        let white = if black == high { 0.0 } else { high };
        notes.push(Note::Levels { black, white });
        Self { black, white }
    }

    pub fn narrow(self, row: &[u8], format: RowFormat, out: &mut Vec<u8>) {
        let gain = 255.0 / (self.white - self.black);
        let alpha_gain = 255.0 / Self::nominal(format.sample).white;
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
