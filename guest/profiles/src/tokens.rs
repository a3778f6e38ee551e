//! What a picture costs.

use serde::Deserialize;
use shared::types::{Detail, Size};

use crate::Profile;

const TILE_SIDE: u32 = 512;
/// Gemini does not crop an image within this on both sides.
const UNCROPPED_SIDE: u32 = 384;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub(crate) enum Rule {
    Patches { multiplier: f64 },
    Tiles { base: u32, tile: u32 },
    Crops { low: u32, crop: u32 },
    Fixed { low: u32, high: u32, original: u32 },
}

impl Default for Rule {
    fn default() -> Self {
        Self::Patches { multiplier: 1.0 }
    }
}

impl Rule {
    pub(crate) fn check(self) -> Result<(), String> {
        match self {
            Self::Patches { multiplier } if !(0.001..=1000.0).contains(&multiplier) => {
                Err("needs a multiplier from 0.001 to 1000".to_owned())
            }
            _ => Ok(()),
        }
    }
}

impl Profile {
    /// The cost of a picture that fits the profile at this detail.
    pub fn tokens(&self, size: Size, detail: Detail) -> u32 {
        let times = |count: u64, each: u32| count.saturating_mul(each.into());
        let tokens = match (self.tokens, detail) {
            _ if !self.vision => 0,
            (Rule::Patches { multiplier }, _) => {
                // In floating point, 150 * 1.62 is just over 243 and would round up.
                let thousandths = (multiplier * 1000.0).round() as u32;
                times(cells(size, self.patch), thousandths).div_ceil(1000)
            }
            (Rule::Tiles { base, .. }, Detail::Low) => base.into(),
            (Rule::Tiles { base, tile }, _) => {
                times(cells(size, TILE_SIDE), tile).saturating_add(base.into())
            }
            (Rule::Crops { low, .. } | Rule::Fixed { low, .. }, Detail::Low) => low.into(),
            (Rule::Crops { crop, .. }, _) => times(crops(size), crop),
            (Rule::Fixed { high, .. }, Detail::High) => high.into(),
            (Rule::Fixed { original, .. }, Detail::Original) => original.into(),
        };
        tokens.try_into().unwrap_or(u32::MAX)
    }
}

/// How many squares of this side cover `size`.
pub(crate) fn cells(size: Size, side: u32) -> u64 {
    u64::from(size.width.div_ceil(side)) * u64::from(size.height.div_ceil(side))
}

fn crops(size: Size) -> u64 {
    if size.width.max(size.height) <= UNCROPPED_SIDE {
        return 1;
    }
    let side = size.width.min(size.height).saturating_mul(2) / 3;
    cells(size, side.clamp(256, 768))
}
