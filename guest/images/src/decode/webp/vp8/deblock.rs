//! The loop filter, which smooths the edges between blocks.
//!
//! Sixteen places along an edge are filtered at once: the halves of a luma edge, or the same edge
//! in both chroma planes.

use bytemuck::cast;
use wide::{i8x16, i16x8, i16x16, u8x16, u64x2};

use crate::lanes::riffle;

/// The largest steps that are taken for artefacts.
#[derive(Clone, Copy)]
pub struct Strength {
    across_edge: u8,
    beside_edge: u8,
    /// Past this, only the samples that touch the edge change.
    calm: u8,
}

impl Strength {
    pub fn new(level: u8, sharpness: u8) -> Self {
        let beside_edge = match sharpness {
            0 => level,
            _ => (level >> sharpness.div_ceil(4)).clamp(1, 9 - sharpness),
        };
        Self {
            across_edge: 2 * level + beside_edge,
            beside_edge,
            calm: u8::from(level >= 15) + u8::from(level >= 40),
        }
    }
}

/// What one macroblock asks of the filter.
#[derive(Clone, Copy)]
pub struct Order {
    pub strength: Strength,
    pub is_simple: bool,
    /// Whether the edges between its subblocks are filtered too.
    pub inner_edges: bool,
}

/// Filters the macroblock at `column` and `row`, of `N` samples a side. Chroma's second plane
/// starts halfway through `samples`.
pub fn macroblock<const N: usize>(
    samples: &mut [u8],
    stride: usize,
    (column, row): (usize, usize),
    order: Order,
) {
    let corner = (row * stride + column) * N;
    let (right, below) = if N == 16 {
        (8, 8 * stride)
    } else {
        (samples.len() / 2, samples.len() / 2)
    };
    let end = if order.inner_edges { N / 4 } else { 1 };
    for index in usize::from(column == 0)..end {
        let start = corner + 4 * index - 4;
        edge::<true>(samples, stride, [start, start + below], index == 0, order);
    }
    for index in usize::from(row == 0)..end {
        let start = corner + 4 * index * stride - 4 * stride;
        edge::<false>(samples, stride, [start, start + right], index == 0, order);
    }
}

/// Filters the edge through the middle of the two squares of eight samples at `starts`.
#[inline(never)]
fn edge<const UPRIGHT: bool>(
    samples: &mut [u8],
    stride: usize,
    starts: [usize; 2],
    is_outer: bool,
    order: Order,
) {
    let mut lines = [u8x16::ZERO; 8];
    for (y, line) in lines.iter_mut().enumerate() {
        let half = |start: usize| bytemuck::pod_read_unaligned(&samples[start + y * stride..][..8]);
        *line = cast(u64x2::from_array([half(starts[0]), half(starts[1])]));
    }
    // Seven riffles put every sample back. After four, each vector is a column.
    if UPRIGHT {
        lines = riffle(riffle(riffle(riffle(lines))));
    }
    if !smooth(&mut lines, is_outer, order) {
        return;
    }
    if UPRIGHT {
        lines = riffle(riffle(riffle(lines)));
    }
    for (y, line) in lines.into_iter().enumerate() {
        for (start, half) in starts.into_iter().zip(cast::<_, [u64; 2]>(line)) {
            samples[start + y * stride..][..8].copy_from_slice(&half.to_ne_bytes());
        }
    }
}

/// The edge lies between the fourth line and the fifth. Says whether anything may have changed.
#[inline(always)]
fn smooth(lines: &mut [u8x16; 8], is_outer: bool, order: Order) -> bool {
    let [p3, p2, p1, p0, q0, q1, q2, q3] = *lines;
    let distance = |a: u8x16, b: u8x16| a.max(b) - a.min(b);
    let within =
        |steps: u8x16, limit: u8| -> i8x16 { cast(steps.min(u8x16::splat(limit)).simd_eq(steps)) };
    let (touching, strength) = (distance(p0, q0), order.strength);
    let across = (touching.saturating_add(touching)).saturating_add(distance(p1, q1) >> 1);
    let mut filtered = within(across, strength.across_edge + 4 * u8::from(is_outer));
    let mut calm = i8x16::ZERO;
    if !order.is_simple {
        let near = distance(p1, p0).max(distance(q1, q0));
        let far =
            (distance(p3, p2).max(distance(p2, p1))).max(distance(q3, q2).max(distance(q2, q1)));
        filtered &= within(near.max(far), strength.beside_edge);
        calm = within(near, strength.calm);
    }

    let signed = |line: u8x16| -> i8x16 { cast(line ^ u8x16::splat(128)) };
    let mut outer = signed(p1).saturating_sub(signed(q1));
    if !is_outer {
        outer &= !calm;
    }
    let inner = signed(q0).saturating_sub(signed(p0));
    let step = (outer.saturating_add(inner).saturating_add(inner)).saturating_add(inner) & filtered;
    if step == i8x16::ZERO {
        return false;
    }
    let mut close = |depth: usize, up: i8x16, down: i8x16| {
        let unsigned = |line: i8x16| cast::<_, u8x16>(line) ^ u8x16::splat(128);
        lines[3 - depth] = unsigned(signed(lines[3 - depth]).saturating_add(up));
        lines[4 + depth] = unsigned(signed(lines[4 + depth]).saturating_sub(down));
    };
    let sharp = if is_outer { step & !calm } else { step };
    let eighth = |rounding: i8| -> i8x16 { sharp.saturating_add(i8x16::splat(rounding)) >> 3 };
    close(0, eighth(3), eighth(4));
    if is_outer {
        let step = i16x16::from_i8x16(step & calm);
        let [low, high]: [i16x8; 2] = cast(step);
        for (depth, weight) in [27, 18, 9].into_iter().enumerate() {
            let share =
                |step: i16x8| -> i16x8 { (step * i16x8::splat(weight) + i16x8::splat(63)) >> 7 };
            let share = i8x16::from_i16x16_saturate(cast([share(low), share(high)]));
            close(depth, share, share);
        }
    } else {
        let half: i8x16 = (eighth(4) + i8x16::splat(1)) >> 1;
        close(1, half & calm, half & calm);
    }
    true
}
