//! Decodes a Huffman symbol and the number that follows it in one step.

use libjpeg_turbo_rs::common::huffman_table::HuffmanTable;

use super::bits::Bits;

/// The run of a symbol that ends a block: it moves past any last coefficient.
pub const END_OF_BLOCK: usize = 64;
/// The widest number that 8-bit samples need, which lets two symbols share a refill.
const MAX_NUMBER_BITS: u8 = 11;

pub type DcTable<'a> = Table<'a, 512, false>;
pub type AcTable<'a> = Table<'a, 2048, true>;

pub struct Table<'a, const ENTRIES: usize, const AC: bool> {
    /// By the coming bits. Each entry packs, from the low end: the length of the code and its
    /// number together (8 bits), the run of zeros (8), and what to add to those bits to get the
    /// signed value (16). That needs the number's first bit. 0 stands for a longer code.
    short: [u32; ENTRIES],
    codes: &'a HuffmanTable,
}

pub struct Symbol {
    pub run: usize,
    /// A coefficient, or the number of blocks that an [`END_OF_BLOCK`] ends.
    pub value: i16,
}

impl<'a, const ENTRIES: usize, const AC: bool> Table<'a, ENTRIES, AC> {
    const INDEX_BITS: u32 = ENTRIES.ilog2();

    pub fn new(codes: &'a HuffmanTable) -> Self {
        let mut short = [0; ENTRIES];
        let mut index = 0;
        while index < ENTRIES {
            let (entry, length) = Self::entry(codes, (index as u32) << (17 - Self::INDEX_BITS));
            // Canonical codes only get longer from here.
            let Some(free_bits) = Self::INDEX_BITS.checked_sub(length + 1) else {
                break;
            };
            short[index..][..1 << free_bits].fill(entry);
            index += 1 << free_bits;
        }
        Self { short, codes }
    }

    /// The entry for the coming 17 bits, or 0 if they are invalid, and the length of their code.
    #[cold]
    fn entry(codes: &HuffmanTable, bits: u32) -> (u32, u32) {
        let Ok((symbol, length)) = codes.lookup((bits >> 1) as u16) else {
            return (0, 16);
        };
        let length = u32::from(length);
        let (run, width) = if AC {
            (symbol >> 4, symbol & 15)
        } else {
            (0, symbol)
        };
        let is_negative = bits >> (16 - length) & 1 == 0;
        let (run, width, base) = match width {
            0 if AC && run < 15 => (END_OF_BLOCK as u8, run, 1 << run),
            _ if width > MAX_NUMBER_BITS => return (0, length),
            _ => (run, width, if is_negative { 1 - (1 << width) } else { 0 }),
        };
        let addend: i32 = base - ((bits >> (17 - length)) << width) as i32;
        (
            (addend as u32) << 16 | u32::from(run) << 8 | (length + u32::from(width)),
            length,
        )
    }

    /// Takes at most 30 bits, and at most 27 unless the symbol ends a block.
    #[inline(always)]
    pub fn read(&self, bits: &mut Bits) -> Option<Symbol> {
        let mut entry = self.short[bits.peek(Self::INDEX_BITS) as usize];
        if entry == 0 {
            entry = Self::entry(self.codes, bits.peek(17) as u32).0;
            if entry == 0 {
                return None;
            }
        }
        Some(Symbol {
            run: (entry >> 8 & 0xff) as usize,
            value: (bits.take(entry & 63) as i16).wrapping_add((entry >> 16) as i16),
        })
    }
}
