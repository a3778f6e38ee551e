//! The ways in which a scan codes a block: whole, or as one of the four progressive passes.

use super::bits::Bits;
use super::component::Block;
use super::huffman::{AcTable, DcTable, END_OF_BLOCK, Symbol};
use super::scan::Coding;

/// The first pass over the DC coefficients, each coded as a difference from the last.
pub struct DcFirst<'a> {
    pub tables: Vec<DcTable<'a>>,
    pub last: [i16; 4],
    pub shift: u8,
}

impl Coding for DcFirst<'_> {
    #[inline(always)]
    fn read_block(
        &mut self,
        bits: &mut Bits,
        member: usize,
        _: usize,
        mut block: Block,
    ) -> Option<()> {
        self.read_into(bits, member, &mut block)
    }

    fn restart(&mut self) {
        self.last = [0; 4];
    }
}

impl DcFirst<'_> {
    #[inline(always)]
    fn read_into(&mut self, bits: &mut Bits, member: usize, block: &mut Block) -> Option<()> {
        bits.refill();
        let last = &mut self.last[member & 3];
        *last = last.wrapping_add(self.tables[member].read(bits)?.value);
        *block.at(0) = *last << self.shift;
        Some(())
    }
}

pub struct Sequential<'a> {
    pub dc: DcFirst<'a>,
    pub tables: Vec<AcTable<'a>>,
}

impl Coding for Sequential<'_> {
    #[inline(always)]
    fn read_block(
        &mut self,
        bits: &mut Bits,
        member: usize,
        _: usize,
        mut block: Block,
    ) -> Option<()> {
        self.dc.read_into(bits, member, &mut block)?;
        let table = &self.tables[member];
        let mut at = 0;
        // An end of block lands past 63, in the slot that is never read.
        let mut read = |bits: &mut Bits| {
            let Symbol { run, value } = table.read(bits)?;
            at += run + 1;
            *block.at(at) = value;
            Some(at < 63)
        };
        while read(bits)? {
            bits.refill();
            if !read(bits)? {
                break;
            }
        }
        Some(())
    }

    fn restart(&mut self) {
        self.dc.restart();
    }
}

pub struct DcRefinement {
    pub shift: u8,
}

impl Coding for DcRefinement {
    #[inline(always)]
    fn read_block(&mut self, bits: &mut Bits, _: usize, _: usize, mut block: Block) -> Option<()> {
        bits.refill();
        *block.at(0) |= (bits.take(1) as i16) << self.shift;
        Some(())
    }

    fn restart(&mut self) {}
}

/// A pass over a band of one component's AC coefficients.
pub struct AcPass<'a> {
    pub table: AcTable<'a>,
    pub first: usize,
    pub last: usize,
    pub shift: u8,
    /// For each block, a bit for each coefficient that is not zero. That is all a refinement
    /// needs to know about the coefficients that are not kept.
    pub nonzero: &'a mut [u64],
    pub kept: u64,
    /// Coming blocks that have no new coefficient in this band.
    pub ended: u16,
}

/// The first pass, or one that adds a bit.
pub struct Ac<'a, const REFINES: bool>(pub AcPass<'a>);

impl<const REFINES: bool> Coding for Ac<'_, REFINES> {
    #[inline(always)]
    fn read_block(
        &mut self,
        bits: &mut Bits,
        _: usize,
        index: usize,
        mut block: Block,
    ) -> Option<()> {
        let pass = &mut self.0;
        // The positions of the band that are still to come.
        let mut ahead = u64::MAX << pass.first & u64::MAX >> (63 - pass.last);
        // Each coefficient that earlier passes set gets one more bit as this pass goes by it.
        let known = if REFINES {
            pass.nonzero[index] & ahead
        } else {
            0
        };
        let (mut corrections, mut added) = (0, 0);
        while pass.ended == 0 && ahead != 0 {
            bits.refill();
            let Symbol { run, value } = pass.table.read(bits)?;
            if run == END_OF_BLOCK {
                pass.ended = value as u16;
                break;
            }
            let candidates = if REFINES {
                without_lowest(ahead & !known, run)
            } else {
                ahead & ahead << run
            };
            let position = candidates.isolate_lowest_one();
            if REFINES {
                corrections = bits.append(
                    corrections,
                    (known & ahead & position.wrapping_sub(1)).count_ones(),
                );
            }
            ahead &= !(position ^ position.wrapping_sub(1));
            *block.at(position.trailing_zeros() as usize) = value << pass.shift;
            added |= if value == 0 { 0 } else { position };
        }
        pass.ended = pass.ended.saturating_sub(1);
        pass.nonzero[index] |= added;
        if known != 0 {
            bits.refill();
            corrections = bits.append(corrections, (known & ahead).count_ones());
        }
        let mut kept = known & pass.kept;
        while kept != 0 {
            let zigzag = kept.trailing_zeros();
            let later = (known >> zigzag).count_ones() - 1;
            let step = ((corrections >> later & 1) as i16) << pass.shift;
            let value = block.at(zigzag as usize);
            *value = value.wrapping_add(step * value.signum());
            kept &= kept - 1;
        }
        Some(())
    }

    fn restart(&mut self) {
        self.0.ended = 0;
    }
}

/// Clears the lowest `count` set bits. Short runs are the common ones, and take no branch.
#[inline(always)]
fn without_lowest(mut mask: u64, count: usize) -> u64 {
    for step in 0..4 {
        mask &= mask.wrapping_sub(u64::from(step < count));
    }
    for _ in 4..count {
        mask &= mask.wrapping_sub(1);
    }
    mask
}
