//! Runs cargo on the guests.

use std::env;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};

pub(crate) const TARGET: &str = "wasm32-unknown-unknown";

/// Variables, by prefix, through which the outer build would change the guests or lint them.
const OUTER_SETTINGS: &[&str] = &[
    "CARGO_BUILD_RUSTC",
    "CARGO_BUILD_RUSTFLAGS",
    "CARGO_CFG_",
    "CARGO_ENCODED_RUSTFLAGS",
    "CARGO_FEATURE_",
    "CARGO_INCREMENTAL",
    "CARGO_PROFILE_",
    "CLIPPY_",
    "RUSTC_WORKSPACE_WRAPPER",
    "RUSTC_WRAPPER",
    "RUSTFLAGS",
];

/// Cargo in the guests' workspace, unaffected by the build that runs it.
pub(crate) fn command() -> Result<Command> {
    ensure!(
        has_target(),
        "this Rust toolchain lacks the {TARGET} target. Run `rustup target add {TARGET}`."
    );
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    cargo.current_dir(crate::checkout().join("guest"));
    for (name, _) in env::vars_os() {
        let text = name.to_string_lossy();
        if OUTER_SETTINGS.iter().any(|prefix| text.starts_with(prefix)) {
            cargo.env_remove(&name);
        }
    }
    Ok(cargo)
}

fn has_target() -> bool {
    Command::new(env::var_os("RUSTC").unwrap_or_else(|| "rustc".into()))
        .args(["--print", "target-libdir", "--target", TARGET])
        .output()
        .is_ok_and(|output| Path::new(String::from_utf8_lossy(&output.stdout).trim()).is_dir())
}
