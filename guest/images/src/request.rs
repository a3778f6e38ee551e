//! A call's options, checked and with their defaults filled in.

use profiles::{Profile, Sizing};
use shared::limits;
use shared::types::{Budget, Detail, Options, Picture, Purpose, Region, Size};

use crate::geometry::{Area, size};
use crate::problem::{Problem, Result};

const DEFAULT_BUDGET: Cost = Cost {
    pictures: limits::CALL_PICTURES,
    tokens: 26_000,
    bytes: limits::CALL_BYTES,
};

/// Some models count many times more tokens for the same picture, each at a lower price.
fn default_tokens(profile: &Profile) -> u32 {
    let page = profile.fit(size(1280, 4000), &Sizing::default()).canvas;
    let each = profile.tokens(page, Detail::High);
    if each > DEFAULT_BUDGET.tokens / 4 {
        each.saturating_mul(DEFAULT_BUDGET.pictures)
    } else {
        DEFAULT_BUDGET.tokens
    }
}

#[derive(Clone, Copy)]
pub struct Cost {
    pub pictures: u32,
    pub tokens: u32,
    pub bytes: u64,
}

impl Cost {
    pub fn covers<'a>(self, pictures: impl IntoIterator<Item = &'a Picture>) -> bool {
        let (mut count, mut tokens, mut bytes) = (0, 0, 0);
        for picture in pictures {
            count += 1;
            tokens += u64::from(picture.tokens);
            bytes += picture.data.len() as u64 / 4 * 3;
        }
        count <= self.pictures && tokens <= self.tokens.into() && bytes <= self.bytes
    }
}

#[derive(Clone)]
pub struct Request<'a> {
    pub name: Option<&'a str>,
    pub profile: Profile,
    pub sizing: Sizing,
    pub region: Option<Region>,
    /// Counted from 1.
    pub page: Option<u32>,
    pub last_page: Option<u32>,
    pub purpose: Purpose,
    /// For a view of several pictures.
    pub budget: Cost,
    /// For any one picture.
    pub max_tokens: u32,
    pub max_file_bytes: u64,
    pub max_memory_bytes: u64,
    max_pixels: u64,
}

impl<'a> Request<'a> {
    pub fn new(name: Option<&'a str>, options: Option<&Options>) -> Result<Self> {
        let profile = options.and_then(|options| options.profile.as_deref());
        let sizing = Sizing {
            detail: options.and_then(|o| o.detail).unwrap_or(Detail::High),
            max_side: options.and_then(|o| o.max_side),
            scale_percent: options.and_then(|o| o.scale_percent),
        };
        if sizing.max_side == Some(0) {
            return Err(Problem::invalid_options("max-side must be at least 1."));
        }
        if let Some(percent @ (0 | 101..)) = sizing.scale_percent {
            return Err(Problem::invalid_options(format_args!(
                "scale-percent must be from 1 to 100, not {percent}."
            )));
        }
        let (page, last_page) = options.map_or((None, None), |o| (o.page, o.last_page));
        if let (first, Some(last)) = (page.unwrap_or(1), last_page)
            && last < first
        {
            return Err(Problem::invalid_options(format_args!(
                "the page range {first} to {last} ends before it starts."
            )));
        }
        let purpose = options.and_then(|o| o.purpose).unwrap_or(Purpose::Look);
        let Budget {
            pictures,
            tokens,
            bytes,
        } = options.and_then(|o| o.budget).unwrap_or(Budget {
            pictures: None,
            tokens: None,
            bytes: None,
        });
        if pictures == Some(0) {
            return Err(Problem::invalid_options(
                "the budget must allow at least 1 picture.",
            ));
        }
        let mut profile = Profile::resolve(profile).map_err(Problem::invalid_options)?;
        profile.max_bytes = profile.max_bytes.min(bytes.unwrap_or(u64::MAX));
        let budget = Cost {
            pictures: match purpose {
                Purpose::Look => pictures.unwrap_or(DEFAULT_BUDGET.pictures),
                Purpose::Guard => pictures.unwrap_or(1),
            }
            .min(profile.max_images),
            tokens: tokens.unwrap_or_else(|| default_tokens(&profile)),
            bytes: bytes.unwrap_or(DEFAULT_BUDGET.bytes.min(profile.max_request_bytes / 2)),
        };
        Ok(Self {
            name,
            profile,
            sizing,
            region: options.and_then(|o| o.region),
            page,
            last_page,
            purpose,
            budget,
            max_tokens: tokens.unwrap_or(u32::MAX),
            max_file_bytes: limits::file_bytes(options),
            max_memory_bytes: limits::memory_bytes(options),
            max_pixels: limits::pixels(options),
        })
    }

    /// The same request with what `spent` leaves of the budget, for one more picture.
    pub fn after(&self, spent: &Picture) -> Self {
        let mut rest = self.clone();
        // Base64 rounds each picture up to three bytes.
        let bytes = self
            .budget
            .bytes
            .saturating_sub(spent.data.len() as u64 / 4 * 3 + 2);
        rest.profile.max_bytes = rest.profile.max_bytes.min(bytes);
        rest.max_tokens = self.budget.tokens.saturating_sub(spent.tokens);
        rest
    }

    /// The name by which the model can ask for more of this image.
    pub fn path(&self) -> Option<&'a str> {
        self.name.filter(|_| self.purpose == Purpose::Look)
    }

    pub fn check_pixels(&self, size: Size) -> Result<()> {
        if size.area() > self.max_pixels {
            return Err(Problem::too_many_pixels(size, self.max_pixels));
        }
        Ok(())
    }
}
