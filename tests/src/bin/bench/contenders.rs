//! Us and the peers. Each times itself in its own warm process, from the path to the base64.

use std::io::Cursor;

use anyhow::{Context, Result};
use image::codecs::jpeg::JpegEncoder;
use image::imageops::FilterType;
use image::metadata::Orientation;
use image::{ImageFormat, ImageReader};
use serde::Deserialize;
use view_image_tests::worker::Worker;

use crate::job::{Job, Output};
use crate::{ours, timing};

#[derive(Deserialize)]
pub struct Run {
    pub ms: f64,
    /// The picture as base64.
    pub data: String,
}

type Runner = Box<dyn FnMut(&Job) -> Result<Run>>;

pub struct Contender {
    pub name: &'static str,
    pub applies_orientation: bool,
    runner: Runner,
}

impl Contender {
    pub fn ours() -> Result<Self> {
        let sandbox = ours::fitting_sandbox(ours::engine())?.build()?;
        let options = ours::one_picture();
        Ok(Self::in_process("ours", move |job| {
            let mut view = sandbox.view_blocking(ours::text(&job.path)?, &options)?;
            Ok(view.pictures.pop().context("there is no picture")?.data)
        }))
    }

    pub fn sharp() -> Result<Self> {
        Ok(Self::script(
            "sharp",
            Worker::node("node-peer.js", "sharp")?,
        ))
    }

    /// The two that can decode at a reduced size come first.
    pub fn peers() -> Result<[Self; 4]> {
        let photon = Self::script("photon", Worker::node("node-peer.js", "photon")?);
        Ok([
            Self::sharp()?,
            Self::script("Pillow", Worker::python("pillow_peer.py")?),
            Self::in_process("image", with_image_crate),
            Self {
                applies_orientation: false,
                ..photon
            },
        ])
    }

    pub fn run(&mut self, job: &Job) -> Result<Run> {
        (self.runner)(job).context(self.name)
    }

    pub fn script(name: &'static str, mut worker: Worker) -> Self {
        Self {
            name,
            applies_orientation: true,
            runner: Box::new(move |job| worker.ask(job)),
        }
    }

    fn in_process(name: &'static str, convert: impl Fn(&Job) -> Result<String> + 'static) -> Self {
        let runner = Box::new(move |job: &Job| {
            let (ms, data) = timing::once(|| convert(job))?;
            Ok(Run { ms, data })
        });
        Self {
            name,
            applies_orientation: true,
            runner,
        }
    }
}

pub fn with_image_crate(job: &Job) -> Result<String> {
    let file = std::fs::read(&job.path)?;
    let mut reader = ImageReader::new(Cursor::new(&file));
    if let Ok(format) = ImageFormat::from_path(&job.path) {
        reader.set_format(format);
    }
    reader.no_limits();
    let source = reader.with_guessed_format()?.decode()?;
    if job.output == Output::Unchanged {
        std::hint::black_box(source);
        return Ok(base64_simd::STANDARD.encode_to_string(file));
    }
    // The fastest of its filters that does not alias.
    let mut scaled = source.resize_exact(job.width, job.height, FilterType::Triangle);
    scaled.apply_orientation(Orientation::from_exif(job.orientation).context("bad orientation")?);
    let mut output = Cursor::new(Vec::new());
    if job.output == Output::Jpeg {
        scaled.write_with_encoder(JpegEncoder::new_with_quality(&mut output, 85))?;
    } else {
        scaled.write_to(&mut output, ImageFormat::Png)?;
    }
    Ok(base64_simd::STANDARD.encode_to_string(output.get_ref()))
}
