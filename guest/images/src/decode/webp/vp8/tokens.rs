//! Reads a macroblock's coefficients.

use super::bits::Bits;
use super::header::Segment;
use super::tables::{TOKEN_UPDATES, TOKENS};
use super::transform::{self, Block};

/// What a block's first coefficient, and what the others, were divided by.
pub type Steps = [i32; 2];

const ZIGZAG: [u8; 16] = [0, 1, 4, 8, 5, 2, 3, 6, 9, 12, 13, 10, 7, 11, 14, 15];
/// Positions in zigzag order share their odds by band.
const BANDS: [usize; 16] = [0, 1, 2, 3, 6, 4, 5, 6, 6, 6, 6, 6, 6, 6, 6, 7];
/// The odds of each bit of the magnitudes from 11, 19, 35 and 67 on.
const LARGE: [&[u8]; 4] = [
    &[173, 148, 140],
    &[176, 155, 140, 135],
    &[180, 157, 141, 134, 130],
    &[254, 254, 243, 230, 196, 177, 153, 140, 133, 130, 129],
];

/// By position, then by context, padded to powers of two.
type BlockOdds = [[[u8; 16]; 4]; 16];

/// For each [`Kind`] of block.
pub struct Odds([BlockOdds; 4]);

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// Its first coefficient is in the macroblock's [`Kind::LumaDc`].
    LumaAc,
    LumaDc,
    Chroma,
    Luma,
}

impl Odds {
    pub fn read(bits: &mut Bits) -> Box<Self> {
        let mut coded = TOKENS;
        for (odds, &kept) in coded.iter_mut().zip(&TOKEN_UPDATES) {
            if bits.bit(kept) {
                *odds = bits.number(8);
            }
        }
        let mut odds = Box::new(Self([[[[0; 16]; 4]; 16]; 4]));
        for (kind, coded) in odds.0.iter_mut().zip(coded.chunks(8 * 3 * 11)) {
            for (position, band) in kind.iter_mut().zip(BANDS) {
                for (context, coded) in position[..3].iter_mut().zip(coded[band * 33..].chunks(11))
                {
                    context[..11].copy_from_slice(coded);
                }
            }
        }
        odds
    }
}

/// Whether each block along one side of a macroblock had tokens: four of luma, two of each chroma
/// plane, and the one that gathers the luma's first coefficients.
pub type Side = [u8; 16];
const DC_SLOT: usize = 8;

/// Sixteen blocks of luma, then four of each chroma plane. They are zero between macroblocks.
#[derive(Default)]
pub struct Residue {
    pub blocks: [Block; 24],
    /// A bit for each block that has a coefficient.
    pub present: u32,
}

pub struct Neighbours<'a> {
    pub above: &'a mut Side,
    pub left: &'a mut Side,
    pub gathers_dc: bool,
}

impl Residue {
    pub fn skip(&mut self, neighbours: Neighbours) {
        self.present = 0;
        for side in [neighbours.above, neighbours.left] {
            let dc = if neighbours.gathers_dc {
                0
            } else {
                side[DC_SLOT]
            };
            *side = [0; 16];
            side[DC_SLOT] = dc;
        }
    }

