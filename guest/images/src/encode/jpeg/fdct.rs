//! Turns a block of samples into quantised coefficients.

use bytemuck::cast;
use wide::{i16x8, u64x2};

use crate::lanes::widen;

/// Coefficients, by columns: a vector for each horizontal frequency.
pub type Block = [i16x8; 8];

/// Samples carry five fractional bits, of which the two passes leave two.
const SAMPLE_BITS: u32 = 5;
const COEFFICIENT_BITS: u32 = 2;

/// cos(k·π/16) / (4·√2) in 15 bits. With that factor a pass gives no more than it takes.
const COS: [i16; 8] = [5793, 5681, 5352, 4816, 4096, 3218, 2217, 1130];

/// The reciprocals of the steps.
pub struct Quantiser(Block);

impl Quantiser {
    /// `steps` are by rows.
    pub fn new(steps: &[u16; 64]) -> Self {
        let one = f64::from(1 << (15 - COEFFICIENT_BITS));
        let reciprocal = |at: usize| (one / f64::from(steps[at % 8 * 8 + at / 8]) + 0.5) as i16;
        Self(cast(std::array::from_fn::<_, 64, _>(reciprocal)))
    }

    /// The block that starts `samples`, whose rows are `stride` apart.
    #[inline(never)]
    pub fn block(&self, samples: &[u8], stride: usize) -> Block {
        let mut rows = [i16x8::ZERO; 8];
        for (y, row) in rows.iter_mut().enumerate() {
            let eight = bytemuck::pod_read_unaligned(&samples[y * stride..][..8]);
            let [samples, _] = widen(cast(u64x2::splat(eight)));
            *row = (samples - i16x8::splat(128)) << SAMPLE_BITS;
        }
        let mut block = pass(riffle(riffle(riffle(pass(rows)))));
        for (column, reciprocals) in block.iter_mut().zip(self.0) {
            *column = column.mul_scale_round(reciprocals);
        }
        block
    }
}

/// Three of these transpose.
#[inline(always)]
fn riffle([a, b, c, d, e, f, g, h]: Block) -> Block {
    let pair = |a: i16x8, b: i16x8| [a.interleave_low(b), a.interleave_high(b)];
    cast([pair(a, e), pair(b, f), pair(c, g), pair(d, h)])
}

#[inline(always)]
fn pass([a, b, c, d, e, f, g, h]: Block) -> Block {
    let cos = |value: i16x8, k: usize| value.mul_scale_round(i16x8::splat(COS[k]));
    let ([outer, second, third, inner], [a, b, c, d]) =
        ([a + h, b + g, c + f, d + e], [a - h, b - g, c - f, d - e]);
    let (ends, middle, wide, narrow) =
        (outer + inner, second + third, outer - inner, second - third);
    [
        cos(ends + middle, 4),
        cos(a, 1) + cos(b, 3) + cos(c, 5) + cos(d, 7),
        cos(wide, 2) + cos(narrow, 6),
        cos(a, 3) - cos(b, 7) - cos(c, 1) - cos(d, 5),
        cos(ends - middle, 4),
        cos(a, 5) - cos(b, 1) + cos(c, 7) + cos(d, 3),
        cos(wide, 6) - cos(narrow, 2),
        cos(a, 7) - cos(b, 5) + cos(c, 3) - cos(d, 1),
    ]
}

#[cfg(test)]
mod tests {
    use std::f64::consts::{FRAC_1_SQRT_2, PI};

    use super::*;

    /// The definition's weight for sample `at` in coefficient `term`.
    fn scalar_twin(term: usize, at: usize) -> f64 {
        let basis = |k: usize, at: usize| match k {
            0 => FRAC_1_SQRT_2,
            _ => ((2 * at + 1) as f64 * k as f64 * PI / 16.0).cos(),
        };
        basis(term / 8, at % 8) * basis(term % 8, at / 8) / 4.0
    }

    #[test]
    fn noise_and_each_frequency_at_full_swing_agree_with_the_definition() {
        let mut random = fastrand::Rng::with_seed(1);
        for case in 0..500 {
            let sample = |at: usize| match case {
                ..128 => 255 * u8::from((scalar_twin(case / 2, at) > 0.0) == (case % 2 == 0)),
                _ => random.u8(..),
            };
            let data: Vec<u8> = (0..64).map(sample).collect();
            let block: [i16; 64] = cast(Quantiser::new(&[2; 64]).block(&data, 8));
            for (term, got) in block.into_iter().enumerate() {
                let samples = data.iter().enumerate();
                let exact: f64 = samples
                    .map(|(at, &s)| (f64::from(s) - 128.0) * scalar_twin(term, at))
                    .sum();
                assert!(
                    (f64::from(got) - exact / 2.0).abs() < 0.9,
                    "case {case}: {got} for {exact} / 2"
                );
            }
        }
    }
}
