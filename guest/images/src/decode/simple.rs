//! The formats that the `image` crate reads whole: BMP, TGA, PNM, QOI and an icon's bitmaps.

use std::borrow::Cow;

use image::codecs::{bmp, ico, pnm, qoi, tga};
use image::{ColorType, ImageDecoder, ImageError, ImageResult};
use shared::types::{Region, Size};

use super::salvage::{self, Frame, Input};
use super::{Decoder, Header, Opened};
use crate::format::Format;
use crate::geometry::{Area, size};
use crate::note::Note;
use crate::pixels::{self, Colour, Model, Pixels, RowFormat, Sample};
use crate::problem::{Problem, Result};

struct Simple<'a> {
    format: Format,
    file: Cow<'a, [u8]>,
    size: Size,
    color: ColorType,
}

pub fn open(format: Format, file: Cow<'_, [u8]>) -> Result<Opened<'_>> {
    if let Some(size) = size_past_the_library(format, &file) {
        return Ok(Opened::oversized(size));
    }
    let (header, color) = {
        let mut decoder =
            library_decoder(format, Input::new(&file)).map_err(|error| match error {
                ImageError::Unsupported(_) => {
                    Problem::unsupported(&format!("this kind of {format}"))
                }
                _ => Problem::bad_header(format),
            })?;
        let (width, height) = decoder.dimensions();
        let colour = decoder.icc_profile().ok().flatten().map(Colour::Icc);
        (
            Header {
                colour,
                ..Header::plain(size(width, height))
            },
            decoder.color_type(),
        )
    };
    Ok(Opened::new(
        Simple {
            format,
            file,
            size: header.size,
            color,
        },
        header,
    ))
}

/// The library calls these sizes invalid.
fn size_past_the_library(format: Format, file: &[u8]) -> Option<Size> {
    const MAX_AREA: u64 = 400_000_000;
    let bytes = |at: usize| file.get(at..)?.first_chunk().copied();
    let side = |at| Some(i32::from_le_bytes(bytes(at)?).unsigned_abs());
    let size = match format {
        Format::Bmp if file[14] >= 40 => size(side(18)?, side(22)?),
        Format::Qoi => size(u32::from_be_bytes(bytes(4)?), u32::from_be_bytes(bytes(8)?)),
        _ => return None,
    };
    (size.area() > MAX_AREA).then_some(size)
}

fn library_decoder(format: Format, input: Input<'_>) -> ImageResult<Box<dyn ImageDecoder + '_>> {
    Ok(match format {
        Format::Bmp => Box::new(bmp::BmpDecoder::new(input)?),
        Format::Ico => Box::new(ico::IcoDecoder::new(input)?),
        Format::Pnm => Box::new(pnm::PnmDecoder::new(input)?),
        Format::Qoi => Box::new(qoi::QoiDecoder::new(input)?),
        _ => Box::new(tga::TgaDecoder::new(input)?),
    })
}

impl Decoder for Simple<'_> {
    fn held_bytes(&self, _: Region, _: Size) -> Option<u64> {
        Some(salvage::FRAMES * self.size.area() * u64::from(self.color.bytes_per_pixel()))
    }

    fn decode(&self, window: Region, size: Size, notes: &mut Vec<Note>) -> Result<Pixels> {
        let (source, color) = (self.size, self.color);
        let rows = RowFormat {
            model: Model::with_channels(color.channel_count().into()),
            sample: match color.bytes_per_pixel() / color.channel_count() {
                1 => Sample::U8,
                2 => Sample::U16,
                _ => Sample::F32,
            },
        };
        let frame = Frame {
            bytes: rows.frame_bytes(source),
            rows: source.height as usize,
        };
        let mut data = salvage::decode_or_salvage(
            &self.file,
            frame,
            &[0, 1],
            notes,
            |input, is_padded, data| {
                let result = library_decoder(self.format, input)
                    .and_then(|decoder| decoder.read_image(data));
                // QOI has written its pixels by the time that it misses its end marker.
                result.is_ok() || is_padded && self.format == Format::Qoi
            },
        )
        .ok_or_else(|| Problem::no_pixels(self.format))?;

        // Many writers of these two leave the fourth byte at 0 and mean nothing by it.
        if matches!(self.format, Format::Bmp | Format::Tga) && color == ColorType::Rgba8 {
            let pixels = data.as_chunks_mut::<4>().0;
            if pixels.iter().all(|pixel| pixel[3] == 0)
                && pixels.iter().any(|pixel| *pixel != [0; 4])
            {
                pixels.iter_mut().for_each(|pixel| pixel[3] = u8::MAX);
            }
        }
        Ok(pixels::scale_frame(
            &data, rows, source, window, size, notes,
        ))
    }
}
