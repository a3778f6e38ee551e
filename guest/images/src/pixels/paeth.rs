//! PNG's Paeth predictor, on sixteen samples at once.
//!
//! A decoder learns the sample to the left last. So the other two neighbours are first turned into
//! bounds on it, which leaves three steps that must wait for it.

use bytemuck::cast;
use wide::{i8x16, u8x16};

#[derive(Clone, Copy)]
pub struct Paeth {
    /// Outside these, the left sample is the prediction.
    lowest: i8x16,
    highest: i8x16,
    /// Within them, it is `low` if the left sample is under this, and else `high`.
    pivot: i8x16,
    low: i8x16,
    high: i8x16,
}

/// Samples that compare in order as signed numbers, which is the comparison that CPUs have.
#[inline(always)]
pub fn signed(samples: u8x16) -> i8x16 {
    cast(samples ^ u8x16::splat(128))
}

#[inline(always)]
pub fn unsigned(samples: i8x16) -> u8x16 {
    cast::<_, u8x16>(samples) ^ u8x16::splat(128)
}

impl Paeth {
    #[inline(always)]
    pub fn new(above: u8x16, corner: u8x16) -> Self {
        let (low, high, one) = (above.min(corner), above.max(corner), u8x16::splat(1));
        let step = high - low;
        let (reach, half): (_, u8x16) = (step.saturating_add(step).saturating_sub(one), step >> 1);
        let rises = low.simd_eq(corner);
        let last_low = corner.saturating_add(half);
        // Where the pivot would be 256, every sample is under it.
        let is_never_high = !rises & last_low.simd_eq(u8x16::splat(u8::MAX));
        Self {
            lowest: signed(rises.select(corner.saturating_sub(reach), above)),
            highest: signed(rises.select(above, corner.saturating_add(reach))),
            pivot: signed(rises.select(corner.saturating_sub(half), last_low.saturating_add(one))),
            low: signed(low),
            high: signed(is_never_high.select(low, high)),
        }
    }

    /// The prediction plus `residual`. It and `left` are [`signed`].
    #[inline(always)]
    pub fn corrected(&self, left: i8x16, residual: i8x16) -> i8x16 {
        let under = (self.lowest.simd_gt(left)).select(left + residual, self.low + residual);
        let over = (left.simd_gt(self.highest)).select(left + residual, self.high + residual);
        self.pivot.simd_gt(left).select(under, over)
    }
}

/// The predictor as the specification words it.
#[cfg(test)]
pub fn scalar_twin(left: u8, above: u8, corner: u8) -> u8 {
    let estimate = i32::from(left) + i32::from(above) - i32::from(corner);
    let neighbours = [left, above, corner].into_iter();
    let nearest = neighbours.min_by_key(|&sample| (estimate - i32::from(sample)).abs());
    nearest.unwrap()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_three_neighbours_give_what_the_specification_says() {
        for [above, corner] in (0..=u16::MAX).map(u16::to_le_bytes) {
            let paeth = Paeth::new(u8x16::splat(above), u8x16::splat(corner));
            for first in (0..=u8::MAX).step_by(16) {
                let lefts = std::array::from_fn(|lane| first + lane as u8);
                let got = paeth.corrected(signed(u8x16::from_array(lefts)), i8x16::ZERO);
                let expected = lefts.map(|left| scalar_twin(left, above, corner));
                assert_eq!(unsigned(got).to_array(), expected, "{above}, {corner}");
            }
        }
    }
}
