//! The inverse DCT, on eight blocks at once and at a reduced size.
//!
//! A vector holds the same coefficient of eight neighbouring blocks, so nothing is transposed. An
//! N-point transform of the N lowest frequencies gives the block at N/8 of its size.

use bytemuck::cast;
use wide::{i16x8, i32x4, u8x16};

pub const LANES: usize = 8;
/// Samples carry six fractional bits. The transform's own factor of 1/4 takes two of them.
const FRACTION_BITS: u32 = 6;
pub const QUANTISER_SCALE: i16 = 1 << (FRACTION_BITS - 2);

/// cos(k·π/16) in 15 bits.
const COS: [i16; 8] = [i16::MAX, 32138, 30274, 27246, 23170, 18205, 12540, 6393];

/// How many frequencies of a block are kept: 1, 2, 4 or 8 on each axis.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Points {
    pub across: usize,
    pub down: usize,
}

impl Points {
    pub fn count(self) -> usize {
        self.across * self.down
    }

    /// A coefficient's place among the terms, if it is kept. Columns are contiguous.
    pub fn slot(self, column: usize, row: usize) -> Option<usize> {
        (column < self.across && row < self.down).then_some(column * self.down + row)
    }
}

/// Where a kept coefficient is stored, and what it was divided by.
#[derive(Clone, Copy, Default)]
pub struct Term {
    pub zigzag: usize,
    pub quantiser: i16x8,
}

/// Writes the samples of eight blocks side by side into `out`, whose rows are `stride` apart, and
/// zeroes `coefficients` for their next use.
pub fn transform(
    points: Points,
    coefficients: &mut [i16x8],
    terms: &[Term],
    out: &mut [u8],
    stride: usize,
) {
    let mut rows = [[i16x8::ZERO; 8]; 8];
    match points.down {
        1 => down(coefficients, terms, &mut rows, idct1),
        2 => down(coefficients, terms, &mut rows, idct2),
        4 => down(coefficients, terms, &mut rows, idct4),
        _ => down(coefficients, terms, &mut rows, idct8),
    }
    for (y, &[a, b, c, d, e, f, g, h]) in rows[..points.down].iter().enumerate() {
        let out = &mut out[y * stride..];
        match points.across {
            1 => out[..8].copy_from_slice(&bytes(idct1([a])[0]).as_array()[..8]),
            2 => {
                let [a, b] = idct2([a, b]);
                store(out, [pair(a, b)]);
            }
            4 => store(out, quad(idct4([a, b, c, d]))),
            _ => {
                let [a, b, c, d, e, f, g, h] = idct8([a, b, c, d, e, f, g, h]);
                let ([a, b], [c, d]) = (quad([a, b, c, d]), quad([e, f, g, h]));
                store(
                    out,
                    [
                        a.interleave_low(c),
                        a.interleave_high(c),
                        b.interleave_low(d),
                        b.interleave_high(d),
                    ],
                );
            }
        }
    }
}

#[inline(always)]
fn down<const N: usize>(
    coefficients: &mut [i16x8],
    terms: &[Term],
    rows: &mut [[i16x8; 8]; 8],
    idct: impl Fn([i16x8; N]) -> [i16x8; N],
) {
    for (x, column) in (0..8).zip(terms.as_chunks::<N>().0) {
        let samples = idct(std::array::from_fn(|y| {
            std::mem::take(&mut coefficients[column[y].zigzag]) * column[y].quantiser
        }));
        for y in 0..N {
            rows[y][x] = samples[y];
        }
    }
}

#[inline(always)]
fn cos(value: i16x8, k: usize) -> i16x8 {
    value.mul_scale_round(i16x8::splat(COS[k]))
}

#[inline(always)]
fn idct1([a]: [i16x8; 1]) -> [i16x8; 1] {
    [cos(a, 4)]
}

#[inline(always)]
fn idct2([a, b]: [i16x8; 2]) -> [i16x8; 2] {
    let (even, odd) = (cos(a, 4), cos(b, 4));
    [even + odd, even - odd]
}

#[inline(always)]
fn idct4([a, b, c, d]: [i16x8; 4]) -> [i16x8; 4] {
    let even = idct2([a, c]);
    let odd = [cos(b, 2) + cos(d, 6), cos(b, 6) - cos(d, 2)];
    [
        even[0] + odd[0],
        even[1] + odd[1],
        even[1] - odd[1],
        even[0] - odd[0],
    ]
}

