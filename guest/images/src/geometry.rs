//! Sizes, regions and the eight ways in which a file can store its pixels.

use shared::types::{Region, Size};

pub trait Area: Copy {
    fn size(self) -> Size;

    fn area(self) -> u64 {
        let Size { width, height } = self.size();
        u64::from(width) * u64::from(height)
    }
}

impl Area for Size {
    fn size(self) -> Size {
        self
    }
}

impl Area for Region {
    fn size(self) -> Size {
        size(self.width, self.height)
    }
}

pub const fn size(width: u32, height: u32) -> Size {
    Size { width, height }
}

pub const fn whole(Size { width, height }: Size) -> Region {
    Region {
        x: 0,
        y: 0,
        width,
        height,
    }
}

/// The part of `region` that lies inside `bounds`, if any does.
pub fn clamp(region: Region, bounds: Size) -> Option<Region> {
    let clamped = Region {
        width: region.width.min(bounds.width.saturating_sub(region.x)),
        height: region.height.min(bounds.height.saturating_sub(region.y)),
        ..region
    };
    (clamped.area() > 0).then_some(clamped)
}

/// How to make stored pixels upright: mirror them, then swap the axes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Orientation {
    pub mirror_x: bool,
    pub mirror_y: bool,
    pub transpose: bool,
}

impl Orientation {
    /// From the value of the EXIF and TIFF tag. Viewers ignore values outside 1 to 8.
    pub fn from_tag(value: u16) -> Self {
        Self {
            mirror_x: matches!(value, 2 | 3 | 7 | 8),
            mirror_y: matches!(value, 3 | 4 | 6 | 7),
            transpose: matches!(value, 5..=8),
        }
    }

    pub fn is_upright(self) -> bool {
        self == Self::default()
    }

    /// Turns a stored size into the upright one, or the reverse.
    pub fn turn(self, Size { width, height }: Size) -> Size {
        if self.transpose {
            size(height, width)
        } else {
            size(width, height)
        }
    }

    /// Where an upright region lies among the pixels of a `stored` image.
    pub fn locate(self, upright: Region, stored: Size) -> Region {
        let Size { width, height } = self.turn(upright.size());
        let Size {
            width: x,
            height: y,
        } = self.turn(size(upright.x, upright.y));
        Region {
            x: if self.mirror_x {
                stored.width - x - width
            } else {
                x
            },
            y: if self.mirror_y {
                stored.height - y - height
            } else {
                y
            },
            width,
            height,
        }
    }
}
