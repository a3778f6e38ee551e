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
        let mut steps = Steps::default();
        // An odd step, so that the sample does not lock onto a grid of text or of JPEG blocks.
        for row in bitmap
            .rows()
            .step_by((bitmap.size.height as usize / SAMPLED_ROWS) | 1)
        {
            steps.add(row, bitmap.layout.channels());
        }
        let Steps {
            total,
            same,
            calm,
            edges,
        } = steps;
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

/// Counts of the differences between neighbours.
#[derive(Debug, Default, PartialEq)]
struct Steps {
    total: u32,
    same: u32,
    calm: u32,
    edges: u32,
}

impl Steps {
    fn add(&mut self, row: &[u8], channels: usize) {
        for (left, right) in row.chunks(16).zip(row[channels..].chunks(16)) {
            let lanes: u32 = (1 << right.len()) - 1;
            let [left, right] = [left, right].map(|run| u8x16::from_array(padded(run)));
            let steps = left.max(right) - left.min(right);
            let within = |limit| steps.min(u8x16::splat(limit)).simd_eq(steps).to_bitmask();
            self.total += lanes.count_ones();
            self.same += (lanes & within(0)).count_ones();
            self.calm += (lanes & within(CALM)).count_ones();
            self.edges += (lanes & !within(EDGE - 1)).count_ones();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn steps_are_counted_as_a_plain_loop_counts_them() {
        let mut random = fastrand::Rng::with_seed(1);
        for (width, channels) in (1..100).zip([1, 3].into_iter().cycle()) {
            let levels = [0, CALM, CALM + 1, EDGE - 1, EDGE, 255];
            let row = Vec::from_iter((0..width * channels).filter_map(|_| random.choice(levels)));
            let mut expected = Steps::default();
            for (left, &right) in row.iter().zip(&row[channels..]) {
                let step = left.abs_diff(right);
                expected.total += 1;
                expected.same += u32::from(step == 0);
                expected.calm += u32::from(step <= CALM);
                expected.edges += u32::from(step >= EDGE);
            }
            let mut steps = Steps::default();
            steps.add(&row, channels);
            assert_eq!(steps, expected);
        }
    }
}
