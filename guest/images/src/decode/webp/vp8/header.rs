//! What a frame says before its macroblocks: partitions, quantisers, filter levels and odds.

use shared::types::Size;

use super::bits::Bits;
use super::deblock::Strength;
use super::tables::{AC_STEPS, DC_STEPS};
use super::tokens::{Odds, Steps};
use crate::geometry::size;

pub struct Header<'a> {
    pub size: Size,
    /// The rest of the first partition, which holds each macroblock's modes.
    pub modes: Bits<'a>,
    /// The coefficients. Rows of macroblocks take these in turn.
    pub partitions: Vec<Bits<'a>>,
    pub segments: [Segment; 4],
    /// Present if macroblocks name their segment.
    pub segment_odds: Option<[u8; 3]>,
    /// Present if macroblocks say whether they have coefficients.
    pub skip_odds: Option<u8>,
    pub token_odds: Box<Odds>,
    pub has_simple_filter: bool,
}

pub struct Segment {
    pub luma: Steps,
    /// For the block that gathers the first coefficients of a macroblock's luma.
    pub luma_dc: Steps,
    pub chroma: Steps,
    /// For a macroblock that is predicted whole, and one that is predicted in subblocks.
    pub strengths: [Option<Strength>; 2],
}

/// How the segments differ from the frame.
#[derive(Default)]
struct Overrides {
    are_absolute: bool,
    quantisers: [i32; 4],
    levels: [i32; 4],
}

impl<'a> Header<'a> {
    pub fn read(frame: &'a [u8]) -> Option<Self> {
        let (&[a, b, c, 0x9d, 0x01, 0x2a, w0, w1, h0, h1], rest) = frame.split_first_chunk()?
        else {
            return None;
        };
        let side = |bytes| u32::from(u16::from_le_bytes(bytes) & 0x3fff);
        let tag = u32::from_le_bytes([a, b, c, 0]);
        let is_key_frame = tag & 1 == 0;
        let (first, rest) =
            (rest.split_at_checked((tag >> 5) as usize)).filter(|_| is_key_frame)?;

        let mut bits = Bits::new(first);
        // The colour space has one value, and clamping is never wrong.
        bits.number(2);
        let (mut overrides, mut segment_odds) = (Overrides::default(), None);
        if bits.flag() {
            let (has_map, has_overrides) = (bits.flag(), bits.flag());
            // As in libwebp, segments that give no values have zeros.
            overrides.are_absolute = true;
            if has_overrides {
                overrides = Overrides {
                    are_absolute: bits.flag(),
                    quantisers: [7; 4].map(|width| bits.optional(width)),
                    levels: [6; 4].map(|width| bits.optional(width)),
                };
            }
            segment_odds = has_map
                .then(|| [8; 3].map(|width| if bits.flag() { bits.number(width) } else { 255 }));
        }
        let (has_simple_filter, level, sharpness) = (bits.flag(), bits.number(6), bits.number(3));
        let (has_deltas, mut deltas) = (bits.flag(), [0; 8]);
        if has_deltas && bits.flag() {
            deltas = [6; 8].map(|width| bits.optional(width));
        }
        // The other six are for frames that refer to earlier ones.
        let level_deltas = [deltas[0], deltas[0] + deltas[4]];
        let partitions = partitions(rest, 1 << bits.number(2))?;
        let quantiser = bits.number(7);
        let [luma_dc, gathered_dc, gathered_ac, chroma_dc, chroma_ac] =
            [4; 5].map(|width| bits.optional(width));
        // Whether later frames keep these odds.
        bits.flag();
        let token_odds = Odds::read(&mut bits);
        let skip_odds = bits.flag().then(|| bits.number(8));

        let overridden =
            |frame: u8, own: i32| own + i32::from(if overrides.are_absolute { 0 } else { frame });
        let segments = std::array::from_fn(|index| {
            let quantiser = overridden(quantiser, overrides.quantisers[index]);
            let step = |steps: &[u16; 128], delta: i32| {
                i32::from(steps[(quantiser + delta).clamp(0, 127) as usize])
            };
            Segment {
                luma: [step(&DC_STEPS, luma_dc), step(&AC_STEPS, 0)],
                luma_dc: [
                    step(&DC_STEPS, gathered_dc) * 2,
                    (step(&AC_STEPS, gathered_ac) * 155 / 100).max(8),
                ],
                chroma: [
                    step(&DC_STEPS, chroma_dc).min(132),
                    step(&AC_STEPS, chroma_ac),
                ],
                strengths: level_deltas.map(|delta| {
                    let own = overridden(level, overrides.levels[index]).clamp(0, 63) + delta;
                    (level > 0 && own > 0).then(|| Strength::new(own.min(63) as u8, sharpness))
                }),
            }
        });
        Some(Self {
            size: size(side([w0, w1]), side([h0, h1])),
            modes: bits,
            partitions,
            segments,
            segment_odds,
            skip_odds,
            token_odds,
            has_simple_filter,
        })
    }
}

/// `data` gives the lengths of all but the last, then the partitions. A cut leaves them short.
fn partitions(data: &[u8], count: usize) -> Option<Vec<Bits<'_>>> {
    let (lengths, mut rest) = data.split_at_checked(3 * (count - 1))?;
    let lengths = (lengths.as_chunks().0.iter()).map(|&[a, b, c]| u32::from_le_bytes([a, b, c, 0]));
    let partitions = lengths.chain([u32::MAX]).map(|length| {
        let partition;
        (partition, rest) = rest.split_at(rest.len().min(length as usize));
        Bits::new(partition)
    });
    Some(partitions.collect())
}
