//! What a caller can choose for one call, and for a sandbox.

use std::time::Duration;

use crate::{Detail, Region};

/// What to show and for whom. Every field has a default.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// A profile name, a model id, or the text of a JSON profile. Default: the sandbox's.
    pub profile: Option<String>,
    /// A cap on each side of a picture, on top of the profile's.
    pub max_side: Option<u32>,
    /// Shrinks each side of a picture to this share, from 1 to 100, of its fitted size.
    pub scale_percent: Option<u32>,
    /// The part of the source to show, in upright source pixels. Default: all of it.
    pub region: Option<Region>,
    /// The page or frame to show, counted from 1. Default: the first page, or a contact sheet of
    /// an animation's frames.
    pub page: Option<u32>,
    /// Shows the range from `page` through this one, or through the last if there are fewer.
    pub last_page: Option<u32>,
    /// How many pixels to spend. Default: [`Detail::High`].
    pub detail: Option<Detail>,
    /// The most pictures in the view. With 1, a tall or wide image is never sliced. Default: 12.
    pub max_pictures: Option<u32>,
    /// The most tokens that its pictures may cost together. Default: 26,000 for several pictures.
    pub max_tokens: Option<u32>,
    /// The most bytes that they may take together, before base64. Default: 8 MB for several.
    pub max_bytes: Option<u64>,
}

/// Bounds on each call of a sandbox.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// The most memory that a call's components may hold together, and the most that the pictures
    /// of one request may take. Default: 2 GiB.
    pub memory_bytes: u64,
    /// The longest that a call may run. Waiting in the queue does not count. A remote source gets
    /// as long again. Default: 30 s.
    pub timeout: Duration,
    /// The largest file that is read. Default: 256 MiB.
    pub file_bytes: Option<u64>,
    /// The most pixels in one frame or page. Default: 300 million.
    pub pixels: Option<u64>,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            memory_bytes: 2 << 30,
            timeout: Duration::from_secs(30),
            file_bytes: None,
            pixels: None,
        }
    }
}
