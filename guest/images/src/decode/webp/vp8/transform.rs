//! The inverse transforms of blocks of four by four.

use bytemuck::cast;
use wide::{i16x8, i32x4, i32x8};

/// Coefficients, by rows.
pub type Block = [i32x4; 4];

/// The differences that `block` codes, two rows to a vector. It is left zero.
#[inline(always)]
pub fn take_differences(block: &mut Block) -> [i16x8; 2] {
    let pass = |[a, b, c, d]: Block| {
        // By the square root of 2 times the cosine and the sine of π/8.
        let cos = |x: i32x4| x + ((x * i32x4::splat(20091)) >> 16);
        let sin = |x: i32x4| (x * i32x4::splat(35468)) >> 16;
        let (even, odd): ([i32x4; 2], [i32x4; 2]) =
            ([a + c, a - c], [cos(b) + sin(d), sin(b) - cos(d)]);
        i32x4::transpose([
            even[0] + odd[0],
            even[1] + odd[1],
            even[1] - odd[1],
            even[0] - odd[0],
        ])
    };
    let [a, b, c, d] = pass(std::mem::take(block));
    let [a, b, c, d] = pass([a + i32x4::splat(4), b, c, d]);
    let pack = |a: i32x4, b: i32x4| i16x8::from_i32x8_saturate(cast::<_, i32x8>([a >> 3, b >> 3]));
    [pack(a, b), pack(c, d)]
}

/// Gives each of sixteen `blocks` its first coefficient. Returns a bit for each that is not zero.
pub fn spread_dc(gathered: Block, blocks: &mut [Block]) -> u32 {
    let pass = |[a, b, c, d]: Block| {
        let (sums, differences) = ([a + d, b + c], [a - d, b - c]);
        i32x4::transpose([
            sums[0] + sums[1],
            differences[0] + differences[1],
            sums[0] - sums[1],
            differences[0] - differences[1],
        ])
    };
    let values: [i32; 16] = cast(pass(pass(gathered)).map(|row| (row + i32x4::splat(3)) >> 3));
    let mut present = 0;
    for (index, (block, value)) in blocks.iter_mut().zip(values).enumerate() {
        block[0].as_mut_array()[0] = value;
        present |= u32::from(value != 0) << index;
    }
    present
}
