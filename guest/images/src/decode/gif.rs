//! GIF, still or animated.

use gif::{ColorOutput, DecodeOptions, DisposalMethod, MemoryLimit};
use shared::types::Region;

use super::animation::{Animation, Frames};
use super::canvas::{Canvas, Disposal, Placement};
use super::{Header, Opened, Paging};
use crate::format::Format;
use crate::geometry::{Area, size};
use crate::note::Note;
use crate::pixels::{Colour, MISSING};
use crate::problem::{Problem, Result};

pub fn open(file: &[u8], index: u32) -> Result<Opened<'_>> {
    let mut reader = reader(file, true).ok_or_else(|| Problem::bad_header(Format::Gif))?;
    let mut canvas = size(reader.width().into(), reader.height().into());
    let mut pages = 0;
    let intact = loop {
        match reader.next_frame_info() {
            // Browsers grow the canvas to hold the first frame.
            Ok(Some(frame)) if pages == 0 => {
                let region = region_of(frame);
                canvas.width = canvas.width.max(region.x + region.width);
                canvas.height = canvas.height.max(region.y + region.height);
            }
            Ok(Some(_)) => {}
            end => break end.is_ok(),
        }
        pages += 1;
    };
    if pages == 0 {
        return Err(Problem::no_pixels(Format::Gif));
    }
    let header = Header {
        colour: reader.icc_profile().map(|icc| Colour::Icc(icc.to_vec())),
        pages,
        paging: Paging::Frames,
        has_location: reader.xmp_metadata().is_some_and(super::exif::has_location),
        notes: Vec::from_iter((!intact).then_some(Note::DamagedTail)),
        ..Header::plain(canvas)
    };
    let rewind = Box::new(move || -> Option<Box<dyn Frames>> {
        Some(Box::new(GifFrames {
            reader: self::reader(file, false)?,
            max_pixels: canvas.area() * 4,
        }))
    });
    Ok(Opened::new(
        Animation {
            format: Format::Gif,
            size: header.size,
            index,
            rewind,
        },
        header,
    ))
}

fn reader(file: &[u8], skip_pixels: bool) -> Option<gif::Decoder<&[u8]>> {
    let mut options = DecodeOptions::new();
    options.set_color_output(ColorOutput::RGBA);
    options.set_memory_limit(MemoryLimit::Unlimited);
    options.skip_frame_decoding(skip_pixels);
    options.allow_unknown_blocks(true);
    options.read_info(file).ok()
}

fn region_of(frame: &gif::Frame) -> Region {
    let [x, y, width, height] = [frame.left, frame.top, frame.width, frame.height].map(u32::from);
    Region {
        x,
        y,
        width,
        height,
    }
}

struct GifFrames<'a> {
    reader: gif::Decoder<&'a [u8]>,
    /// A frame may overhang the canvas, which alone was checked against the limit.
    max_pixels: u64,
}

impl Frames for GifFrames<'_> {
    fn draw_next(&mut self, canvas: &mut Canvas, notes: &mut Vec<Note>) -> bool {
        /// No GIF pixel is half transparent, so this marks those that were not decoded.
        const UNTOUCHED: [u8; 4] = [0, 0, 0, 1];

        let Ok(Some(frame)) = self.reader.next_frame_info() else {
            return false;
        };
        let placement = Placement {
            region: region_of(frame),
            milliseconds: u32::from(frame.delay) * 10,
            blend: true,
            disposal: match frame.dispose {
                DisposalMethod::Any | DisposalMethod::Keep => Disposal::Keep,
                DisposalMethod::Background => Disposal::Clear,
                DisposalMethod::Previous => Disposal::Restore,
            },
        };
        if placement.region.area() > self.max_pixels {
            return false;
        }
        let mut pixels = vec![UNTOUCHED; placement.region.area() as usize];
        if self
            .reader
            .read_into_buffer(pixels.as_flattened_mut())
            .is_err()
        {
            if pixels.first().is_none_or(|&pixel| pixel == UNTOUCHED) {
                return false;
            }
            notes.push(Note::Damaged);
        }
        for pixel in pixels.iter_mut().filter(|pixel| **pixel == UNTOUCHED) {
            *pixel = [MISSING, MISSING, MISSING, u8::MAX];
        }
        canvas.draw(&placement, &pixels);
        true
    }
}
