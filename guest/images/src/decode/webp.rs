//! WebP: lossy or lossless, still or animated.

use std::io::Cursor;

use image_webp::WebPDecoder;
use image_webp::vp8::Vp8Decoder;
use shared::types::{Region, Size};

use super::animation::{Animation, Frames};
use super::canvas::{Canvas, Disposal, Placement};
use super::salvage::{self, Frame};
use super::{Decoder, Header, Opened, Paging, exif};
use crate::format::Format;
use crate::geometry::{Area, size};
use crate::note::Note;
use crate::pixels::{self, Colour, Model, Pixels, Plane, PlaneModel, Planes, RowFormat, Sample};
use crate::problem::{Problem, Result};

const RIFF_HEADER_BYTES: usize = 12;
const FRAME_HEADER_BYTES: usize = 16;

/// The chunks in `data`. The last may be cut short, which the flag tells.
fn chunks(mut data: &[u8]) -> impl Iterator<Item = (&[u8; 4], &[u8], bool)> + Clone {
    std::iter::from_fn(move || {
        let (name, rest) = data.split_first_chunk::<4>()?;
        let (length, rest) = rest.split_first_chunk::<4>()?;
        let length = u32::from_le_bytes(*length) as usize;
        data = rest
            .get(length.saturating_add(length & 1)..)
            .unwrap_or_default();
        Some((name, &rest[..length.min(rest.len())], length <= rest.len()))
    })
}

fn u24(bytes: &[u8]) -> u32 {
    u32::from_le_bytes([bytes[0], bytes[1], bytes[2], 0])
}

pub fn open(file: &[u8], index: u32) -> Result<Opened<'_>> {
    let chunks = chunks(&file[RIFF_HEADER_BYTES..]);
    let find = |wanted: &[u8; 4]| chunks.clone().find(|(name, ..)| *name == wanted);
    let canvas = match find(b"VP8X") {
        Some((_, data @ [_, _, _, _, _, _, _, _, _, _, ..], _)) => {
            size(u24(&data[4..]) + 1, u24(&data[7..]) + 1)
        }
        _ => {
            let decoder = WebPDecoder::new(Cursor::new(file));
            let (width, height) = decoder
                .map_err(|_| Problem::bad_header(Format::Webp))?
                .dimensions();
            size(width, height)
        }
    };
    let mut header = Header {
        orientation: exif::orientation(find(b"EXIF").map(|(_, data, _)| data)),
        colour: find(b"ICCP").map(|(_, data, _)| Colour::Icc(data.to_vec())),
        has_location: chunks
            .clone()
            .any(|(name, data, _)| matches!(name, b"EXIF" | b"XMP ") && exif::has_location(data)),
        ..Header::plain(canvas)
    };
    if find(b"ANMF").is_none() {
        return Ok(Opened::new(
            Still {
                chunks: &file[RIFF_HEADER_BYTES..],
                size: canvas,
            },
            header,
        ));
    }

    let frames = chunks
        .clone()
        .filter(|(name, ..)| *name == b"ANMF")
        .map(|(_, data, _)| data);
    header.pages = frames.clone().count() as u32;
    header.paging = Paging::Frames;
    let declared = u32::from_le_bytes([file[4], file[5], file[6], file[7]]);
    header
        .notes
        .extend((declared as usize > file.len()).then_some(Note::DamagedTail));
    let rewind = Box::new(move || -> Option<Box<dyn Frames>> {
        Some(Box::new(WebpFrames {
            frames: frames.clone(),
            canvas,
        }))
    });
    Ok(Opened::new(
        Animation {
            format: Format::Webp,
            size: header.size,
            index,
            rewind,
        },
        header,
    ))
}

