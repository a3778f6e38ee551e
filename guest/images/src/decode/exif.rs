//! Reads the few facts that we need from the metadata inside a file.

use crate::geometry::Orientation;

const ORIENTATION: u16 = 0x0112;
const SUB_DIRECTORIES: u16 = 0x014a;
const GPS_DIRECTORY: u16 = 0x8825;
const ENTRY_BYTES: usize = 12;

/// A directory of a TIFF file, or of an EXIF or MPF block.
#[derive(Clone, Copy)]
pub struct Directory<'a> {
    block: &'a [u8],
    big_endian: bool,
    start: usize,
}

impl<'a> Directory<'a> {
    /// The first directory. Some PNG and WebP writers keep the prefix that only JPEG calls for.
    pub fn new(block: &'a [u8]) -> Self {
        let block = block.strip_prefix(b"Exif\0\0").unwrap_or(block);
        let header = Self {
            block,
            big_endian: block.starts_with(b"MM"),
            start: 0,
        };
        header.at(header.number(4, 4).unwrap_or(0))
    }

    fn at(self, start: u32) -> Self {
        let start = self.block.len().min(start as usize);
        Self { start, ..self }
    }

    /// This directory and those just below it.
    pub fn family(self) -> Vec<Self> {
        const MAX_CHILDREN: usize = 16;
        let children = self.numbers(SUB_DIRECTORIES).take(MAX_CHILDREN);
        std::iter::once(self)
            .chain(children.map(|start| self.at(start)))
            .collect()
    }

    /// A copy of the file that starts with this directory.
    #[cfg(feature = "full")]
    pub fn as_first_page(self) -> Option<Vec<u8>> {
        let start = self.start as u32;
        let start = if self.big_endian {
            start.to_be_bytes()
        } else {
            start.to_le_bytes()
        };
        Some([self.block.get(..4)?, &start, self.block.get(8..)?].concat())
    }

    /// The values of a tag whose numbers are 32 bits wide.
    fn numbers(self, tag: u16) -> impl Iterator<Item = u32> {
        let (count, value) = self.entry(tag).unwrap_or_default();
        (0..count).map_while(move |index| match count {
            1 => Some(value),
            _ => self.number(value.checked_add(index * 4)? as usize, 4),
        })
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
        let start = self.start;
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
