//! Puts transparent pixels on a background against which the content shows.

use std::fmt;

use wide::u8x16;

use super::rows::{is_opaque, multiply};
use super::{Bitmap, Layout};
use crate::describe::Note;

/// An outline whose channels are all this close to the background's is hard to see.
const MIN_CONTRAST: u32 = 48;
/// The share of the outline that may be lost before another background is tried.
const MAX_LOST_SHARE: f64 = 0.01;
/// Fainter pixels are shadows and the scaler's ringing, whose colour is mostly rounding.
const MIN_ALPHA: u8 = 24;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Background {
    White = 255,
    Black = 0,
    Grey = 128,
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
    if !is_opaque(&bitmap.data) {
        let background = choose_background(&bitmap);
        if bitmap
            .data
            .as_chunks::<4>()
            .0
            .iter()
            .all(|pixel| pixel[3] == 0)
        {
            notes.push(Note::FullyTransparent);
        }
        notes.push(Note::Flattened(background));
        let stride = bitmap.stride();
        for row in bitmap
            .data
            .chunks_exact_mut(stride)
            .filter(|row| !is_opaque(row))
        {
            for pixel in row.as_chunks_mut::<4>().0 {
                let through = multiply(background as u8, !pixel[3]);
                *pixel = pixel.map(|channel| channel.saturating_add(through));
            }
        }
    }
    drop_alpha(&mut bitmap.data);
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
    let (mut outline, mut lost) = (0, [0u64; 3]);
    for (y, &row) in rows.iter().enumerate() {
        let (above, below) = (rows[y.saturating_sub(1)], rows[(y + 1).min(rows.len() - 1)]);
        if [above, row, below]
            .iter()
            .all(|row| is_opaque(row.as_flattened()))
        {
            continue;
        }
        for (x, &[r, g, b, alpha]) in row
            .iter()
            .enumerate()
            .filter(|(_, pixel)| pixel[3] >= MIN_ALPHA)
        {
            let around = [
                above[x],
                below[x],
                row[x.saturating_sub(1)],
                row[(x + 1).min(row.len() - 1)],
            ];
            if alpha >= 128 && around.iter().all(|pixel| pixel[3] >= 128) {
                continue;
            }
            outline += u64::from(alpha);
            let (darkest, brightest) = (r.min(g).min(b), r.max(g).max(b));
            let luma = ((2 * u16::from(r) + 5 * u16::from(g) + u16::from(b)) / 8) as u8;
            for (lost, background) in lost.iter_mut().zip(CHOICES) {
                let level = multiply(background as u8, alpha);
                // A difference in hue alone counts for half.
                let hue = darkest.abs_diff(level).max(brightest.abs_diff(level)) / 2;
                if u32::from(luma.abs_diff(level).max(hue)) * 255 < MIN_CONTRAST * u32::from(alpha)
                {
                    *lost += u64::from(alpha);
                }
            }
        }
    }
    let tolerated = (outline as f64 * MAX_LOST_SHARE) as u64;
    let choices = CHOICES.into_iter().zip(lost);
    choices
        .min_by_key(|&(_, lost)| lost.max(tolerated))
        .map_or(Background::White, |(choice, _)| choice)
}

/// Packs RGBA into RGB in place.
fn drop_alpha(data: &mut Vec<u8>) {
    let order = u8x16::from_array([0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14, 3, 7, 11, 15]);
    let (pixels, blocks) = (data.len() / 4, data.len() / 64);
    for block in 0..blocks {
        let quads: [u8x16; 4] = bytemuck::pod_read_unaligned(&data[block * 64..][..64]);
        let out = &mut data[block * 48..][..52];
        for (index, quad) in quads.into_iter().enumerate() {
            out[index * 12..][..16].copy_from_slice(quad.shuffle(order).as_array());
        }
    }
    for pixel in blocks * 16..pixels {
        data.copy_within(pixel * 4..pixel * 4 + 3, pixel * 3);
    }
    data.truncate(pixels * 3);
}
