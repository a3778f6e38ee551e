//! Compiles one guest to a component.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use wit_component::ComponentEncoder;

use crate::cargo::{self, TARGET};
use crate::{Component, checkout};

/// LLVM leaves short loops of vector code rolled up for WebAssembly. Each turn then costs a check
/// of the deadline, and its vectors are spilled around that.
const UNROLLED: &[&str] = &[
    "-Cllvm-args=-unroll-threshold=3000",
    "-Cllvm-args=-unroll-full-max-count=16",
];

/// How one guest becomes a component.
pub struct Part {
    /// Such as `images`.
    pub name: &'static str,
    /// The directory of its Cargo workspace, in the checkout.
    workspace: &'static str,
    package: &'static str,
    features: &'static str,
    /// A profile of that workspace.
    profile: &'static str,
    /// For rustc, on the package itself and on what is linked into it with LTO.
    flags: &'static [&'static str],
}

impl Part {
    /// The tool and the guard.
    pub const CONVERSATION: Self = Self::of("conversation");
    /// The reader of files.
    pub const FILES: Self = Self::of("files");
    /// The common decoders.
    pub const IMAGES: Self = Self {
        flags: UNROLLED,
        ..Self::of("images")
    };
    /// All the decoders.
    pub const IMAGES_FULL: Self = Self {
        name: "images-full",
        features: "full",
        profile: "full",
        ..Self::IMAGES
    };
    /// The `wasi:http` handler.
    pub const HTTP: Self = Self::of("http");
    /// The example of a tool that is composed with ours.
    pub const CHART: Self = Self {
        workspace: "examples/chart",
        ..Self::of("chart")
    };

    /// The parts that the host crate links itself.
    pub const EMBEDDED: [Self; 4] = [
        Self::CONVERSATION,
        Self::FILES,
        Self::IMAGES,
        Self::IMAGES_FULL,
    ];

    /// A package of the guests' workspace, with its default features.
    pub const fn of(package: &'static str) -> Self {
        Self {
            name: package,
            workspace: "guest",
            package,
            features: "",
            profile: "release",
            flags: &[],
        }
    }

    /// Compiles the guest and wraps it.
    ///
    /// # Errors
    ///
    /// Fails if the toolchain lacks the WebAssembly target, or if the guest does not compile.
    pub fn build(&self) -> Result<Component> {
        let wasm = ComponentEncoder::default()
            .validate(true)
            .module(&self.compile()?)?
            .encode()
            .with_context(|| format!("cannot make a component of `{}`", self.name))?;
        Ok(Component {
            name: self.name,
            wasm,
        })
    }

    /// A cargo command for this part's package, features and target.
    pub(crate) fn cargo(&self, command: &str) -> Result<Command> {
        let mut cargo = cargo::command()?;
        cargo
            .args([command, "--locked", "--target", TARGET])
            .arg("--manifest-path")
            .arg(checkout().join(self.workspace).join("Cargo.toml"))
            .args(["--package", self.package])
            .args(["--features", self.features]);
        Ok(cargo)
    }

    fn compile(&self) -> Result<Vec<u8>> {
        // Not under OUT_DIR: that differs between profiles and for clippy, and each would build
        // again.
        let target_dir = checkout().join("target").join("guest");
        let status = self
            .cargo("rustc")?
            .args(["--profile", self.profile])
            .arg("--target-dir")
            .arg(&target_dir)
            .args(["--config", &remapped_paths()])
            .arg("--")
            .args(self.flags)
            .status()
            .context("cannot run cargo")?;
        ensure!(status.success(), "`{}` does not compile", self.name);

        let module = target_dir
            .join(TARGET)
            .join(self.profile)
            .join(format!("{}.wasm", self.package));
        fs::read(&module).with_context(|| format!("cannot read {}", module.display()))
    }
}

/// The files and directories that [`Part::EMBEDDED`] are built from.
///
/// # Errors
///
/// Fails if the guests' directory cannot be listed.
pub fn embedded_sources() -> Result<Vec<PathBuf>> {
    let mut sources = vec![checkout().join("wit")];
    for entry in fs::read_dir(checkout().join("guest"))? {
        let entry = entry?;
        if entry.file_name() != "target" && entry.file_name() != Part::HTTP.package {
            sources.push(entry.path());
        }
    }
    Ok(sources)
}

/// Cargo configuration that keeps this machine's paths out of panic locations. Cargo appends these
/// flags to those in `guest/.cargo/config.toml`.
fn remapped_paths() -> String {
    let cargo_home = std::env::var_os("CARGO_HOME")
        .map(PathBuf::from)
        .or_else(|| Some(dirs::home_dir()?.join(".cargo")));
    let registries = cargo_home
        .iter()
        .flat_map(|home| fs::read_dir(home.join("registry").join("src")))
        .flatten()
        .flatten()
        .map(|registry| (registry.path(), "crates"));
    // The last prefix that matches wins.
    let mut prefixes: Vec<_> = cargo_home
        .iter()
        .map(|home| (home.clone(), "cargo"))
        .chain(registries)
        .chain([(checkout().to_owned(), "view-image")])
        .collect();
    prefixes.sort();
    let flags: Vec<_> = prefixes
        .iter()
        .map(|(from, to)| format!("--remap-path-prefix={}={to}", from.display()))
        .collect();
    format!("target.{TARGET}.rustflags={}", serde_json::json!(flags))
}
