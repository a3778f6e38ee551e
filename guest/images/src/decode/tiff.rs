//! TIFF and BigTIFF, page by page.

use std::borrow::Cow;
use std::io::{Cursor, Read, Seek};

use shared::types::{Region, Size};
use tiff::decoder::{BufferLayoutPreference, Limits};
use tiff::tags::{ByteOrder, SampleFormat, Tag};
use tiff::{ColorType, TiffError};

use super::salvage::{self, Frame};
use super::{Decoder, Header, Opened};
use crate::format::Format;
use crate::geometry::{Orientation, size};
use crate::note::Note;
use crate::pixels::{self, Colour, Model, Palette, Pixels, RowFormat, Sample};
use crate::problem::{Problem, Result};

const BLACK_IS_ZERO: u16 = 1;
const PALETTE: u16 = 3;
const ASSOCIATED_ALPHA: u16 = 1;
const UNASSOCIATED_ALPHA: u16 = 2;

struct Tiff<'a> {
    file: Cow<'a, [u8]>,
    index: usize,
    size: Size,
    palette: Option<Palette>,
}

fn reader<R: Read + Seek>(input: R, index: usize) -> Result<tiff::decoder::Decoder<R>, TiffError> {
    let mut limits = Limits::default();
    limits.decoding_buffer_size = usize::MAX;
    limits.intermediate_buffer_size = usize::MAX;
    let mut reader = tiff::decoder::Decoder::new(input)?.with_limits(limits);
    if index > 0 {
        reader.seek_to_image(index)?;
    }
    Ok(reader)
}

fn problem(error: TiffError) -> Problem {
    match error {
        TiffError::UnsupportedError(_) => {
            Problem::unsupported("this TIFF's compression or colour model")
        }
        _ => Problem::bad_header(Format::Tiff),
    }
}

pub fn open(file: &[u8], index: u32) -> Result<Opened<'_>> {
    let mut counter = reader(Cursor::new(file), 0).map_err(problem)?;
    let mut pages = 1;
    let mut notes = Vec::new();
    while counter.more_images() && notes.is_empty() {
        match counter.next_image() {
            Ok(()) | Err(TiffError::UnsupportedError(_)) => pages += 1,
            Err(_) => notes.push(Note::DamagedTail),
        }
    }

    let index = if index < pages { index as usize } else { 0 };
    let mut page = reader(Cursor::new(file), index).map_err(problem)?;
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
        let bits = page.get_tag_unsigned(Tag::BitsPerSample).unwrap_or(1);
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
    fn decode(&self, window: Region, size: Size, notes: &mut Vec<Note>) -> Result<Pixels> {
        let source = self.size;
        let mut page = reader(Cursor::new(&*self.file), self.index).map_err(problem)?;
        let color = page.colortype().map_err(problem)?;
        let layout = page.image_buffer_layout().map_err(problem)?;
        let extra = page.get_tag_u16_vec(Tag::ExtraSamples).unwrap_or_default();

        let frame = Frame {
            bytes: layout.complete_len,
            rows: source.height as usize * layout.planes,
        };
        let unsupported = std::cell::Cell::new(None);
        let data = salvage::decode_or_salvage(&self.file, frame, &[0, 1], notes, |input, data| {
            let padded = input
                .seek(std::io::SeekFrom::End(0))
                .is_ok_and(|end| end > self.file.len() as u64);
            let _ = input.rewind();
            match reader(input, self.index).and_then(|mut page| page.read_image_bytes(data)) {
                Err(error @ TiffError::UnsupportedError(_)) => {
                    unsupported.set(Some(error));
                    false
                }
                // Strips are written in place, so those before an error stand.
                result => result.is_ok() || padded,
            }
        })
        .ok_or_else(|| {
            unsupported
                .take()
                .map_or_else(|| Problem::no_pixels(Format::Tiff), problem)
        })?;

        let (mut data, sample) = self.whole_samples(data, color, &layout)?;
        if layout.planes > 1 {
            data = pixels::interleave(&data, layout.planes, sample.bytes());
        }
        let channels =
            data.len() / (source.width as usize * source.height as usize * sample.bytes());
        let model = match (color, extra.first().copied()) {
            _ if let Some(palette) = &self.palette => palette.model(),
            (ColorType::RGB(_), _) => Model::Rgb,
            (ColorType::RGBA(_), Some(ASSOCIATED_ALPHA)) => Model::PremultipliedRgba,
            (ColorType::RGBA(_), _) => Model::Rgba,
            (ColorType::CMYK(_) | ColorType::CMYKA(_), _) => Model::Cmyk,
            (ColorType::YCbCr(8), _) => Model::Ycc,
            (ColorType::Multiband { .. }, Some(ASSOCIATED_ALPHA | UNASSOCIATED_ALPHA)) => {
                Model::GreyAlpha
            }
            (ColorType::Gray(_) | ColorType::Multiband { .. }, _) => Model::Grey,
            _ => return Err(Problem::unsupported("this TIFF's colour model")),
        };
        let format = RowFormat { model, sample };
        if channels > model.channels() {
            notes.push(Note::ExtraChannels {
                shown: model.channels(),
                total: channels,
            });
            let pixels = data.chunks_exact(channels * sample.bytes());
            data = pixels
                .flat_map(|pixel| &pixel[..format.pixel_bytes()])
                .copied()
                .collect();
        }
        if data.len() != format.frame_bytes(source) {
            return Err(Problem::unsupported("this TIFF's layout of samples"));
        }
        Ok(pixels::scale_frame(
            &data, format, source, window, size, notes,
        ))
    }
}

