//! Reads the few facts that we need from the metadata inside a file.

use crate::geometry::Orientation;

const ORIENTATION: u16 = 0x0112;
const GPS_DIRECTORY: u16 = 0x8825;
const ENTRY_BYTES: usize = 12;

/// The first directory of an EXIF or MPF block.
pub struct Directory<'a> {
    block: &'a [u8],
    big_endian: bool,
}

impl<'a> Directory<'a> {
    /// Some PNG and WebP writers keep the prefix that only JPEG calls for.
    pub fn new(block: &'a [u8]) -> Self {
        let block = block.strip_prefix(b"Exif\0\0").unwrap_or(block);
        Self {
            block,
            big_endian: block.starts_with(b"MM"),
        }
    }

    /// The unsigned number of `width` bytes at `offset`.
    pub fn number(&self, offset: usize, width: usize) -> Option<u32> {
        let bytes = self.block.get(offset..offset.checked_add(width)?)?.iter();
        let push = |number: u32, byte: &u8| number << 8 | u32::from(*byte);
        Some(if self.big_endian {
            bytes.fold(0, push)
        } else {
            bytes.rfold(0, push)
        })
    }

    /// A tag's count, and its value or the offset of its values.
    pub fn entry(&self, tag: u16) -> Option<(u32, u32)> {
        const SHORT: u32 = 3;
        let start = self.number(4, 4)? as usize;
        let entry = (0..self.number(start, 2)? as usize)
            .map(|index| start + 2 + index * ENTRY_BYTES)
            .find(|&entry| self.number(entry, 2) == Some(tag.into()))?;
        let width = if self.number(entry + 2, 2)? == SHORT {
            2
        } else {
            4
        };
        Some((self.number(entry + 4, 4)?, self.number(entry + 8, width)?))
    }
}

pub fn orientation(exif: Option<&[u8]>) -> Orientation {
    exif.and_then(|exif| Directory::new(exif).entry(ORIENTATION))
        .map(|(_, value)| Orientation::from_tag(value as u16))
        .unwrap_or_default()
}

/// Whether a block of metadata, be it EXIF or XMP, gives coordinates.
pub fn has_location(block: &[u8]) -> bool {
    Directory::new(block).entry(GPS_DIRECTORY).is_some()
        || memchr::memmem::find(block, b"GPSLatitude").is_some()
}
