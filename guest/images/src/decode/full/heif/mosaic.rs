//! Gathers the part of some frames that a window needs, as full-range planes of 8 bits.

use shared::types::{Region, Size};

use super::codec::{Frame, Row, Sampling};
use super::signal::Matrix;
use crate::geometry::{Area, size};
use crate::pixels::{Bitmap, Layout, MISSING, Plane, PlaneModel, Planes, channels};

/// Pixels around the window, for the filter that scales chroma.
const MARGIN: u32 = 4;

/// How samples are to be read.
#[derive(Clone, Copy)]
pub struct Meaning {
    pub matrix: Matrix,
    /// `None` leaves it to the frame.
    pub is_full_range: Option<bool>,
    /// Only the first plane counts.
    pub is_alpha: bool,
}

impl Meaning {
    /// HEVC's alpha has the full range, whatever its stream says.
    pub fn alpha(is_av1: bool) -> Self {
        Self {
            matrix: Matrix::Identity,
            is_full_range: (!is_av1).then_some(true),
            is_alpha: true,
        }
    }
}

pub struct Mosaic {
    meaning: Meaning,
    /// The part of the image that is held. It starts on a sample of chroma.
    pub area: Region,
    /// From the first frame.
    sampling: Option<Sampling>,
    planes: Vec<Gathered>,
}

struct Gathered {
    /// Pixels to a sample, across and down.
    step: (u32, u32),
    /// In samples.
    area: Region,
    levels: Vec<u8>,
    samples: Vec<u8>,
}

impl Mosaic {
    /// For `window` of an image whose pixels outside `bounds` are not to be seen.
    pub fn new(meaning: Meaning, window: Region, bounds: Region) -> Self {
        let span = |start: u32, length: u32, first: u32, most: u32| {
            let from = start.saturating_sub(MARGIN).max(first) & !1;
            (
                from,
                (start + length).saturating_add(MARGIN).min(first + most) - from,
            )
        };
        let (x, width) = span(window.x, window.width, bounds.x, bounds.width);
        let (y, height) = span(window.y, window.height, bounds.y, bounds.height);
        Self {
            meaning,
            area: Region {
                x,
                y,
                width,
                height,
            },
            sampling: None,
            planes: Vec::new(),
        }
    }

    /// Copies `frame` to `place` in the image, and says whether it fits there.
    pub fn paste(&mut self, frame: &Frame, place: Region) -> bool {
        let sampling = frame.sampling();
        if self.sampling.is_none() {
            self.allocate(sampling);
        }
        let Size { width, height } = frame.size();
        let filled = Region {
            width: width.min(place.width),
            height: height.min(place.height),
            ..place
        };
        self.sampling == Some(sampling)
            && (self.planes.iter_mut().zip(0..))
                .all(|(plane, index)| plane.paste(frame, index, filled).is_some())
            && filled == place
    }

    fn allocate(&mut self, sampling: Sampling) {
        let Meaning {
            matrix,
            is_full_range,
            is_alpha,
        } = self.meaning;
        let is_full_range = is_full_range.unwrap_or(sampling.is_full_range);
        let plane = |step, bits, is_centred, blank| {
            let area = in_samples(self.area, step);
            Gathered {
                step,
                area,
                levels: levels(bits, is_full_range, is_centred),
                samples: vec![blank; area.area() as usize],
            }
        };
        let blank = if is_alpha { u8::MAX } else { MISSING };
        self.planes = vec![plane((1, 1), sampling.bits[0], false, blank)];
        if let Some(step) = sampling.chroma.filter(|_| !is_alpha) {
            let chroma = || plane(step, sampling.bits[1], matrix != Matrix::Identity, MISSING);
            self.planes.extend([chroma(), chroma()]);
        }
        self.sampling = Some(sampling);
    }

