//! Finds a Rust toolchain that can build for WebAssembly.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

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

pub(crate) struct Toolchain {
    cargo: OsString,
    rustc: OsString,
    /// To put first on `PATH`, since such a toolchain brings its own linker.
    bin: Option<PathBuf>,
}

impl Toolchain {
    /// The current toolchain if it has the target, else the one that `make setup` installs.
    pub(crate) fn find() -> Result<Self> {
        [Some(Self::current()), Self::installed()]
            .into_iter()
            .flatten()
            .find(Self::has_target)
            .with_context(|| {
                format!(
                    "no Rust toolchain here has the {TARGET} target. Run `make -C {} setup`.",
                    crate::checkout().display()
                )
            })
    }

    fn current() -> Self {
        Self {
            cargo: env::var_os("CARGO").unwrap_or_else(|| "cargo".into()),
            rustc: env::var_os("RUSTC").unwrap_or_else(|| "rustc".into()),
            bin: None,
        }
    }

    /// Where `scripts/with-wasm-toolchain` puts one.
    fn installed() -> Option<Self> {
        let cache = env::var_os("XDG_CACHE_HOME")
            .filter(|cache| !cache.is_empty())
            .map(PathBuf::from)
            .or_else(|| Some(dirs::home_dir()?.join(".cache")))?;
        let bin = cache.join("view-image").join("toolchain").join("bin");
        Some(Self {
            cargo: bin.join("cargo").into(),
            rustc: bin.join("rustc").into(),
            bin: Some(bin),
        })
    }

    fn has_target(&self) -> bool {
        Command::new(&self.rustc)
            .args(["--print", "target-libdir", "--target", TARGET])
            .output()
            .is_ok_and(|output| Path::new(String::from_utf8_lossy(&output.stdout).trim()).is_dir())
    }

    /// This toolchain's cargo in the guests' workspace, unaffected by the build that runs it.
    pub(crate) fn cargo(&self) -> Command {
        let mut cargo = Command::new(&self.cargo);
        cargo.current_dir(crate::checkout().join("guest"));
        for (name, _) in env::vars_os() {
            let text = name.to_string_lossy();
            if OUTER_SETTINGS.iter().any(|prefix| text.starts_with(prefix)) {
                cargo.env_remove(&name);
            }
        }
        cargo.env("RUSTC", &self.rustc);
        if let Some(bin) = &self.bin {
            let path = env::var_os("PATH").unwrap_or_default();
            if let Ok(path) =
                env::join_paths([bin.clone()].into_iter().chain(env::split_paths(&path)))
            {
                cargo.env("PATH", path);
            }
        }
        cargo
    }
}
