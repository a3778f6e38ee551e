//! Writes the first inputs of each fuzz target to its own directory, under the one that is given.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use view_image_tests::samples::{self, ARGUMENTS, PATHS};

fn main() -> Result<()> {
    let top = PathBuf::from(std::env::args_os().nth(1).context("name a directory")?);
    let write = |target: &str, index: usize, seed: &[u8]| {
        fs::create_dir_all(top.join(target))?;
        fs::write(top.join(target).join(format!("seed-{index}")), seed)
    };
    for (index, (format, file)) in samples::common_images().iter().enumerate() {
        let targets = match *format {
            "jpeg" | "png" => &[*format, "stripping"][..],
            "webp" => &["webp"],
            _ => &["formats"],
        };
        for target in targets {
            write(target, index, file)?;
        }
    }
    let all = [samples::common_images(), samples::heavy_images()].concat();
    for (index, (_, file)) in all.iter().enumerate() {
        write("sniffing", index, file)?;
    }
    let requests = samples::requests().into_iter().map(|(_, request)| request);
    for (target, seeds) in [
        ("arguments", ARGUMENTS.map(String::from).into()),
        ("lifting", samples::outputs()),
        ("paths", PATHS.map(String::from).into()),
        ("requests", requests.collect()),
    ] {
        for (index, seed) in seeds.iter().enumerate() {
            write(target, index, seed.as_bytes())?;
        }
    }
    Ok(())
}
