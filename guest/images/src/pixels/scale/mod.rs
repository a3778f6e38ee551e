//! Scales rows as they arrive, so that a large source is never held whole.
//!
//! Most of a screenshot repeats the row above. So rows are taken in blocks, and only the blocks that
//! change are filtered: first [`down`], then [`across`]. The libraries filter every pixel.

mod across;
mod down;
mod taps;

use std::ops::Range;

use bytemuck::cast;
use shared::types::Size;
use wide::{i16x8, i32x4, i32x8};

use super::{Bitmap, Layout, alpha, channels};
use crate::geometry::Area;
use across::Across;
use down::Down;
use taps::Axis;
pub use taps::Span;

/// The samples whose changes are tracked together.
const BLOCK: usize = 64;
/// What a sample keeps between the two passes.
const FRACTION_BITS: u32 = 6;

/// Evaluates `$call` with `$name` as a constant: `$value` if it is a usual one, so that loops of
/// that length are unrolled, and else 0.
macro_rules! with_constant {
    ($value:expr, [$($usual:literal),+], $name:ident => $call:expr) => {
        match $value {
            $($usual => {
                const $name: usize = $usual;
                $call
            })+
            _ => {
                const $name: usize = 0;
                $call
            }
        }
    };
}
use with_constant;

#[inline(always)]
fn pair_of_weights(pair: [i16; 2]) -> i16x8 {
    cast(i32x4::splat(cast(pair)))
}

#[inline(always)]
fn narrow([a, b, c, d]: [i32x4; 4], shift: u32) -> [i16x8; 2] {
    let pack =
        |a: i32x4, b: i32x4| i16x8::from_i32x8_saturate(cast::<_, i32x8>([a >> shift, b >> shift]));
    [pack(a, b), pack(c, d)]
}

/// Scales part of a plane that is held whole.
pub fn scale_plane(samples: &[u8], stride: usize, [across, down]: [Span; 2], size: Size) -> Bitmap {
    let axis = |span, source, target: u32| Axis {
        span,
        source,
        target: target as usize,
    };
    let axes = [
        axis(across, stride, size.width),
        axis(down, samples.len() / stride, size.height),
    ];
    let mut scaler = Scaler::with_axes(Layout::Grey, axes, size, false);
    samples
        .chunks_exact(stride)
        .for_each(|row| scaler.push(row));
    scaler.finish()
}

pub struct Scaler {
    target: Target,
    premultiplies: bool,
    /// The source's rows, and the bytes of each, that bear on the result.
    rows: Range<usize>,
    bytes: Range<usize>,
    next_row: usize,
    /// `None` if the pixels are only copied.
    filter: Option<Filter>,
}

/// The rows of the result. RGBA stays RGB for as long as it is opaque, as most screenshots are.
struct Target {
    bitmap: Bitmap,
    drops_alpha: bool,
}

impl Target {
    /// Returns the row as it is now stored.
    fn append(&mut self, row: &[u8]) -> &mut [u8] {
        if self.drops_alpha && !alpha::is_opaque(row) {
            self.drops_alpha = false;
            self.bitmap.add_alpha();
        }
        let data = &mut self.bitmap.data;
        let start = data.len();
        match self.drops_alpha {
            true => channels::pick::<4, 3>(row, [0, 1, 2], data),
            false => data.extend_from_slice(row),
        }
        &mut data[start..]
    }
}

struct Filter {
    axis: Axis,
    down: Down,
    across: Across,
    /// The last row of the result: as wide as the source, then at its own width.
    wide_row: Vec<[i16x8; BLOCK / 8]>,
    row: Vec<u8>,
    row_bytes: usize,
    changed: Vec<bool>,
    rows_done: usize,
}

impl Scaler {
    /// With `premultiplies`, the rows are straight RGBA.
    pub fn new(layout: Layout, source: Size, size: Size, premultiplies: bool) -> Self {
        let axes = [
            Axis::whole(source.width, size.width),
            Axis::whole(source.height, size.height),
        ];
        Self::with_axes(layout, axes, size, premultiplies)
    }

