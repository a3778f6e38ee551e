//! Us and the peers. Each times itself in its own warm process, from the path to the base64.

use std::io::Cursor;
use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result};
use image::codecs::jpeg::JpegEncoder;
use image::imageops::FilterType;
use image::metadata::Orientation;
use image::{ImageFormat, ImageReader};
use serde::Deserialize;
use serde_json::json;
use view_image::{Engine, Options};
use view_image_tests::worker::Worker;

use crate::job::{Job, MAX_SIDE, Output};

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
    /// The host API with its default limits, no result cache, and a profile that only caps the sides.
    pub fn ours(root: &Path) -> Result<Self> {
        let profile = json!({
            "max_side": MAX_SIDE,
            "min_side": 1,
            "max_aspect": MAX_SIDE,
            "max_bytes": u32::MAX,
            "high": {},
        });
        let sandbox = Engine::builder()
            .result_cache_bytes(0)
            .build()?
            .sandbox()
            .root(root)
            .profile(profile.to_string())
            .build()?;
        // The peers neither slice a tall page nor make a contact sheet of an animation.
        let options = Options {
            page: Some(1),
            max_pictures: Some(1),
            ..Options::default()
        };
        Ok(Self::in_process("ours", move |job| {
            let path = job.path.to_str().context("the path is not UTF-8")?;
            let mut view = sandbox.view_blocking(path, &options)?;
            Ok(view.pictures.pop().context("there is no picture")?.data)
        }))
    }

    pub fn peers() -> Result<[Self; 4]> {
        let photon = Self::script("photon", Worker::node("node-peer.js", "photon")?);
        Ok([
            Self::script("sharp", Worker::node("node-peer.js", "sharp")?),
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

    fn script(name: &'static str, mut worker: Worker) -> Self {
        Self {
            name,
            applies_orientation: true,
            runner: Box::new(move |job| worker.ask(job)),
        }
    }

    fn in_process(name: &'static str, convert: impl Fn(&Job) -> Result<String> + 'static) -> Self {
        let runner = Box::new(move |job: &Job| {
            let start = Instant::now();
            let data = convert(job)?;
            Ok(Run {
                ms: start.elapsed().as_secs_f64() * 1000.0,
                data,
            })
        });
        Self {
            name,
            applies_orientation: true,
            runner,
        }
    }
}

fn with_image_crate(job: &Job) -> Result<String> {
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
