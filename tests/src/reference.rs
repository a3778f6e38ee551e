//! Scores pictures against their source file, as independent decoders read it.

use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::worker::Worker;

/// The reference decoders: upright, in sRGB, scaled with Lanczos.
pub struct Reference(Worker);

/// A picture to score.
#[derive(Serialize)]
pub struct Candidate<'a> {
    /// The encoded image as base64.
    pub data: &'a str,
    /// The part of the source that it shows, as left, top, right and bottom, and the size at which
    /// it does. By default the whole source fills the picture.
    pub place: Option<([u32; 4], [u32; 2])>,
    /// Whether its maker says that the deep samples' own range was mapped onto black to white.
    pub is_stretched: bool,
    /// Whether its maker applies the file's orientation.
    pub is_upright: bool,
}

/// What the reference makes of a file and its pictures.
#[derive(Debug, Deserialize)]
pub struct Verdict {
    /// Upright width of the source.
    pub width: u32,
    /// Upright height of the source.
    pub height: u32,
    /// Pages or frames in the file.
    pub pages: u32,
    /// Whether the source is CMYK.
    pub has_inks: bool,
    /// One for each candidate.
    pub scores: Vec<Score>,
}

/// How close a picture is to the reference, flattened on the background that the picture used.
#[derive(Clone, Copy, Debug, Deserialize)]
pub struct Score {
    /// In decibels, over red, green and blue.
    pub psnr: f64,
    /// The largest mean error of a channel in any 8×8 block, in levels. It finds a local fault
    /// or a colour cast, and is nearly blind to compression noise.
    pub worst_block: f64,
}

impl Reference {
    /// Starts the decoders.
    pub fn start() -> Result<Self> {
        Worker::python("reference.py").map(Self)
    }

    /// Scores pictures of one page. Fails if the reference cannot decode the file.
    pub fn judge(&mut self, path: &Path, page: u32, pictures: &[Candidate]) -> Result<Verdict> {
        self.0
            .ask(&json!({"path": path, "page": page, "pictures": pictures}))
    }
}
