//! Walks a JPEG's segments without decoding them.

pub const START_OF_SCAN: u8 = 0xda;
pub const END_OF_IMAGE: u8 = 0xd9;
pub const HUFFMAN_TABLES: u8 = 0xc4;

pub struct Segment<'a> {
    pub marker: u8,
    /// Where `raw` starts in the file.
    pub offset: usize,
    /// The marker, its payload, and for a scan the coded data after it.
    pub raw: &'a [u8],
}

impl<'a> Segment<'a> {
    pub fn payload(&self) -> &'a [u8] {
        self.raw.get(4..).unwrap_or_default()
    }

    pub fn is_metadata(&self) -> bool {
        matches!(self.marker, 0xe0..=0xef | 0xfe)
    }
}

/// The segments after the start marker, through the end marker or the last complete header.
pub fn segments(file: &[u8]) -> Vec<Segment<'_>> {
    let mut segments = Vec::new();
    let mut at = 2;
    while let Some(offset) = next_marker(file, at) {
        let marker = file[offset + 1];
        at = match file.get(offset + 2..offset + 4) {
            _ if marker == END_OF_IMAGE => offset + 2,
            Some(&[high, low]) => offset + 2 + usize::from(u16::from_be_bytes([high, low])),
            _ => break,
        };
        if at > file.len() {
            break;
        }
        if marker == START_OF_SCAN {
            at = next_marker(file, at).unwrap_or(file.len());
        }
        segments.push(Segment {
            marker,
            offset,
            raw: &file[offset..at],
        });
        if marker == END_OF_IMAGE {
            break;
        }
    }
    segments
}

/// Skips stuffed bytes, fill bytes and the markers that stand alone inside a scan.
fn next_marker(file: &[u8], from: usize) -> Option<usize> {
    memchr::memchr_iter(0xff, &file[from..])
        .map(|offset| from + offset)
        .find(|offset| matches!(file.get(offset + 1), Some(0xc0..=0xcf | 0xd9..=0xfe)))
}
