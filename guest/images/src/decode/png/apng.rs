//! The frames of an animated PNG.

use png::{BlendOp, ColorType, DisposeOp, Transformations};
use shared::types::Region;

use super::chunks::chunks;
use super::{Reader, reader};
use crate::decode::animation::{Animation, Frames};
use crate::decode::canvas::{Canvas, Disposal, Placement};
use crate::decode::{Header, Opened, Paging};
use crate::format::Format;
use crate::geometry::Area;
use crate::note::Note;

/// The frames that are both declared and there.
pub fn frame_count(file: &[u8], info: &png::Info) -> u32 {
    info.animation_control.map_or(0, |control| {
        let present = chunks(file).filter(|chunk| chunk.name == b"fcTL").count();
        control.num_frames.min(present as u32)
    })
}

pub fn open(file: &[u8], mut header: Header, frames: u32, index: u32) -> Opened<'_> {
    header.pages = frames;
    header.paging = Paging::Frames;
    let intact = chunks(file).any(|chunk| chunk.name == b"IEND");
    header.notes.extend((!intact).then_some(Note::DamagedTail));
    let rewind = Box::new(move || -> Option<Box<dyn Frames>> {
        let mut reader = reader(file, Transformations::ALPHA | Transformations::STRIP_16).ok()?;
        let mut buffer = vec![0; reader.output_buffer_size()?];
        // An image without frame control is only a stand-in for viewers that cannot animate.
        if reader.info().frame_control.is_none() {
            reader.next_frame(&mut buffer).ok()?;
        }
        Some(Box::new(ApngFrames { reader, buffer }))
    });
    Opened::new(
        Animation {
            format: Format::Png,
            size: header.size,
            index,
            rewind,
        },
        header,
    )
}

struct ApngFrames<'a> {
    reader: Reader<'a>,
    buffer: Vec<u8>,
}

impl Frames for ApngFrames<'_> {
    fn draw_next(&mut self, canvas: &mut Canvas, _: &mut Vec<Note>) -> bool {
        let decoded = self.reader.next_frame(&mut self.buffer);
        let (Ok(output), Some(control)) = (decoded, self.reader.info().frame_control) else {
            return false;
        };
        let placement = Placement {
            region: Region {
                x: control.x_offset,
                y: control.y_offset,
                width: control.width,
                height: control.height,
            },
            milliseconds: u32::from(control.delay_num) * 1000
                / match control.delay_den {
                    0 => 100,
                    den => u32::from(den),
                },
            blend: control.blend_op == BlendOp::Over,
            disposal: match control.dispose_op {
                DisposeOp::None => Disposal::Keep,
                DisposeOp::Background => Disposal::Clear,
                DisposeOp::Previous => Disposal::Restore,
            },
        };
        let count = placement.region.area() as usize;
        if output.color_type == ColorType::GrayscaleAlpha {
            let grey = &self.buffer.as_chunks().0[..count];
            let rgba: Vec<_> = grey
                .iter()
                .map(|&[grey, alpha]| [grey, grey, grey, alpha])
                .collect();
            canvas.draw(&placement, &rgba);
        } else {
            canvas.draw(&placement, &self.buffer.as_chunks().0[..count]);
        }
        true
    }
}