/// Decodes the image in `data`, the chunks of a still file or of one frame, to RGBA.
///
/// They are wrapped as a file of their own, so that the library neither trips over metadata that
/// a cut lost nor composites frames itself.
fn decode_rgba(data: &[u8], size: Size, notes: &mut Vec<Note>) -> Option<Vec<u8>> {
    const HAS_ALPHA: u8 = 0x10;
    let image: Vec<_> = chunks(data)
        .filter(|(name, ..)| matches!(*name, b"ALPH" | b"VP8 " | b"VP8L"))
        .collect();
    let has_alpha = image.iter().any(|(name, ..)| *name != b"VP8 ");
    let mut file = b"RIFF\0\0\0\0WEBPVP8X\x0a\0\0\0".to_vec();
    file.extend([if has_alpha { HAS_ALPHA } else { 0 }, 0, 0, 0]);
    file.extend(&(size.width - 1).to_le_bytes()[..3]);
    file.extend(&(size.height - 1).to_le_bytes()[..3]);
    let mut missing = 0;
    for &(name, body, whole) in &image {
        // Room for the filler that stands in for a lost end.
        missing = if whole { 0 } else { size.area() as usize * 2 };
        file.extend(name);
        file.extend(((body.len() + missing) as u32).to_le_bytes());
        file.extend(body);
        file.extend((whole && body.len() % 2 == 1).then_some(0));
    }
    let length = (file.len() + missing - 8) as u32;
    file[4..8].copy_from_slice(&length.to_le_bytes());

    let frame = Frame {
        bytes: size.area() as usize * 4,
        rows: size.height as usize,
    };
    salvage::decode_or_salvage(
        &file,
        frame,
        &[0, 0x55, 0x33, 0xaa, 0x0f],
        notes,
        |input, is_padded, rgba| {
            let Some(mut decoder) = WebPDecoder::new(input)
                .ok()
                .filter(|_| is_padded || missing == 0)
            else {
                return false;
            };
            if has_alpha {
                return decoder.read_image(rgba).is_ok();
            }
            let mut rgb = vec![0; rgba.len() / 4 * 3];
            let decoded = decoder.read_image(&mut rgb).is_ok();
            for (rgba, &[r, g, b]) in rgba.as_chunks_mut().0.iter_mut().zip(rgb.as_chunks().0) {
                *rgba = [r, g, b, u8::MAX];
            }
            decoded
        },
    )
}

struct Still<'a> {
    chunks: &'a [u8],
    size: Size,
}

impl Still<'_> {
    /// An intact, opaque, lossy image stays in the planes that it is coded in.
    fn planes(&self, window: Region, size: Size) -> Option<Planes> {
        let (name, data, whole) =
            chunks(self.chunks).find(|(name, ..)| matches!(*name, b"ALPH" | b"VP8 "))?;
        let side = |at: usize| {
            Some(u32::from(
                u16::from_le_bytes(*data.get(at..)?.first_chunk()?) & 0x3fff,
            ))
        };
        let source = self.size;
        if name != b"VP8 " || !whole || (side(6)?, side(8)?) != (source.width, source.height) {
            return None;
        }
        let frame = Vp8Decoder::decode_frame(data).ok()?;
        let stride = source.width.next_multiple_of(16) as usize;
        let planes = [(frame.ybuf, 1), (frame.ubuf, 2), (frame.vbuf, 2)].map(|(data, step)| {
            let scale = 1.0 / step as f64;
            Plane::new(data, stride / step, (0, 0), (scale, scale), source, window)
        });
        Some(Planes {
            model: PlaneModel::VideoYcc,
            planes: planes.into(),
            size,
        })
    }
}

impl Decoder for Still<'_> {
    fn held_bytes(&self, _: Region, _: Size) -> Option<u64> {
        let is_planar =
            chunks(self.chunks).all(|(name, _, whole)| whole && !matches!(name, b"ALPH" | b"VP8L"));
        Some(self.size.area() * if is_planar { 2 } else { 14 } + self.chunks.len() as u64)
    }

    fn is_sound(&self) -> bool {
        chunks(self.chunks).all(|(.., whole)| whole)
            && super::decodes_whole_and_opaque(self, self.size)
    }

    fn decode(&self, window: Region, size: Size, notes: &mut Vec<Note>) -> Result<Pixels> {
        if let Some(planes) = self.planes(window, size) {
            return Ok(Pixels::Planar(planes));
        }
        let source = self.size;
        let data = decode_rgba(self.chunks, source, notes)
            .ok_or_else(|| Problem::no_pixels(Format::Webp))?;
        let rows = RowFormat {
            model: Model::Rgba,
            sample: Sample::U8,
        };
        Ok(pixels::scale_frame(
            &data, rows, source, window, size, notes,
        ))
    }
}

struct WebpFrames<I> {
    frames: I,
    canvas: Size,
}

impl<'a, I: Iterator<Item = &'a [u8]>> Frames for WebpFrames<I> {
    fn draw_next(&mut self, canvas: &mut Canvas, notes: &mut Vec<Note>) -> bool {
        let Some((head, data)) = self
            .frames
            .next()
            .and_then(<[u8]>::split_first_chunk::<FRAME_HEADER_BYTES>)
        else {
            return false;
        };
        let placement = Placement {
            region: Region {
                x: u24(head) * 2,
                y: u24(&head[3..]) * 2,
                width: u24(&head[6..]) + 1,
                height: u24(&head[9..]) + 1,
            },
            milliseconds: u24(&head[12..]),
            blend: head[15] & 2 == 0,
            disposal: if head[15] & 1 == 0 {
                Disposal::Keep
            } else {
                Disposal::Clear
            },
        };
        placement.region.area() <= self.canvas.area()
            && decode_rgba(data, placement.region.size(), notes)
                .map(|rgba| canvas.draw(&placement, rgba.as_chunks().0))
                .is_some()
    }
}
