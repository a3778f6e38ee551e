//! Takes a decoder's rows, in any sample type and colour model, to the scaler.

use shared::types::{Region, Size};

use super::levels::{Levels, Range};
use super::scale::Scaler;
use super::{Layout, MISSING, Pixels, channels, ycc};
use crate::geometry::Area;
use crate::note::Note;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Model {
    Grey,
    GreyAlpha,
    Rgb,
    Rgba,
    PremultipliedRgba,
    Cmyk,
    Ycc,
}

impl Model {
    /// Grey or RGB, with alpha if the count is even.
    pub fn with_channels(count: usize) -> Self {
        match count {
            1 => Self::Grey,
            2 => Self::GreyAlpha,
            3 => Self::Rgb,
            _ => Self::Rgba,
        }
    }

    pub fn channels(self) -> usize {
        if self == Self::GreyAlpha {
            2
        } else {
            self.layout().channels()
        }
    }

    pub fn has_alpha(self) -> bool {
        self.layout() == Layout::Rgba
    }

    fn layout(self) -> Layout {
        match self {
            Self::Grey => Layout::Grey,
            Self::Rgb | Self::Ycc => Layout::Rgb,
            Self::GreyAlpha | Self::Rgba | Self::PremultipliedRgba => Layout::Rgba,
            Self::Cmyk => Layout::Cmyk,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sample {
    U8,
    U16,
    U16BigEndian,
    F32,
}

impl Sample {
    pub fn bytes(self) -> usize {
        match self {
            Self::U8 => 1,
            Self::U16 | Self::U16BigEndian => 2,
            Self::F32 => 4,
        }
    }
}

#[derive(Clone, Copy)]
pub struct RowFormat {
    pub model: Model,
    pub sample: Sample,
}

impl RowFormat {
    pub fn pixel_bytes(self) -> usize {
        self.model.channels() * self.sample.bytes()
    }

    /// Saturates, so that a frame too large to address fails to allocate.
    pub fn frame_bytes(self, size: Size) -> usize {
        usize::try_from(size.area() * self.pixel_bytes() as u64)
            .unwrap_or(usize::MAX)
            .min(isize::MAX as usize)
    }
}

/// Crops the rows of a source to a window and scales them.
pub struct RowScaler {
    format: RowFormat,
    levels: Levels,
    window: Region,
    next_row: u32,
    scaler: Scaler,
    narrowed: Vec<u8>,
    converted: Vec<u8>,
}

impl RowScaler {
    pub fn new(format: RowFormat, levels: Levels, window: Region, size: Size) -> Self {
        let is_straight = matches!(format.model, Model::Rgba | Model::GreyAlpha);
        let scaler = Scaler::new(format.model.layout(), window.size(), size, is_straight);
        Self {
            format,
            levels,
            window,
            next_row: 0,
            scaler,
            narrowed: Vec::new(),
            converted: Vec::new(),
        }
    }

    pub fn wants_more(&self) -> bool {
        self.next_row < self.window.y + self.window.height
    }

    /// Takes the source's next row, whole.
    pub fn push(&mut self, row: &[u8]) {
        self.next_row += 1;
        if self.next_row <= self.window.y {
            return;
        }
        let pixel_bytes = self.format.pixel_bytes();
        let mut row = &row[self.window.x as usize * pixel_bytes..]
            [..self.window.width as usize * pixel_bytes];
        if self.format.sample != Sample::U8 {
            self.levels.narrow(row, self.format, &mut self.narrowed);
            row = &self.narrowed;
        }
        let converted = &mut self.converted;
        converted.clear();
        match self.format.model {
            Model::GreyAlpha => channels::pick::<2, 4>(row, [0, 0, 0, 1], converted),
            Model::Ycc => {
                let [y, cb, cr] = [0, 1, 2].map(|channel| channels::plane::<3>(row, channel));
                *converted = ycc::to_rgb(&y, &cb, &cr);
            }
            _ => return self.scaler.push(row),
        }
        self.scaler.push(converted);
    }

    /// Rows that never came are grey.
    pub fn finish(mut self) -> Pixels {
        let layout = self.format.model.layout();
        let grey = match layout {
            Layout::Cmyk => [0, 0, 0, !MISSING],
            _ => [MISSING, MISSING, MISSING, u8::MAX],
        };
        let row = grey[..layout.channels()].repeat(self.window.width as usize);
        for _ in self.next_row.max(self.window.y)..self.window.y + self.window.height {
            self.scaler.push(&row);
        }
        Pixels::Packed(self.scaler.finish())
    }
}

/// Scales a window of a frame that was decoded whole.
pub fn scale_frame(
    frame: &[u8],
    format: RowFormat,
    source: Size,
    window: Region,
    size: Size,
    notes: &mut Vec<Note>,
) -> Pixels {
    let rows = frame.chunks_exact(source.width as usize * format.pixel_bytes());
    let mut range = Range::new(format);
    for row in rows.clone() {
        if !range.needs_more() {
            break;
        }
        range.add(row);
    }
    let levels = range.levels(notes);
    let mut scaler = RowScaler::new(format, levels, window, size);
    rows.take((window.y + window.height) as usize)
        .for_each(|row| scaler.push(row));
    scaler.finish()
}
