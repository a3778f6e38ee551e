//! The arguments that set up a sandbox, and the parsers for option values.

use std::fs;
use std::path::{Path, PathBuf};

use view_image::{Detail, Engine, Fault, Options, Region, Sandbox};

use crate::{Failure, output};

#[derive(clap::Args)]
pub(crate) struct SandboxArguments {
    /// A directory that may be read; repeat for more [default: the current directory]
    #[arg(long = "root", value_name = "DIR")]
    roots: Vec<PathBuf>,
    /// A profile name, a model id or a JSON file [default: portable]
    #[arg(long, value_name = "P", value_parser = profile)]
    profile: Option<String>,
}

impl SandboxArguments {
    pub(crate) fn open(mut self) -> Result<Sandbox, Failure> {
        if self.roots.is_empty() {
            self.roots.push(".".into());
        }
        self.open_given()
    }

    /// With no root, the sandbox reads no file.
    pub(crate) fn open_given(self) -> Result<Sandbox, Failure> {
        let engine = Engine::builder()
            .result_cache_bytes(0)
            .build()
            .map_err(|error| Failure::Other(error.to_string()))?;
        let mut builder = engine.sandbox().working_directory(".");
        for root in self.roots {
            builder = builder.root(root);
        }
        if let Some(profile) = self.profile {
            builder = builder.profile(profile);
        }
        let sandbox = builder
            .build()
            .map_err(|error| Failure::Usage(error.to_string()))?;
        if engine.is_compile_cache_in_a_root() {
            output::warn(
                "the compile cache is inside a root, so each run compiles the decoders. \
                 Give a narrower --root, or set VIEW_IMAGE_CACHE_DIR to a place outside it.",
            );
        }
        Ok(sandbox)
    }
}

/// Asks the components, which alone know what a valid profile is, whatever became of the paths.
pub(crate) fn check_options(sandbox: &Sandbox, options: &Options) -> Result<(), Failure> {
    // They look at the options before the bytes.
    match sandbox.view_bytes_blocking(None, [], options) {
        Err(error) if error.fault() == Some(&Fault::InvalidOptions) => {
            let message = error.to_string();
            Err(Failure::Usage(
                message.trim_start_matches("Image: ").to_owned(),
            ))
        }
        _ => Ok(()),
    }
}

pub(crate) fn profile(value: &str) -> Result<String, String> {
    let path = Path::new(value);
    let is_file = path
        .extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("json"))
        || path.metadata().is_ok_and(|metadata| !metadata.is_dir());
    if !is_file {
        return Ok(value.to_owned());
    }
    let text =
        fs::read_to_string(path).map_err(|error| format!("cannot read the file: {error}"))?;
    let json = text.trim_start_matches('\u{feff}').trim();
    // Any other text would pass for an unknown model id.
    if json.starts_with('{') {
        Ok(json.to_owned())
    } else {
        Err("the file does not hold a JSON object".to_owned())
    }
}

pub(crate) fn region(value: &str) -> Result<Region, String> {
    let numbers: Result<Vec<u32>, _> = value
        .split(',')
        .map(|number| number.trim().parse())
        .collect();
    match numbers.as_deref() {
        Ok(&[x, y, width, height]) if width > 0 && height > 0 => Ok(Region {
            x,
            y,
            width,
            height,
        }),
        _ => Err("give four whole numbers, X,Y,W,H, with W and H at least 1".to_owned()),
    }
}

/// The first page, and the last if there is a range.
pub(crate) fn pages(value: &str) -> Result<(u32, Option<u32>), String> {
    let numbers: Result<Vec<u32>, _> = value
        .split('-')
        .map(|number| number.trim().parse())
        .collect();
    match numbers.as_deref() {
        Ok(&[page @ 1..=u32::MAX]) => Ok((page, None)),
        Ok(&[first @ 1..=u32::MAX, last]) if first <= last => Ok((first, Some(last))),
        _ => Err("give a number from 1, or a range such as 2-5".to_owned()),
    }
}

pub(crate) fn detail(value: &str) -> Result<Detail, String> {
    match value {
        "low" => Ok(Detail::Low),
        "high" => Ok(Detail::High),
        "original" => Ok(Detail::Original),
        _ => Err("give low, high or original".to_owned()),
    }
}
