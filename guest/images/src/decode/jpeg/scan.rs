//! Visits the blocks of a scan in their coded order, across restart markers and past damage.

use super::bits::{Bits, Interval};
use super::component::{Block, Component};

/// Encoders leave a few stray bytes before a marker. More than this means lost synchronisation.
const MAX_STRAY_BYTES: usize = 64;

/// How one kind of scan codes a block.
pub trait Coding {
    /// `member` counts the scan's components, and `index` the blocks of a scan that has only one.
    /// Returns `None` on an invalid code.
    fn read_block(
        &mut self,
        bits: &mut Bits,
        member: usize,
        index: usize,
        block: Block,
    ) -> Option<()>;

    /// Forgets what earlier blocks predict.
    fn restart(&mut self);
}

pub struct Scan<'a> {
    pub data: &'a [u8],
    /// Indices of the components that it codes.
    pub members: Vec<usize>,
    /// Units between restart markers, or 0.
    pub restart_interval: usize,
    /// Units of an interleaved scan, across and down.
    pub units: (usize, usize),
    /// Whether this scan is the whole image, so that each row can be transformed as it ends.
    pub is_only: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Condition {
    Tidy,
    /// Every block decoded, and some bytes were left over.
    Untidy,
    /// The scan ends early: this share of its rows decoded.
    Cut {
        decoded: usize,
        total: usize,
    },
    Damaged,
    /// Not one row decoded.
    Lost,
}

impl Scan<'_> {
    pub fn read(&self, components: &mut [Component], coding: &mut impl Coding) -> Condition {
        let (across, down) = match self.members[..] {
            [only] => components[only].blocks,
            _ => self.units,
        };
        let total = across * down;
        let interval_units = if self.restart_interval == 0 {
            total
        } else {
            self.restart_interval
        };
        let (mut data, mut interval) = (self.data, Interval::with_room_for(self.data));
        let (mut number, mut decoded, mut reached) = (0, 0, 0);
        let (mut untidy, mut damaged) = (false, false);
        let mut held_row = None;
        while number * interval_units < total {
            let marker = interval.load(&mut data);
            let mut bits = interval.bits();
            coding.restart();
            let mut unit = number * interval_units;
            let end = total.min(unit + interval_units);
            while unit < end {
                let (row, column) = (unit / across, unit % across);
                if self.is_only && held_row.replace(row) != Some(row) {
                    self.hold_row(components, row);
                }
                let wanted = (across - column).min(end - unit);
                let read =
                    self.read_units(components, coding, &mut bits, row, column..column + wanted);
                (unit, decoded) = (unit + read, decoded + read);
                if read < wanted {
                    break;
                }
            }
            reached = unit;
            let unread = interval.unread(&bits);
            untidy |= !unread.is_empty();
            damaged |= unit == end
                && unread.len() > MAX_STRAY_BYTES
                && unread.iter().any(|&byte| byte != unread[0]);
            // Markers count modulo 8, which tells how many intervals were lost in between.
            let Some(marker) = marker else { break };
            number += 1 + (usize::from(marker) + 8 - number % 8) % 8;
        }
        match () {
            () if decoded < across => Condition::Lost,
            () if damaged || decoded < reached => Condition::Damaged,
            () if decoded < total => Condition::Cut {
                decoded: decoded / across,
                total: down,
            },
            () if untidy || !data.is_empty() => Condition::Untidy,
            () => Condition::Tidy,
        }
    }

    /// A component's blocks in one unit, across and down.
    fn unit_blocks(&self, component: &Component) -> (usize, usize) {
        if self.members.len() == 1 {
            (1, 1)
        } else {
            component.sampling
        }
    }

    fn hold_row(&self, components: &mut [Component], row: usize) {
        for component in components {
            let (_, down) = self.unit_blocks(component);
            component.hold(row * down..(row + 1) * down);
        }
    }

    /// Returns how many of the units decoded.
    #[inline(never)]
    fn read_units(
        &self,
        components: &mut [Component],
        coding: &mut impl Coding,
        reader: &mut Bits,
        row: usize,
        columns: std::ops::Range<usize>,
    ) -> usize {
        let mut layout = Vec::with_capacity(10);
        for (member, &index) in self.members.iter().enumerate() {
            let component = &components[index];
            let (across, down) = self.unit_blocks(component);
            layout.extend((0..across * down).map(|at| {
                let y = row * down + at / across;
                (
                    member,
                    index,
                    across,
                    at % across,
                    y * component.blocks.0,
                    component.row(y),
                )
            }));
        }
        // A local copy can stay in registers.
        let mut bits = *reader;
        let mut read = 0;
        'units: for column in columns {
            for &(member, index, across, x, row_start, ref row) in &layout {
                let x = column * across + x;
                let block = components[index].block(row, x);
                if coding
                    .read_block(&mut bits, member, row_start + x, block)
                    .is_none()
                {
                    break 'units;
                }
            }
            if bits.remaining() < 0 {
                break;
            }
            read += 1;
        }
        *reader = bits;
        read
    }
}
