//! Compiles the guests to WebAssembly components.
//!
//! The host's build script calls this, and so can anything that wants the components without
//! compiling wasmtime.

mod toolchain;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use wit_component::ComponentEncoder;

use toolchain::{TARGET, Toolchain};

/// How one component is made.
struct Recipe {
    name: &'static str,
    package: &'static str,
    features: &'static [&'static str],
    /// A profile of `guest/Cargo.toml`.
    profile: &'static str,
}

const RECIPES: &[Recipe] = &[
    Recipe {
        name: "conversation",
        package: "conversation",
        features: &[],
        profile: "release",
    },
    Recipe {
        name: "files",
        package: "files",
        features: &[],
        profile: "release",
    },
    Recipe {
        name: "images",
        package: "images",
        features: &[],
        profile: "release",
    },
    Recipe {
        name: "images-full",
        package: "images",
        features: &["full"],
        profile: "full",
    },
];

/// A finished component.
pub struct Component {
    /// Such as `images`.
    pub name: &'static str,
    /// The validated binary.
    pub wasm: Vec<u8>,
}

impl Component {
    /// Identifies these bytes, in hexadecimal, so that a host need not hash them at every start.
    pub fn digest(&self) -> String {
        blake3::hash(&self.wasm).to_hex()[..32].to_owned()
    }
}

/// Builds every component.
///
/// # Errors
///
/// Fails if no toolchain has the WebAssembly target, or if a guest does not compile.
pub fn build() -> Result<Vec<Component>> {
    let toolchain = Toolchain::find()?;
    RECIPES
        .iter()
        .map(|recipe| {
            let module = compile(&toolchain, recipe)?;
            let wasm = ComponentEncoder::default()
                .validate(true)
                .module(&module)?
                .encode()
                .with_context(|| format!("cannot make a component of `{}`", recipe.name))?;
            Ok(Component {
                name: recipe.name,
                wasm,
            })
        })
        .collect()
}

/// The files and directories that the components are built from.
///
/// # Errors
///
/// Fails if the guests' directory cannot be listed.
pub fn sources() -> Result<Vec<PathBuf>> {
    let mut sources = vec![checkout().join("wit")];
    for entry in fs::read_dir(checkout().join("guest"))? {
        let entry = entry?;
        if entry.file_name() != "target" {
            sources.push(entry.path());
        }
    }
    Ok(sources)
}

fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .parent()
        .expect("the builder is a directory of the checkout")
}

fn compile(toolchain: &Toolchain, recipe: &Recipe) -> Result<Vec<u8>> {
    // Not under OUT_DIR: that differs between profiles and for clippy, and each would build again.
    let target_dir = checkout().join("target").join("guest");
    let status = toolchain
        .cargo()
        .current_dir(checkout().join("guest"))
        .args(["build", "--locked", "--target", TARGET])
        .args(["--profile", recipe.profile])
        .args(["--package", recipe.package])
        .args(["--features", &recipe.features.join(",")])
        .arg("--target-dir")
        .arg(&target_dir)
        .args(["--config", &remapped_paths()])
        .status()
        .context("cannot run cargo")?;
    ensure!(status.success(), "`{}` does not compile", recipe.name);

    let module = target_dir
        .join(TARGET)
        .join(recipe.profile)
        .join(format!("{}.wasm", recipe.package));
    fs::read(&module).with_context(|| format!("cannot read {}", module.display()))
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
