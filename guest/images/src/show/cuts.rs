//! Finds the lines of text in a bitmap, so that slices can end between them.

use std::ops::Range;

use crate::pixels::Bitmap;

/// The difference between neighbours that counts as ink.
const INK: u8 = 24;
/// How far a slice's end may move back to find a gap, as a share of its length.
const SLACK: f64 = 0.12;
/// Neighbouring slices share at least a line of text.
const OVERLAP: Range<u32> = 32..96;

/// Splits `bitmap` along its height, or its width, into stretches of at most `longest`.
pub fn cuts(bitmap: &Bitmap, is_tall: bool, longest: u32) -> Vec<Range<u32>> {
    let (channels, stride) = (bitmap.layout.channels(), bitmap.stride());
    let (total, breadth, along, across) = match is_tall {
        true => (bitmap.size.height, bitmap.size.width, stride, channels),
        false => (bitmap.size.width, bitmap.size.height, channels, stride),
    };
    // The edges on the two lines that a cut would part. Rules and borders add the same to all.
    let ink_at = |line: u32| {
        let sample = |line: u32, at: u32| {
            bitmap.data[line as usize * along + at as usize * across + channels / 2]
        };
        let pairs = (1..breadth).flat_map(|at| {
            [line - 1, line].map(|line| sample(line, at).abs_diff(sample(line, at - 1)))
        });
        pairs.filter(|&step| step >= INK).count()
    };
    let clearest = |lines: Range<u32>| lines.rev().min_by_key(|&line| ink_at(line));

    let overlap = OVERLAP.start.min(longest / 16)..OVERLAP.end.min(longest / 4);
    let (mut start, mut stretches) = (0, Vec::new());
    while total - start > longest {
        // Even lengths, so that the last slice is no sliver.
        let count = (total - start - overlap.end).div_ceil(longest - overlap.end);
        let even = (total - start - overlap.end).div_ceil(count) + overlap.end;
        let slack = (f64::from(longest) * SLACK) as u32;
        let limit = start + (even + slack / 2).min(longest);
        let end = clearest(limit - slack.min(even / 2)..limit + 1).unwrap_or(limit);
        stretches.push(start..end);
        start = clearest(end - overlap.end..end - overlap.start)
            .unwrap_or(end)
            .max(start + 1);
    }
    stretches.push(start..total);
    stretches
}

/// Whether `bitmap` has many lines of text that are too low to read.
pub fn has_tiny_text(bitmap: &Bitmap) -> bool {
    /// Narrow, so that columns whose lines are not level do not run together.
    const STRIP: usize = 96;
    /// Heights of a line, from ascender to descender.
    const TINY: Range<usize> = 3..12;
    const LEGIBLE: Range<usize> = 12..80;
    const MANY: usize = 40;

    let channels = bitmap.layout.channels();
    let mut heights = vec![0; bitmap.stride().div_ceil(STRIP * channels)];
    let (mut tiny, mut legible) = (0, 0);
    for row in bitmap.rows() {
        for (strip, height) in row.chunks(STRIP * channels).zip(&mut heights) {
            let steps = strip.iter().zip(&strip[channels..]);
            if steps.filter(|(a, b)| a.abs_diff(**b) >= INK).count() > 4 * channels {
                *height += 1;
            } else {
                tiny += usize::from(TINY.contains(height));
                legible += usize::from(LEGIBLE.contains(height));
                *height = 0;
            }
        }
    }
    tiny >= MANY && tiny >= legible
}
