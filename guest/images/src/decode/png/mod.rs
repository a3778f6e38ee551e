//! PNG, decoded row by row into the scaler. The `png` crate reads headers, interlacing and frames.

mod apng;
mod chunks;
mod expand;
mod rows;
mod strip;
mod unfilter;

use std::io::Cursor;

use png::{DecodingError, InterlaceInfo, Transformations};
use shared::types::{Region, Size};

use super::{Decoder, Header, Opened, exif};
use crate::encode::Encoded;
use crate::format::Format;
use crate::geometry::size;
use crate::note::Note;
use crate::pixels::{self, Colour, Pixels, Range, RowScaler};
use crate::problem::{Problem, Result};
use chunks::{Chunk, chunks};
use expand::Expander;
use rows::{Break, Rows};

type Reader<'a> = png::Reader<Cursor<&'a [u8]>>;

pub fn open(file: &[u8], index: u32) -> Result<Opened<'_>> {
    let info = match reader(file, Transformations::IDENTITY) {
        Ok(reader) => reader.info().clone(),
        Err(_) if file.get(12..16) == Some(b"CgBI") => {
            return Err(Problem::unsupported("Apple's CgBI variant of PNG"));
        }
        // The library will not open a frame that it could not hold.
        Err(DecodingError::LimitsExceeded) => {
            let mut decoder = png::Decoder::new(Cursor::new(file));
            let info = decoder
                .read_header_info()
                .map_err(|_| Problem::bad_header(Format::Png))?;
            return Ok(Opened::oversized(size(info.width, info.height)));
        }
        Err(_) => return Err(Problem::bad_header(Format::Png)),
    };
    // EXIF may follow the pixels, where the reader has not been yet.
    let exif = chunks(file).find(|chunk| chunk.name == b"eXIf");
    let icc = info
        .icc_profile
        .as_ref()
        .map(|icc| Colour::Icc(icc.to_vec()));
    let code_points = info
        .coding_independent_code_points
        .map(|points| Colour::CodePoints {
            primaries: points.color_primaries,
            transfer: points.transfer_function,
        });
    let header = Header {
        orientation: exif::orientation(exif.map(|chunk| chunk.data)),
        colour: code_points.or(icc),
        has_location: chunks(file).any(|chunk| may_hold_location(&chunk)),
        ..Header::plain(size(info.width, info.height))
    };
    Ok(match apng::frame_count(file, &info) {
        0 | 1 => Opened::new(Still { file, info }, header),
        frames => apng::open(file, header, frames, index),
    })
}

/// Tools also keep EXIF and XMP in text chunks, compressed or in hexadecimal.
fn may_hold_location(chunk: &Chunk) -> bool {
    let is_encoded = |prefix: &[u8]| chunk.data.starts_with(prefix);
    match chunk.name {
        b"zTXt" if is_encoded(b"XML:") => true,
        b"eXIf" | b"tEXt" | b"zTXt" | b"iTXt" => {
            is_encoded(b"Raw profile type")
                || is_encoded(b"XML:com.adobe.xmp\0\x01")
                || exif::has_location(chunk.data)
        }
        _ => false,
    }
}

fn reader(file: &[u8], transformations: Transformations) -> Result<Reader<'_>, DecodingError> {
    let mut decoder = png::Decoder::new(Cursor::new(file));
    decoder.set_ignore_text_chunk(true);
    decoder.set_transformations(transformations);
    decoder.read_info()
}

struct Still<'a> {
    file: &'a [u8],
    info: png::Info<'static>,
}

impl Decoder for Still<'_> {
    fn decode(&self, window: Region, size: Size, notes: &mut Vec<Note>) -> Result<Pixels> {
        let mut expander = Expander::new(self.file, &self.info);
        let format = expander.format;
        if self.info.color_type == png::ColorType::Indexed && self.info.palette.is_none() {
            return Err(Problem::corrupt(Format::Png, "its palette is missing"));
        }
        if self.info.interlaced {
            let stored = self
                .deinterlace(notes)
                .ok_or_else(|| Problem::no_pixels(Format::Png))?;
            let source = self::size(self.info.width, self.info.height);
            let mut frame = Vec::with_capacity(format.frame_bytes(source));
            stored
                .chunks(self.info.raw_row_length() - 1)
                .for_each(|row| frame.extend_from_slice(expander.expand(row)));
            return Ok(pixels::scale_frame(
                &frame, format, source, window, size, notes,
            ));
        }

        let mut range = Range::new(format);
        if range.needs_more() {
            let mut rows = Rows::new(self.file, &self.info, false);
            while let (true, Ok(row)) = (range.needs_more(), rows.next_row()) {
                range.add(expander.expand(row));
            }
        }
        let mut rows = Rows::new(self.file, &self.info, false);
        let mut scaler = RowScaler::new(format, range.levels(notes), window, size);
        let mut decoded = 0;
        while scaler.wants_more() {
            match rows.next_row() {
                Ok(row) => scaler.push(expander.expand(row)),
                Err(Break::Checksum) if decoded == 0 => {
                    return Err(Problem::corrupt(
                        Format::Png,
                        "its pixel data fails its checksum",
                    ));
                }
                Err(Break::Ended) if decoded == 0 => return Err(Problem::no_pixels(Format::Png)),
                Err(_) => {
                    notes.push(Note::MissingRows {
                        decoded,
                        total: self.info.height,
                    });
                    break;
                }
            }
            decoded += 1;
        }
        Ok(scaler.finish())
    }

    fn held_bytes(&self, _: Region, _: Size) -> Option<u64> {
        let pixel_bytes = Expander::new(self.file, &self.info).format.pixel_bytes() as u64;
        let frame = u64::from(self.info.width) * u64::from(self.info.height) * pixel_bytes;
        Some(if self.info.interlaced { 2 * frame } else { 0 })
    }

    fn is_sound(&self) -> bool {
        let is_complete = chunks(self.file)
            .all(|chunk| chunk.name == b"IDAT" || !chunk.fails_checksum())
            && chunks(self.file).any(|chunk| chunk.name == b"IEND" && chunk.raw.is_some());
        // Some servers clip 16-bit samples.
        is_complete
            && self.info.bit_depth != png::BitDepth::Sixteen
            && if self.info.interlaced {
                super::decodes_whole_and_opaque(self, size(self.info.width, self.info.height))
            } else {
                strip::survey(self.file, &self.info).is_some()
            }
    }

    fn without_metadata(&self, max_bytes: u64) -> Option<Encoded> {
        strip::without_metadata(self.file, &self.info, max_bytes)
    }
}

impl Still<'_> {
    /// Each pass also paints the pixels that later ones refine, so a cut-off file comes out coarse.
    fn deinterlace(&self, notes: &mut Vec<Note>) -> Option<Vec<u8>> {
        let mut reader = reader(self.file, Transformations::IDENTITY).ok()?;
        let (stride, bits) = (
            self.info.raw_row_length() - 1,
            self.info.bits_per_pixel() as u8,
        );
        let mut frame = Vec::new();
        loop {
            match reader.next_interlaced_row() {
                Ok(Some(row)) => {
                    frame.resize(stride * self.info.height as usize, pixels::MISSING);
                    if let InterlaceInfo::Adam7(pass) = row.interlace() {
                        png::splat_interlaced_row(&mut frame, stride, row.data(), pass, bits);
                    }
                }
                Ok(None) => return Some(frame),
                Err(_) => {
                    notes.push(Note::Damaged);
                    return Some(frame).filter(|frame| !frame.is_empty());
                }
            }
        }
    }
}
