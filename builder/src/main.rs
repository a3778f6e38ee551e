//! Builds the parts and the artifacts into a directory.

use std::fs;
use std::path::PathBuf;

use anyhow::{Result, bail};
use view_image_builder::artifacts::Artifact;
use view_image_builder::{Component, Part, write_if_changed};

fn main() -> Result<()> {
    let arguments: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let [directory] = arguments.as_slice() else {
        bail!("usage: view-image-builder DIRECTORY");
    };
    fs::create_dir_all(directory)?;
    let save = |component: &Component| {
        let file = directory.join(format!("{}.wasm", component.name));
        write_if_changed(&file, &component.wasm)
    };

    let mut parts = Vec::new();
    for part in Part::EMBEDDED {
        let part = part.build()?;
        save(&part)?;
        parts.push(part);
    }
    for artifact in Artifact::ALL {
        save(&artifact.assemble(&parts)?)?;
    }
    Ok(())
}
