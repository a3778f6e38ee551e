//! Names the colours of a picture.

use std::cmp::Reverse;
use std::fmt;

use wide::u8x16;

use super::Bitmap;

const MAX_MAIN_COLOURS: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rgb([u8; 3]);

impl Rgb {
    /// From a grey or RGB pixel.
    pub fn of(pixel: &[u8]) -> Self {
        Self(pixel.try_into().unwrap_or([pixel[0]; 3]))
    }
}

impl fmt::Display for Rgb {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let [r, g, b] = self.0;
        write!(f, "#{r:02x}{g:02x}{b:02x}")
    }
}

/// The commonest colours of a small grey or RGB bitmap, each with its share in percent.
pub fn main_colours(bitmap: &Bitmap) -> Vec<(Rgb, u32)> {
    let mut pixels: Vec<_> = bitmap
        .data
        .chunks(bitmap.layout.channels())
        .map(Rgb::of)
        .collect();
    pixels.sort_unstable();
    let mut runs: Vec<_> = pixels.chunk_by(|a, b| a == b).collect();
    runs.sort_by_key(|run| Reverse(run.len()));
    let share = |count: usize| ((count * 100 + pixels.len() / 2) / pixels.len()).max(1) as u32;
    runs.iter()
        .take(MAX_MAIN_COLOURS)
        .map(|run| (run[0], share(run.len())))
        .collect()
}

/// Whether all the pixels in `data` are the same.
pub fn is_uniform(data: &[u8], pixel_bytes: usize) -> bool {
    !differ(&data[pixel_bytes..], &data[..data.len() - pixel_bytes])
}

/// For slices of one length. `!=` would compare them byte by byte in WebAssembly.
pub fn differ(a: &[u8], b: &[u8]) -> bool {
    fn blocks_differ<const BYTES: usize>(a: &[[u8; BYTES]], b: &[[u8; BYTES]]) -> bool {
        a.iter().zip(b).any(|(a, b)| {
            let lanes = a.as_chunks().0.iter().zip(b.as_chunks().0);
            lanes.fold(u8x16::ZERO, |any, (&a, &b)| {
                any | u8x16::from_array(a) ^ u8x16::from_array(b)
            }) != u8x16::ZERO
        })
    }
    let ((a_long, a), (b_long, b)) = (a.as_chunks::<64>(), b.as_chunks::<64>());
    let ((a_short, a), (b_short, b)) = (a.as_chunks::<16>(), b.as_chunks::<16>());
    blocks_differ(a_long, b_long) || blocks_differ(a_short, b_short) || a != b
}