    /// About the memory that it takes, beside its result.
    pub fn held_bytes(source: Size, size: Size) -> u64 {
        let rows = Axis::whole(source.height, size.height).most_taps() as u64 + 8;
        rows * u64::from(source.width) * 4
    }

    fn with_axes(layout: Layout, axes: [Axis; 2], size: Size, premultiplies: bool) -> Self {
        let is_copy = axes.iter().all(Axis::is_copy);
        let [columns, rows] = axes.map(|axis| match is_copy {
            true => axis.span.start as usize..axis.span.start as usize + axis.target,
            false => axis.taps(0).start..axis.taps(axis.target - 1).end,
        });
        let channels = layout.channels();
        let bytes = columns.start * channels..columns.end * channels;
        let filter = (!is_copy).then(|| {
            let blocks = bytes.len().div_ceil(BLOCK);
            let across = Across::new(axes[0], channels, blocks);
            Filter {
                axis: axes[1],
                down: Down::new(axes[1], bytes.len(), premultiplies),
                wide_row: bytemuck::zeroed_vec(blocks + 1),
                row: vec![0; across.row_bytes()],
                row_bytes: size.width as usize * channels,
                across,
                changed: vec![false; blocks],
                rows_done: 0,
            }
        });
        let drops_alpha = layout == Layout::Rgba;
        let layout = if drops_alpha { Layout::Rgb } else { layout };
        let data = Vec::with_capacity(size.area() as usize * layout.channels());
        Self {
            target: Target {
                bitmap: Bitmap { size, layout, data },
                drops_alpha,
            },
            premultiplies,
            rows,
            bytes,
            next_row: 0,
            filter,
        }
    }

    /// Takes the source's next row.
    pub fn push(&mut self, row: &[u8]) {
        self.next_row += 1;
        if !self.rows.contains(&(self.next_row - 1)) {
            return;
        }
        let row = &row[self.bytes.clone()];
        let Some(filter) = &mut self.filter else {
            let stored = self.target.append(row);
            if self.premultiplies && stored.len() == row.len() {
                alpha::premultiply_row(stored);
            }
            return;
        };
        filter.down.push(row);
        while filter.rows_done < filter.axis.target
            && filter.axis.taps(filter.rows_done).end == self.next_row
        {
            (filter.down).blend(filter.rows_done, &mut filter.wide_row, &mut filter.changed);
            let wide_row = bytemuck::cast_slice(&filter.wide_row);
            (filter.across).scale(wide_row, &filter.changed, &mut filter.row);
            self.target.append(&filter.row[..filter.row_bytes]);
            filter.rows_done += 1;
        }
    }

