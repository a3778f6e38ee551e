//! Finds the pixels of RGBA that touch the background.
//!
//! Only they count when one is chosen: the white inside a black-bordered box is no reason to avoid
//! white.

use wide::u8x16;

use super::Bitmap;
use crate::lanes::{gather, load, padded, store, table};

/// A stroke is at most about this many pixels wide, as those of text and arrows are.
const STROKE: usize = 4;
/// From here on the background does not show through.
const SOLID_ALPHA: u8 = 240;
/// Fainter pixels are shadows and the scaler's ringing, whose colour is mostly rounding.
const MIN_ALPHA: u8 = 24;
const HALF_ALPHA: u8 = 128;

pub struct Outline<'a> {
    rows: Vec<&'a [[u8; 4]]>,
    /// Each row's alphas, between copies of its first and its last, and then room for a vector.
    alphas: Vec<u8>,
    stride: usize,
}

impl<'a> Outline<'a> {
    pub fn of(bitmap: &'a Bitmap) -> Self {
        const PLACES: [u8; 16] = table!(lane < 16 => 4 * lane + 3);
        let width = bitmap.size.width as usize;
        let rows: Vec<_> = bitmap.rows().map(|row| row.as_chunks().0).collect();
        let stride = width.next_multiple_of(16) + 2;
        let mut alphas = vec![0; stride * rows.len()];
        for (row, alphas) in bitmap.rows().zip(alphas.chunks_exact_mut(stride)) {
            for (index, run) in row.chunks(64).enumerate() {
                let run = padded::<64>(run);
                let quads = [0, 16, 32, 48].map(|at| load(&run, at));
                store(alphas, 1 + 16 * index, gather(quads, PLACES));
            }
            (alphas[0], alphas[width + 1]) = (alphas[1], alphas[width]);
        }
        Self {
            rows,
            alphas,
            stride,
        }
    }

    /// Gives each pixel with its place.
    pub fn for_each(&self, mut visit: impl FnMut(usize, usize, [u8; 4])) {
        let reaches = |alphas: u8x16, least| alphas.max(u8x16::splat(least)).simd_eq(alphas);
        for (y, row) in self.rows.iter().enumerate() {
            let [above, own, below] = [y.saturating_sub(1), y, (y + 1).min(self.rows.len() - 1)]
                .map(|y| &self.alphas[y * self.stride..][..self.stride]);
            for start in (0..row.len()).step_by(16) {
                let alphas = load(own, start + 1);
                let beside = load(own, start) & load(own, start + 2);
                let around = beside & load(above, start + 1) & load(below, start + 1);
                let is_inside = reaches(alphas, SOLID_ALPHA) & reaches(around, HALF_ALPHA);
                let mut lanes = (reaches(alphas, MIN_ALPHA) & !is_inside).to_bitmask();
                while lanes != 0 {
                    let x = start + lanes.trailing_zeros() as usize;
                    lanes &= lanes - 1;
                    if let Some(&pixel) = row.get(x) {
                        visit(x, y, pixel);
                    }
                }
            }
        }
    }

    pub fn is_stroke(&self, x: usize, y: usize) -> bool {
        let is_clear = |x: usize, y: usize| {
            let pixel = self.rows.get(y).and_then(|row| row.get(x));
            pixel.is_some_and(|pixel| pixel[3] < HALF_ALPHA)
        };
        is_clear(x.wrapping_sub(STROKE), y) && is_clear(x + STROKE, y)
            || is_clear(x, y.wrapping_sub(STROKE)) && is_clear(x, y + STROKE)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::size;
    use crate::pixels::Layout;

    #[test]
    fn it_finds_what_a_look_at_each_pixel_does() {
        const HEIGHT: usize = 9;
        let mut random = fastrand::Rng::with_seed(1);
        for width in 1..50 {
            let choices = [0, 23, 24, 127, 128, 239, 240, 255, 255, 255, 255, 255];
            let alphas = Vec::from_iter((0..width * HEIGHT).filter_map(|_| random.choice(choices)));
            let at = |x: usize, y: usize| alphas[y.min(HEIGHT - 1) * width + x.min(width - 1)];
            let places = (0..HEIGHT).flat_map(|y| (0..width).map(move |x| (x, y)));
            let expected = places.filter(|&(x, y)| {
                let (left, up) = (x.saturating_sub(1), y.saturating_sub(1));
                let around = [at(left, y), at(x + 1, y), at(x, up), at(x, y + 1)];
                let is_inside =
                    at(x, y) >= SOLID_ALPHA && around.iter().all(|&it| it >= HALF_ALPHA);
                at(x, y) >= MIN_ALPHA && !is_inside
            });
            let bitmap = Bitmap {
                size: size(width as u32, HEIGHT as u32),
                layout: Layout::Rgba,
                data: alphas.iter().flat_map(|&alpha| [0, 0, 0, alpha]).collect(),
            };
            let mut found = Vec::new();
            Outline::of(&bitmap).for_each(|x, y, _| found.push((x, y)));
            assert_eq!(found, Vec::from_iter(expected));
        }
    }
}
