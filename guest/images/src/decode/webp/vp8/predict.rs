//! Rebuilds a macroblock from its neighbours' samples and its own differences.

use bytemuck::cast;
use wide::u8x16;

use super::modes::Mode;
use super::transform::{Block, take_differences};
use crate::lanes::widen;

/// What stands in for the samples above a frame, and to its left.
const ABOVE_FRAME: u8 = 127;
const LEFT_OF_FRAME: u8 = 129;
/// Where a tile's own samples start in each of its rows.
const MARGIN: usize = 8;

/// One plane of a macroblock, `N` samples a side, with the row above it and the column to its left.
/// It moves along a row of macroblocks.
pub struct Tile<const N: usize> {
    rows: [[u8; 32]; 17],
    has_above: bool,
    has_left: bool,
}

impl<const N: usize> Tile<N> {
    pub fn new() -> Self {
        Self {
            rows: [[LEFT_OF_FRAME; 32]; 17],
            has_above: false,
            has_left: false,
        }
    }

    /// Moves to `column`. `above` is the plane's whole row above, if there is one.
    #[inline(always)]
    pub fn enter(&mut self, column: usize, above: Option<&[u8]>) {
        (self.has_above, self.has_left) = (above.is_some(), column > 0);
        for row in &mut self.rows[..=N] {
            row[MARGIN - 1] = row[MARGIN + N - 1];
        }
        let Some(above) = above else {
            return self.rows[0] = [ABOVE_FRAME; 32];
        };
        let (own, further) = above[column * N..].split_at(N);
        self.rows[0][MARGIN..][..N].copy_from_slice(own);
        let further = further.first_chunk().copied().unwrap_or([own[N - 1]; 4]);
        self.rows[0][MARGIN + N..][..4].copy_from_slice(&further);
    }

    #[inline(always)]
    pub fn store(&self, out: &mut [u8], stride: usize) {
        let out = &mut out[..(N - 1) * stride + N];
        for y in 0..N {
            out[y * stride..][..N].copy_from_slice(&self.rows[1 + y][MARGIN..][..N]);
        }
    }

    /// `present` has a bit for each of `blocks` that is not zero.
    #[inline(never)]
    pub fn rebuild_whole(&mut self, mode: Mode, blocks: &mut [Block], mut present: u32) {
        let above: u8x16 = bytemuck::pod_read_unaligned(&self.rows[0][MARGIN..][..16]);
        let corner = self.rows[0][MARGIN - 1];
        match mode {
            Mode::Down => self.fill(|_| above),
            Mode::Right => self.fill(u8x16::splat),
            Mode::Gradient => self.fill(|left| gradient(above, u8x16::splat(left), corner)),
            _ => {
                let above = above.as_array()[..N]
                    .iter()
                    .map(|&sample| u32::from(sample));
                let left = self.rows[1..=N]
                    .iter()
                    .map(|row| u32::from(row[MARGIN - 1]));
                let sum: u32 = match (self.has_above, self.has_left) {
                    (true, true) => above.sum::<u32>() + left.sum::<u32>(),
                    (true, false) => 2 * above.sum::<u32>(),
                    (false, true) => 2 * left.sum::<u32>(),
                    (false, false) => 256 * N as u32,
                };
                self.fill(|_| u8x16::splat(((sum + N as u32) / (2 * N as u32)) as u8));
            }
        }
        present &= (1 << (N * N / 16)) - 1;
        while present != 0 {
            let index = present.trailing_zeros() as usize;
            let (x, y) = Self::place(index);
            let row = |down: usize| self.four(x, y + down);
            let predicted = cast([row(1), row(2), row(3), row(4)]);
            self.put(index, corrected(predicted, &mut blocks[index]));
            present &= present - 1;
        }
    }

    #[inline(always)]
    fn fill(&mut self, from_left: impl Fn(u8) -> u8x16) {
        for row in &mut self.rows[1..=N] {
            let samples = from_left(row[MARGIN - 1]);
            row[MARGIN..][..16].copy_from_slice(samples.as_array());
        }
    }

    /// A subblock's first column, and the row above it.
    #[inline(always)]
    fn place(index: usize) -> (usize, usize) {
        let across = N / 4;
        (MARGIN + index % across * 4, index / across % across * 4)
    }

    #[inline(always)]
    fn four(&self, x: usize, y: usize) -> u32 {
        bytemuck::pod_read_unaligned(&self.rows[y][x..][..4])
    }

    #[inline(always)]
    fn put(&mut self, index: usize, samples: u8x16) {
        let (x, y) = Self::place(index);
        for (down, four) in cast::<_, [u32; 4]>(samples).into_iter().enumerate() {
            self.rows[y + 1 + down][x..][..4].copy_from_slice(&four.to_ne_bytes());
        }
    }
}

