//! Composites an animation's frames.

use shared::types::{Region, Size};

use crate::geometry::{Area, clamp, whole};
use crate::pixels::is_opaque;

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
    /// How long it stays.
    pub milliseconds: u32,
    /// Whether the canvas shows through the frame's transparent pixels.
    pub blend: bool,
    pub disposal: Disposal,
}

/// Straight RGBA. It starts clear, as it does in browsers.
pub struct Canvas {
    pub size: Size,
    pub pixels: Vec<[u8; 4]>,
    /// The part that `fingerprint` and `changed` are about. It starts empty, since they take time.
    pub watched: Region,
    /// The same for canvases that look the same, and almost surely for no others.
    pub fingerprint: u64,
    /// How many pixels the last frame changed.
    pub changed: u64,
    /// When the last frame appeared, in milliseconds.
    pub shown_at: u64,
    shown_until: u64,
    /// What the last frame's disposal puts back.
    undo: Option<(Region, Vec<[u8; 4]>)>,
}

impl Canvas {
    pub fn new(size: Size) -> Self {
        let pixels = vec![[0; 4]; size.area() as usize];
        Self {
            size,
            pixels,
            watched: whole(crate::geometry::size(0, 0)),
            fingerprint: 0,
            changed: 0,
            shown_at: 0,
            shown_until: 0,
            undo: None,
        }
    }

    /// Draws `frame`, which holds the rows of `placement.region`.
    pub fn draw(&mut self, placement: &Placement, frame: &[[u8; 4]]) {
        self.begin(placement);
        self.paint_rows(placement.region, frame, placement.blend);
    }

    /// Shows a frame that its decoder has composited.
    #[cfg(feature = "full")]
    pub fn replace(&mut self, frame: &[[u8; 4]], milliseconds: u32) {
        let placement = Placement {
            region: crate::geometry::whole(self.size),
            milliseconds,
            blend: false,
            disposal: Disposal::Keep,
        };
        self.draw(&placement, frame);
    }

    /// Disposes of the last frame, before the next is painted.
    pub fn begin(&mut self, placement: &Placement) {
        self.changed = 0;
        self.shown_at = self.shown_until;
        self.shown_until += u64::from(placement.milliseconds);
        if let Some((region, saved)) = self.undo.take() {
            self.paint_rows(region, &saved, false);
        }
        self.undo = clamp(placement.region, self.size).and_then(|region| {
            let saved = match placement.disposal {
                Disposal::Keep => return None,
                Disposal::Clear => vec![[0; 4]; region.area() as usize],
                Disposal::Restore => (region.y..region.y + region.height)
                    .flat_map(|y| &self.pixels[self.span(region.x, y)][..region.width as usize])
                    .copied()
                    .collect(),
            };
            Some((region, saved))
        });
    }

    /// The pixels from `x`, `y` to the end of that row.
    fn span(&self, x: u32, y: u32) -> std::ops::Range<usize> {
        let width = self.size.width as usize;
        if x >= self.size.width || y >= self.size.height {
            return 0..0;
        }
        y as usize * width + x as usize..(y as usize + 1) * width
    }

    fn paint_rows(&mut self, region: Region, pixels: &[[u8; 4]], blend: bool) {
        for (y, row) in (region.y..).zip(pixels.chunks(region.width as usize)) {
            self.paint(region.x, y, row, blend);
        }
    }

    /// Paints rightwards from `x`, `y`, as far as the canvas goes.
    #[inline]
    pub fn paint(&mut self, x: u32, y: u32, pixels: &[[u8; 4]], blend: bool) {
        let span = self.span(x, y);
        let Region {
            x: left,
            y: top,
            width,
            height,
        } = self.watched;
        let start = self.span(left, y).start;
        let watched = if (top..top + height).contains(&y) {
            start..start + width as usize
        } else {
            0..0
        };
        if watched.is_empty() {
            if pixels.len() <= span.len() && is_opaque(pixels.as_flattened()) {
                return self.pixels[span][..pixels.len()].copy_from_slice(pixels);
            }
            let pairs = self.pixels[span].iter_mut().zip(pixels);
            return pairs.for_each(|(pixel, &new)| *pixel = painted(*pixel, new, blend));
        }
        let (mut fingerprint, mut changed) = (self.fingerprint, self.changed);
        for ((at, pixel), &new) in (span.start..).zip(&mut self.pixels[span]).zip(pixels) {
            let new = painted(*pixel, new, blend);
            if new != *pixel {
                if watched.contains(&at) {
                    fingerprint ^= mix(at, *pixel) ^ mix(at, new);
                    changed += 1;
                }
                *pixel = new;
            }
        }
        (self.fingerprint, self.changed) = (fingerprint, changed);
    }
}

#[inline(always)]
fn painted(old: [u8; 4], new: [u8; 4], blend: bool) -> [u8; 4] {
    // As whole words, so that the channels are not moved one by one.
    let (old, new) = (u32::from_le_bytes(old), u32::from_le_bytes(new));
    let painted = match (new >> 24, blend) {
        (0, true) => old,
        (0, false) => 0,
        (255, _) | (_, false) => new,
        _ => u32::from_le_bytes(over(new.to_le_bytes(), old.to_le_bytes())),
    };
    painted.to_le_bytes()
}

fn mix(at: usize, pixel: [u8; 4]) -> u64 {
    const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
    let product = ((at as u64) << 32 | u64::from(u32::from_ne_bytes(pixel))).wrapping_mul(ODD);
    (product ^ product >> 32).wrapping_mul(ODD)
}

#[cold]
fn over(top: [u8; 4], under: [u8; 4]) -> [u8; 4] {
    let top_weight = u32::from(top[3]) * 255;
    let under_weight = u32::from(under[3]) * u32::from(!top[3]);
    let total = top_weight + under_weight;
    let mix = |c: usize| {
        ((u32::from(top[c]) * top_weight + u32::from(under[c]) * under_weight + total / 2) / total)
            as u8
    };
    [mix(0), mix(1), mix(2), ((total + 127) / 255) as u8]
}
