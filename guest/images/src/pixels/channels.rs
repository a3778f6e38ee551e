//! Picks, joins and interleaves channels, sixteen bytes of each at a time.

use std::array::from_fn;

use wide::u8x16;

use crate::lanes::{gather, padded};

/// In place of a channel to pick, gives 255.
pub const OPAQUE: usize = 0xff;

/// Appends to `out` the channels at `picks` of each pixel of `FROM` bytes.
#[inline(always)]
pub fn pick<const FROM: usize, const TO: usize>(
    pixels: &[u8],
    picks: [usize; TO],
    out: &mut Vec<u8>,
) {
    let starts = from_fn::<_, FROM, _>(|vector| (pixels, 16 * vector, 16 * FROM));
    let place = |at: usize| match picks[at % TO] {
        OPAQUE => OPAQUE,
        channel => at / TO * FROM + channel,
    };
    shuffle::<FROM, TO>(starts, place, pixels.len() / FROM * TO, out);
}

/// The plane of one `channel` of pixels of `N` bytes.
#[inline(always)]
pub fn plane<const N: usize>(pixels: &[u8], channel: usize) -> Vec<u8> {
    let mut plane = Vec::new();
    pick::<N, 1>(pixels, [channel], &mut plane);
    plane
}

/// Gives each pixel of three channels a fourth, from `plane`.
pub fn with_fourth(pixels: &[u8], plane: &[u8]) -> Vec<u8> {
    let starts = [
        (pixels, 0, 48),
        (pixels, 16, 48),
        (pixels, 32, 48),
        (plane, 0, 16),
    ];
    let place = |at: usize| match at % 4 {
        3 => 48 + at / 4,
        channel => at / 4 * 3 + channel,
    };
    let mut joined = Vec::new();
    shuffle::<4, 4>(starts, place, plane.len() * 4, &mut joined);
    joined
}

/// Turns up to four equal planes into pixels. A sample has 1, 2 or 4 bytes.
pub fn interleave(planes: &[&[u8]], sample_bytes: usize) -> Vec<u8> {
    fn of<const N: usize>(planes: [&[u8]; N], bytes: usize) -> Vec<u8> {
        let place = |at: usize| at / bytes % N * 16 + at / bytes / N * bytes + at % bytes;
        let (starts, mut pixels) = (planes.map(|plane| (plane, 0, 16)), Vec::new());
        shuffle::<N, N>(starts, place, planes[0].len() * N, &mut pixels);
        pixels
    }
    match *planes {
        [a, b] => of([a, b], sample_bytes),
        [a, b, c] => of([a, b, c], sample_bytes),
        [a, b, c, d] => of([a, b, c, d], sample_bytes),
        _ => planes.concat(),
    }
}

/// Appends `length` bytes to `out`. Each turn loads a vector from each of `starts`, which give a
/// source, an offset and a step, and makes `TO` vectors whose byte `at` is their byte `place(at)`.
#[inline(always)]
fn shuffle<const FROM: usize, const TO: usize>(
    starts: [(&[u8], usize, usize); FROM],
    place: impl Fn(usize) -> usize,
    length: usize,
    out: &mut Vec<u8>,
) {
    let places: [[u8; 16]; TO] = from_fn(|to| from_fn(|lane| place(16 * to + lane) as u8));
    let (start, turns) = (out.len(), length.div_ceil(16 * TO));
    out.reserve(turns * 16 * TO);
    for turn in 0..turns {
        let mut from = [u8x16::ZERO; FROM];
        for (vector, (source, offset, step)) in from.iter_mut().zip(starts) {
            let rest = source.get(offset + turn * step..).unwrap_or_default();
            *vector = u8x16::from_array(padded(rest));
        }
        let mut to = [u8x16::ZERO; TO];
        for (vector, places) in to.iter_mut().zip(places) {
            let is_opaque = u8x16::from_array(places).simd_eq(u8x16::splat(OPAQUE as u8));
            *vector = gather(from, places) | is_opaque;
        }
        out.extend_from_slice(bytemuck::cast_slice(&to));
    }
    out.truncate(start + length);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_byte_goes_where_a_plain_loop_puts_it() {
        let mut random = fastrand::Rng::with_seed(1);
        for count in 0..70 {
            let data = Vec::from_iter((0..count * 16).map(|_| random.u8(..)));
            let (rgb, alpha) = (&data[..count * 3], &data[count * 3..count * 4]);
            let pixels = rgb.as_chunks::<3>().0.iter();

            let mut picked = vec![7];
            pick::<3, 4>(rgb, [2, 0, 0, OPAQUE], &mut picked);
            let expected = pixels.clone().flat_map(|&[r, _, b]| [b, r, r, 255]);
            assert_eq!(picked, Vec::from_iter([7].into_iter().chain(expected)));

            let green = pixels.clone().map(|pixel| pixel[1]);
            assert_eq!(plane::<3>(rgb, 1), Vec::from_iter(green));

            let joined = pixels.zip(alpha).flat_map(|(&[r, g, b], &a)| [r, g, b, a]);
            assert_eq!(with_fourth(rgb, alpha), Vec::from_iter(joined));

            for (channels, bytes) in (1..=4).zip([2, 4, 1, 2]).chain([(4, 1), (3, 4)]) {
                let plane = |channel: usize| &data[channel * count * bytes..][..count * bytes];
                let planes = Vec::from_iter((0..channels).map(plane));
                let sample = |at: usize| &planes[at % channels][at / channels * bytes..][..bytes];
                let expected = (0..count * channels).flat_map(sample).copied();
                assert_eq!(interleave(&planes, bytes), Vec::from_iter(expected));
            }
        }
    }
}
