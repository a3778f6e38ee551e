//! Has the library decode a lossless bitstream.

use image_webp::WebPDecoder;
use shared::types::Size;

use crate::decode::salvage::{self, Frame};
use crate::geometry::Area;
use crate::note::Note;

const SIGNATURE: u8 = 0x2f;
/// The signature, the size, a hint about alpha and a version.
const HEADER_BYTES: usize = 5;

/// The RGBA of a `VP8L` chunk that should be of `size`.
pub fn decode(chunk: &[u8], is_whole: bool, size: Size, notes: &mut Vec<Note>) -> Option<Vec<u8>> {
    let (&[signature, a, b, c, d], stream) = chunk.split_first_chunk::<HEADER_BYTES>()?;
    let has_size = u32::from_le_bytes([a, b, c, d]) & 0x0fff_ffff == packed(size)?;
    (signature == SIGNATURE && has_size).then(|| decode_stream(stream, is_whole, size, notes))?
}

/// The same for what follows the header, which is all that an alpha plane has.
///
/// It is wrapped as a file of its own, so that the library neither trips over metadata that a cut
/// lost nor composites frames itself.
pub fn decode_stream(
    stream: &[u8],
    is_whole: bool,
    size: Size,
    notes: &mut Vec<Note>,
) -> Option<Vec<u8>> {
    const HAS_ALPHA: u32 = 1 << 28;
    // Room for the filler that stands in for a lost end.
    let missing = if is_whole {
        0
    } else {
        size.area() as usize * 2
    };
    let length = (HEADER_BYTES + stream.len() + missing) as u32;
    let file = [
        b"RIFF",
        &(length + 12).to_le_bytes()[..],
        b"WEBPVP8L",
        &length.to_le_bytes(),
        &[SIGNATURE],
        &(packed(size)? | HAS_ALPHA).to_le_bytes(),
        stream,
    ];
    let frame = Frame {
        bytes: size.area() as usize * 4,
        rows: size.height as usize,
    };
    let fillers = [0, 0x55, 0x33, 0xaa, 0x0f];
    salvage::decode_or_salvage(
        &file.concat(),
        frame,
        &fillers,
        notes,
        |input, is_padded, rgba| {
            (is_padded || is_whole)
                && WebPDecoder::new(input).is_ok_and(|mut decoder| decoder.read_image(rgba).is_ok())
        },
    )
}

fn packed(Size { width, height }: Size) -> Option<u32> {
    (width.max(height) <= 1 << 14).then(|| (width - 1) | (height - 1) << 14)
}
