//! Converts between RGB and JPEG's YCbCr, and between full and half resolution.

use bytemuck::cast;
use wide::{i16x8, u8x16};

use super::Bitmap;
use crate::geometry::size;
use crate::lanes::{gather, padded, table, widen};

/// The shares of red, green and blue in luma.
const SHARES: [f64; 3] = [0.299, 0.587, 0.114];
/// How far a step of Cr moves red, and a step of Cb moves blue.
const RED: f64 = 2.0 * (1.0 - SHARES[0]);
const BLUE: f64 = 2.0 * (1.0 - SHARES[2]);

/// For a `factor` under 1.
#[inline(always)]
fn times(samples: i16x8, factor: f64) -> i16x8 {
    samples.mul_scale_round(i16x8::splat((factor * 32768.0 + 0.5) as i16))
}

/// Maps sixteen pixels of three channels, which `map` takes and gives in 16 bits.
#[inline(always)]
fn widened([a, b, c]: [u8x16; 3], map: impl Fn([i16x8; 3]) -> [i16x8; 3]) -> [u8x16; 3] {
    let ([a, d], [b, e], [c, f]) = (widen(a), widen(b), widen(c));
    let ([a, b, c], [d, e, f]) = (map([a, b, c]), map([d, e, f]));
    let narrow = u8x16::narrow_i16x8;
    [narrow(a, d), narrow(b, e), narrow(c, f)]
}

pub fn to_rgb(y: &[u8], cb: &[u8], cr: &[u8]) -> Vec<u8> {
    const PLACES: [u8; 48] = table!(at < 48 => at % 3 * 16 + at / 3);
    let mut rgb: Vec<[u8; 48]> = Vec::with_capacity(y.len().div_ceil(16));
    for at in (0..y.len()).step_by(16) {
        let load = |plane: &[u8]| u8x16::from_array(padded(&plane[at..]));
        let channels = widened([load(y), load(cb), load(cr)], |[y, cb, cr]| {
            // Six fractional bits, and for chroma a seventh, since its factors are halved.
            let y: i16x8 = (y << 6) + i16x8::splat(32);
            let (cb, cr): (i16x8, i16x8) =
                ((cb - i16x8::splat(128)) << 7, (cr - i16x8::splat(128)) << 7);
            let (red, blue) = (times(cr, RED / 2.0), times(cb, BLUE / 2.0));
            let green = times(red, SHARES[0] / SHARES[1]) + times(blue, SHARES[2] / SHARES[1]);
            [(y + red) >> 6, (y - green) >> 6, (y + blue) >> 6]
        });
        let [a, b, c]: [[u8; 16]; 3] = cast(PLACES);
        rgb.push(cast([
            gather(channels, a),
            gather(channels, b),
            gather(channels, c),
        ]));
    }
    let mut rgb = rgb.into_flattened();
    rgb.truncate(y.len() * 3);
    rgb
}

pub fn from_rgb(rgb: &[u8]) -> [Vec<u8>; 3] {
    const PLACES: [u8; 48] = table!(at < 48 => at % 16 * 3 + at / 16);
    let mut planes = [(); 3].map(|()| Vec::with_capacity(rgb.len().div_ceil(48)));
    for at in (0..rgb.len()).step_by(48) {
        let (pixels, [a, b, c]): ([u8x16; 3], [[u8; 16]; 3]) =
            (cast(padded::<48>(&rgb[at..])), cast(PLACES));
        let channels = [gather(pixels, a), gather(pixels, b), gather(pixels, c)];
        let [y, cb, cr] = widened(channels, |[r, g, b]| {
            let [r, g, b]: [i16x8; 3] = [r << 7, g << 7, b << 7];
            let y = times(r, SHARES[0]) + times(g, SHARES[1]) + times(b, SHARES[2]);
            let rounded = |value: i16x8, offset: i16| {
                value.saturating_add(i16x8::splat((offset << 7) + 64)) >> 7
            };
            [
                rounded(y, 0),
                rounded(times(b - y, 1.0 / BLUE), 128),
                rounded(times(r - y, 1.0 / RED), 128),
            ]
        });
        planes[0].push(y.to_array());
        planes[1].push(cb.to_array());
        planes[2].push(cr.to_array());
    }
    planes.map(|plane| {
        let mut plane = plane.into_flattened();
        plane.truncate(rgb.len() / 3);
        plane
    })
}

