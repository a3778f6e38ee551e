//! The separate planes of a lossy codec, each at its own resolution.

use shared::types::{Region, Size};

use super::channels::{interleave, with_fourth};
use super::scale::{Span, scale_plane};
use super::{Bitmap, Layout, ycc};
use crate::geometry::Area;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PlaneModel {
    Grey,
    /// JPEG's full-range YCbCr.
    Ycc,
    /// The same, with luma from 16 to 235 and chroma from 16 to 240.
    VideoYcc,
    Rgb,
    /// As Adobe writes it: 0 is full ink.
    InvertedCmyk,
    Ycck,
}

impl PlaneModel {
    /// What [`Planes::into_bitmap`] holds beyond three planes and their RGB.
    pub fn packing_bytes(self, size: Size) -> u64 {
        match self {
            Self::Grey | Self::Ycc | Self::VideoYcc => 0,
            Self::Rgb | Self::InvertedCmyk | Self::Ycck => 8 * size.area(),
        }
    }
}

pub struct Planes {
    pub model: PlaneModel,
    pub planes: Vec<Plane>,
    /// The size that is wanted.
    pub size: Size,
}

pub struct Plane {
    samples: Vec<u8>,
    stride: usize,
    /// The part that is wanted, across and down.
    spans: [Span; 2],
}

impl Plane {
    /// `samples` hold a `source` at `scale` samples a pixel, from the sample at `origin` on, and
    /// may be padded past its edges. `window` is the part of the source that is wanted.
    pub fn new(
        mut samples: Vec<u8>,
        stride: usize,
        origin: (usize, usize),
        scale: (f64, f64),
        source: Size,
        window: Region,
    ) -> Self {
        // The filter must not pull the padding in.
        let columns = (f64::from(source.width) * scale.0).ceil() as usize - origin.0;
        let rows = (f64::from(source.height) * scale.1).ceil() as usize - origin.1;
        samples.truncate(rows * stride);
        if columns < stride {
            for row in samples.chunks_exact_mut(stride) {
                let edge = row[columns - 1];
                row[columns..].fill(edge);
            }
        }
        let span = |start: u32, length: u32, scale: f64, origin: usize| Span {
            start: f64::from(start) * scale - origin as f64,
            length: f64::from(length) * scale,
        };
        let spans = [
            span(window.x, window.width, scale.0, origin.0),
            span(window.y, window.height, scale.1, origin.1),
        ];
        Self {
            samples,
            stride,
            spans,
        }
    }

    pub fn scaled(&self, size: Size) -> Bitmap {
        scale_plane(&self.samples, self.stride, self.spans, size)
    }

    pub fn is_uniform(&self) -> bool {
        super::is_uniform(&self.samples, 1)
    }
}

impl Planes {
    /// Plane `index` at `size`, in the full range.
    pub fn scaled(&self, index: usize, size: Size) -> Bitmap {
        let mut bitmap = self.planes[index].scaled(size);
        if self.model == PlaneModel::VideoYcc {
            // 255/219 and 255/224, less 1, in 8 bits.
            let (centre, offset, gain) = if index == 0 {
                (16, 0, 42)
            } else {
                (128, 128, 35)
            };
            for sample in &mut bitmap.data {
                let value = i16::from(*sample) - centre;
                *sample = (value + ((value * gain + 128) >> 8) + offset).clamp(0, 255) as u8;
            }
        }
        bitmap
    }

    pub fn into_bitmap(self) -> Bitmap {
        let size = self.size;
        let mut planes: Vec<_> = (0..self.planes.len())
            .map(|index| self.scaled(index, size).data)
            .collect();
        // Adobe inverts each plane that holds an ink.
        let inks = match self.model {
            PlaneModel::InvertedCmyk => &mut planes[..],
            PlaneModel::Ycck => &mut planes[3..],
            _ => &mut [],
        };
        for plane in inks {
            plane.iter_mut().for_each(|ink| *ink = !*ink);
        }
        let rgb = || ycc::to_rgb(&planes[0], &planes[1], &planes[2]);
        let packed = || interleave(&Vec::from_iter(planes.iter().map(Vec::as_slice)), 1);
        let (layout, data) = match self.model {
            PlaneModel::Grey => (Layout::Grey, planes.swap_remove(0)),
            PlaneModel::Ycc | PlaneModel::VideoYcc => (Layout::Rgb, rgb()),
            PlaneModel::Rgb => (Layout::Rgb, packed()),
            PlaneModel::InvertedCmyk => (Layout::Cmyk, packed()),
            PlaneModel::Ycck => (Layout::Cmyk, with_fourth(&rgb(), &planes[3])),
        };
        Bitmap { size, layout, data }
    }
}
