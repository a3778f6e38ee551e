//! Puts transparent pixels on a background against which the content shows.

use std::fmt;

use super::alpha::{self, multiply};
use super::outline::Outline;
use super::{Bitmap, Layout};
use crate::note::Note;

/// A lost stroke is lost content, but a box whose edge is lost still shows what is in it.
const STROKE_WEIGHT: u64 = 8;
/// The share of the outline that may be lost before another background is tried.
const MAX_LOST_SHARE: f64 = 0.01;
/// However much else there is, more than this can be a word.
const MAX_LOST_PIXELS: u64 = 80;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Background {
    White = 255,
    Black = 0,
    Grey = 128,
}

impl Background {
    /// An outline that differs by less is hard to see. Dark greys sink into black long before pale
    /// ones fade into white.
    fn min_contrast(self) -> u32 {
        if self == Self::Black { 104 } else { 48 }
    }

    /// For a premultiplied pixel.
    fn hides(self, [r, g, b, alpha]: [u8; 4]) -> bool {
        let level = multiply(self as u8, alpha);
        let luma = ((2 * u16::from(r) + 5 * u16::from(g) + u16::from(b)) / 8) as u8;
        let (darkest, brightest) = (r.min(g).min(b), r.max(g).max(b));
        // A difference in hue alone counts for half.
        let hue = darkest.abs_diff(level).max(brightest.abs_diff(level)) / 2;
        u32::from(luma.abs_diff(level).max(hue)) * 255 < self.min_contrast() * u32::from(alpha)
    }
}

impl fmt::Display for Background {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

/// Turns RGBA into RGB, and leaves other layouts as they are.
pub fn flatten(mut bitmap: Bitmap, notes: &mut Vec<Note>) -> Bitmap {
    if bitmap.layout != Layout::Rgba {
        return bitmap;
    }
    let mut background = Background::White;
    if !alpha::is_opaque(&bitmap.data) {
        background = choose_background(&bitmap);
        notes.extend(alpha::is_clear(&bitmap.data).then_some(Note::FullyTransparent));
        notes.push(Note::Flattened(background));
    }
    alpha::composite(&mut bitmap.data, background as u8);
    Bitmap {
        layout: Layout::Rgb,
        ..bitmap
    }
}

/// The first that loses little of the content, or else the one that does the least harm.
fn choose_background(bitmap: &Bitmap) -> Background {
    let outline = Outline::of(bitmap);
    let mut best = (u64::MAX, Background::White);
    for background in [Background::White, Background::Black, Background::Grey] {
        match harm(&outline, background) {
            None => return background,
            Some(harm) if harm < best.0 => best = (harm, background),
            Some(_) => {}
        }
    }
    best.1
}

/// How much of the outline would vanish there, unless that is too little to matter.
fn harm(outline: &Outline, background: Background) -> Option<u64> {
    let (mut whole, mut lost, mut harm) = (0, 0, 0);
    outline.for_each(|x, y, pixel| {
        let alpha = u64::from(pixel[3]);
        whole += alpha;
        if background.hides(pixel) {
            lost += alpha;
            harm += alpha
                * if outline.is_stroke(x, y) {
                    STROKE_WEIGHT
                } else {
                    1
                };
        }
    });
    let tolerated = ((whole as f64 * MAX_LOST_SHARE) as u64).min(MAX_LOST_PIXELS * 255);
    (lost > tolerated).then_some(harm)
}
