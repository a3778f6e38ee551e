//! Reads how each macroblock is predicted.

use super::bits::Bits;
use super::header::Header;
use super::tables::SUBBLOCK_MODES;

/// In the order of [`SUBBLOCK_MODES`]. Only subblocks have the diagonal ones.
#[derive(Clone, Copy, Default)]
pub enum Mode {
    #[default]
    Mean,
    Gradient,
    Down,
    Right,
    DownLeft,
    DownRight,
    SteepDownRight,
    SteepDownLeft,
    ShallowDownRight,
    ShallowUpRight,
}

pub enum Luma {
    Whole(Mode),
    Subblocks([Mode; 16]),
}

pub struct Macroblock {
    pub segment: usize,
    pub has_tokens: bool,
    pub luma: Luma,
    pub chroma: Mode,
}

impl Macroblock {
    /// `above` and `left` are the modes of the subblocks that border it, and become its own.
    #[inline(never)]
    pub fn read(header: &mut Header, above: &mut [Mode; 4], left: &mut [Mode; 4]) -> Self {
        // A local copy can stay in registers.
        let mut bits = header.modes;
        let segment = header.segment_odds.map_or(0, |odds| {
            let half = usize::from(bits.bit(odds[0]));
            2 * half + usize::from(bits.decide(odds[1 + half]))
        });
        let has_tokens = !header.skip_odds.is_some_and(|odds| bits.bit(odds));
        let luma = if bits.bit(145) {
            let mode = match bits.decide(156) {
                false if bits.decide(163) => Mode::Down,
                false => Mode::Mean,
                true if bits.decide(128) => Mode::Gradient,
                true => Mode::Right,
            };
            (*above, *left) = ([mode; 4], [mode; 4]);
            Luma::Whole(mode)
        } else {
            let mut modes = [Mode::Mean; 16];
            for (index, mode) in modes.iter_mut().enumerate() {
                let (above, left) = (&mut above[index % 4], &mut left[index / 4]);
                let odds = &SUBBLOCK_MODES.as_chunks().0[*above as usize * 10 + *left as usize];
                *mode = subblock_mode(&mut bits, odds);
                (*above, *left) = (*mode, *mode);
            }
            Luma::Subblocks(modes)
        };
        let chroma = match () {
            () if !bits.bit(142) => Mode::Mean,
            () if !bits.decide(114) => Mode::Down,
            () if !bits.decide(183) => Mode::Right,
            () => Mode::Gradient,
        };
        header.modes = bits;
        Self {
            segment,
            has_tokens,
            luma,
            chroma,
        }
    }
}

#[inline(always)]
fn subblock_mode(bits: &mut Bits, odds: &[u8; 9]) -> Mode {
    match () {
        () if !bits.bit(odds[0]) => Mode::Mean,
        () if !bits.decide(odds[1]) => Mode::Gradient,
        () if !bits.decide(odds[2]) => Mode::Down,
        () if !bits.bit(odds[3]) => match () {
            () if !bits.decide(odds[4]) => Mode::Right,
            () if !bits.decide(odds[5]) => Mode::DownRight,
            () => Mode::SteepDownRight,
        },
        () if !bits.decide(odds[6]) => Mode::DownLeft,
        () if !bits.decide(odds[7]) => Mode::SteepDownLeft,
        () if !bits.decide(odds[8]) => Mode::ShallowDownRight,
        () => Mode::ShallowUpRight,
    }
}
