//! Builds the components that the crate embeds. The published crate has them ready-built, and no
//! build script.

use std::env;
use std::path::PathBuf;

use view_image_builder::{Part, embedded_sources};

fn main() {
    if let Err(error) = embed_components() {
        eprintln!("error: {error:#}");
        std::process::exit(1);
    }
}

fn embed_components() -> Result<(), Box<dyn std::error::Error>> {
    for source in embedded_sources()? {
        println!("cargo::rerun-if-changed={}", source.display());
    }
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or("cargo sets OUT_DIR")?);
    for part in Part::EMBEDDED {
        part.build()?.save(&out)?;
    }
    Ok(())
}
