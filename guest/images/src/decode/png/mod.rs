//! PNG, decoded row by row into the scaler, and APNG.

mod apng;
mod chunks;
mod strip;

use std::io::Cursor;

use png::{BitDepth, DecodingError, InterlaceInfo, Transformations};
use shared::types::{Region, Size};

use super::{Decoder, Header, Opened, exif};
use crate::describe::Note;
use crate::encode::Encoded;
use crate::format::Format;
use crate::geometry::size;
use crate::pixels::{self, Colour, Levels, MISSING, Model, Pixels, RowFormat, RowScaler, Sample};
use crate::problem::{Problem, Result};
use chunks::chunks;

type Reader<'a> = png::Reader<Cursor<&'a [u8]>>;

pub fn open(file: &[u8], index: u32) -> Result<Opened<'_>> {
    let reader = match reader(file, Transformations::EXPAND) {
        Ok(reader) => reader,
        // The library will not open what it could not hold, but the caller words that refusal.
        Err(DecodingError::LimitsExceeded) => {
            let side = |at: usize| {
                u32::from_be_bytes([file[at], file[at + 1], file[at + 2], file[at + 3]])
            };
            let size = size(side(16), side(20));
            return Ok(Opened::new(Still { file, size }, Header::plain(size)));
        }
        Err(_) if file.get(12..16) == Some(b"CgBI") => {
            return Err(Problem::unsupported("Apple's CgBI variant of PNG"));
        }
        Err(_) => return Err(Problem::bad_header(Format::Png)),
    };
    let info = reader.info();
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
        colour: icc.or(code_points),
        ..Header::plain(size(info.width, info.height))
    };
    Ok(match apng::frame_count(file, info) {
        0 | 1 => Opened::new(
            Still {
                file,
                size: header.size,
            },
            header,
        ),
        frames => apng::open(file, header, frames, index),
    })
}

fn reader(file: &[u8], transformations: Transformations) -> Result<Reader<'_>, DecodingError> {
    let mut decoder = png::Decoder::new(Cursor::new(file));
    decoder.set_ignore_text_chunk(true);
    decoder.set_transformations(transformations);
    decoder.read_info()
}

fn row_format(reader: &Reader) -> RowFormat {
    let (color, depth) = reader.output_color_type();
    RowFormat {
        model: Model::with_channels(color.samples()),
        sample: if depth == BitDepth::Sixteen {
            Sample::U16BigEndian
        } else {
            Sample::U8
        },
    }
}

struct Still<'a> {
    file: &'a [u8],
    size: Size,
}

impl Decoder for Still<'_> {
    fn decode(&self, window: Region, size: Size, notes: &mut Vec<Note>) -> Result<Pixels> {
        let mut reader = reader(self.file, Transformations::EXPAND)
            .map_err(|_| Problem::bad_header(Format::Png))?;
        let (source, format) = (self.size, row_format(&reader));
        if reader.info().interlaced {
            let frame = deinterlace(&mut reader, source, notes)
                .ok_or_else(|| Problem::no_pixels(Format::Png))?;
            return Ok(pixels::scale_frame(
                &frame, format, source, window, size, notes,
            ));
        }
        let mut scaler = RowScaler::new(format, Levels::nominal(format.sample), window, size);
        let mut decoded = 0;
        while scaler.wants_more() {
            let Ok(Some(row)) = reader.next_row() else {
                break;
            };
            scaler.push(row.data());
            decoded += 1;
        }
        if decoded == 0 {
            return Err(Problem::no_pixels(Format::Png));
        }
        if scaler.wants_more() {
            notes.push(Note::MissingRows {
                decoded,
                total: source.height,
            });
        } else if decoded == source.height && !has_intact_pixel_chunks(&mut reader) {
            return Err(Problem::corrupt(
                Format::Png,
                "its pixel data fails its checksum",
            ));
        }
        Ok(scaler.finish())
    }

    fn without_metadata(&self, max_bytes: u64) -> Option<Encoded> {
        strip::without_metadata(self.file, max_bytes)
    }
}

/// After the last row: a file that merely ends early has lost nothing.
fn has_intact_pixel_chunks(reader: &mut Reader) -> bool {
    !matches!(reader.next_row(), Err(DecodingError::Format(_)))
}

/// Each pass also paints the pixels that later ones refine, so a cut-off file comes out coarse.
fn deinterlace(reader: &mut Reader, source: Size, notes: &mut Vec<Note>) -> Option<Vec<u8>> {
    let format = row_format(reader);
    let (stride, bits) = (
        source.width as usize * format.pixel_bytes(),
        format.pixel_bytes() as u8 * 8,
    );
    let mut frame = vec![MISSING; format.frame_bytes(source)];
    let mut any = false;
    loop {
        match reader.next_interlaced_row() {
            Ok(Some(row)) => {
                if let InterlaceInfo::Adam7(pass) = row.interlace() {
                    png::splat_interlaced_row(&mut frame, stride, row.data(), pass, bits);
                }
                any = true;
            }
            Ok(None) => return Some(frame),
            Err(_) => {
                notes.push(Note::Damaged);
                return any.then_some(frame);
            }
        }
    }
}
