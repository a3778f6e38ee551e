//! Builds the components into a directory.

use std::fs;
use std::path::PathBuf;

use anyhow::{Result, bail};

fn main() -> Result<()> {
    let arguments: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let [directory] = arguments.as_slice() else {
        bail!("usage: view-image-builder DIRECTORY");
    };
    fs::create_dir_all(directory)?;
    for component in view_image_builder::build()? {
        let file = directory.join(format!("{}.wasm", component.name));
        fs::write(&file, component.wasm)?;
        println!("{}", file.display());
    }
    Ok(())
}
