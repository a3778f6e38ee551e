//! Tells text and line art from photographs, which decides how a picture is encoded.

use wide::u8x16;

use super::Bitmap;
use crate::lanes::padded;

const SAMPLED_ROWS: usize = 48;
/// The difference between neighbours that noise and JPEG artefacts stay within.
const CALM: u8 = 2;
/// The difference between neighbours at the edge of a glyph or a line.
const EDGE: u8 = 40;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Content {
    /// Mostly runs of one colour: an interface, a chart, a diagram.
    Flat,
    /// Sharp edges on a calm ground: a scan, or an interface with photos in it.
    Text,
    Photo,
}

impl Content {
    pub fn of(bitmap: &Bitmap) -> Self {
        let (mut total, mut same, mut calm, mut edges) = (0, 0, 0, 0);
        // An odd step, so that the sample does not lock onto a grid of text or of JPEG blocks.
        for row in bitmap
            .rows()
            .step_by((bitmap.size.height as usize / SAMPLED_ROWS) | 1)
        {
            let pairs = row
                .chunks(16)
                .zip(row[bitmap.layout.channels()..].chunks(16));
            for (left, right) in pairs {
                let lanes = (1 << right.len()) - 1;
                let [left, right] = [left, right].map(|run| u8x16::from_array(padded(run)));
                let steps = left.max(right) - left.min(right);
                let within = |limit| steps.min(u8x16::splat(limit)).simd_eq(steps).to_bitmask();
                total += u32::count_ones(lanes);
                same += (lanes & within(0)).count_ones();
                calm += (lanes & within(CALM)).count_ones();
                edges += (lanes & !within(EDGE - 1)).count_ones();
            }
        }
        let share = |count: u32| f64::from(count) / f64::from(total.max(1));
        // A sky or a blurred ground is as even, but has gentle slopes where these have edges. The
        // more even a picture is, the fewer edges it needs.
        let edge_share = f64::from(edges) / f64::from((total - calm).max(1));
        if [(0.85, 0.0), (0.65, 0.02), (0.5, 0.12)]
            .iter()
            .any(|&(even, sharp)| share(same) >= even && edge_share >= sharp)
        {
            Self::Flat
        } else if share(calm) >= 0.3 && edge_share >= 0.15 {
            Self::Text
        } else {
            Self::Photo
        }
    }
}
