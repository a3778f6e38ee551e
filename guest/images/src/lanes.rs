//! Moves bytes into vectors and between their lanes, for the kernels.

use bytemuck::cast;
use wide::{i8x16, i16x8, u8x16};

/// The first `N` of `bytes`, with zeros if there are fewer.
#[inline(always)]
pub fn padded<const N: usize>(bytes: &[u8]) -> [u8; N] {
    #[cold]
    fn short<const N: usize>(bytes: &[u8]) -> [u8; N] {
        let mut all = [0; N];
        all[..bytes.len()].copy_from_slice(bytes);
        all
    }
    bytes.first_chunk().copied().unwrap_or_else(|| short(bytes))
}

#[inline(always)]
pub fn load(bytes: &[u8], at: usize) -> u8x16 {
    // Read as an array, it can be split into pieces that are then put together lane by lane.
    cast(i8x16::from_slice_unaligned(bytemuck::cast_slice(
        &bytes[at..at + 16],
    )))
}

#[inline(always)]
pub fn store(bytes: &mut [u8], at: usize, vector: u8x16) {
    bytes[at..at + 16].copy_from_slice(vector.as_array());
}

/// Each half of the bytes, in 16 bits.
#[inline(always)]
pub fn widen(bytes: u8x16) -> [i16x8; 2] {
    cast([
        bytes.interleave_low(u8x16::ZERO),
        bytes.interleave_high(u8x16::ZERO),
    ])
}

/// An array whose element `$index` is `$value`, where a closure cannot be used.
macro_rules! table {
    ($index:ident < $length:expr => $value:expr) => {{
        let (mut table, mut $index) = ([0; $length], 0);
        while $index < $length {
            table[$index] = $value as u8;
            $index += 1;
        }
        table
    }};
}
pub(crate) use table;

/// The bytes at `places` among all those of `vectors`. A place past them gives 0.
#[inline(always)]
pub fn gather<const N: usize>(vectors: [u8x16; N], places: [u8; 16]) -> u8x16 {
    let mut gathered = u8x16::ZERO;
    for (index, vector) in (0..).zip(vectors) {
        gathered |= vector.shuffle_zeroing(u8x16::from_array(places) - u8x16::splat(16 * index));
    }
    gathered
}

/// Interleaves the first half of all the bytes with the second. Repeated, it transposes.
#[inline(always)]
pub fn riffle([a, b, c, d, e, f, g, h]: [u8x16; 8]) -> [u8x16; 8] {
    let pair = |a: u8x16, b: u8x16| [a.interleave_low(b), a.interleave_high(b)];
    cast([pair(a, e), pair(b, f), pair(c, g), pair(d, h)])
}