impl Tile<16> {
    #[inline(never)]
    pub fn rebuild_subblocks(&mut self, modes: &[Mode; 16], blocks: &mut [Block], present: u32) {
        // What lies above and to the right of the last column is not decoded yet.
        let further = self.four(MARGIN + 16, 0).to_ne_bytes();
        for y in [4, 8, 12] {
            self.rows[y][MARGIN + 16..][..4].copy_from_slice(&further);
        }
        for (index, (&mode, block)) in modes.iter().zip(blocks).enumerate() {
            let (x, y) = Self::place(index);
            let left = |down: usize| self.rows[y + down][x - 1];
            let side = u32::from_le_bytes([left(4), left(3), left(2), left(1)]);
            let edge: u8x16 = cast([side, left(0).into(), self.four(x, y), self.four(x + 4, y)]);
            let mut samples = predict_subblock(mode, edge);
            if present >> index & 1 != 0 {
                samples = corrected(samples, block);
            }
            self.put(index, samples);
        }
    }
}

/// `edge` holds the column to the left from the bottom up, the corner, three spare lanes, and
/// eight samples of the row above.
#[inline(always)]
fn predict_subblock(mode: Mode, edge: u8x16) -> u8x16 {
    /// For each mode from [`Mode::Down`] on, where each sample lies on the edge, whose ends are
    /// doubled. From 16 on, that is halfway from place `n - 16` to the next.
    #[rustfmt::skip]
    const PLACES: [[u8; 16]; 8] = [
        [6, 7, 8, 9,      6, 7, 8, 9,     6, 7, 8, 9,      6, 7, 8, 9],
        [4, 4, 4, 4,      3, 3, 3, 3,     2, 2, 2, 2,      1, 1, 1, 1],
        [7, 8, 9, 10,     8, 9, 10, 11,   9, 10, 11, 12,   10, 11, 12, 13],
        [5, 6, 7, 8,      4, 5, 6, 7,     3, 4, 5, 6,      2, 3, 4, 5],
        [21, 22, 23, 24,  5, 6, 7, 8,     4, 21, 22, 23,   3, 5, 6, 7],
        [22, 23, 24, 25,  7, 8, 9, 10,    23, 24, 25, 11,  8, 9, 10, 12],
        [20, 5, 6, 7,     19, 4, 20, 5,   18, 3, 19, 4,    17, 2, 18, 3],
        [19, 3, 18, 2,    18, 2, 17, 1,   17, 1, 16, 16,   16, 16, 16, 16],
    ];
    let pick = |lanes| edge.shuffle(u8x16::from_array(lanes));
    match mode {
        Mode::Mean => {
            let [left, _, above, _]: [u32; 4] = cast(edge);
            let pairs = |four: u32| (four & 0x00ff_00ff) + (four >> 8 & 0x00ff_00ff);
            let sums = pairs(left) + pairs(above);
            u8x16::splat(((sums + (sums >> 16) + 4) >> 3) as u8)
        }
        Mode::Gradient => gradient(
            pick([8, 9, 10, 11, 8, 9, 10, 11, 8, 9, 10, 11, 8, 9, 10, 11]),
            pick([3, 3, 3, 3, 2, 2, 2, 2, 1, 1, 1, 1, 0, 0, 0, 0]),
            edge.as_array()[4],
        ),
        _ => {
            let before = pick([0, 0, 0, 1, 2, 3, 4, 8, 9, 10, 11, 12, 13, 14, 15, 15]);
            let at = pick([0, 0, 1, 2, 3, 4, 8, 9, 10, 11, 12, 13, 14, 15, 15, 15]);
            let after = pick([0, 1, 2, 3, 4, 8, 9, 10, 11, 12, 13, 14, 15, 15, 15, 15]);
            let mean_down = |a: u8x16, b: u8x16| (a & b) + ((a ^ b) >> 1);
            let mean_up = |a: u8x16, b: u8x16| (a | b) - ((a ^ b) >> 1);
            let places = u8x16::from_array(PLACES[(mode as usize - Mode::Down as usize) & 7]);
            let smoothed: u8x16 = mean_up(mean_down(before, after), at);
            let halfway: u8x16 = mean_up(at, after);
            smoothed.shuffle_zeroing(places) | halfway.shuffle_zeroing(places - u8x16::splat(16))
        }
    }
}

/// `above + left - corner`, clamped.
#[inline(always)]
fn gradient(above: u8x16, left: u8x16, corner: u8) -> u8x16 {
    let corner = u8x16::splat(corner);
    (above.saturating_add(left.saturating_sub(corner))).saturating_sub(corner.saturating_sub(left))
}

#[inline(always)]
fn corrected(predicted: u8x16, block: &mut Block) -> u8x16 {
    let [upper, lower] = take_differences(block);
    let [above, below] = widen(predicted);
    u8x16::narrow_i16x8(above.saturating_add(upper), below.saturating_add(lower))
}
