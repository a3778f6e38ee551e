//! GIF, still or animated.

use gif::{ColorOutput, DecodeOptions, DisposalMethod, MemoryLimit};
use shared::limits;
use shared::types::Region;

use super::animation::{Animation, Frames};
use super::canvas::{Canvas, Disposal, Placement};
use super::{Header, Opened, Paging};
use crate::format::Format;
use crate::geometry::{Area, size};
use crate::lanes::padded;
use crate::note::Note;
use crate::pixels::{Colour, MISSING, differ};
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
            Ok(Some(_)) if pages <= limits::PAGES => {}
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
        Some(Box::new(GifFrames(self::reader(file, false)?)))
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
    options.set_color_output(ColorOutput::Indexed);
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

struct GifFrames<'a>(gif::Decoder<&'a [u8]>);

impl Frames for GifFrames<'_> {
    fn draw_next(&mut self, canvas: &mut Canvas, notes: &mut Vec<Note>) -> bool {
        /// Most of a recording's frame is transparent, which is skipped this many pixels at a time.
        const RUN: usize = 64;

        let Ok(Some(frame)) = self.0.next_frame_info() else {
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
        let (is_interlaced, transparent) = (frame.interlaced, frame.transparent);
        let mut palette = [[0, 0, 0, u8::MAX]; 256];
        for (entry, &[r, g, b]) in palette
            .iter_mut()
            .zip(self.0.palette().unwrap_or_default().as_chunks().0)
        {
            *entry = [r, g, b, u8::MAX];
        }
        if let Some(index) = transparent {
            palette[usize::from(index)] = [0; 4];
        }
        let clear = transparent.map(|index| [index; RUN]);

        canvas.begin(&placement);
        let Region {
            x,
            y,
            width,
            height,
        } = placement.region;
        let passes: &[_] = if is_interlaced {
            &[(0, 8), (4, 8), (2, 4), (1, 2)]
        } else {
            &[(0, 1)]
        };
        let rows = passes
            .iter()
            .flat_map(|&(first, step)| (y + first..y + height).step_by(step));
        let (mut indices, mut decoded) = (vec![0; width as usize], 0);
        let mut colours = [[0; 4]; RUN];
        for (count, y) in (0..).zip(rows) {
            if decoded < count || !self.0.fill_buffer(&mut indices).unwrap_or(false) {
                let grey = [MISSING, MISSING, MISSING, u8::MAX];
                canvas.paint(x, y, &vec![grey; indices.len()], false);
                continue;
            }
            decoded += 1;
            for (x, run) in (x..).step_by(RUN).zip(indices.chunks(RUN)) {
                if clear.is_none_or(|clear| differ(run, &clear[..run.len()])) {
                    // In batches, so that the loop is unrolled.
                    for (to, from) in colours.as_chunks_mut().0.iter_mut().zip(run.chunks(16)) {
                        *to = padded::<16>(from).map(|index| palette[usize::from(index)]);
                    }
                    canvas.paint(x, y, &colours[..run.len()], true);
                }
            }
        }
        notes.extend((decoded < height).then_some(Note::MissingRows {
            decoded,
            total: height,
        }));
        decoded > 0 || placement.region.area() == 0
    }
}
