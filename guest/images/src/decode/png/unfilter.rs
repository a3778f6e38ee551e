//! Undoes PNG's row filters.
//!
//! Each pixel depends on the one before it, which is slow on every machine. But most of a
//! screenshot is predicted exactly, and such a stretch is a copy.

use bytemuck::cast;
use wide::u8x16;

/// A whole number of pixels of any size.
const BLOCK: usize = 48;

/// Writes `row` from its `residuals`. Returns `None` for an unknown filter.
pub fn unfilter(
    filter: u8,
    pixel_bytes: usize,
    residuals: &[u8],
    above: &[u8],
    row: &mut [u8],
) -> Option<()> {
    match (filter, pixel_bytes) {
        (0, _) => row.copy_from_slice(residuals),
        (2, _) => up(residuals, above, row),
        (5.., _) => return None,
        (_, 1) => serial::<1>(filter, residuals, above, row),
        (_, 2) => serial::<2>(filter, residuals, above, row),
        (_, 3) => serial::<3>(filter, residuals, above, row),
        (_, 4) => serial::<4>(filter, residuals, above, row),
        (_, 6) => serial::<6>(filter, residuals, above, row),
        _ => serial::<8>(filter, residuals, above, row),
    }
    Some(())
}

fn up(residuals: &[u8], above: &[u8], row: &mut [u8]) {
    let ((residuals, last_residuals), (above, last_above)) =
        (residuals.as_chunks::<64>(), above.as_chunks::<64>());
    let (blocks, last) = row.as_chunks_mut::<64>();
    for ((block, &residuals), &above) in blocks.iter_mut().zip(residuals).zip(above) {
        let ([a, b, c, d], [e, f, g, h]): ([u8x16; 4], [u8x16; 4]) = (cast(residuals), cast(above));
        *block = cast([a + e, b + f, c + g, d + h]);
    }
    for ((byte, residual), above) in last.iter_mut().zip(last_residuals).zip(last_above) {
        *byte = residual.wrapping_add(*above);
    }
}

fn serial<const N: usize>(filter: u8, residuals: &[u8], above: &[u8], row: &mut [u8]) {
    match filter {
        1 => predict::<N, false>(residuals, above, row, |left, _, _| left),
        3 => predict::<N, false>(residuals, above, row, |left, above, _| (left + above) >> 1),
        _ => predict::<N, true>(residuals, above, row, paeth),
    }
}

/// The neighbour nearest to `left + above - corner`, found with two comparisons.
#[inline(always)]
fn paeth(left: i32, above: i32, corner: i32) -> i32 {
    let threshold = corner * 3 - above - left;
    let (low, high) = (left.min(above), left.max(above));
    let otherwise = if high <= threshold { low } else { corner };
    if threshold <= low { high } else { otherwise }
}

#[inline(never)]
fn predict<const N: usize, const PAETH: bool>(
    residuals: &[u8],
    above: &[u8],
    row: &mut [u8],
    predictor: impl Fn(i32, i32, i32) -> i32,
) {
    let pixels =
        |residuals: &[u8], above: &[u8], row: &mut [u8], mut left: [u8; N], mut corner: [u8; N]| {
            let pixels = row.as_chunks_mut::<N>().0.iter_mut();
            for ((pixel, residual), &above) in pixels
                .zip(residuals.as_chunks::<N>().0)
                .zip(above.as_chunks::<N>().0)
            {
                for c in 0..N {
                    left[c] = residual[c].wrapping_add(predictor(
                        left[c].into(),
                        above[c].into(),
                        corner[c].into(),
                    ) as u8);
                }
                (*pixel, corner) = (left, above);
            }
        };
    let length = row.len();
    let (residuals, above) = (&residuals[..length], &above[..length]);
    // The first pixel apart, so that every block has one to its left.
    let mut at = length.min(N);
    pixels(
        &residuals[..at],
        &above[..at],
        &mut row[..at],
        [0; N],
        [0; N],
    );
    let pixel = |bytes: &[u8], at: usize| *bytes[at..].first_chunk::<N>().expect("inside the row");
    let block = |bytes: &[u8], at: usize| {
        cast::<_, [u8x16; 3]>(*bytes[at..].first_chunk::<BLOCK>().expect("inside the row"))
    };
    while at < length {
        let end = length.min(at + BLOCK);
        let (left, corner) = (pixel(row, at - N), pixel(above, at - N));
        if end - at == BLOCK && is_zero(block(residuals, at)) {
            // Where the left neighbour equals the corner, Paeth repeats the row above; every
            // filter does so if that row is of one colour too.
            let ([a, b, c], [d, e, f]) = (block(above, at), block(above, at - N));
            if left == corner && (PAETH || is_zero([a ^ d, b ^ e, c ^ f])) {
                row[at..end].copy_from_slice(&above[at..end][..BLOCK]);
                at = end;
                continue;
            }
        }
        pixels(
            &residuals[at..end],
            &above[at..end],
            &mut row[at..end],
            left,
            corner,
        );
        at = end;
    }
}

#[inline(always)]
fn is_zero([a, b, c]: [u8x16; 3]) -> bool {
    a | b | c == u8x16::ZERO
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The predictors as the specification words them.
    fn scalar_twin(filter: u8, left: u8, above: u8, corner: u8) -> u8 {
        let estimate = i32::from(left) + i32::from(above) - i32::from(corner);
        let nearest = [left, above, corner]
            .into_iter()
            .min_by_key(|&n| (estimate - i32::from(n)).abs());
        [0, left, above, left.midpoint(above), nearest.unwrap()][usize::from(filter)]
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
            let mut row = vec![0; length];
            unfilter(filter, n, &residuals, &above, &mut row).unwrap();
            assert_eq!(row, expected, "filter {filter}, {n} bytes a pixel");
        }
    }
}
