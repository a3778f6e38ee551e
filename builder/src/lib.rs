//! Compiles the guests to WebAssembly components, and composes those into artifacts.
//!
//! The host's build script calls this, and so can anything that wants the components without
//! compiling wasmtime.

#[cfg(feature = "artifacts")]
pub mod artifacts;
mod cargo;
mod parts;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use anyhow::{Context, Result};

pub use parts::{Part, embedded_sources};

/// A finished component.
pub struct Component {
    /// Such as `images`.
    pub name: &'static str,
    /// The validated binary.
    pub wasm: Vec<u8>,
}

impl Component {
    /// Writes `NAME.wasm`, and `NAME.digest`, which identifies those bytes in hexadecimal so that a
    /// host need not hash them at every start.
    ///
    /// # Errors
    ///
    /// Fails if a file cannot be written.
    pub fn save(&self, directory: &Path) -> Result<()> {
        let file = directory.join(self.name);
        let digest = blake3::hash(&self.wasm).to_hex();
        write_if_changed(&file.with_extension("wasm"), &self.wasm)?;
        write_if_changed(&file.with_extension("digest"), &digest.as_bytes()[..32])
    }
}

/// Replaces `file` in one step, unless it holds `contents` already. What depends on an unchanged
/// file is then not built again.
///
/// # Errors
///
/// Fails if the file cannot be written.
pub fn write_if_changed(file: &Path, contents: &[u8]) -> Result<()> {
    if fs::read(file).is_ok_and(|held| held == contents) {
        return Ok(());
    }
    let draft = file.with_added_extension(std::process::id().to_string());
    fs::write(&draft, contents)
        .and_then(|()| fs::rename(&draft, file))
        .with_context(|| format!("cannot write {}", file.display()))
}

/// The file of a part or an artifact, such as `view-image-http`, for tests. The first call runs
/// `make components`.
///
/// # Panics
///
/// Panics if that fails.
pub fn made(name: &str) -> PathBuf {
    static MADE: LazyLock<bool> = LazyLock::new(|| {
        Command::new("make")
            .args(["--silent", "components"])
            .current_dir(checkout())
            .status()
            .is_ok_and(|status| status.success())
    });
    assert!(*MADE, "`make components` failed");
    checkout().join(format!("target/components/{name}.wasm"))
}

fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .parent()
        .expect("the builder is a directory of the checkout")
}