impl Tiff<'_> {
    /// Widens packed bits, looks up the palette, and makes floats of the rarer kinds of number.
    fn whole_samples(
        &self,
        data: Vec<u8>,
        color: ColorType,
        layout: &BufferLayoutPreference,
    ) -> Result<(Vec<u8>, Sample)> {
        fn floats<const N: usize>(data: &[u8], read: fn([u8; N]) -> f32) -> (Vec<u8>, Sample) {
            let numbers = data.as_chunks().0.iter();
            (
                numbers
                    .flat_map(|&bytes| read(bytes).to_ne_bytes())
                    .collect(),
                Sample::F32,
            )
        }
        let bits = usize::from(color.bit_depth());
        Ok(match (layout.sample_format, bits) {
            (SampleFormat::Uint, 1 | 2 | 4 | 8) if bits < 8 || self.palette.is_some() => {
                let per_row =
                    self.size.width as usize * usize::from(color.num_samples()) / layout.planes;
                let greys = Palette::greys(bits, None);
                let mut samples = Vec::new();
                for row in data.chunks_exact((per_row * bits).div_ceil(8)) {
                    self.palette
                        .as_ref()
                        .unwrap_or(&greys)
                        .look_up(row, per_row, &mut samples);
                }
                (samples, Sample::U8)
            }
            (SampleFormat::Uint, 8) => (data, Sample::U8),
            (SampleFormat::Uint, 16) => (data, Sample::U16),
            (SampleFormat::IEEEFP, 32) => (data, Sample::F32),
            (SampleFormat::Uint, 32) => floats(&data, |n| u32::from_ne_bytes(n) as f32),
            (SampleFormat::Uint, 64) => floats(&data, |n| u64::from_ne_bytes(n) as f32),
            (SampleFormat::Int, 8) => floats(&data, |n| i8::from_ne_bytes(n).into()),
            (SampleFormat::Int, 16) => floats(&data, |n| i16::from_ne_bytes(n).into()),
            (SampleFormat::Int, 32) => floats(&data, |n| i32::from_ne_bytes(n) as f32),
            (SampleFormat::Int, 64) => floats(&data, |n| i64::from_ne_bytes(n) as f32),
            (SampleFormat::IEEEFP, 16) => floats(&data, |n| half::f16::from_ne_bytes(n).into()),
            (SampleFormat::IEEEFP, 64) => floats(&data, |n| f64::from_ne_bytes(n) as f32),
            _ => {
                return Err(Problem::unsupported(&format!(
                    "TIFF with {bits}-bit samples"
                )));
            }
        })
    }
}
