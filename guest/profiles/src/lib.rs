//! What each model accepts, as data, and the rules that size and price a picture for it.
//!
//! `docs/profiles.md` describes the JSON form, which the built-in table shares with users' files.

mod format;
mod models;
mod sizing;
mod table;
mod tokens;

use serde::Deserialize;
use shared::types::Detail;

pub use format::ProfileError;
pub use sizing::{Fit, Sizing, highest};
pub use table::names;

/// The limits and rules of one model.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Profile {
    /// The table's name for it, or the one that a user's file gives.
    pub name: String,
    /// Whether the model can see at all.
    pub vision: bool,
    /// The most bytes in one image, before base64.
    pub max_bytes: u64,
    /// The most images in one request, history included.
    pub max_images: u32,
    /// The most bytes in one request body.
    pub max_request_bytes: u64,
    /// Whether a user message may not follow a tool result directly.
    pub assistant_turn_before_images: bool,
    /// Whether the model's reasoning is signed together with all that precedes it.
    pub binds_reasoning: bool,
    nests_in: Vec<String>,
    formats: Vec<String>,
    min_side: u32,
    max_side: u32,
    max_aspect: u32,
    patch: u32,
    sizing: sizing::Rule,
    low: Level,
    high: Level,
    original: Option<Level>,
    tokens: tokens::Rule,
}

/// The largest picture that the server leaves unscaled at one level of detail.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object of limits")]
struct Level {
    max_side: Option<u32>,
    max_short_side: Option<u32>,
    max_patches: Option<u32>,
}

/// Whether `spec` is the text of a profile, and not a name or a model id.
pub fn is_json(spec: &str) -> bool {
    let spec = spec.trim_start_matches('\u{feff}').trim_start();
    spec.starts_with(['{', '['])
}

impl Profile {
    /// The profile for a name, a model id as any platform spells it, or the text of a JSON
    /// profile. No `spec`, or an unknown id, gives `portable`.
    ///
    /// # Errors
    ///
    /// If `spec` is JSON and is not a valid profile, or is the name of a JSON file.
    pub fn resolve(spec: Option<&str>) -> Result<Self, ProfileError> {
        let spec = spec.unwrap_or_default();
        let spec = spec.trim_start_matches('\u{feff}').trim();
        if is_json(spec) {
            return format::parse(spec);
        }
        // It would pass for an unknown model's id.
        if spec.to_ascii_lowercase().ends_with(".json") {
            let problem = "this is a file's name: read the file, and give its text";
            return Err(ProfileError(problem.to_owned()));
        }
        Ok(table::find(spec).unwrap_or_else(table::portable))
    }

    /// Whether the model takes `png`, `jpeg`, `webp` or `gif` files.
    pub fn accepts_format(&self, format: &str) -> bool {
        self.formats.iter().any(|accepted| accepted == format)
    }

    /// Whether the model takes images inside a tool result in this dialect.
    pub fn nests_in(&self, dialect: &str) -> bool {
        self.nests_in.iter().any(|nesting| nesting == dialect)
    }

    /// Whether the model has a level of detail above `high`.
    pub fn has_original_detail(&self) -> bool {
        self.original.is_some()
    }

    /// The same model as Bedrock serves it: its own rules, within the platform's limits.
    #[must_use]
    pub fn on_bedrock(mut self) -> Self {
        let platform = table::bedrock();
        self.max_bytes = self.max_bytes.min(platform.max_bytes);
        self.max_side = self.max_side.min(platform.max_side);
        self.max_images = self.max_images.min(platform.max_images);
        self.max_request_bytes = self.max_request_bytes.min(platform.max_request_bytes);
        self
    }

    fn level(&self, detail: Detail) -> Level {
        match detail {
            Detail::Low => self.low,
            Detail::High => self.high,
            Detail::Original => self.original.unwrap_or(self.high),
        }
    }
}
