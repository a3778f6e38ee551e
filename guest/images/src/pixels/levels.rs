//! Maps 16-bit and floating-point samples onto 8 bits without clipping any.

use bytemuck::cast;
use wide::{f32x4, i16x8, i32x4, i32x8, u8x16};

use super::{Model, RowFormat, Sample, is_uniform};
use crate::lanes::{gather, load, table};
use crate::note::Note;

/// The samples that are taken at once.
const BLOCK: usize = 16;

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
        let (mut low, mut high) = (f32x4::splat(self.low), f32x4::splat(self.high));
        for_each_block(row, self.format.sample, |block| {
            for values in block {
                let is_finite = values.is_finite();
                low = is_finite.select(low.fast_min(values), low);
                high = is_finite.select(high.fast_max(values), high);
            }
        });
        for lane in (0..4).filter(|&lane| !is_alpha(self.format.model, lane)) {
            self.low = self.low.min(low.as_array()[lane]);
            self.high = self.high.max(high.as_array()[lane]);
        }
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
        let lanes = |alpha: f32, colour: f32| {
            let pick = |lane| [colour, alpha][usize::from(is_alpha(format.model, lane))];
            f32x4::from_array([0, 1, 2, 3].map(pick))
        };
        let black = lanes(0.0, self.black);
        let gain = 255.0 / lanes(nominal_white(format.sample), self.white - self.black);
        out.clear();
        for_each_block(row, format.sample, |[a, b, c, d]| {
            let level = |values: f32x4| ((values - black) * gain + 0.5).trunc_int();
            let pack = |a, b| i16x8::from_i32x8_saturate(cast::<_, i32x8>([level(a), level(b)]));
            out.extend_from_slice(u8x16::narrow_i16x8(pack(a, b), pack(c, d)).as_array());
        });
        out.truncate(row.len() / format.sample.bytes());
    }
}

/// A pixel with alpha has two or four samples, so alpha keeps to the same lanes along a row.
fn is_alpha(model: Model, lane: usize) -> bool {
    model.has_alpha() && (lane + 1).is_multiple_of(model.channels())
}

/// Gives the samples of `row` as floats. The last block is filled by repeating its own.
#[inline(always)]
fn for_each_block(row: &[u8], sample: Sample, mut visit: impl FnMut([f32x4; BLOCK / 4])) {
    /// Where the bytes of eight big-endian samples go in two vectors of 32-bit numbers.
    const SWAPPED: [u8; 32] =
        table!(at < 32 => if at % 4 < 2 { at / 4 * 2 + 1 - at % 4 } else { 16 });
    let swap = u8::from((sample == Sample::U16) == cfg!(target_endian = "little"));
    let [first, second] = [0, 16].map(|at| (load(&SWAPPED, at) ^ u8x16::splat(swap)).to_array());
    let widened = |samples, places| cast::<_, i32x4>(gather([samples], places)).round_float();

    let blocks = row.chunks_exact(BLOCK * sample.bytes());
    let rest = blocks.remainder().iter().copied().cycle();
    let last: Vec<_> = rest.take(BLOCK * sample.bytes()).collect();
    for block in blocks.chain(last.chunks(BLOCK * sample.bytes())) {
        let (a, b) = (load(block, 0), load(block, 16));
        visit(match sample {
            Sample::F32 => cast([a, b, load(block, 32), load(block, 48)]),
            _ => [
                widened(a, first),
                widened(a, second),
                widened(b, first),
                widened(b, second),
            ],
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_sample_type_and_model_is_stretched_as_the_formula_says() {
        let mut random = fastrand::Rng::with_seed(1);
        for case in 0..600 {
            let sample = [Sample::U16, Sample::U16BigEndian, Sample::F32][case % 3];
            let model = Model::with_channels(1 + case % 4);
            let format = RowFormat { model, sample };
            let count = random.usize(2..40) * model.channels();
            let values = Vec::from_iter((0..count).map(|_| random.u16(500..9000)));
            let bytes = |&value: &u16| match sample {
                Sample::U16 => value.to_ne_bytes().to_vec(),
                Sample::U16BigEndian => value.to_be_bytes().to_vec(),
                _ => f32::from(value).to_ne_bytes().to_vec(),
            };
            let row: Vec<_> = values.iter().flat_map(bytes).collect();
            let mut range = Range::new(format);
            range.add(&row);
            let mut narrowed = Vec::new();
            let levels = range.levels(&mut Vec::new());
            levels.narrow(&row, format, &mut narrowed);

            let values = values.into_iter().map(f32::from).enumerate();
            let colours = values.clone().filter(|&(at, _)| !is_alpha(model, at));
            let (low, white) = colours.fold((f32::MAX, 0.0_f32), |(low, high), (_, value)| {
                (low.min(value), high.max(value))
            });
            let black = if model.channels() > 2 { 0.0 } else { low };
            let expected = values.map(|(at, value)| match is_alpha(model, at) {
                true => value * (255.0 / nominal_white(sample)),
                false => (value - black) * (255.0 / (white - black)),
            });
            let expected = Vec::from_iter(expected.map(|level| (level + 0.5) as u8));
            assert_eq!(narrowed, expected, "{sample:?} {model:?}");
        }
    }

    #[test]
    fn what_is_not_finite_sets_no_level() {
        let format = RowFormat {
            model: Model::Grey,
            sample: Sample::F32,
        };
        let values = [f32::NAN, -4.0, f32::INFINITY, 4.0, -f32::INFINITY, 2.0];
        let (row, mut narrowed) = (bytemuck::cast_slice(&values), Vec::new());
        let mut range = Range::new(format);
        range.add(row);
        let levels = range.levels(&mut Vec::new());
        levels.narrow(row, format, &mut narrowed);
        assert_eq!(narrowed, [0, 0, 255, 255, 0, 191]);
    }
}
