//! Assembles a page from its strips or tiles.
//!
//! The library's own loop overruns on tiles in separate planes, and it lacks group 3 faxes.

use std::io::{Read, Seek};
use std::ops::Range;

use hayro_ccitt::{DecodeSettings, EncodingMode};
use tiff::decoder::{BufferLayoutPreference, ChunkType, Decoder};
use tiff::tags::Tag;
use tiff::{TiffFormatError, TiffResult};

const T4_OPTIONS: Tag = Tag::Unknown(292);

/// Where each chunk lies in a file of `length` bytes.
pub fn places<R: Read + Seek>(
    page: &mut Decoder<R>,
    length: usize,
) -> TiffResult<Vec<Range<usize>>> {
    let (offsets, counts) = match page.get_chunk_type() {
        ChunkType::Strip => (Tag::StripOffsets, Tag::StripByteCounts),
        ChunkType::Tile => (Tag::TileOffsets, Tag::TileByteCounts),
    };
    let within = |at: u64| at.min(length as u64) as usize;
    let chunks = page
        .get_tag_u64_vec(offsets)?
        .into_iter()
        .zip(page.get_tag_u64_vec(counts)?);
    Ok(chunks
        .map(|(start, count)| within(start)..within(start.saturating_add(count)))
        .collect())
}

/// Fills `frame` with the planes of stored rows, in which 0 is black.
pub fn read<R: Read + Seek>(
    page: &mut Decoder<R>,
    file: &[u8],
    layout: &BufferLayoutPreference,
    frame: &mut [u8],
) -> TiffResult<()> {
    let (width, height) = page.dimensions()?;
    let (chunk_width, chunk_height) = page.chunk_dimensions();
    let stride = frame.len() / layout.planes / height as usize;
    let across = width.div_ceil(chunk_width);
    let fax = Fax::of(page, file.len())?;
    let chunk_stride = |page: &mut Decoder<R>, index| {
        TiffResult::Ok(
            page.image_chunk_buffer_layout(index)?
                .row_stride
                .map_or(1, usize::from),
        )
    };
    let full_stride = chunk_stride(page, 0)?;

    let bands = frame
        .chunks_mut(stride * height as usize)
        .flat_map(|plane| plane.chunks_mut(stride * chunk_height.min(height) as usize));
    for (first, band) in (0..).step_by(across as usize).zip(bands) {
        for index in first..first + across {
            let (own_stride, length) = (
                chunk_stride(page, index)?,
                page.image_chunk_buffer_layout(index)?.len,
            );
            let mut decode = |out: &mut [u8]| match &fax {
                Some(fax) => fax.decode(file, index, chunk_width, out, own_stride),
                None => page.read_chunk_bytes(index, out),
            };
            if across == 1 && length == band.len() {
                decode(band)?;
                continue;
            }
            let mut tile = vec![0; length];
            decode(&mut tile)?;
            for (to, from) in band.chunks_mut(stride).zip(tile.chunks(own_stride)) {
                let left = (index - first) as usize * full_stride;
                let to = to.get_mut(left..).unwrap_or_default();
                let length = to.len().min(from.len());
                to[..length].copy_from_slice(&from[..length]);
            }
        }
    }
    Ok(())
}

struct Fax {
    encoding: EncodingMode,
    /// Compression 2 pads each row to a byte, in place of group 3's end-of-line codes.
    is_aligned: bool,
    /// The byte for eight pixels of what the fax codes call white.
    paper: u8,
    places: Vec<Range<usize>>,
}

impl Fax {
    fn of<R: Read + Seek>(page: &mut Decoder<R>, length: usize) -> TiffResult<Option<Self>> {
        let mut number = |tag| page.get_tag_unsigned::<u32>(tag).unwrap_or(0);
        let compression = number(Tag::Compression);
        let encoding = match compression {
            3 if number(T4_OPTIONS) & 1 == 1 => EncodingMode::Group3_2D,
            2 | 3 => EncodingMode::Group3_1D,
            4 => EncodingMode::Group4,
            _ => return Ok(None),
        };
        let paper = if number(Tag::PhotometricInterpretation) == 0 {
            u8::MAX
        } else {
            0
        };
        Ok(Some(Self {
            encoding,
            is_aligned: compression == 2,
            paper,
            places: places(page, length)?,
        }))
    }

    fn decode(
        &self,
        file: &[u8],
        index: u32,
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
        let data = self
            .places
            .get(index as usize)
            .map_or(&[][..], |place| &file[place.clone()]);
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
