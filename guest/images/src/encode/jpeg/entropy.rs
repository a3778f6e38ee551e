//! Writes blocks as Huffman codes.

use bytemuck::cast;
use libjpeg_turbo_rs::encode::huffman_encode::build_huff_table;
use libjpeg_turbo_rs::encode::tables::ZIGZAG_ORDER;
use wide::{i8x16, i16x8, u8x16};

use super::fdct::Block;
use crate::lanes::{gather, table};

/// Where a [`Block`] has each coefficient of the zigzag.
const ZIGZAG: [u8; 64] = table!(at < 64 => ZIGZAG_ORDER[at] % 8 * 8 + ZIGZAG_ORDER[at] / 8);
const END_OF_BLOCK: usize = 0x00;
const SIXTEEN_ZEROS: usize = 0xf0;
const BUFFER_BYTES: usize = 4096;
/// More than the longest block takes.
const BLOCK_BYTES: usize = 256;

/// By symbol: its code, shifted to make room for its number, over their length in five bits.
type Table = [u32; 256];

pub struct Codes {
    dc: Table,
    ac: Table,
}

impl Codes {
    /// Each is a count of the codes of every length, and their symbols.
    pub fn new(dc: (&[u8; 17], &[u8]), ac: (&[u8; 17], &[u8])) -> Self {
        let [dc, ac] = [dc, ac].map(|(counts, symbols)| {
            let table = build_huff_table(counts, symbols);
            std::array::from_fn(|symbol| {
                let width = symbol as u32 & 15;
                u32::from(table.ehufco[symbol]) << (width + 5)
                    | (u32::from(table.ehufsi[symbol]) + width)
            })
        });
        Self { dc, ac }
    }
}

pub struct Writer {
    bytes: Vec<u8>,
    /// Filled from its end, and not yet stuffed: WebAssembly has no big-endian store, and a
    /// little-endian one going backwards does the same.
    buffer: [u8; BUFFER_BYTES + 8],
    cursor: Cursor,
}

#[derive(Clone, Copy)]
struct Cursor {
    /// The next byte goes to the last of the eight from here.
    at: usize,
    /// Its low `count` bits do not make a whole byte yet.
    bits: u64,
    count: u32,
}

impl Cursor {
    #[inline(always)]
    fn put(&mut self, buffer: &mut [u8; BUFFER_BYTES + 8], entry: u32, number: u32) {
        self.bits = self.bits << (entry & 31) | u64::from(entry >> 5 | number);
        self.count += entry & 31;
        let word = self.bits.wrapping_shl(self.count.wrapping_neg());
        buffer[self.at % BUFFER_BYTES..][..8].copy_from_slice(&word.to_le_bytes());
        self.at -= self.count as usize / 8;
        self.count %= 8;
    }

    #[inline(always)]
    fn put_value(
        &mut self,
        buffer: &mut [u8; BUFFER_BYTES + 8],
        table: &Table,
        zeros: usize,
        value: i16,
    ) {
        let value = i32::from(value);
        let width = 32 - value.unsigned_abs().leading_zeros();
        let number = (value + (value >> 31)) as u32 & !u32::MAX.wrapping_shl(width);
        self.put(buffer, table[(zeros << 4 | width as usize) & 0xff], number);
    }
}

impl Writer {
    /// Appends to `bytes`.
    pub fn new(bytes: Vec<u8>) -> Self {
        Self {
            bytes,
            buffer: [0; BUFFER_BYTES + 8],
            cursor: Cursor {
                at: BUFFER_BYTES - 1,
                bits: 0,
                count: 0,
            },
        }
    }

    #[inline(never)]
    pub fn write(&mut self, block: &Block, last_dc: &mut i16, codes: &Codes) {
        if self.cursor.at < BLOCK_BYTES {
            self.flush();
        }
        let values: &[i16; 64] = bytemuck::cast_ref(block);
        // A local copy can stay in registers.
        let (mut cursor, buffer) = (self.cursor, &mut self.buffer);
        cursor.put_value(
            buffer,
            &codes.dc,
            0,
            values[0] - std::mem::replace(last_dc, values[0]),
        );
        let (mut ahead, mut next) = (nonzero(block) & !1, 1);
        while ahead != 0 {
            let at = ahead.trailing_zeros() as usize;
            if at - next >= 16 {
                cursor.put(buffer, codes.ac[SIXTEEN_ZEROS], 0);
                next += 16;
                continue;
            }
            cursor.put_value(
                buffer,
                &codes.ac,
                at - next,
                values[usize::from(ZIGZAG[at & 63] & 63)],
            );
            (ahead, next) = (ahead & (ahead - 1), at + 1);
        }
        if next < 64 {
            cursor.put(buffer, codes.ac[END_OF_BLOCK], 0);
        }
        self.cursor = cursor;
    }

    #[cold]
    fn flush(&mut self) {
        let written = &mut self.buffer[self.cursor.at + 8..BUFFER_BYTES + 7];
        written.reverse();
        let mut start = 0;
        for at in memchr::memchr_iter(0xff, written) {
            self.bytes.extend_from_slice(&written[start..=at]);
            self.bytes.push(0);
            start = at + 1;
        }
        self.bytes.extend_from_slice(&written[start..]);
        self.cursor.at = BUFFER_BYTES - 1;
    }

    /// The last byte is filled up with ones.
    pub fn finish(mut self) -> Vec<u8> {
        self.flush();
        self.cursor.put(&mut self.buffer, 7, 0x7f);
        self.flush();
        self.bytes
    }
}

/// A bit for each coefficient that is not zero, in zigzag order.
#[inline(always)]
fn nonzero(&[a, b, c, d, e, f, g, h]: &Block) -> u64 {
    let narrow = |a: i16x8, b: i16x8| -> u8x16 { cast(i8x16::from_i16x16_saturate(cast([a, b]))) };
    let bytes = [narrow(a, b), narrow(c, d), narrow(e, f), narrow(g, h)];
    let zeros = |places| u64::from(gather(bytes, places).simd_eq(u8x16::ZERO).to_bitmask());
    let [a, b, c, d]: [[u8; 16]; 4] = cast(ZIGZAG);
    !(zeros(a) | zeros(b) << 16 | zeros(c) << 32 | zeros(d) << 48)
}
