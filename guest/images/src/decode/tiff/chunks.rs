//! Assembles a page from its strips or tiles.
//!
//! The library's own loop overruns on tiles in separate planes.

use std::io::{Read, Seek};
use std::ops::Range;

use tiff::TiffResult;
use tiff::decoder::{BufferLayoutPreference, ChunkType, Decoder};
use tiff::tags::Tag;

use super::fax::Fax;
use super::jpeg::Jpeg;
use crate::geometry::size;

const WHITE_IS_ZERO: u16 = 0;

/// Who decodes a chunk.
enum Coding {
    Library,
    Fax(Fax),
    Jpeg(Jpeg),
}

impl Coding {
    fn of<R: Read + Seek>(
        page: &mut Decoder<R>,
        layout: &BufferLayoutPreference,
    ) -> TiffResult<Self> {
        let mut number = |tag| page.get_tag_unsigned::<u16>(tag).unwrap_or(0);
        let compression = number(Tag::Compression);
        let is_inverted = number(Tag::PhotometricInterpretation) == WHITE_IS_ZERO;
        Ok(match compression {
            Jpeg::COMPRESSION => Self::Jpeg(Jpeg::of(page, layout.planes, is_inverted)?),
            _ => Fax::of(page, compression, is_inverted).map_or(Self::Library, Self::Fax),
        })
    }
}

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

/// Fills `frame` with the planes of stored rows, in which 0 is black. `is_damaged` is set if a chunk
/// decodes only in part.
pub fn read<R: Read + Seek>(
    page: &mut Decoder<R>,
    file: &[u8],
    layout: &BufferLayoutPreference,
    frame: &mut [u8],
    is_damaged: &mut bool,
) -> TiffResult<()> {
    let (width, height) = page.dimensions()?;
    let (chunk_width, chunk_height) = page.chunk_dimensions();
    let stride = frame.len() / layout.planes / height as usize;
    let across = width.div_ceil(chunk_width);
    let (coding, places) = (Coding::of(page, layout)?, places(page, file.len())?);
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
            let data = &file[places.get(index as usize).cloned().unwrap_or_default()];
            let mut decode = |out: &mut [u8]| match &coding {
                Coding::Library => page.read_chunk_bytes(index, out),
                Coding::Fax(fax) => fax.decode(data, chunk_width, out, own_stride),
                Coding::Jpeg(jpeg) => {
                    let chunk = size(chunk_width, chunk_height);
                    *is_damaged |= !jpeg.decode(data, chunk, out, own_stride)?;
                    Ok(())
                }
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
