//! Undoes PNG's row filters.
//!
//! Each pixel depends on the one before it, which is slow on every machine. But most of a
//! screenshot is predicted exactly, and such a stretch is a copy.

use bytemuck::cast;
use wide::{i8x16, u8x16};

use crate::lanes::{gather, load, store, table};
use crate::pixels::paeth::{Paeth, signed, unsigned};

/// The bytes that are taken at once, and so how far past a row's residuals may be read.
pub const BLOCK: usize = 64;
/// Zeros to the left of a row.
const MARGIN: usize = 16;

pub struct Unfilter {
    pixel_bytes: usize,
    row: Vec<u8>,
    above: Vec<u8>,
}

impl Unfilter {
    pub fn new(pixel_bytes: usize, row_bytes: usize) -> Self {
        let row = vec![0; MARGIN + row_bytes + BLOCK];
        Self {
            pixel_bytes,
            above: row.clone(),
            row,
        }
    }

    /// The next row, from its `residuals` and a [`BLOCK`] of any bytes after them. `None` for an
    /// unknown filter.
    pub fn next_row(&mut self, filter: u8, residuals: &[u8]) -> Option<&[u8]> {
        std::mem::swap(&mut self.row, &mut self.above);
        match (filter, self.pixel_bytes) {
            (0, _) => self.row[MARGIN..].copy_from_slice(residuals),
            (2, _) => self.undo::<1, UP>(residuals),
            (5.., _) => return None,
            (_, 1) => self.undo_serial::<1>(filter, residuals),
            (_, 2) => self.undo_serial::<2>(filter, residuals),
            (_, 3) => self.undo_serial::<3>(filter, residuals),
            (_, 4) => self.undo_serial::<4>(filter, residuals),
            (_, 6) => self.undo_serial::<6>(filter, residuals),
            _ => self.undo_serial::<8>(filter, residuals),
        }
        Some(&self.row[MARGIN..self.row.len() - BLOCK])
    }

    fn undo_serial<const N: usize>(&mut self, filter: u8, residuals: &[u8]) {
        match filter {
            LEFT => self.undo::<N, LEFT>(residuals),
            MEAN => self.undo::<N, MEAN>(residuals),
            _ => self.undo::<N, PAETH>(residuals),
        }
    }

    #[inline(never)]
    fn undo<const N: usize, const FILTER: u8>(&mut self, residuals: &[u8]) {
        let step = Pixels::<N>::BYTES;
        let length = residuals.len();
        let (above, row) = (
            &self.above[..MARGIN + length],
            &mut self.row[MARGIN..][..length],
        );
        let (mut at, mut last) = (0, u8x16::ZERO);
        while at < length - BLOCK {
            let mut block = Block::<N, FILTER> {
                residuals: residuals[at..].first_chunk().expect("padded"),
                above: above[at..].first_chunk().expect("padded"),
                out: row[at..].first_chunk_mut().expect("padded"),
            };
            last = block.undo(last);
            at += 4 * step;
        }
    }
}

const LEFT: u8 = 1;
const UP: u8 = 2;
const MEAN: u8 = 3;
const PAETH: u8 = 4;

/// The whole pixels of `N` bytes that a vector holds.
struct Pixels<const N: usize>;

impl<const N: usize> Pixels<N> {
    const BYTES: usize = 16 / N * N;
    /// For [`gather`]: each pixel moves one to the right, and the last becomes the first.
    const ROTATED: [u8; 16] = table!(lane < 16 => (lane + Self::BYTES - N) % Self::BYTES);
    const LAST_EVERYWHERE: [u8; 16] = table!(lane < 16 => Self::BYTES - N + lane % N);
    const NUMBERS: u8x16 = u8x16::from_array(table!(lane < 16 => lane / N));

    #[inline(always)]
    fn only(pixel: usize, vector: u8x16) -> u8x16 {
        vector & Self::NUMBERS.simd_eq(u8x16::splat(pixel as u8))
    }

    /// Each pixel plus all those to its left.
    #[inline(always)]
    fn running_sums(mut pixels: u8x16) -> u8x16 {
        for shift in [N, 2 * N, 4 * N, 8 * N] {
            if shift < Self::BYTES {
                pixels += gather([pixels], table!(lane < 16 => lane.wrapping_sub(shift)));
            }
        }
        pixels
    }

    /// Makes each pixel from the one to its left. The first is made from the last of `latest`.
    #[inline(always)]
    fn in_turn(latest: &mut i8x16, from_left: impl Fn(i8x16) -> i8x16) -> u8x16 {
        let mut pixels = u8x16::ZERO;
        for pixel in 0..16 / N {
            *latest = from_left(cast(gather([cast(*latest)], Self::ROTATED)));
            pixels |= Self::only(pixel, cast(*latest));
        }
        unsigned(cast(pixels))
    }
}

