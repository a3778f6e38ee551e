//! The files to time: real ones, and those that `draw_inputs.py` makes from a name.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::{Value, json};
use view_image_tests::fixtures::png;
use view_image_tests::worker::Worker;
use view_image_tests::{corpus, in_repository};

pub const ICON: &str = "icon-64x64.png";
pub const PHOTO: &str = "photo-4000x3000.jpg";
pub const PROGRESSIVE_PHOTO: &str = "photo-4000x3000-progressive.jpg";
pub const SCREEN_4K: &str = "screen-3840x2160.png";
pub const TALL_PAGE: &str = "screen-1280x8000.png";
/// 100 MP each.
pub const HUGE: [&str; 2] = ["photo-11548x8660.jpg", "screen-11548x8660.png"];

/// Each class, in sizes and encodings that nothing was tuned to.
pub const EVERYDAY: [&str; 17] = [
    "icon-16x16.png",
    ICON,
    "icon-256x256.png",
    "photo-320x240.jpg",
    "photo-1280x960.jpg",
    "photo-2048x1365-444.jpg",
    PHOTO,
    PROGRESSIVE_PHOTO,
    "photo-6000x4000.jpg",
    "screen-1366x768.png",
    "editor-2560x1440.png",
    SCREEN_4K,
    "chart-1000x600.png",
    "chart-2400x1500.png",
    TALL_PAGE,
    "photo-3000x2000.webp",
    "editor-1920x1200-lossless.webp",
];

/// Where drawn files are kept. A changed script gets a new directory.
pub fn directory() -> PathBuf {
    let version = crc32fast::hash(include_bytes!("../../../peers/draw_inputs.py"));
    in_repository(format!("target/bench-inputs/{version:08x}"))
}

/// The file of this name, which is drawn on first use.
pub fn drawn(name: &str) -> Result<PathBuf> {
    let path = directory().join(name);
    if !path.exists() {
        eprintln!("drawing {name}");
        fs::create_dir_all(directory())?;
        // So that an interrupted run leaves no half file.
        let drafts = tempfile::tempdir_in(directory())?;
        let draft = drafts.path().join(name);
        if let Some(stem) = name.strip_suffix("-interlaced.png") {
            // Pillow cannot write these.
            let plain = image::open(drawn(&format!("{stem}.png"))?)?;
            fs::write(&draft, png::interlaced(&plain.into_rgb8()))?;
        } else {
            Worker::python("draw_inputs.py")?.ask::<Value>(&json!({"path": draft}))?;
        }
        fs::rename(draft, &path)?;
    }
    Ok(path)
}

pub fn all_drawn(names: &[&str]) -> Result<Vec<PathBuf>> {
    names.iter().copied().map(drawn).collect()
}

/// The images in the corpus, or in its `work` directory if it has one.
pub fn real() -> Result<Option<Vec<PathBuf>>> {
    let list = |corpus: PathBuf| {
        let work = corpus.join("work");
        let directory = if work.is_dir() { work } else { corpus };
        corpus::images(&directory).with_context(|| format!("cannot list {directory:?}"))
    };
    corpus::directory().map(list).transpose()
}
