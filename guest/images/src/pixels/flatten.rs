//! Puts transparent pixels on a background against which the content shows.

use std::fmt;

use super::alpha::{self, RUN, Run, multiply};
use super::{Bitmap, Layout};
use crate::note::Note;

/// A stroke is at most about this many pixels wide, as those of text and arrows are.
const STROKE: usize = 4;
/// A lost stroke is lost content, but a box whose edge is lost still shows what is in it.
const STROKE_WEIGHT: u64 = 8;
/// The share of the outline that may be lost before another background is tried.
const MAX_LOST_SHARE: f64 = 0.01;
/// However much else there is, more than this can be a word.
const MAX_LOST_PIXELS: u64 = 80;
/// From here on the background does not show through.
const SOLID_ALPHA: u8 = 240;
/// Fainter pixels are shadows and the scaler's ringing, whose colour is mostly rounding.
const MIN_ALPHA: u8 = 24;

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

/// Only the outline of the content touches the background, so only the outline counts: the white
/// inside a black-bordered box is no reason to avoid white.
fn choose_background(bitmap: &Bitmap) -> Background {
    const CHOICES: [Background; 3] = [Background::White, Background::Black, Background::Grey];
    let rows: Vec<&[[u8; 4]]> = bitmap.rows().map(|row| row.as_chunks().0).collect();
    let runs: Vec<_> = rows.iter().map(|row| Run::each(row)).collect();
    let (mut outline, mut losses) = (0, [(0, 0); 3]);
    for (y, &row) in rows.iter().enumerate() {
        let (up, down) = (y.saturating_sub(1), (y + 1).min(rows.len() - 1));
        let (above, below, own) = (rows[up], rows[down], &runs[y]);
        // A run holds no outline if it is clear, or if it and its neighbours are opaque.
        let is_settled = |at: usize| {
            let (left, right) = (own[at.saturating_sub(1)], own[(at + 1).min(own.len() - 1)]);
            let around = [own[at], left, right, runs[up][at], runs[down][at]];
            own[at] == Run::Clear || around.iter().all(|&run| run == Run::Opaque)
        };
        let unsettled = (0..own.len()).filter(|&at| !is_settled(at));
        for x in unsettled.flat_map(|at| at * RUN..row.len().min((at + 1) * RUN)) {
            let [r, g, b, alpha] = row[x];
            let around = [
                above[x],
                below[x],
                row[x.saturating_sub(1)],
                row[(x + 1).min(row.len() - 1)],
            ];
            if alpha < MIN_ALPHA
                || alpha >= SOLID_ALPHA && around.iter().all(|pixel| pixel[3] >= 128)
            {
                continue;
            }
            let is_clear = |x: usize, y: usize| {
                rows.get(y)
                    .and_then(|row| row.get(x))
                    .is_some_and(|pixel| pixel[3] < 128)
            };
            let is_stroke = is_clear(x.wrapping_sub(STROKE), y) && is_clear(x + STROKE, y)
                || is_clear(x, y.wrapping_sub(STROKE)) && is_clear(x, y + STROKE);
            let weight = if is_stroke { STROKE_WEIGHT } else { 1 };
            outline += u64::from(alpha);
            let (darkest, brightest) = (r.min(g).min(b), r.max(g).max(b));
            let luma = ((2 * u16::from(r) + 5 * u16::from(g) + u16::from(b)) / 8) as u8;
            for ((lost, harm), background) in losses.iter_mut().zip(CHOICES) {
                let level = multiply(background as u8, alpha);
                // A difference in hue alone counts for half.
                let hue = darkest.abs_diff(level).max(brightest.abs_diff(level)) / 2;
                if u32::from(luma.abs_diff(level).max(hue)) * 255
                    < background.min_contrast() * u32::from(alpha)
                {
                    *lost += u64::from(alpha);
                    *harm += u64::from(alpha) * weight;
                }
            }
        }
    }
    let tolerated = ((outline as f64 * MAX_LOST_SHARE) as u64).min(MAX_LOST_PIXELS * 255);
    let choices = CHOICES.into_iter().zip(losses);
    choices
        .min_by_key(|&(_, (lost, harm))| if lost <= tolerated { 0 } else { harm })
        .map_or(Background::White, |(choice, _)| choice)
}