/// Four vectors of a row.
struct Block<'a, const N: usize, const FILTER: u8> {
    residuals: &'a [u8; BLOCK],
    /// It starts further left.
    above: &'a [u8; MARGIN + BLOCK],
    out: &'a mut [u8; BLOCK],
}

impl<const N: usize, const FILTER: u8> Block<'_, N, FILTER> {
    const STEP: usize = Pixels::<N>::BYTES;

    /// Takes the vector before the block, and returns the block's last.
    #[inline(always)]
    fn undo(&mut self, before: u8x16) -> u8x16 {
        if FILTER >= MEAN && self.repeats_above(before) {
            self.out.copy_from_slice(&self.above[MARGIN..]);
            return load(self.above, MARGIN + 3 * Self::STEP);
        }
        let mut latest = signed(before);
        self.undo_vector(0, &mut latest);
        self.undo_vector(Self::STEP, &mut latest);
        self.undo_vector(2 * Self::STEP, &mut latest);
        self.undo_vector(3 * Self::STEP, &mut latest);
        unsigned(latest)
    }

    /// Where the left neighbour equals the corner, Paeth predicts the row above. The mean does so
    /// if that row is of one colour too.
    #[inline(always)]
    fn repeats_above(&self, before: u8x16) -> bool {
        let corner = load(self.above, MARGIN - Self::STEP);
        let mut differences = Pixels::<N>::only(16 / N - 1, before ^ corner);
        for at in [0, 16, 32, 48] {
            differences |= load(self.residuals, at);
            if FILTER == MEAN {
                differences |= load(self.above, MARGIN + at) ^ load(self.above, MARGIN + at - N);
            }
        }
        differences == u8x16::ZERO
    }

    #[inline(always)]
    fn undo_vector(&mut self, at: usize, latest: &mut i8x16) {
        let (residuals, above) = (load(self.residuals, at), load(self.above, MARGIN + at));
        let pixels = match FILTER {
            UP => residuals + above,
            LEFT => {
                let left = gather([cast(*latest)], Pixels::<N>::LAST_EVERYWHERE);
                *latest = cast(Pixels::<N>::running_sums(residuals) + left);
                unsigned(*latest)
            }
            MEAN => Pixels::<N>::in_turn(latest, |left| {
                let left = unsigned(left);
                signed((left & above) + residuals + ((left ^ above) >> 1))
            }),
            _ => {
                let paeth = Paeth::new(above, load(self.above, MARGIN + at - N));
                Pixels::<N>::in_turn(latest, |left| paeth.corrected(left, cast(residuals)))
            }
        };
        store(self.out, at, pixels);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The predictors as the specification words them.
    fn scalar_twin(filter: u8, left: u8, above: u8, corner: u8) -> u8 {
        let nearest = crate::pixels::paeth::scalar_twin(left, above, corner);
        [0, left, above, left.midpoint(above), nearest][usize::from(filter)]
    }

    #[test]
    fn every_filter_is_undone_on_flat_and_busy_rows() {
        let mut random = fastrand::Rng::with_seed(1);
        for case in 0..6000 {
            let (filter, n) = ((case % 5) as u8, [1, 2, 3, 4, 6, 8][case % 6]);
            let length = n * random.usize(1..200);
            let mut repaint = |row: &mut Vec<u8>| {
                for _ in 0..random.usize(..4) {
                    let (start, grey, noise) = (
                        random.usize(..length),
                        random.u8(..),
                        random.u8(..) * u8::from(random.bool()),
                    );
                    let end = random.usize(start..=length);
                    row[start..end].fill_with(|| grey ^ random.u8(..=noise));
                }
            };
            let mut above = vec![9; length];
            repaint(&mut above);
            let mut expected = above.clone();
            repaint(&mut expected);
            let before = |row: &[u8], at: usize| at.checked_sub(n).map_or(0, |at| row[at]);
            let residuals: Vec<_> = (0..length)
                .map(|at| {
                    expected[at].wrapping_sub(scalar_twin(
                        filter,
                        before(&expected, at),
                        above[at],
                        before(&above, at),
                    ))
                })
                .collect();
            let mut unfilter = Unfilter::new(n, length);
            let after = [random.u8(..2); BLOCK];
            unfilter.next_row(0, &[&above, &after[..]].concat());
            let row = unfilter
                .next_row(filter, &[&residuals, &after[..]].concat())
                .unwrap();
            assert_eq!(row, expected, "filter {filter}, {n} bytes a pixel");
        }
    }
}
