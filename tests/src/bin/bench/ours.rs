//! The product, set up as the benchmark measures it.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use anyhow::{Context, Result, ensure};
use serde_json::json;
use view_image::{Engine, Options, SandboxBuilder};
use view_image_tests::corpus;

use crate::inputs;
use crate::job::MAX_SIDE;

/// Without the result cache, so each view is really decoded.
pub fn engine() -> &'static Engine {
    static ENGINE: LazyLock<Engine> = LazyLock::new(|| {
        let builder = Engine::builder().result_cache_bytes(0);
        builder.build().expect("wasmtime runs here")
    });
    &ENGINE
}

/// It reads all inputs, and has the default limits and profile.
pub fn sandbox(engine: &Engine) -> Result<SandboxBuilder> {
    std::fs::create_dir_all(inputs::directory())?;
    let builder = engine.sandbox().root(inputs::directory());
    Ok(corpus::directory()
        .iter()
        .fold(builder, SandboxBuilder::root))
}

/// With a profile that only caps the sides, as the peers do.
pub fn fitting_sandbox(engine: &Engine) -> Result<SandboxBuilder> {
    let profile = json!({
        "max_side": MAX_SIDE,
        "min_side": 1,
        "max_aspect": MAX_SIDE,
        "max_bytes": u32::MAX,
        "high": {},
    });
    Ok(sandbox(engine)?.profile(profile.to_string()))
}

/// The peers neither slice a tall page nor make a contact sheet of an animation.
pub fn one_picture() -> Options {
    Options {
        page: Some(1),
        max_pictures: Some(1),
        ..Options::default()
    }
}

pub fn text(path: &Path) -> Result<&str> {
    path.to_str().context("the path is not UTF-8")
}

/// `view-image`, in the directory of drawn files.
pub fn command() -> Result<Command> {
    let binary: PathBuf = std::env::current_exe()?.with_file_name("view-image");
    ensure!(binary.exists(), "run `make build` first");
    let mut command = Command::new(binary);
    command.current_dir(inputs::directory());
    Ok(command)
}

/// What a process prints, if it succeeds.
pub fn output(command: &mut Command) -> Result<Vec<u8>> {
    let output = command.output()?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{command:?} failed: {complaint}");
    Ok(output.stdout)
}
