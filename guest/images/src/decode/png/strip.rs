//! Keeps a PNG's compressed pixels and drops everything else.

use png::{BitDepth, ColorType, Transformations};

use super::chunks::{SIGNATURE_BYTES, chunks};
use super::{has_intact_pixel_chunks, reader};
use crate::encode::{Codec, Encoded};

const END: &[u8] = b"\0\0\0\0IEND\xae\x42\x60\x82";

pub fn without_metadata(file: &[u8], max_bytes: u64) -> Option<Encoded> {
    let pixel_chunks = chunks(file).filter(|chunk| chunk.name == b"IDAT");
    (pixel_chunks
        .map(|chunk| chunk.raw.len() as u64)
        .sum::<u64>()
        <= max_bytes)
        .then_some(())?;
    let mut reader = reader(file, Transformations::IDENTITY).ok()?;
    let info = reader.info();
    let (color, height) = (info.color_type, info.height as usize);
    let filtered_bytes = info.raw_row_length() * height;
    let palette_entries = info.palette.as_ref().map_or(0, |palette| palette.len() / 3);
    if info.interlaced || info.bit_depth != BitDepth::Eight || info.trns.is_some() {
        return None;
    }
    for _ in 0..height {
        let row = reader.next_row().ok()??.data();
        let usable = match color {
            ColorType::Rgba => crate::pixels::is_opaque(row),
            ColorType::Indexed => {
                usize::from(row.iter().copied().fold(0, u8::max)) < palette_entries
            }
            ColorType::GrayscaleAlpha => false,
            ColorType::Rgb | ColorType::Grayscale => true,
        };
        usable.then_some(())?;
    }
    has_intact_pixel_chunks(&mut reader).then_some(())?;

    let mut bytes = file[..SIGNATURE_BYTES].to_vec();
    let mut stream = Vec::new();
    for chunk in chunks(file) {
        match chunk.name {
            b"IHDR" => {}
            b"PLTE" if color == ColorType::Indexed => {}
            b"IDAT" => stream.extend_from_slice(chunk.data),
            _ => continue,
        }
        bytes.extend_from_slice(chunk.raw);
    }
    bytes.extend_from_slice(END);
    (bytes.len() as u64 <= max_bytes && inflates_exactly(&stream, filtered_bytes)).then_some(
        Encoded {
            codec: Codec::Png,
            bytes,
        },
    )
}

/// The row reader forgives a wrong checksum and data after the last row. Stricter decoders do not,
/// and such data could be anything, such as the rest of a picture from before it was cropped.
fn inflates_exactly(stream: &[u8], length: usize) -> bool {
    let mut inflater = flate2::Decompress::new(true);
    let mut scratch = vec![0; 1 << 18];
    while inflater.total_out() <= length as u64 {
        let (read, written) = (inflater.total_in(), inflater.total_out());
        match inflater.decompress(
            &stream[read as usize..],
            &mut scratch,
            flate2::FlushDecompress::None,
        ) {
            Ok(flate2::Status::StreamEnd) => {
                return (inflater.total_in(), inflater.total_out())
                    == (stream.len() as u64, length as u64);
            }
            Ok(_) if (inflater.total_in(), inflater.total_out()) != (read, written) => {}
            _ => break,
        }
    }
    false
}
