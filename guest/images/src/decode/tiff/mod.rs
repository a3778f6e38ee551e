//! TIFF and BigTIFF, page by page.

mod chunks;
mod fax;
mod jpeg;
mod samples;

use std::borrow::Cow;
use std::io::{Read, Seek};

use shared::limits::PAGES;
use shared::types::{Region, Size};
use tiff::decoder::Limits;
use tiff::tags::{ByteOrder, Tag};
use tiff::{TiffError, TiffUnsupportedError};

use super::salvage::{self, Frame, Input};
use super::{Decoder, Header, Opened};
use crate::format::Format;
use crate::geometry::{Area, Orientation, size};
use crate::note::Note;
use crate::pixels::{self, Colour, Palette, Pixels};
use crate::problem::{Problem, Result};
use samples::Stored;

const BLACK_IS_ZERO: u16 = 1;
const PALETTE: u16 = 3;
const LOWEST_BIT_FIRST: u16 = 2;

struct Tiff<'a> {
    file: Cow<'a, [u8]>,
    index: usize,
    size: Size,
    palette: Option<Palette>,
}

fn reader<R: Read + Seek>(input: R, index: usize) -> Result<tiff::decoder::Decoder<R>, TiffError> {
    // The other limit stays: it bounds the values that a tag may claim, and we bring the frame.
    let mut limits = Limits::default();
    limits.intermediate_buffer_size = usize::MAX;
    let mut reader = tiff::decoder::Decoder::new(input)?.with_limits(limits);
    if index > 0 {
        reader.seek_to_image(index)?;
    }
    Ok(reader)
}

fn problem(error: TiffError) -> Problem {
    use TiffUnsupportedError as Unsupported;
    let TiffError::UnsupportedError(error) = error else {
        return Problem::bad_header(Format::Tiff);
    };
    Problem::unsupported(&match error {
        Unsupported::UnsupportedCompressionMethod(method) => match method.to_u16() {
            6 => "TIFF with old-style JPEG compression".to_owned(),
            34925 => "TIFF with LZMA compression".to_owned(),
            50000 => "TIFF with Zstandard compression".to_owned(),
            50001 => "TIFF with WebP compression".to_owned(),
            number => format!("TIFF with compression method {number}"),
        },
        Unsupported::InterpretationWithBits(model, _) => {
            format!("TIFF in the {model:?} colour model")
        }
        Unsupported::UnsupportedColorType(color) => format!("TIFF with {color:?} samples"),
        _ => "this TIFF's layout of samples".to_owned(),
    })
}

pub fn open(file: &[u8], index: u32) -> Result<Opened<'_>> {
    let mut counter = reader(Input::new(file), 0).map_err(problem)?;
    let mut pages = 1;
    let mut notes = Vec::new();
    while counter.more_images() && notes.is_empty() && pages <= PAGES {
        match counter.next_image() {
            Ok(()) | Err(TiffError::UnsupportedError(_)) => pages += 1,
            Err(_) => notes.push(Note::DamagedTail),
        }
    }

    let index = if index < pages { index as usize } else { 0 };
    let mut page = reader(Input::new(file), index).map_err(problem)?;
    let (width, height) = page.dimensions().map_err(problem)?;
    let header = Header {
        orientation: Orientation::from_tag(page.get_tag_unsigned(Tag::Orientation).unwrap_or(1)),
        colour: page.get_tag_u8_vec(Tag::IccProfile).ok().map(Colour::Icc),
        pages,
        notes,
        ..Header::plain(size(width, height))
    };
    let (mut file, mut palette) = (Cow::Borrowed(file), None);
    if page
        .get_tag_unsigned::<u16>(Tag::PhotometricInterpretation)
        .ok()
        == Some(PALETTE)
    {
        // All the reds, then the greens, then the blues, in 16 bits.
        let map = page.get_tag_u16_vec(Tag::ColorMap).map_err(problem)?;
        let count = map.len() / 3;
        let bits = page
            .get_tag_u16_vec(Tag::BitsPerSample)
            .ok()
            .and_then(|bits| bits.first().copied());
        let bits = usize::from(bits.unwrap_or(1));
        if ![1, 2, 4, 8].contains(&bits) {
            return Err(Problem::unsupported(&format!("a {bits}-bit TIFF palette")));
        }
        let entry = |at: usize| {
            [map[at], map[count + at], map[2 * count + at], u16::MAX]
                .map(|value| (value >> 8) as u8)
        };
        palette = Some(Palette::new(bits, (0..count).map(entry)));
        let directory = page.ifd_pointer().map_or(0, |pointer| pointer.0 as usize);
        relabel_as_grey(file.to_mut(), directory, page.byte_order());
    }
    if page.get_tag_unsigned::<u16>(Tag::FillOrder).ok() == Some(LOWEST_BIT_FIRST) {
        let file = file.to_mut();
        let mut reversed_to = 0;
        let mut places = chunks::places(&mut page, file.len()).map_err(problem)?;
        places.sort_by_key(|place| place.start);
        for place in places {
            let fresh = place.start.max(reversed_to)..place.end.max(reversed_to);
            reversed_to = fresh.end;
            file[fresh]
                .iter_mut()
                .for_each(|byte| *byte = byte.reverse_bits());
        }
    }
    Ok(Opened::new(
        Tiff {
            file,
            index,
            size: header.size,
            palette,
        },
        header,
    ))
}

