//! A call's options, checked and with their defaults filled in.

use profiles::{Profile, Sizing};
use shared::limits;
use shared::types::{Detail, Options, Region, Size};

use crate::geometry::Area;
use crate::problem::{Problem, Result};

pub struct Request<'a> {
    pub name: Option<&'a str>,
    pub profile: Profile,
    pub sizing: Sizing,
    pub region: Option<Region>,
    /// Counted from 1.
    pub page: Option<u32>,
    pub max_file_bytes: u64,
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
        Ok(Self {
            name,
            profile: Profile::resolve(profile).map_err(Problem::invalid_options)?,
            sizing,
            region: options.and_then(|o| o.region),
            page: options.and_then(|o| o.page),
            max_file_bytes: limits::file_bytes(options),
            max_pixels: limits::pixels(options),
        })
    }

    pub fn check_pixels(&self, size: Size) -> Result<()> {
        if size.area() > self.max_pixels {
            return Err(Problem::too_many_pixels(size, self.max_pixels));
        }
        Ok(())
    }
}
