//! Strips and tiles in the fax codes, of which the library lacks group 3.

use std::io::{Read, Seek};

use hayro_ccitt::{DecodeSettings, EncodingMode};
use tiff::decoder::Decoder;
use tiff::tags::Tag;
use tiff::{TiffFormatError, TiffResult};

const T4_OPTIONS: Tag = Tag::Unknown(292);

pub struct Fax {
    encoding: EncodingMode,
    /// Compression 2 pads each row to a byte, in place of group 3's end-of-line codes.
    is_aligned: bool,
    /// The byte for eight pixels of what the fax codes call white.
    paper: u8,
}

impl Fax {
    pub fn of<R: Read + Seek>(
        page: &mut Decoder<R>,
        compression: u16,
        is_inverted: bool,
    ) -> Option<Self> {
        let options = page.get_tag_unsigned::<u32>(T4_OPTIONS).unwrap_or(0);
        let encoding = match compression {
            3 if options & 1 == 1 => EncodingMode::Group3_2D,
            2 | 3 => EncodingMode::Group3_1D,
            4 => EncodingMode::Group4,
            _ => return None,
        };
        Some(Self {
            encoding,
            is_aligned: compression == 2,
            paper: if is_inverted { u8::MAX } else { 0 },
        })
    }

    pub fn decode(
        &self,
        data: &[u8],
        columns: u32,
        out: &mut [u8],
        stride: usize,
    ) -> TiffResult<()> {
        let settings = DecodeSettings {
            columns,
            rows: (out.len() / stride) as u32,
            end_of_block: false,
            end_of_line: !self.is_aligned && !matches!(self.encoding, EncodingMode::Group4),
            rows_are_byte_aligned: self.is_aligned,
            encoding: self.encoding,
            strict: false,
            cancel: None,
        };
        let mut rows = FaxRows {
            rows: out.chunks_mut(stride),
            paper: self.paper,
        };
        // What counts is whether every row came.
        let _ = hayro_ccitt::decode(data, &mut rows, &settings);
        match rows.rows.len() {
            0 => Ok(()),
            _ => Err(TiffFormatError::InconsistentSizesEncountered.into()),
        }
    }
}

struct FaxRows<'a> {
    rows: std::slice::ChunksMut<'a, u8>,
    paper: u8,
}

impl hayro_ccitt::Decoder for FaxRows<'_> {
    fn push_row(&mut self, changes: &[u32]) {
        let Some(row) = self.rows.next() else { return };
        row.fill(self.paper);
        let end = row.len() * 8;
        for run in changes.chunks(2) {
            for x in run[0] as usize..run.get(1).map_or(end, |&x| end.min(x as usize)) {
                row[x / 8] ^= 0x80 >> (x % 8);
            }
        }
    }
}
