//! The still images of a file. Thumbnails, depth maps and gain maps are not among them.

use std::borrow::Cow;

use heifer_isobmff::{BoxIter, HeifFile};
use shared::types::{Region, Size};

use super::framing::Framing;
use super::mosaic::{self, Meaning, Mosaic};
use super::signal::Matrix;
use super::tiles::Tiles;
use crate::decode::{Decoder, Opened};
use crate::format::Format;
use crate::geometry::{Area, whole};
use crate::note::Note;
use crate::pixels::{self, Model, Pixels, Planes, RowFormat, Sample};
use crate::problem::{Problem, Result};

struct Still<'a> {
    format: Format,
    bytes: Cow<'a, [u8]>,
    colour: Tiles,
    alpha: Option<Tiles>,
    is_premultiplied: bool,
    framing: Framing,
    meaning: Meaning,
}

pub fn open(format: Format, bytes: &[u8], index: u32) -> Result<Opened<'_>> {
    let bytes = mend(bytes);
    let file = HeifFile::parse(&bytes).map_err(|_| Problem::bad_header(format))?;
    let mut ids = file.top_level_image_ids();
    ids.sort_by_key(|&id| id != file.primary_id);
    let pages = ids.len() as u32;
    let id = *ids
        .get(index as usize)
        .ok_or_else(|| Problem::no_such_page(index + 1, pages))?;

    let colour = Tiles::of(&file, id, format)?;
    let (mut header, framing, meaning) = super::describe(
        colour.size,
        &colour.properties(&file),
        &colour.colour_properties(&file),
        colour.signal(&file),
    )?;
    header.pages = pages;
    let still = Still {
        format,
        alpha: colour.alpha(&file, format)?,
        is_premultiplied: !file.referenced_items(colour.chain[0], b"prem").is_empty(),
        colour,
        framing,
        meaning,
        bytes,
    };
    Ok(Opened::new(still, header))
}

/// The library refuses a file whose last box is cut short or is no box, as with the trailers of some
/// phones. A length of 0 makes that box end with the file.
fn mend(bytes: &[u8]) -> Cow<'_, [u8]> {
    let boxes = BoxIter::new(bytes).map_while(Result::ok);
    let end = boxes.last().map_or(0, |last| {
        last.offset + last.header.header_size as usize + last.content.len()
    });
    if bytes.len() - end < 8 {
        return bytes[..end].into();
    }
    let mut mended = bytes.to_vec();
    mended[end..][..4].fill(0);
    mended.into()
}

impl Decoder for Still<'_> {
    fn held_bytes(&self, window: Region, _: Size) -> Option<u64> {
        // Three planes. With alpha, also RGB and RGBA before they are scaled.
        Some(match &self.alpha {
            None => 3 * window.area() + self.colour.held_bytes(),
            Some(alpha) => 9 * window.area() + self.colour.held_bytes().max(alpha.held_bytes()),
        })
    }

    fn decode(&self, window: Region, size: Size, notes: &mut Vec<Note>) -> Result<Pixels> {
        let file = HeifFile::parse(&self.bytes).map_err(|_| Problem::bad_header(self.format))?;
        let (window, matrix) = (self.framing.place(window), self.meaning.matrix);
        let mut mosaic = Mosaic::new(self.meaning, window, self.framing.crop);
        if !self.colour.fill(&file, &mut mosaic) {
            notes.push(Note::Damaged);
        }
        let mut planes = mosaic
            .into_planes(window, size)
            .ok_or_else(|| Problem::no_pixels(self.format))?;
        let Some(alpha) = &self.alpha else {
            return Ok(match matrix {
                Matrix::JPEG => Pixels::Planar(planes),
                _ => Pixels::Packed(mosaic::to_bitmap(planes, matrix)),
            });
        };

        // Colours are weighted by their alpha before they are scaled.
        planes.size = window.size();
        let colour = mosaic::to_bitmap(planes, matrix);
        let rgba = mosaic::with_alpha(&colour, self.alpha(&file, alpha, window, notes));
        let format = RowFormat {
            model: if self.is_premultiplied {
                Model::PremultipliedRgba
            } else {
                Model::Rgba
            },
            sample: Sample::U8,
        };
        let source = window.size();
        Ok(pixels::scale_frame(
            &rgba,
            format,
            source,
            whole(source),
            size,
            notes,
        ))
    }
}

impl Still<'_> {
    /// The alpha of `window`, which may be stored at another resolution than the colours.
    fn alpha(
        &self,
        file: &HeifFile,
        alpha: &Tiles,
        window: Region,
        notes: &mut Vec<Note>,
    ) -> Option<Planes> {
        let span = |start: u32, length: u32, from: u32, to: u32| {
            let (from, to) = (u64::from(from), u64::from(to));
            let first = u64::from(start) * to / from;
            (
                first as u32,
                ((u64::from(start + length) * to).div_ceil(from) - first) as u32,
            )
        };
        let (x, width) = span(
            window.x,
            window.width,
            self.colour.size.width,
            alpha.size.width,
        );
        let (y, height) = span(
            window.y,
            window.height,
            self.colour.size.height,
            alpha.size.height,
        );
        let part = Region {
            x,
            y,
            width,
            height,
        };
        let mut mosaic = Mosaic::new(Meaning::alpha(alpha.is_av1), part, whole(alpha.size));
        if !alpha.fill(file, &mut mosaic) {
            notes.push(Note::Damaged);
        }
        mosaic.into_planes(part, window.size())
    }
}
