//! Scales the changed parts of one row.

use std::ops::Range;

use bytemuck::cast;
use wide::{i16x8, i32x4, u8x16};

use super::taps::{Axis, WEIGHT_BITS};
use super::{BLOCK, FRACTION_BITS, narrow, pair_of_weights, with_constant};
use crate::pixels::alpha::without_alpha;

const SHIFT: u32 = WEIGHT_BITS + FRACTION_BITS;
/// A vector's worth of samples, which is also how many weights grey takes at once.
const LANES: usize = 8;

pub struct Across {
    channels: usize,
    /// Weights for each pixel, padded with zeros.
    taps: usize,
    weights: Vec<i16>,
    /// The first sample of each pixel's taps.
    starts: Vec<usize>,
    /// For each block of the source, the groups of pixels that read from it.
    readers: Vec<Range<usize>>,
}

/// The pixels that are made together, to fill a vector with bytes.
const fn group(channels: usize) -> usize {
    16 / channels.next_power_of_two()
}

impl Across {
    /// Rows start at the first source pixel that has a weight, and have `blocks` blocks.
    pub fn new(axis: Axis, channels: usize, blocks: usize) -> Self {
        let step = if channels == 1 { LANES } else { 2 };
        let taps = axis.most_taps().next_multiple_of(step);
        let pixels = axis.target.next_multiple_of(group(channels));
        let (mut weights, mut starts) = (vec![0; pixels * taps], vec![0; pixels]);
        let (origin, mut readers) = (axis.taps(0).start, vec![0..0; blocks]);
        for index in 0..axis.target {
            let row = weights[index * taps..].iter_mut();
            row.zip(axis.weights(index))
                .for_each(|(to, weight)| *to = weight);
            let start = (axis.taps(index).start - origin) * channels;
            starts[index] = start;
            let end = start + axis.most_taps() * channels;
            for readers in &mut readers[start / BLOCK..end.div_ceil(BLOCK)] {
                let group = index / group(channels);
                let first = if readers.end == 0 {
                    group
                } else {
                    readers.start
                };
                *readers = first..group + 1;
            }
        }
        Self {
            channels,
            taps,
            weights,
            starts,
            readers,
        }
    }

    /// The length of the row that [`Across::scale`] writes, padding included.
    pub fn row_bytes(&self) -> usize {
        self.starts.len() * self.channels
    }

    /// Brings `out` up to date with the `changed` blocks of `row`, which has one block to spare.
    pub fn scale(&self, row: &[i16], changed: &[bool], out: &mut [u8]) {
        let mut pending = 0..0;
        let readers = self.readers.iter().zip(changed);
        for (readers, _) in readers.filter(|(_, changed)| **changed) {
            if readers.start > pending.end {
                self.scale_groups(row, pending, out);
                pending = readers.clone();
            }
            pending.end = readers.end;
        }
        self.scale_groups(row, pending, out);
    }

    #[inline(always)]
    fn scale_groups(&self, row: &[i16], groups: Range<usize>, out: &mut [u8]) {
        match self.channels {
            1 => with_constant!(self.taps, [8, 16], TAPS => self.grey::<TAPS>(row, groups, out)),
            3 => {
                with_constant!(self.taps, [4, 6, 8, 10, 12], TAPS => self.colour::<3, TAPS>(row, groups, out))
            }
            _ => {
                with_constant!(self.taps, [4, 6, 8, 10, 12], TAPS => self.colour::<4, TAPS>(row, groups, out))
            }
        }
    }

    #[inline(never)]
    fn grey<const TAPS: usize>(&self, row: &[i16], groups: Range<usize>, out: &mut [u8]) {
        let taps = if TAPS == 0 { self.taps } else { TAPS };
        let weights = self.weights[groups.start * 16 * taps..].chunks_exact(16 * taps);
        let starts = &self.starts.as_chunks::<16>().0[groups.clone()];
        for ((out, starts), weights) in (out.as_chunks_mut().0[groups].iter_mut())
            .zip(starts)
            .zip(weights)
        {
            let products = |pixel: usize| {
                let samples = row[starts[pixel]..][..taps].as_chunks().0.iter();
                let pairs = samples.zip(weights[pixel * taps..][..taps].as_chunks().0);
                pairs.fold(i32x4::ZERO, |sum, (&samples, &weights)| {
                    sum + i16x8::from_array(samples).dot(i16x8::from_array(weights))
                })
            };
            let mut sums = [i32x4::ZERO; 4];
            for (quad, sum) in sums.iter_mut().enumerate() {
                let first = 4 * quad;
                *sum = add_neighbours(
                    add_neighbours(products(first), products(first + 2)),
                    add_neighbours(products(first + 1), products(first + 3)),
                );
            }
            *out = bytes(sums).to_array();
        }
    }

    #[inline(never)]
    fn colour<const CHANNELS: usize, const TAPS: usize>(
        &self,
        row: &[i16],
        groups: Range<usize>,
        out: &mut [u8],
    ) {
        let taps = if TAPS == 0 { self.taps } else { TAPS };
        let weights = self.weights[groups.start * 4 * taps..].chunks_exact(4 * taps);
        let starts = &self.starts.as_chunks::<4>().0[groups.clone()];
        let out = out[groups.start * 4 * CHANNELS..].chunks_exact_mut(4 * CHANNELS);
        for ((out, starts), weights) in out.zip(starts).zip(weights) {
            let mut sums = [i32x4::ZERO; 4];
            for (pixel, sum) in sums.iter_mut().enumerate() {
                let samples = &row[starts[pixel]..][..taps * CHANNELS + LANES];
                let from = |tap: usize| i16x8::from_slice_unaligned(&samples[tap * CHANNELS..]);
                let weights = weights[pixel * taps..][..taps].as_chunks().0;
                for (pair, &weights) in weights.iter().enumerate() {
                    let samples = from(2 * pair).interleave_low(from(2 * pair + 1));
                    *sum += samples.dot(pair_of_weights(weights));
                }
            }
            let pixels = match CHANNELS {
                3 => without_alpha(bytes(sums)),
                _ => bytes(sums),
            };
            out.copy_from_slice(&pixels.as_array()[..4 * CHANNELS]);
        }
    }
}

/// Halves the lanes of each by adding, and interleaves what is left of the two.
#[inline(always)]
fn add_neighbours(a: i32x4, b: i32x4) -> i32x4 {
    a.interleave_low(b) + a.interleave_high(b)
}

#[inline(always)]
fn bytes([a, b, c, d]: [i32x4; 4]) -> u8x16 {
    let half = i32x4::splat(1 << (SHIFT - 1));
    let [left, right] = narrow([a + half, b + half, c + half, d + half], SHIFT);
    u8x16::narrow_i16x8(cast(left), cast(right))
}
