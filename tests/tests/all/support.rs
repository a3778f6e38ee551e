//! What the test modules share.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use view_image::Engine;

/// One engine for all tests, with the user's compile cache. Each view is really decoded.
pub fn engine() -> &'static Engine {
    static ENGINE: LazyLock<Engine> =
        LazyLock::new(|| Engine::builder().result_cache_bytes(0).build().unwrap());
    &ENGINE
}

/// The command. Cargo gives its path only to the tests of its own package.
pub fn binary() -> PathBuf {
    // This fills the compile cache once, so that the processes do not all compile at the same time.
    engine().sandbox().build().unwrap();
    let binary = Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("release/view-image");
    assert!(binary.exists(), "run `make build` first");
    binary
}