    pub fn finish(self) -> Bitmap {
        self.target.bitmap
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::size;

    /// The same filter in floating point, along the rows of `samples`, which come out as columns.
    fn scalar_twin(samples: &[f64], length: usize, span: Span, target: usize) -> Vec<f64> {
        let ratio = span.length / target as f64;
        let cubic = |x: f64| match x.abs() {
            x @ ..1.0 => 1.5 * x.powi(3) - 2.5 * x.powi(2) + 1.0,
            x @ ..2.0 => -0.5 * x.powi(3) + 2.5 * x.powi(2) - 4.0 * x + 2.0,
            _ => 0.0,
        };
        let column = |index: usize| {
            let centre = span.start + (index as f64 + 0.5) * ratio;
            let weights: Vec<_> = (0..length)
                .map(|at| (at, cubic((at as f64 + 0.5 - centre) / ratio.max(1.0))))
                .filter(|(_, weight)| *weight != 0.0)
                .collect();
            let total: f64 = weights.iter().map(|(_, weight)| weight).sum();
            (samples.chunks(length))
                .map(move |row| weights.iter().map(|&(at, w)| row[at] * w / total).sum())
        };
        (0..target).flat_map(column).collect()
    }

    /// Noise in patches, between which columns and whole rows repeat.
    fn patchy(size: Size, channels: usize, random: &mut fastrand::Rng) -> Vec<u8> {
        let stride = size.width as usize * channels;
        let mut data = vec![200; stride * size.height as usize];
        for _ in 0..6 {
            let (x, y) = (random.usize(..stride), random.usize(..size.height as usize));
            let (width, height) = (random.usize(..=stride - x), random.usize(1..40));
            let (level, noise) = (random.u8(..), random.u8(..) * u8::from(random.bool()));
            for row in data.chunks_mut(stride).skip(y).take(height) {
                row[x..x + width].fill_with(|| level ^ random.u8(..=noise));
            }
        }
        data
    }

    fn check(data: &[u8], from: Size, spans: [Span; 2], scaled: &Bitmap) {
        let (channels, to) = (scaled.layout.channels(), scaled.size);
        assert_eq!(scaled.data.len() as u64, to.area() * channels as u64);
        for channel in 0..channels {
            let plane = data[channel..].iter().step_by(channels);
            let plane: Vec<_> = plane.map(|&sample| f64::from(sample)).collect();
            let plane = scalar_twin(&plane, from.width as usize, spans[0], to.width as usize);
            let plane = scalar_twin(&plane, from.height as usize, spans[1], to.height as usize);
            for (&got, exact) in scaled.data[channel..].iter().step_by(channels).zip(plane) {
                let error = (f64::from(got) - exact.clamp(0.0, 255.0)).abs();
                assert!(error < 0.75, "{from:?} to {to:?}: {got} for {exact}");
            }
        }
    }

    #[test]
    fn every_layout_and_ratio_agrees_with_the_definition() {
        let mut random = fastrand::Rng::with_seed(1);
        for case in 0..300 {
            let layout = [Layout::Grey, Layout::Rgb, Layout::Rgba][case % 3];
            let mut side = |most: u32| random.u32(1..=[4, most][usize::from(case % 10 > 0)]);
            let (from, to) = (size(side(300), side(200)), size(side(130), side(90)));
            let data = patchy(from, layout.channels(), &mut random);
            let mut scaler = Scaler::new(layout, from, to, false);
            (data.chunks(from.width as usize * layout.channels())).for_each(|row| scaler.push(row));
            let spans = [from.width, from.height].map(|side| Axis::whole(side, 1).span);
            check(&data, from, spans, &scaler.finish());
        }
    }

    #[test]
    fn alpha_is_dropped_only_if_every_row_is_opaque() {
        let (from, mut random) = (size(90, 40), fastrand::Rng::with_seed(1));
        for (to, last_alpha) in [
            (from, 255),
            (from, 9),
            (size(37, 20), 255),
            (size(37, 20), 9),
        ] {
            let mut data = patchy(from, 4, &mut random);
            data[3..]
                .iter_mut()
                .step_by(4)
                .for_each(|alpha| *alpha = 255);
            *data.last_mut().unwrap() = last_alpha;
            let mut scaler = Scaler::new(Layout::Rgba, from, to, false);
            data.chunks(90 * 4).for_each(|row| scaler.push(row));
            let mut scaled = scaler.finish();
            assert_eq!(scaled.layout == Layout::Rgb, last_alpha == 255);
            scaled.add_alpha();
            check(
                &data,
                from,
                [90, 40].map(|side| Axis::whole(side, 1).span),
                &scaled,
            );
        }
    }

    #[test]
    fn a_window_of_a_plane_may_start_inside_a_sample() {
        let mut random = fastrand::Rng::with_seed(1);
        for case in 0..200 {
            let (from, to) = (size(260, 150), size(random.u32(1..70), random.u32(1..70)));
            let data = patchy(from, 1, &mut random);
            let spans = [(from.width, to.width), (from.height, to.height)].map(|(from, to)| {
                let eighths = |count: u32| f64::from(count) / 8.0;
                let length = if case % 4 == 0 {
                    8 * to
                } else {
                    random.u32(1..=8 * from)
                };
                let start = random.u32(..=8 * from - length) & if case % 8 == 0 { !7 } else { !0 };
                Span {
                    start: eighths(start),
                    length: eighths(length),
                }
            });
            check(&data, from, spans, &scale_plane(&data, 260, spans, to));
        }
    }
}