    /// `window`, to be scaled to `size`. `None` if no frame was pasted.
    pub fn into_planes(self, window: Region, wanted: Size) -> Option<Planes> {
        let Region {
            x,
            y,
            width,
            height,
        } = self.area;
        let planes = self.planes.into_iter().map(|plane| {
            Plane::new(
                plane.samples,
                plane.area.width as usize,
                (plane.area.x as usize, plane.area.y as usize),
                (1.0 / f64::from(plane.step.0), 1.0 / f64::from(plane.step.1)),
                size(x + width, y + height),
                window,
            )
        });
        let model = match planes.len() {
            0 => return None,
            1 => PlaneModel::Grey,
            _ => PlaneModel::Ycc,
        };
        Some(Planes {
            model,
            planes: planes.collect(),
            size: wanted,
        })
    }
}

impl Gathered {
    fn paste(&mut self, frame: &Frame, plane: usize, place: Region) -> Option<()> {
        let (place, area) = (in_samples(place, self.step), self.area);
        let (left, right) = (
            place.x.max(area.x),
            (place.x + place.width).min(area.x + area.width),
        );
        let count = right.saturating_sub(left) as usize;
        let columns = (left - place.x) as usize..(left - place.x) as usize + count;
        let level = |sample: usize| self.levels[sample.min(self.levels.len() - 1)];
        for y in place.y.max(area.y)..(place.y + place.height).min(area.y + area.height) {
            let start = (y - area.y) as usize * area.width as usize + (left - area.x) as usize;
            let to = self.samples.get_mut(start..start + count)?.iter_mut();
            match frame.row(plane, (y - place.y) as usize)? {
                Row::Narrow(row) => (to.zip(row.get(columns.clone())?))
                    .for_each(|(to, &from)| *to = level(from.into())),
                Row::Wide(row) => (to.zip(row.get(columns.clone())?))
                    .for_each(|(to, &from)| *to = level(from.into())),
            }
        }
        Some(())
    }
}

fn in_samples(pixels: Region, step: (u32, u32)) -> Region {
    Region {
        x: pixels.x / step.0,
        y: pixels.y / step.1,
        width: pixels.width.div_ceil(step.0),
        height: pixels.height.div_ceil(step.1),
    }
}

/// The full-range 8-bit value of each sample.
fn levels(bits: u8, is_full_range: bool, is_centred: bool) -> Vec<u8> {
    let count = 1_u32 << bits;
    let unit = count as f32 / 256.0;
    let (zero, span) = match (is_full_range, is_centred) {
        (true, false) => (0.0, count as f32 - 1.0),
        (true, true) => (128.0 * unit, count as f32 - 1.0),
        (false, false) => (16.0 * unit, 219.0 * unit),
        (false, true) => (128.0 * unit, 224.0 * unit),
    };
    let offset = if is_centred { 128.5 } else { 0.5 };
    let level = |sample: u32| ((sample as f32 - zero) * 255.0 / span + offset) as u8;
    (0..count).map(level).collect()
}

/// Grey or RGB.
pub fn to_bitmap(planes: Planes, matrix: Matrix) -> Bitmap {
    if planes.model == PlaneModel::Grey {
        return planes.into_bitmap();
    }
    let [a, b, c] = [0, 1, 2].map(|index| planes.scaled(index, planes.size).data);
    Bitmap {
        size: planes.size,
        layout: Layout::Rgb,
        data: matrix.to_rgb([&a, &b, &c]),
    }
}

/// RGBA, opaque if there is no `alpha`.
pub fn with_alpha(colour: &Bitmap, alpha: Option<Planes>) -> Vec<u8> {
    let mut alpha = alpha.map_or_else(Vec::new, |alpha| alpha.into_bitmap().data);
    alpha.resize(colour.size.area() as usize, u8::MAX);
    match (colour.layout, &colour.data[..]) {
        (Layout::Grey, grey) => channels::interleave(&[grey, grey, grey, &alpha], 1),
        (_, rgb) => channels::with_fourth(rgb, &alpha),
    }
}
