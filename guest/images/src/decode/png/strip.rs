//! Keeps a PNG's compressed pixels and drops everything else.

use png::{BitDepth, ColorType};

use super::chunks::{SIGNATURE_BYTES, chunks};
use super::expand::Expander;
use super::rows::Rows;
use crate::encode::{Codec, Encoded};
use crate::pixels::{self, Model};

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

    (!survey(file, info)?.is_blank).then(|| Encoded {
        codec: Codec::Png,
        bytes: parts.concat(),
    })
}

pub struct Survey {
    is_blank: bool,
}

/// Reads every row of a file that is not interlaced. `None` if any is damaged or not opaque.
pub fn survey(file: &[u8], info: &png::Info) -> Option<Survey> {
    let mut expander = Expander::new(file, info);
    let model = expander.format.model;
    let colours = info.palette.as_ref().map_or(0, |palette| palette.len() / 3);
    let has_indices = info.color_type == ColorType::Indexed && info.bit_depth == BitDepth::Eight;
    let mut rows = Rows::new(file, info, true);
    let (mut first, mut is_blank) = (None, true);
    for _ in 0..info.height {
        let stored = rows.next_row().ok()?;
        if has_indices && usize::from(stored.iter().copied().fold(0, u8::max)) >= colours {
            return None;
        }
        if !is_blank && !model.has_alpha() {
            continue;
        }
        let row = expander.expand(stored);
        let pixel = first.get_or_insert_with(|| row[..model.channels()].to_vec());
        is_blank = is_blank && row.starts_with(pixel) && pixels::is_uniform(row, pixel.len());
        let is_opaque = match model {
            Model::Rgba => pixels::is_opaque(row),
            Model::GreyAlpha => row
                .as_chunks::<2>()
                .0
                .iter()
                .all(|pixel| pixel[1] == u8::MAX),
            _ => true,
        };
        is_opaque.then_some(())?;
    }
    rows.ends_cleanly().then_some(Survey { is_blank })
}
