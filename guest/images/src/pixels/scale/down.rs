//! Blends the last few source rows into one, in those columns where they differ.

use bytemuck::cast;
use wide::{i16x8, i32x4, u8x16};

use super::taps::{Axis, WEIGHT_BITS};
use super::{BLOCK, FRACTION_BITS, narrow, pair_of_weights, with_constant};
use crate::lanes::widen;
use crate::pixels::alpha::premultiply;

type Block = [u8x16; BLOCK / 16];

pub struct Down {
    axis: Axis,
    premultiplies: bool,
    /// How many rows are held. It is even, since they are weighed in pairs.
    depth: usize,
    /// For each block of columns, its last `depth` rows. Row `y` is at `y % depth`.
    held: Vec<Block>,
    columns: Vec<Column>,
    /// Counted from the first row that has a weight.
    received: usize,
    received_at_last_blend: usize,
    weights: Vec<i16>,
}

#[derive(Clone, Copy, Default)]
struct Column {
    /// Its last row, as it came.
    last: Block,
    /// Once this many rows have come, all that are held are the same.
    even_at: usize,
}

impl Down {
    pub fn new(axis: Axis, row_bytes: usize, premultiplies: bool) -> Self {
        let (depth, blocks) = (
            axis.most_taps().next_multiple_of(2),
            row_bytes.div_ceil(BLOCK),
        );
        let column = Column {
            even_at: depth,
            ..Column::default()
        };
        Self {
            axis,
            premultiplies,
            depth,
            held: bytemuck::zeroed_vec(depth * blocks),
            columns: vec![column; blocks],
            received: 0,
            received_at_last_blend: 0,
            weights: vec![0; depth],
        }
    }

    pub fn push(&mut self, row: &[u8]) {
        let (blocks, rest) = row.as_chunks::<BLOCK>();
        self.push_blocks(0, blocks);
        if !rest.is_empty() {
            let mut padded = [0; BLOCK];
            padded[..rest.len()].copy_from_slice(rest);
            self.push_blocks(blocks.len(), &[padded]);
        }
        self.received += 1;
    }

    #[inline(never)]
    fn push_blocks(&mut self, first: usize, blocks: &[[u8; BLOCK]]) {
        let (y, depth, premultiplies) = (self.received, self.depth, self.premultiplies);
        let held = &mut self.held[first * depth + y % depth..];
        for (index, (column, &block)) in self.columns[first..].iter_mut().zip(blocks).enumerate() {
            let (new @ [a, b, c, d], [e, f, g, h]): (Block, Block) = (cast(block), column.last);
            if (a ^ e) | (b ^ f) | (c ^ g) | (d ^ h) != u8x16::ZERO {
                *column = Column {
                    last: new,
                    even_at: y + depth,
                };
            } else if y >= column.even_at {
                continue;
            }
            held[index * depth] = if premultiplies { premultiply(new) } else { new };
        }
    }

    /// Makes row `index` of the result, whose last source row must be the last that came. `out`
    /// holds the row before it, and `changed` is told which blocks may now differ from that.
    pub fn blend(&mut self, index: usize, out: &mut [[i16x8; BLOCK / 8]], changed: &mut [bool]) {
        self.weights.fill(0);
        let rows = self.received - self.axis.most_taps()..;
        for (y, weight) in rows.zip(self.axis.weights(index)) {
            self.weights[y % self.depth] = weight;
        }
        with_constant!(self.depth / 2, [2, 3, 4, 5, 6], PAIRS => self.blend_pairs::<PAIRS>(out, changed));
        self.received_at_last_blend = self.received;
    }

    #[inline(never)]
    fn blend_pairs<const PAIRS: usize>(
        &self,
        out: &mut [[i16x8; BLOCK / 8]],
        changed: &mut [bool],
    ) {
        const SHIFT: u32 = WEIGHT_BITS - FRACTION_BITS;
        let pairs = if PAIRS == 0 { self.depth / 2 } else { PAIRS };
        let weights = &self.weights.as_chunks::<2>().0[..pairs];
        let held = self.held.as_chunks::<2>().0.chunks_exact(pairs);
        for (((column, held), out), changed) in self.columns.iter().zip(held).zip(out).zip(changed)
        {
            *changed = self.received_at_last_blend < column.even_at;
            if !*changed {
                continue;
            }
            for (lane, out) in out.as_chunks_mut::<2>().0.iter_mut().enumerate() {
                let mut sums = [i32x4::splat(1 << (SHIFT - 1)); 4];
                for ([upper, lower], &weights) in held.iter().zip(weights) {
                    let weights = pair_of_weights(weights);
                    let (upper, lower) = (upper[lane], lower[lane]);
                    let (left, right) = (upper.interleave_low(lower), upper.interleave_high(lower));
                    let samples: [i16x8; 4] = cast([widen(left), widen(right)]);
                    for (sum, samples) in sums.iter_mut().zip(samples) {
                        *sum += samples.dot(weights);
                    }
                }
                *out = narrow(sums, SHIFT);
            }
        }
    }
}
