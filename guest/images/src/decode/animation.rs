//! Plays an animation up to the frame that is wanted.

use shared::types::{Region, Size};

use super::Decoder;
use crate::describe::Note;
use crate::format::Format;
use crate::geometry::{Area, clamp};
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
        let mut frames = (self.rewind)().ok_or_else(|| Problem::bad_header(self.format))?;
        let mut canvas = Canvas::new(self.size);
        if !(0..=self.index).all(|_| frames.draw_next(&mut canvas, notes)) {
            return Err(Problem::no_pixels(self.format));
        }
        let rows = RowFormat {
            model: Model::Rgba,
            sample: Sample::U8,
        };
        Ok(pixels::scale_frame(
            canvas.pixels.as_flattened(),
            rows,
            canvas.size,
            window,
            size,
            notes,
        ))
    }
}

/// What becomes of a frame's rectangle before the next frame is drawn.
#[derive(Clone, Copy, PartialEq)]
pub enum Disposal {
    Keep,
    Clear,
    Restore,
}

/// Where and how a frame is drawn.
pub struct Placement {
    pub region: Region,
    /// Whether the canvas shows through the frame's transparent pixels.
    pub blend: bool,
    pub disposal: Disposal,
}

/// Straight RGBA. It starts clear, as it does in browsers.
pub struct Canvas {
    size: Size,
    pixels: Vec<[u8; 4]>,
    /// What the last frame's disposal puts back.
    undo: Option<(Region, Vec<[u8; 4]>)>,
}

impl Canvas {
    fn new(size: Size) -> Self {
        Self {
            size,
            pixels: vec![[0; 4]; size.area() as usize],
            undo: None,
        }
    }

    /// Draws `frame`, which holds the rows of `placement.region`, or the first of them.
    pub fn draw(&mut self, placement: &Placement, frame: &[[u8; 4]]) {
        if let Some((region, saved)) = self.undo.take() {
            for (row, saved) in self.rows(region).zip(saved.chunks(region.width as usize)) {
                row.copy_from_slice(saved);
            }
        }
        let Some(region) = clamp(placement.region, self.size) else {
            return;
        };
        self.undo = match placement.disposal {
            Disposal::Keep => None,
            Disposal::Clear => Some(vec![[0; 4]; region.area() as usize]),
            Disposal::Restore => Some(self.rows(region).flat_map(|row| &*row).copied().collect()),
        }
        .map(|saved| (region, saved));

        for (row, new) in self
            .rows(region)
            .zip(frame.chunks(placement.region.width as usize))
        {
            for (pixel, &new) in row.iter_mut().zip(new) {
                *pixel = if placement.blend {
                    over(new, *pixel)
                } else {
                    new
                };
            }
        }
    }

    fn rows(&mut self, region: Region) -> impl Iterator<Item = &mut [[u8; 4]]> {
        self.pixels
            .chunks_exact_mut(self.size.width as usize)
            .skip(region.y as usize)
            .take(region.height as usize)
            .map(move |row| &mut row[region.x as usize..][..region.width as usize])
    }
}

fn over(top: [u8; 4], under: [u8; 4]) -> [u8; 4] {
    match top[3] {
        u8::MAX => top,
        0 => under,
        alpha => {
            let top_weight = u32::from(alpha) * 255;
            let under_weight = u32::from(under[3]) * u32::from(255 - alpha);
            let total = top_weight + under_weight;
            let mix = |c: usize| {
                let sum = u32::from(top[c]) * top_weight + u32::from(under[c]) * under_weight;
                ((sum + total / 2) / total) as u8
            };
            [mix(0), mix(1), mix(2), ((total + 127) / 255) as u8]
        }
    }
}
