//! Builds the components that the crate embeds.

use std::path::PathBuf;
use std::{env, fs};

fn main() {
    if let Err(error) = embed_components() {
        eprintln!("error: {error:#}");
        std::process::exit(1);
    }
}

fn embed_components() -> Result<(), Box<dyn std::error::Error>> {
    for source in view_image_builder::sources()? {
        println!("cargo::rerun-if-changed={}", source.display());
    }
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or("cargo sets OUT_DIR")?);
    for component in view_image_builder::build()? {
        let file = out.join(component.name);
        fs::write(file.with_extension("wasm"), &component.wasm)?;
        fs::write(file.with_extension("digest"), component.digest())?;
    }
    Ok(())
}