/// The library has no palettes, but will hand over the indices if they are called grey.
fn relabel_as_grey(file: &mut [u8], directory: usize, order: ByteOrder) {
    let encode = match order {
        ByteOrder::LittleEndian => u16::to_le_bytes,
        ByteOrder::BigEndian => u16::to_be_bytes,
    };
    let is_big = file[2..4] == encode(43);
    let (first_entry, entry_bytes, value) = if is_big { (8, 20, 12) } else { (2, 12, 8) };
    let tag = encode(Tag::PhotometricInterpretation.to_u16());
    let mut entries = file[directory + first_entry..].chunks_exact_mut(entry_bytes);
    if let Some(entry) = entries.find(|entry| entry.starts_with(&tag)) {
        entry[value..][..2].copy_from_slice(&encode(BLACK_IS_ZERO));
    }
}

impl Decoder for Tiff<'_> {
    fn held_bytes(&self, _: Region, _: Size) -> Option<u64> {
        let mut page = reader(Input::new(&self.file), self.index).ok()?;
        // The library's own layout fails once the frame passes 32 bits.
        let color = page.colortype().ok()?;
        let pixel_bits = u64::from(color.bit_depth()) * u64::from(color.num_samples());
        let row_bytes = (u64::from(self.size.width) * pixel_bits).div_ceil(8);
        let stored = match page.image_buffer_layout() {
            Ok(layout) => layout.complete_len as u64,
            Err(_) => row_bytes * u64::from(self.size.height),
        };
        let unpacked = self.size.area() * if self.palette.is_some() { 4 } else { 1 };
        // The file may have been copied to be put right.
        Some(salvage::FRAMES * stored + stored.max(unpacked) + self.file.len() as u64)
    }

    fn decode(&self, window: Region, size: Size, notes: &mut Vec<Note>) -> Result<Pixels> {
        let mut page = reader(Input::new(&self.file), self.index).map_err(problem)?;
        let color = page.colortype().map_err(problem)?;
        let layout = page.image_buffer_layout().map_err(problem)?;
        let extra = page.get_tag_u16_vec(Tag::ExtraSamples).unwrap_or_default();

        let frame = Frame {
            bytes: layout.complete_len,
            rows: self.size.height as usize * layout.planes,
        };
        let mut failure = Problem::no_pixels(Format::Tiff);
        let (mut is_damaged, earlier_notes) = (false, notes.len());
        let data = salvage::decode_or_salvage(
            &self.file,
            frame,
            &[0, 1],
            notes,
            |input, is_padded, data| {
                match reader(input, self.index).and_then(|mut page| {
                    chunks::read(&mut page, &self.file, &layout, data, &mut is_damaged)
                }) {
                    Err(error @ TiffError::UnsupportedError(_)) => {
                        failure = problem(error);
                        false
                    }
                    // Chunks are written in place, so those before an error stand.
                    result => result.is_ok() || is_padded,
                }
            },
        );
        notes.extend((is_damaged && notes.len() == earlier_notes).then_some(Note::Damaged));
        let stored = Stored {
            size: self.size,
            color,
            layout: &layout,
            extra: extra.first().copied(),
            palette: self.palette.as_ref(),
        };
        let (data, format) = stored.into_pixels(data.ok_or(failure)?, notes)?;
        Ok(pixels::scale_frame(
            &data, format, self.size, window, size, notes,
        ))
    }
}
