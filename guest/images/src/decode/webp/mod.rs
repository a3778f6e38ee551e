//! WebP: lossy or lossless, still or animated.

mod lossless;
mod lossy;
mod vp8;

use std::io::Cursor;

use image_webp::WebPDecoder;
use shared::types::{Region, Size};

use super::animation::{Animation, Frames};
use super::canvas::{Canvas, Disposal, Placement};
use super::{Decoder, Header, Opened, Paging, exif};
use crate::format::Format;
use crate::geometry::{Area, size};
use crate::note::Note;
use crate::pixels::{self, Colour, Model, Pixels, RowFormat, Sample};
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

/// The coded pixels of a still file or of one frame.
#[derive(Clone, Copy)]
enum Coded<'a> {
    Lossless {
        chunk: &'a [u8],
        is_whole: bool,
    },
    Lossy {
        chunk: &'a [u8],
        alpha: Option<&'a [u8]>,
    },
}

impl<'a> Coded<'a> {
    fn find(data: &'a [u8]) -> Option<Self> {
        let mut alpha = None;
        for (name, chunk, is_whole) in chunks(data) {
            match name {
                b"ALPH" => alpha = Some(chunk),
                b"VP8 " => return Some(Self::Lossy { chunk, alpha }),
                b"VP8L" => return Some(Self::Lossless { chunk, is_whole }),
                _ => {}
            }
        }
        None
    }

    fn rgba(self, size: Size, notes: &mut Vec<Note>) -> Option<Vec<u8>> {
        match self {
            Self::Lossless { chunk, is_whole } => lossless::decode(chunk, is_whole, size, notes),
            Self::Lossy { chunk, alpha } => lossy::rgba(chunk, alpha, size, notes),
        }
    }
}

struct Still<'a> {
    chunks: &'a [u8],
    size: Size,
}

impl Decoder for Still<'_> {
    fn held_bytes(&self, _: Region, _: Size) -> Option<u64> {
        let pixel_bytes = match Coded::find(self.chunks)? {
            Coded::Lossy { alpha: None, .. } => 2,
            _ => 14,
        };
        Some(self.size.area() * pixel_bytes + self.chunks.len() as u64)
    }

    fn is_sound(&self) -> bool {
        chunks(self.chunks).all(|(.., whole)| whole)
            && super::decodes_whole_and_opaque(self, self.size)
    }

    fn decode(&self, window: Region, size: Size, notes: &mut Vec<Note>) -> Result<Pixels> {
        let source = self.size;
        let pixels = Coded::find(self.chunks).and_then(|coded| match coded {
            Coded::Lossy { chunk, alpha: None } => {
                lossy::planes(chunk, source, window, size, notes).map(Pixels::Planar)
            }
            _ => {
                let rgba = coded.rgba(source, notes)?;
                let rows = RowFormat {
                    model: Model::Rgba,
                    sample: Sample::U8,
                };
                Some(pixels::scale_frame(
                    &rgba, rows, source, window, size, notes,
                ))
            }
        });
        pixels.ok_or_else(|| Problem::no_pixels(Format::Webp))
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
            && Coded::find(data)
                .and_then(|coded| coded.rgba(placement.region.size(), notes))
                .map(|rgba| canvas.draw(&placement, rgba.as_chunks().0))
                .is_some()
    }
}
