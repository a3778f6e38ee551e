//! Keeps a PNG's compressed pixels and drops everything else.

use png::{BitDepth, ColorType};

use super::chunks::{SIGNATURE_BYTES, chunks};
use super::rows::Rows;
use crate::encode::{Codec, Encoded};
use crate::pixels::is_opaque;

const END: &[u8] = b"\0\0\0\0IEND\xae\x42\x60\x82";

pub fn without_metadata(file: &[u8], info: &png::Info, max_bytes: u64) -> Option<Encoded> {
    let color = info.color_type;
    if info.interlaced || info.bit_depth != BitDepth::Eight || info.trns.is_some() {
        return None;
    }
    let is_needed = |name: &[u8; 4]| {
        matches!(name, b"IHDR" | b"IDAT") || name == b"PLTE" && color == ColorType::Indexed
    };
    let mut parts = vec![&file[..SIGNATURE_BYTES]];
    for chunk in chunks(file).filter(|chunk| is_needed(chunk.name)) {
        parts.push(chunk.raw?);
    }
    parts.push(END);
    (parts.iter().map(|part| part.len() as u64).sum::<u64>() <= max_bytes).then_some(())?;

    let palette_entries = info.palette.as_ref().map_or(0, |palette| palette.len() / 3);
    let mut rows = Rows::new(file, info, true);
    for _ in 0..info.height {
        let row = rows.next_row().ok()?;
        let is_usable = match color {
            ColorType::Rgba => is_opaque(row),
            ColorType::Indexed => {
                usize::from(row.iter().copied().fold(0, u8::max)) < palette_entries
            }
            ColorType::GrayscaleAlpha => false,
            ColorType::Rgb | ColorType::Grayscale => true,
        };
        is_usable.then_some(())?;
    }
    rows.ends_cleanly().then(|| Encoded {
        codec: Codec::Png,
        bytes: parts.concat(),
    })
}
