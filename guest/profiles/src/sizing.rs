//! The size at which a source is shown, such that the server never scales it again.

use serde::Deserialize;
use shared::types::{Detail, Size};

use crate::tokens::cells;
use crate::{Level, Profile};

/// What the caller asks for, on top of the profile.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sizing {
    /// Picks the profile's limits.
    pub detail: Detail,
    /// A cap on each side.
    pub max_side: Option<u32>,
    /// Shrinks each side to this share, from 1 to 100, of its fitted size.
    pub scale_percent: Option<u32>,
}

impl Default for Sizing {
    fn default() -> Self {
        Self {
            detail: Detail::High,
            max_side: None,
            scale_percent: None,
        }
    }
}

/// Where a source lands in its picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fit {
    /// The scaled source.
    pub content: Size,
    /// The picture: `content`, padded on the right or at the bottom.
    pub canvas: Size,
}

/// How a provider shrinks an image that is over its budget of patches.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Rule {
    /// To the largest size within the budget (Anthropic).
    #[default]
    Largest,
    /// To the budget's area, then until one side is a whole number of patches (OpenAI).
    WholePatches,
    /// Likewise, and both sides of every image are stretched to whole patches (Qwen). Padding
    /// to that size keeps the content's coordinates.
    PaddedPatches,
}

impl Profile {
    /// The size at which to show `source`.
    pub fn fit(&self, source: Size, sizing: &Sizing) -> Fit {
        let shape = Shape::of(source);
        let bounds = Bounds::new(self, sizing);
        let long = if bounds.admit(shape.at(shape.long)) {
            // A whole factor keeps every source pixel a sharp square.
            let wanted = self.min_side.div_ceil(shape.short);
            let admitted = |factor| bounds.admit(shape.at(shape.long * factor));
            shape.long * highest(wanted.min(bounds.side / shape.long), admitted)
        } else {
            bounds.longest(shape, bounds.providers_long_side(shape))
        };
        let content = shape.at(scaled(long, sizing));
        Fit {
            content,
            canvas: self.pad(content),
        }
    }

    /// The largest content with the aspect of `source` that fits, enlarged if need be.
    pub fn largest(&self, source: Size, sizing: &Sizing) -> Size {
        let shape = Shape::of(source);
        let bounds = Bounds::new(self, sizing);
        shape.at(scaled(bounds.longest(shape, bounds.side), sizing))
    }

    /// The smallest canvas around `content` that has the profile's minimum side and shape.
    pub fn pad(&self, content: Size) -> Size {
        let step = if self.sizing == Rule::PaddedPatches {
            self.patch
        } else {
            1
        };
        let grow = |side: u32| side.max(self.min_side).div_ceil(step).saturating_mul(step);
        let shortest = grow(content.width.max(content.height)).div_ceil(self.max_aspect);
        Size {
            width: grow(content.width.max(shortest)),
            height: grow(content.height.max(shortest)),
        }
    }

    /// Whether any picture at all is within `level`.
    pub(crate) fn has_room(&self, level: Level) -> bool {
        self.is_within(level, self.pad(PIXEL))
    }

    fn is_within(&self, level: Level, canvas: Size) -> bool {
        let Shape { long, short, .. } = Shape::of(canvas);
        long <= self.max_side
            && level.max_side.is_none_or(|limit| long <= limit)
            && level.max_short_side.is_none_or(|limit| short <= limit)
            && level
                .max_patches
                .is_none_or(|limit| cells(canvas, self.patch) <= limit.into())
    }
}

const PIXEL: Size = Size {
    width: 1,
    height: 1,
};

/// The profile's limits and the caller's, together.
struct Bounds<'a> {
    profile: &'a Profile,
    level: Level,
    /// The cap on the content's sides.
    side: u32,
    /// The cap on the canvas's sides, which the profile's minimum may hold above `side`.
    canvas_side: u32,
}

impl<'a> Bounds<'a> {
    fn new(profile: &'a Profile, sizing: &Sizing) -> Self {
        let level = profile.level(sizing.detail);
        let caps = [level.max_side, sizing.max_side].into_iter().flatten();
        let side = caps.fold(profile.max_side, u32::min).max(1);
        let canvas_side = side.max(profile.pad(PIXEL).width);
        Self {
            profile,
            level,
            side,
            canvas_side,
        }
    }

    fn admit(&self, content: Size) -> bool {
        let canvas = self.profile.pad(content);
        Shape::of(content).long <= self.side
            && Shape::of(canvas).long <= self.canvas_side
            && self.profile.is_within(self.level, canvas)
    }

    /// The longest long side, up to `limit`, at which `shape` is admitted.
    fn longest(&self, shape: Shape, limit: u32) -> u32 {
        highest(limit, |long| self.admit(shape.at(long)))
    }

    /// The long side to which the provider would shrink `shape`, knowing nothing of padding.
    fn providers_long_side(&self, shape: Shape) -> u32 {
        let mut long = shape.long.min(self.side);
        if let Some(limit) = self.level.max_short_side {
            long = long.min(shape.long_for_short(limit.into()));
        }
        let (size, patch) = (shape.at(long), self.profile.patch);
        match self.level.max_patches.map(u64::from) {
            Some(budget) if self.profile.sizing != Rule::Largest && cells(size, patch) > budget => {
                let shape = Shape::of(size);
                let whole_patches = |side: u32, other: u32| {
                    (budget * u64::from(side) / u64::from(other)).isqrt().max(1) * u64::from(patch)
                };
                let by_short = shape.long_for_short(whole_patches(shape.short, shape.long));
                let by_long = whole_patches(shape.long, shape.short);
                long.min(by_short).min(saturate(by_long))
            }
            _ => long,
        }
    }
}

/// An aspect ratio, from which sizes are made by their long side.
#[derive(Clone, Copy)]
struct Shape {
    long: u32,
    short: u32,
    is_wide: bool,
}

impl Shape {
    fn of(Size { width, height }: Size) -> Self {
        Self {
            long: width.max(height).max(1),
            short: width.min(height).max(1),
            is_wide: width >= height,
        }
    }

    /// The short side rounds to the nearest pixel, and ties to even as Anthropic's does.
    fn at(self, long: u32) -> Size {
        let (product, divisor) = (
            u64::from(long) * u64::from(self.short),
            u64::from(self.long),
        );
        let (quotient, remainder) = (product / divisor, product % divisor);
        let rounds_up = 2 * remainder + quotient % 2 > divisor;
        let short = saturate(quotient + u64::from(rounds_up)).max(1);
        let (width, height) = if self.is_wide {
            (long, short)
        } else {
            (short, long)
        };
        Size { width, height }
    }

    fn long_for_short(self, short: u64) -> u32 {
        saturate(short.saturating_mul(self.long.into()) / u64::from(self.short))
    }
}

fn scaled(long: u32, sizing: &Sizing) -> u32 {
    let percent = sizing.scale_percent.unwrap_or(100).min(100);
    ((long * percent + 50) / 100).max(1)
}

/// The highest number up to `limit` that passes, or else 1. All below one that passes must pass.
pub fn highest(limit: u32, passes: impl Fn(u32) -> bool) -> u32 {
    let (mut low, mut high) = (1, limit);
    while low < high {
        let middle = low + (high - low).div_ceil(2);
        if passes(middle) {
            low = middle;
        } else {
            high = middle - 1;
        }
    }
    low
}

fn saturate(number: u64) -> u32 {
    number.try_into().unwrap_or(u32::MAX)
}