#[inline(always)]
fn idct8([a, b, c, d, e, f, g, h]: [i16x8; 8]) -> [i16x8; 8] {
    let even = idct4([a, c, e, g]);
    let odd = [
        cos(b, 1) + cos(d, 3) + cos(f, 5) + cos(h, 7),
        cos(b, 3) - cos(d, 7) - cos(f, 1) - cos(h, 5),
        cos(b, 5) - cos(d, 1) + cos(f, 7) + cos(h, 3),
        cos(b, 7) - cos(d, 5) + cos(f, 3) - cos(h, 1),
    ];
    std::array::from_fn(|x| {
        if x < 4 {
            even[x] + odd[x]
        } else {
            even[7 - x] - odd[7 - x]
        }
    })
}

/// Rounds, centres on 128 and clamps, into the low half.
#[inline(always)]
fn bytes(samples: i16x8) -> u8x16 {
    let offset = i16x8::splat((128 << FRACTION_BITS) + (1 << (FRACTION_BITS - 1)));
    let samples = samples.saturating_add(offset) >> FRACTION_BITS;
    u8x16::narrow_i16x8(samples, samples)
}

/// Two neighbouring samples of each block.
#[inline(always)]
fn pair(a: i16x8, b: i16x8) -> i16x8 {
    cast(bytes(a).interleave_low(bytes(b)))
}

/// Four neighbouring samples of each block.
#[inline(always)]
fn quad([a, b, c, d]: [i16x8; 4]) -> [i32x4; 2] {
    let (left, right) = (pair(a, b), pair(c, d));
    cast([left.interleave_low(right), left.interleave_high(right)])
}

#[inline(always)]
fn store<T: bytemuck::Pod, const N: usize>(out: &mut [u8], vectors: [T; N]) {
    out[..N * 16].copy_from_slice(bytemuck::cast_slice(&vectors));
}

#[cfg(test)]
mod tests {
    use std::f64::consts::{FRAC_1_SQRT_2, PI};

    use super::*;

    /// The definition, term by term.
    fn scalar_twin(points: Points, coefficient: impl Fn(usize) -> i16, x: usize, y: usize) -> f64 {
        let basis = |k: usize, at: usize, n: usize| match k {
            0 => FRAC_1_SQRT_2,
            _ => ((2 * at + 1) as f64 * k as f64 * PI / (2 * n) as f64).cos(),
        };
        let sum: f64 = (0..points.count())
            .map(|slot| {
                let (u, v) = (slot / points.down, slot % points.down);
                f64::from(coefficient(slot)) * basis(u, x, points.across) * basis(v, y, points.down)
            })
            .sum();
        (sum / 4.0 + 128.0).clamp(0.0, 255.0)
    }

    #[test]
    fn every_size_agrees_with_the_definition() {
        let mut random = fastrand::Rng::with_seed(1);
        for (across, down) in [1, 2, 4, 8]
            .into_iter()
            .flat_map(|a| [1, 2, 4, 8].map(|d| (a, d)))
        {
            let points = Points { across, down };
            let blocks: Vec<[i16; 8]> = (0..points.count() as i16)
                .map(|slot| std::array::from_fn(|_| random.i16(-340..340) / (1 + slot)))
                .collect();
            let mut coefficients: Vec<_> = blocks
                .iter()
                .map(|&lanes| i16x8::from_array(lanes))
                .collect();
            let stride = across * LANES;
            let mut out = vec![0; stride * down];
            let quantiser = i16x8::splat(3 * QUANTISER_SCALE);
            let terms: Vec<_> = (0..points.count())
                .map(|zigzag| Term { zigzag, quantiser })
                .collect();
            transform(points, &mut coefficients, &terms, &mut out, stride);

            for (at, &sample) in out.iter().enumerate() {
                let (lane, x, y) = (at % stride / across, at % across, at / stride);
                let exact = scalar_twin(points, |slot| 3 * blocks[slot][lane], x, y);
                assert!(
                    (f64::from(sample) - exact).abs() < 0.75,
                    "{points:?}: {sample} for {exact}"
                );
            }
            assert!(coefficients.iter().all(|&lanes| lanes == i16x8::ZERO));
        }
    }
}
