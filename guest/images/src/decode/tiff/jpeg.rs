//! Strips and tiles in JPEG. The library would bring a second decoder, and lengthen every first run.

use std::io::{Read, Seek};

use shared::types::Size;
use tiff::decoder::Decoder;
use tiff::tags::Tag;
use tiff::{TiffFormatError, TiffResult, TiffUnsupportedError};

use crate::decode::jpeg::{END, START, stored_planes};
use crate::geometry::size;
use crate::pixels::channels::interleave;

pub struct Jpeg {
    /// The start marker, and the tables that the chunks share.
    front: Vec<u8>,
    /// In one chunk.
    channels: usize,
    is_inverted: bool,
}

impl Jpeg {
    pub const COMPRESSION: u16 = 7;

    pub fn of<R: Read + Seek>(
        page: &mut Decoder<R>,
        planes: usize,
        is_inverted: bool,
    ) -> TiffResult<Self> {
        let color = page.colortype()?;
        let channels = page.get_tag_unsigned(Tag::SamplesPerPixel).unwrap_or(1_u16);
        let channels = usize::from(channels) / planes;
        if color.bit_depth() != 8 || !(1..=4).contains(&channels) {
            return Err(TiffUnsupportedError::UnsupportedColorType(color).into());
        }
        let tables = page.get_tag_u8_vec(Tag::JPEGTables).unwrap_or_default();
        Ok(Self {
            front: tables.strip_suffix(END).unwrap_or(START).to_vec(),
            channels,
            is_inverted,
        })
    }

    /// Fills `out` with the part of a `chunk` that is inside the page, and says whether all of that
    /// decoded.
    pub fn decode(
        &self,
        data: &[u8],
        chunk: Size,
        out: &mut [u8],
        stride: usize,
    ) -> TiffResult<bool> {
        let stream = [&self.front, data.strip_prefix(START).unwrap_or(data)].concat();
        let wanted = size((stride / self.channels) as u32, (out.len() / stride) as u32);
        let (planes, is_whole) = stored_planes(&stream, chunk, wanted)
            .filter(|(planes, _)| planes.len() == self.channels)
            .ok_or(TiffFormatError::InconsistentSizesEncountered)?;
        let width = wanted.width as usize;
        for (y, row) in out.chunks_exact_mut(stride).enumerate() {
            let rows = Vec::from_iter(planes.iter().map(|plane| &plane[y * width..][..width]));
            row[..width * self.channels].copy_from_slice(&interleave(&rows, 1));
        }
        if self.is_inverted {
            out.iter_mut().for_each(|sample| *sample = !*sample);
        }
        Ok(is_whole)
    }
}
