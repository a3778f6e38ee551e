//! Which source samples make each sample of the result, and with what weights.

use std::ops::Range;

/// How far the filter reaches on each side, in pixels of the smaller image.
const SUPPORT: f64 = 2.0;
/// The weights of one result sum to exactly 2 to this power, so a flat colour stays as it is.
pub const WEIGHT_BITS: u32 = 14;

/// A stretch of one axis, which may start and end inside a pixel.
#[derive(Clone, Copy)]
pub struct Span {
    pub start: f64,
    pub length: f64,
}

/// Takes `span` of `source` samples to `target` samples.
#[derive(Clone, Copy)]
pub struct Axis {
    pub span: Span,
    pub source: usize,
    pub target: usize,
}

impl Axis {
    pub fn whole(source: u32, target: u32) -> Self {
        Self {
            span: Span {
                start: 0.0,
                length: source.into(),
            },
            source: source as usize,
            target: target as usize,
        }
    }

    /// Whether the span is whole samples, as many as the target has.
    pub fn is_copy(&self) -> bool {
        self.span.start.fract() == 0.0 && self.span.length == self.target as f64
    }

    fn stretch(&self) -> f64 {
        (self.span.length / self.target as f64).max(1.0)
    }

    fn centre(&self, index: usize) -> f64 {
        self.span.start + (index as f64 + 0.5) * self.span.length / self.target as f64 - 0.5
    }

    /// The most samples that [`Axis::taps`] gives.
    pub fn most_taps(&self) -> usize {
        ((2.0 * SUPPORT * self.stretch()).ceil() as usize).min(self.source)
    }

    /// The source samples of result `index`. Neither end ever moves back as the index grows.
    pub fn taps(&self, index: usize) -> Range<usize> {
        let first = (self.centre(index) - SUPPORT * self.stretch()).floor() as i64 + 1;
        let first = (first.max(0) as usize).min(self.source - self.most_taps());
        first..first + self.most_taps()
    }

    /// One Catmull-Rom weight for each of those samples.
    pub fn weights(&self, index: usize) -> impl Iterator<Item = i16> {
        let (centre, step) = (self.centre(index), 1.0 / self.stretch());
        let exact = self.taps(index).map(move |at| {
            let x = ((at as f64 - centre) * step).abs();
            match x {
                ..1.0 => (1.5 * x - 2.5) * x * x + 1.0,
                ..SUPPORT => ((2.5 - 0.5 * x) * x - 4.0) * x + 2.0,
                _ => 0.0,
            }
        });
        let scale = f64::from(1 << WEIGHT_BITS) / exact.clone().sum::<f64>();
        // Rounding the running sum leaves no error over.
        exact.scan((0.0, 0), move |(sum, given), weight| {
            *sum += weight * scale;
            let earlier = std::mem::replace(given, (*sum + 0.5).floor() as i32);
            Some((*given - earlier) as i16)
        })
    }
}
