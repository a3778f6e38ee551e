//! Interleaved 8-bit pixels, and the steps that move them.

use shared::types::{Region, Size};
use wide::u8x16;

use super::channels::{self, OPAQUE};
use super::orient::orient;
use super::scale::Scaler;
use crate::geometry::{Area, Orientation, size};
use crate::lanes::{load, padded, table};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Layout {
    Grey,
    Rgb,
    /// Premultiplied, so that the colour of a clear pixel never bleeds into its neighbours.
    Rgba,
    /// 255 is full ink.
    Cmyk,
}

impl Layout {
    pub fn channels(self) -> usize {
        match self {
            Self::Grey => 1,
            Self::Rgb => 3,
            Self::Rgba | Self::Cmyk => 4,
        }
    }
}

#[derive(Clone)]
pub struct Bitmap {
    pub size: Size,
    pub layout: Layout,
    pub data: Vec<u8>,
}

impl Bitmap {
    pub fn stride(&self) -> usize {
        self.size.width as usize * self.layout.channels()
    }

    pub fn rows(&self) -> std::slice::ChunksExact<'_, u8> {
        self.data.chunks_exact(self.stride())
    }

    pub fn oriented(mut self, orientation: Orientation) -> Self {
        if orientation.is_upright() {
            return self;
        }
        self.data = match self.layout.channels() {
            1 => orient::<1>(&self.data, self.size, orientation),
            3 => orient::<3>(&self.data, self.size, orientation),
            _ => orient::<4>(&self.data, self.size, orientation),
        };
        self.size = orientation.turn(self.size);
        self
    }

    pub fn is_grey(&self) -> bool {
        /// Of sixteen pixels, the samples that have a next one in their own pixel.
        const PAIRED: [u8; 48] = table!(at < 48 => if at % 3 < 2 { 255 } else { 0 });
        let (blocks, rest) = self.data.as_chunks::<48>();
        let is_neutral = |block: &[u8; 48]| {
            let tint = |at| (load(block, at) ^ load(block, at + 1)) & load(&PAIRED, at);
            tint(0) | tint(16) | tint(31) == u8x16::ZERO
        };
        self.layout == Layout::Grey
            || self.layout == Layout::Rgb && blocks.iter().chain([&padded(rest)]).all(is_neutral)
    }

    /// With one channel, if the three say the same.
    pub fn narrowed(self) -> Self {
        if self.layout != Layout::Rgb || !self.is_grey() {
            return self;
        }
        Self {
            size: self.size,
            layout: Layout::Grey,
            data: channels::plane::<3>(&self.data, 0),
        }
    }

    /// RGB as opaque RGBA. Other layouts stay as they are.
    pub fn add_alpha(&mut self) {
        if self.layout == Layout::Rgb {
            let mut rgba = Vec::with_capacity(self.size.area() as usize * 4);
            channels::pick::<3, 4>(&self.data, [0, 1, 2, OPAQUE], &mut rgba);
            (self.data, self.layout) = (rgba, Layout::Rgba);
        }
    }

    pub fn cropped(&self, part: Region) -> Self {
        let channels = self.layout.channels();
        let rows = self.rows().skip(part.y as usize).take(part.height as usize);
        let rows: Vec<_> = rows
            .map(|row| &row[part.x as usize * channels..][..part.width as usize * channels])
            .collect();
        Self {
            size: part.size(),
            layout: self.layout,
            data: rows.concat(),
        }
    }

    pub fn scaled(&self, size: Size) -> Self {
        let mut scaler = Scaler::new(self.layout, self.size, size, false);
        self.rows().for_each(|row| scaler.push(row));
        scaler.finish()
    }

    /// Copies `other`, which has the same layout, with its top left corner at `x`, `y`.
    pub fn paste(&mut self, other: &Self, x: u32, y: u32) {
        let (stride, left) = (self.stride(), x as usize * self.layout.channels());
        for (to, from) in self
            .data
            .chunks_exact_mut(stride)
            .skip(y as usize)
            .zip(other.rows())
        {
            to[left..][..from.len()].copy_from_slice(from);
        }
    }

    /// Each pixel becomes a square of `factor` pixels a side.
    pub fn repeated(self, factor: u32) -> Self {
        if factor == 1 {
            return self;
        }
        let mut data = Vec::with_capacity(self.data.len() * (factor * factor) as usize);
        for row in self.rows() {
            let start = data.len();
            for pixel in row.chunks_exact(self.layout.channels()) {
                (0..factor).for_each(|_| data.extend_from_slice(pixel));
            }
            let end = data.len();
            (1..factor).for_each(|_| data.extend_from_within(start..end));
        }
        Self {
            size: size(self.size.width * factor, self.size.height * factor),
            data,
            ..self
        }
    }

    /// Extends the right and the bottom with `grey`, which leaves coordinates as they are.
    pub fn padded(self, canvas: Size, grey: u8) -> Self {
        if canvas == self.size {
            return self;
        }
        let data = vec![grey; canvas.area() as usize * self.layout.channels()];
        let mut padded = Self {
            size: canvas,
            layout: self.layout,
            data,
        };
        padded.paste(&self, 0, 0);
        padded
    }
}

/// The whole number by which `source` grows to `enlarged`, if there is one.
pub fn whole_factor(source: Size, enlarged: Size) -> Option<u32> {
    let factor = enlarged.width / source.width;
    (Some(enlarged.width) == source.width.checked_mul(factor)
        && Some(enlarged.height) == source.height.checked_mul(factor))
    .then_some(factor)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_tinted_sample_anywhere_makes_a_bitmap_coloured() {
        let grey = Bitmap {
            size: size(37, 1),
            layout: Layout::Rgb,
            data: (0..37 * 3).map(|at| at / 3).collect(),
        };
        assert!(grey.is_grey());
        for at in 0..grey.data.len() {
            let mut tinted = grey.clone();
            tinted.data[at] += 1;
            assert!(!tinted.is_grey(), "{at}");
        }
    }
}
