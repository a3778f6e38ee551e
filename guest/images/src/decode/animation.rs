//! Plays an animation up to the frame that is wanted.

use shared::types::{Region, Size};

use super::Decoder;
use super::canvas::Canvas;
use crate::format::Format;
use crate::geometry::Area;
use crate::note::Note;
use crate::pixels::{self, Model, Pixels, RowFormat, Sample};
use crate::problem::{Problem, Result};

/// The frames of one animation, in order.
pub trait Frames {
    /// Draws the next frame, and says whether any of it decoded.
    fn draw_next(&mut self, canvas: &mut Canvas, notes: &mut Vec<Note>) -> bool;
}

pub struct Animation<'a> {
    pub format: Format,
    pub size: Size,
    /// The frame that is wanted, counted from 0.
    pub index: u32,
    pub rewind: Box<dyn Fn() -> Option<Box<dyn Frames + 'a>> + 'a>,
}

impl Decoder for Animation<'_> {
    fn decode(&self, window: Region, size: Size, notes: &mut Vec<Note>) -> Result<Pixels> {
        let mut player = self
            .play()
            .ok_or_else(|| Problem::bad_header(self.format))?;
        if !(0..=self.index).all(|_| player.advance(notes)) {
            return Err(Problem::no_pixels(self.format));
        }
        Ok(player.pixels(window, size))
    }

    /// The canvas, what a disposal puts back, and a frame in two forms.
    fn held_bytes(&self, _: Region, _: Size) -> Option<u64> {
        Some(self.size.area() * 16)
    }

    fn is_sound(&self) -> bool {
        self.format == Format::Gif && super::decodes_whole_and_opaque(self, self.size)
    }

    fn play(&self) -> Option<Player<'_>> {
        Some(Player {
            frames: (self.rewind)()?,
            canvas: Canvas::new(self.size),
        })
    }
}

pub struct Player<'a> {
    frames: Box<dyn Frames + 'a>,
    pub canvas: Canvas,
}

impl Player<'_> {
    /// Shows the next frame, and says whether there was one.
    pub fn advance(&mut self, notes: &mut Vec<Note>) -> bool {
        self.frames.draw_next(&mut self.canvas, notes)
    }

    pub fn pixels(&self, window: Region, size: Size) -> Pixels {
        let rows = RowFormat {
            model: Model::Rgba,
            sample: Sample::U8,
        };
        let Canvas {
            pixels,
            size: source,
            ..
        } = &self.canvas;
        pixels::scale_frame(
            pixels.as_flattened(),
            rows,
            *source,
            window,
            size,
            &mut Vec::new(),
        )
    }
}
