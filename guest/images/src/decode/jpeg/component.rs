//! One component's coefficients and samples: only the blocks and frequencies that a view needs.

use std::ops::Range;

use libjpeg_turbo_rs::common::quant_table::{QuantTable, ZIGZAG_ORDER};
use shared::types::{Region, Size};
use wide::i16x8;

use super::idct::{self, LANES, Points, Term};
use crate::pixels::{MISSING, Plane};

/// Every slot of a block is in bounds, so the decoding loops need no check.
const BLOCK_SPAN: usize = 128 * LANES;
/// Blocks kept around the window for the scaler's filter to reach into.
const MARGIN: usize = 2;

pub struct Component {
    /// Blocks in one unit of an interleaved scan, across and down.
    pub sampling: (usize, usize),
    /// Blocks that hold part of the image, across and down.
    pub blocks: (usize, usize),
    /// A bit for each kept coefficient, in zigzag order.
    pub kept: u64,
    points: Points,
    /// Samples for each source pixel, across and down.
    scale: (f64, f64),
    columns: Range<usize>,
    rows: Range<usize>,
    /// The zigzag index after the last kept one. Its slot takes all later ones, and is never read.
    spare: usize,
    terms: Vec<Term>,
    /// Groups of eight blocks. The first takes every block outside the window.
    coefficients: Vec<i16x8>,
    /// The block rows that `coefficients` holds now.
    held: Range<usize>,
    samples: Vec<u8>,
}

/// Where the coefficients of a row of blocks are.
pub struct Row {
    /// The blocks that are kept.
    first: usize,
    count: usize,
    start: usize,
    /// From eight blocks to the next eight.
    group: usize,
}

/// One block's coefficients, by zigzag index.
pub struct Block<'a> {
    spare: usize,
    values: &'a mut [i16; BLOCK_SPAN],
}

impl Block<'_> {
    #[inline(always)]
    pub fn at(&mut self, zigzag: usize) -> &mut i16 {
        &mut self.values[(zigzag.min(self.spare) & 127) * LANES]
    }
}

/// How a component is laid out in the file.
pub struct Geometry {
    pub source: Size,
    pub sampling: (usize, usize),
    pub max_sampling: (usize, usize),
}

impl Geometry {
    /// Stored samples for each source pixel, across and down.
    pub fn density(&self) -> (f64, f64) {
        (
            self.sampling.0 as f64 / self.max_sampling.0 as f64,
            self.sampling.1 as f64 / self.max_sampling.1 as f64,
        )
    }
}

impl Component {
    pub fn new(
        geometry: &Geometry,
        quantisers: &QuantTable,
        window: Region,
        points: Points,
    ) -> Self {
        let axis = |extent: u32, start: u32, length: u32, sampling: usize, max: usize| {
            let blocks_to = |pixel: u32| (pixel as usize * sampling).div_ceil(8 * max);
            let blocks = blocks_to(extent);
            (
                blocks,
                blocks_to(start).saturating_sub(MARGIN + 1)
                    ..(blocks_to(start + length) + MARGIN).min(blocks),
            )
        };
        let Geometry {
            source,
            sampling,
            max_sampling,
        } = *geometry;
        let (across, columns) = axis(
            source.width,
            window.x,
            window.width,
            sampling.0,
            max_sampling.0,
        );
        let (down, rows) = axis(
            source.height,
            window.y,
            window.height,
            sampling.1,
            max_sampling.1,
        );
        let density = geometry.density();

        let mut component = Self {
            sampling,
            blocks: (across, down),
            kept: 0,
            points,
            scale: (
                density.0 * points.across as f64 / 8.0,
                density.1 * points.down as f64 / 8.0,
            ),
            spare: 0,
            terms: vec![Term::default(); points.count()],
            coefficients: Vec::new(),
            held: 0..0,
            samples: vec![
                MISSING;
                columns.len().next_multiple_of(LANES) * rows.len() * points.count()
            ],
            columns,
            rows,
        };
        for (zigzag, natural) in ZIGZAG_ORDER.into_iter().enumerate() {
            if let Some(slot) = points.slot(natural % 8, natural / 8) {
                let quantiser =
                    (quantisers.values[natural] as i16).wrapping_mul(idct::QUANTISER_SCALE);
                component.kept |= 1 << zigzag;
                component.spare = zigzag + 1;
                component.terms[slot] = Term {
                    zigzag,
                    quantiser: i16x8::splat(quantiser),
                };
            }
        }
        component
    }

    fn groups_per_row(&self) -> usize {
        self.columns.len().div_ceil(LANES)
    }

    fn stride(&self) -> usize {
        self.groups_per_row() * LANES * self.points.across
    }

    /// Turns the held rows into samples, and makes room for the coefficients of `rows`.
    pub fn hold(&mut self, rows: Range<usize>) {
        let (points, stride, groups) = (self.points, self.stride(), self.groups_per_row());
        let mut held = self.coefficients.chunks_mut(self.spare + 1).skip(1);
        for row in self.held.clone() {
            let samples = &mut self.samples[(row - self.rows.start) * points.down * stride..];
            for (group, coefficients) in held.by_ref().take(groups).enumerate() {
                let out = &mut samples[group * LANES * points.across..];
                idct::transform(points, coefficients, &self.terms, out, stride);
            }
        }
        self.held = rows.start.max(self.rows.start)..rows.end.min(self.rows.end);
        let needed = (1 + self.held.len() * groups) * (self.spare + 1) + BLOCK_SPAN / LANES;
        if self.coefficients.len() < needed {
            self.coefficients = bytemuck::zeroed_vec(needed);
        }
    }

    pub fn row(&self, row: usize) -> Row {
        let group = (self.spare + 1) * LANES;
        let is_held = self.held.contains(&row);
        Row {
            first: self.columns.start,
            count: if is_held { self.columns.len() } else { 0 },
            start: (1 + row.saturating_sub(self.held.start) * self.groups_per_row()) * group,
            group,
        }
    }

    #[inline(always)]
    pub fn block(&mut self, row: &Row, column: usize) -> Block<'_> {
        let column = column.wrapping_sub(row.first);
        let start = match column < row.count {
            true => row.start + column / LANES * row.group + column % LANES,
            false => 0,
        };
        let values: &mut [i16] = bytemuck::cast_slice_mut(&mut self.coefficients);
        Block {
            spare: self.spare,
            values: values[start..]
                .first_chunk_mut()
                .expect("the store ends with a span to spare"),
        }
    }

    pub fn into_plane(mut self, source: Size, window: Region) -> Plane {
        self.hold(0..0);
        let origin = (
            self.columns.start * self.points.across,
            self.rows.start * self.points.down,
        );
        let stride = self.stride();
        Plane::new(self.samples, stride, origin, self.scale, source, window)
    }
}
