//! What the end-to-end tests and the benchmark are built from.

pub mod accepted;
pub mod corpus;
pub mod fixtures;
pub mod misbehaving;
pub mod provider;
pub mod reference;
pub mod samples;
pub mod worker;

use std::path::{Path, PathBuf};

/// Cargo runs tests in the package's directory, but people give paths from the repository's.
pub fn in_repository(path: impl AsRef<Path>) -> PathBuf {
    let package = Path::new(env!("CARGO_MANIFEST_DIR"));
    package
        .parent()
        .expect("the package is in the repository")
        .join(path)
}