/// The mean of each square of four samples.
pub fn halved(plane: &Bitmap) -> Bitmap {
    let (width, size) = (
        plane.stride(),
        size(plane.size.width.div_ceil(2), plane.size.height.div_ceil(2)),
    );
    let (half, mut data) = (
        size.width as usize,
        Vec::with_capacity(plane.data.len() / 4 + width + 16),
    );
    for rows in plane.data.chunks(2 * width) {
        let (upper, lower, end) = (
            &rows[..width],
            &rows[rows.len() - width..],
            data.len() + half,
        );
        for at in (0..width).step_by(32) {
            let ([a, b], [c, d]): ([i16x8; 2], [i16x8; 2]) = (
                cast(padded::<32>(&upper[at..])),
                cast(padded::<32>(&lower[at..])),
            );
            let pairs = |row: i16x8| {
                (row & i16x8::splat(0xff)) + (row.cast_unsigned() >> 8_u32).cast_signed()
            };
            let mean = |upper, lower| (pairs(upper) + pairs(lower) + i16x8::splat(2)) >> 2;
            data.extend_from_slice(u8x16::narrow_i16x8(mean(a, c), mean(b, d)).as_array());
        }
        data.truncate(end);
        if width % 2 == 1 {
            data[end - 1] = upper[width - 1].midpoint(lower[width - 1]);
        }
    }
    Bitmap {
        size,
        data,
        ..*plane
    }
}

/// Moves each square of four samples as far as its mean moved.
pub fn shift_squares(plane: &mut Bitmap, before: &[u8], after: &[u8]) {
    let width = plane.stride();
    for (y, row) in plane.data.chunks_exact_mut(width).enumerate() {
        let shifted = |samples: [u8; 16], index: usize| {
            let at = y / 2 * width.div_ceil(2) + 8 * index;
            let doubled = |means: &[u8]| {
                let means = u8x16::from_array(padded(&means[at..]));
                means.interleave_low(means)
            };
            let (before, after) = (doubled(before), doubled(after));
            let raised = u8x16::from_array(samples).saturating_add(after.saturating_sub(before));
            raised
                .saturating_sub(before.saturating_sub(after))
                .to_array()
        };
        let (vectors, rest) = row.as_chunks_mut();
        for (index, samples) in vectors.iter_mut().enumerate() {
            *samples = shifted(*samples, index);
        }
        let last = shifted(padded(rest), vectors.len());
        rest.copy_from_slice(&last[..rest.len()]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pixels::Layout;

    /// Often at either end of the range.
    fn noise(count: usize, random: &mut fastrand::Rng) -> Vec<u8> {
        (0..count)
            .map(|_| random.i16(-60..316).clamp(0, 255) as u8)
            .collect()
    }

    fn assert_near(got: u8, exact: f64) {
        assert!(
            (f64::from(got) - exact.clamp(0.0, 255.0)).abs() < 0.6,
            "{got} for {exact}"
        );
    }

    #[test]
    fn both_ways_agree_with_the_formulas_of_jfif() {
        let data = noise(3 * 5003, &mut fastrand::Rng::with_seed(1));
        let planes = from_rgb(&data);
        assert_eq!(planes.each_ref().map(Vec::len), [5003; 3]);
        for (at, pixel) in data.as_chunks::<3>().0.iter().enumerate() {
            let [r, g, b] = pixel.map(f64::from);
            assert_near(planes[0][at], 0.299 * r + 0.587 * g + 0.114 * b);
            assert_near(planes[1][at], 128.0 - 0.168736 * r - 0.331264 * g + 0.5 * b);
            assert_near(planes[2][at], 128.0 + 0.5 * r - 0.418688 * g - 0.081312 * b);
        }

        let planes: Vec<_> = data.chunks(5003).collect();
        let rgb = to_rgb(planes[0], planes[1], planes[2]);
        assert_eq!(rgb.len(), data.len());
        for (at, &[r, g, b]) in rgb.as_chunks().0.iter().enumerate() {
            let [y, cb, cr] = [0, 1, 2].map(|plane| f64::from(planes[plane][at]));
            assert_near(r, y + 1.402 * (cr - 128.0));
            assert_near(g, y - 0.344136 * (cb - 128.0) - 0.714136 * (cr - 128.0));
            assert_near(b, y + 1.772 * (cb - 128.0));
        }
    }

    #[test]
    fn squares_are_averaged_and_shifted_at_any_size() {
        let mut random = fastrand::Rng::with_seed(1);
        for (width, height) in (1..70_usize).zip([1, 2, 5, 6, 7].into_iter().cycle()) {
            let plane = Bitmap {
                size: size(width as u32, height as u32),
                layout: Layout::Grey,
                data: noise(width * height, &mut random),
            };
            let (before, mut shifted) = (halved(&plane).data, plane.clone());
            let after = noise(before.len(), &mut random);
            shift_squares(&mut shifted, &before, &after);
            let sample = |x: usize, y: usize| {
                f64::from(plane.data[y.min(height - 1) * width + x.min(width - 1)])
            };
            for (at, &got) in shifted.data.iter().enumerate() {
                let (x, y) = (at % width, at / width);
                let square = y / 2 * width.div_ceil(2) + x / 2;
                let sum = sample(x & !1, y & !1)
                    + sample(x | 1, y & !1)
                    + sample(x & !1, y | 1)
                    + sample(x | 1, y | 1);
                assert_near(before[square], sum / 4.0);
                assert_near(
                    got,
                    sample(x, y) + f64::from(after[square]) - f64::from(before[square]),
                );
            }
        }
    }
}
