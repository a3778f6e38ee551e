//! What tool calls have cost.

use std::iter::Sum;
use std::ops::{Add, AddAssign};

use crate::Reply;

/// The counts for one call, or with `+` for many.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Usage {
    /// Calls, failed ones included.
    pub uses: u64,
    /// Images that were shown.
    pub shown: u64,
    /// Images that were asked for and not shown.
    pub failed: u64,
    /// One image may give several.
    pub pictures: u64,
    /// Of the pictures, before base64.
    pub bytes: u64,
    /// Of the pictures, under the profile's rule.
    pub tokens: u64,
}

impl Reply {
    /// What this call cost. A reference holds no picture: [`Report`](crate::Report) counts those.
    pub fn usage(&self) -> Usage {
        let mut usage = Usage {
            uses: 1,
            shown: self.shown.into(),
            failed: self.failed.into(),
            ..Usage::default()
        };
        for picture in self.pictures() {
            usage.pictures += 1;
            usage.bytes += picture.data.trim_end_matches('=').len() as u64 * 3 / 4;
            usage.tokens += u64::from(picture.tokens);
        }
        usage
    }
}

impl Add for Usage {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            uses: self.uses + other.uses,
            shown: self.shown + other.shown,
            failed: self.failed + other.failed,
            pictures: self.pictures + other.pictures,
            bytes: self.bytes + other.bytes,
            tokens: self.tokens + other.tokens,
        }
    }
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sum for Usage {
    fn sum<I: Iterator<Item = Self>>(usages: I) -> Self {
        usages.fold(Self::default(), Add::add)
    }
}
