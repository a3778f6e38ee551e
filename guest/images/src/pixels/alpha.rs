//! Arithmetic on RGBA. Pixels come in runs of opaque and of clear, so most are settled in bulk.

use bytemuck::cast;
use wide::{u8x16, u16x8};

use crate::lanes::{load, store, table};

/// The pixels that are looked at together.
pub const RUN: usize = 16;
const ALPHA: u8x16 = u8x16::from_array([0, 0, 0, 255, 0, 0, 0, 255, 0, 0, 0, 255, 0, 0, 0, 255]);

#[derive(Clone, Copy, PartialEq)]
enum Run {
    Opaque,
    Clear,
    Mixed,
}

impl Run {
    #[inline(always)]
    fn of(pixels: &[[u8; 4]; RUN]) -> Self {
        Self::of_quads(quads(pixels.as_flattened()))
    }

    #[inline(always)]
    fn of_quads([a, b, c, d]: [u8x16; RUN / 4]) -> Self {
        if a & b & c & d & ALPHA == ALPHA {
            Self::Opaque
        } else if (a | b | c | d) & ALPHA == u8x16::ZERO {
            Self::Clear
        } else {
            Self::Mixed
        }
    }
}

#[inline(always)]
fn quads(run: &[u8]) -> [u8x16; RUN / 4] {
    [load(run, 0), load(run, 16), load(run, 32), load(run, 48)]
}

fn is_all(rgba: &[u8], run: Run, alpha: u8) -> bool {
    let (runs, rest) = rgba.as_chunks::<4>().0.as_chunks::<RUN>();
    runs.iter().all(|pixels| Run::of(pixels) == run) && rest.iter().all(|pixel| pixel[3] == alpha)
}

pub fn is_opaque(rgba: &[u8]) -> bool {
    is_all(rgba, Run::Opaque, u8::MAX)
}

pub fn is_clear(rgba: &[u8]) -> bool {
    is_all(rgba, Run::Clear, 0)
}

/// `a * b / 255`, rounded.
pub fn multiply(a: u8, b: u8) -> u8 {
    let product = u16::from(a) * u16::from(b) + 128;
    ((product + (product >> 8)) >> 8) as u8
}

/// [`multiply`] on each lane.
#[inline(always)]
fn multiply_lanes(a: u8x16, b: u8x16) -> u8x16 {
    let half = |a: u8x16, b: u8x16| {
        let product = cast::<_, u16x8>(a) * cast::<_, u16x8>(b) + u16x8::splat(128);
        cast((product + (product >> 8)) >> 8)
    };
    let zero = u8x16::ZERO;
    u8x16::narrow_i16x8(
        half(a.interleave_low(zero), b.interleave_low(zero)),
        half(a.interleave_high(zero), b.interleave_high(zero)),
    )
}

/// Each pixel's alpha in all four of its lanes.
#[inline(always)]
fn alphas(pixels: u8x16) -> u8x16 {
    pixels.shuffle(u8x16::from_array(table!(lane < 16 => lane | 3)))
}

#[inline(always)]
pub fn premultiply(quads: [u8x16; RUN / 4]) -> [u8x16; RUN / 4] {
    let [a, b, c, d] = quads;
    let each = |quad| multiply_lanes(quad, alphas(quad) | ALPHA);
    match Run::of_quads(quads) {
        Run::Opaque => quads,
        Run::Clear => [u8x16::ZERO; 4],
        Run::Mixed => [each(a), each(b), each(c), each(d)],
    }
}

pub fn premultiply_row(rgba: &mut [u8]) {
    let (runs, rest) = rgba.as_chunks_mut::<4>().0.as_chunks_mut::<RUN>();
    for pixels in runs {
        *pixels = cast(premultiply(quads(pixels.as_flattened())));
    }
    for [r, g, b, alpha] in rest {
        [*r, *g, *b] = [*r, *g, *b].map(|channel| multiply(channel, *alpha));
    }
}

/// Moves the colours of four pixels to the first twelve lanes.
#[inline(always)]
pub fn without_alpha(quad: u8x16) -> u8x16 {
    quad.shuffle(u8x16::from_array([
        0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14, 3, 7, 11, 15,
    ]))
}

/// Puts premultiplied RGBA on `grey`, and packs the result as RGB in place.
pub fn composite(data: &mut Vec<u8>, grey: u8) {
    let pixels = data.len() / 4;
    for run in 0..pixels / RUN {
        let mut quads = quads(&data[run * RUN * 4..][..RUN * 4]);
        if Run::of_quads(quads) != Run::Opaque {
            for quad in &mut quads {
                *quad = quad.saturating_add(multiply_lanes(u8x16::splat(grey), !alphas(*quad)));
            }
        }
        let out = &mut data[run * RUN * 3..][..RUN * 3 + 4];
        for (index, quad) in quads.into_iter().enumerate() {
            store(out, index * 12, without_alpha(quad));
        }
    }
    for pixel in pixels / RUN * RUN..pixels {
        let through = multiply(grey, !data[pixel * 4 + 3]);
        (0..3).for_each(|c| data[pixel * 3 + c] = data[pixel * 4 + c].saturating_add(through));
    }
    data.truncate(pixels * 3);
}

/// For one pixel, whose last sample is its alpha.
#[cfg(feature = "full")]
pub fn unpremultiply(pixel: &mut [u8]) {
    if let [colours @ .., alpha @ 1..=254] = pixel {
        let alpha = u32::from(*alpha);
        for colour in colours {
            *colour = ((u32::from(*colour) * 255 + alpha / 2) / alpha).min(255) as u8;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_and_single_pixels_both_blend_as_the_formula_says() {
        let mut random = fastrand::Rng::with_seed(1);
        let alpha = |at: usize| [0, 255, at as u8][at / 40 % 3];
        let source: Vec<_> = (0..1003)
            .map(|at| [random.u8(..), random.u8(..), random.u8(..), alpha(at)])
            .collect();
        let mut data = source.concat();
        premultiply_row(&mut data);
        composite(&mut data, 200);
        assert_eq!(data.len(), source.len() * 3);
        for (pixel, blended) in source.iter().zip(data.chunks(3)) {
            for (&channel, &got) in pixel.iter().zip(blended) {
                let cover = f64::from(pixel[3]) / 255.0;
                assert!(
                    (f64::from(channel) * cover + 200.0 * (1.0 - cover) - f64::from(got)).abs()
                        <= 1.0
                );
            }
        }
    }
}