    pub fn read(&mut self, bits: &mut Bits, odds: &Odds, segment: &Segment, near: Neighbours) {
        const LUMA: [[u8; 2]; 16] = {
            let mut slots = [[0; 2]; 16];
            let mut index = 0;
            while index < 16 {
                slots[index] = [index as u8 % 4, index as u8 / 4];
                index += 1;
            }
            slots
        };
        const CHROMA: [[u8; 2]; 8] = [
            [4, 4],
            [5, 4],
            [4, 5],
            [5, 5],
            [6, 6],
            [7, 6],
            [6, 7],
            [7, 7],
        ];

        let mut read = |kind: Kind, steps: Steps, slots: &[[u8; 2]], blocks: &mut [Block]| {
            let (odds, first) = (&odds.0[kind as usize], usize::from(kind == Kind::LumaAc));
            read_blocks(
                bits,
                odds,
                steps,
                first,
                slots,
                [near.above, near.left],
                blocks,
            )
        };
        let (luma, chroma) = self.blocks.split_at_mut(16);
        self.present = if near.gathers_dc {
            let mut dc = [Block::default()];
            let has_dc = read(
                Kind::LumaDc,
                segment.luma_dc,
                &[[DC_SLOT as u8; 2]],
                &mut dc,
            ) != 0;
            let present = read(Kind::LumaAc, segment.luma, &LUMA, luma);
            present
                | if has_dc {
                    transform::spread_dc(dc[0], luma)
                } else {
                    0
                }
        } else {
            read(Kind::Luma, segment.luma, &LUMA, luma)
        };
        self.present |= read(Kind::Chroma, segment.chroma, &CHROMA, chroma) << 16;
    }
}

/// `slots` are each block's places in the sides above and to the left. Returns a bit for each
/// block that has a token.
#[inline(never)]
fn read_blocks(
    reader: &mut Bits,
    odds: &BlockOdds,
    steps: Steps,
    first: usize,
    slots: &[[u8; 2]],
    [above, left]: [&mut Side; 2],
    blocks: &mut [Block],
) -> u32 {
    // A local copy can stay in registers.
    let (mut bits, mut present) = (*reader, 0);
    for (index, (block, &[x, y])) in blocks.iter_mut().zip(slots).enumerate() {
        let (above, left) = (
            &mut above[usize::from(x & 15)],
            &mut left[usize::from(y & 15)],
        );
        let context = usize::from(*above + *left);
        let has_tokens = bits.bit(odds[first & 15][context & 3][0]);
        (*above, *left) = (has_tokens.into(), has_tokens.into());
        if has_tokens {
            present |= 1 << index;
            read_block(&mut bits, odds, steps, first, context, block);
        }
    }
    *reader = bits;
    present
}

/// For a block that is known not to end at once.
#[inline(always)]
fn read_block(
    bits: &mut Bits,
    odds: &BlockOdds,
    steps: Steps,
    mut position: usize,
    mut context: usize,
    block: &mut Block,
) {
    let block: &mut [i32; 16] = bytemuck::cast_mut(block);
    while position < 16 {
        let here = &odds[position][context & 3];
        if !bits.bit(here[1]) {
            (position, context) = (position + 1, 0);
            continue;
        }
        let magnitude;
        (magnitude, context) = if bits.decide(here[2]) {
            (above_one(bits, here), 2)
        } else {
            (1, 1)
        };
        let step = if position == 0 { steps[0] } else { steps[1] };
        block[usize::from(ZIGZAG[position] & 15)] = bits.signed(magnitude) * step;
        position += 1;
        if position == 16 || !bits.decide(odds[position & 15][context][0]) {
            break;
        }
    }
}

/// Leaves room for two more decisions.
#[inline(always)]
fn above_one(bits: &mut Bits, odds: &[u8; 16]) -> i32 {
    let magnitude = match () {
        () if !bits.bit(odds[3]) => match bits.decide(odds[4]) {
            false => return 2,
            true => 3 + i32::from(bits.decide(odds[5])),
        },
        () if !bits.decide(odds[6]) => match bits.decide(odds[7]) {
            false => 5 + i32::from(bits.decide(159)),
            true => 7 + 2 * i32::from(bits.decide(165)) + i32::from(bits.bit(145)),
        },
        () => {
            let half = usize::from(bits.decide(odds[8]));
            let class = 2 * half + usize::from(bits.decide(odds[9 + half]));
            let extra = LARGE[class].iter();
            3 + (8 << class) + extra.fold(0, |sum, &odds| 2 * sum + i32::from(bits.bit(odds)))
        }
    };
    bits.refill();
    magnitude
}
