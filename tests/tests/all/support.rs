//! What the test modules share.

use std::path::PathBuf;
use std::sync::LazyLock;

use view_image::Engine;

/// One engine for all tests, with the user's compile cache. Each view is really decoded.
pub fn engine() -> &'static Engine {
    static ENGINE: LazyLock<Engine> =
        LazyLock::new(|| Engine::builder().result_cache_bytes(0).build().unwrap());
    &ENGINE
}

/// The command, which Cargo builds beside the directory of the test binaries.
pub fn binary() -> PathBuf {
    // This fills the compile cache once, so that the processes do not all compile at the same time.
    engine().sandbox().build().unwrap();
    let binary = std::env::current_exe()
        .unwrap()
        .ancestors()
        .nth(2)
        .unwrap()
        .join("view-image");
    assert!(binary.exists(), "run `make build` first");
    binary
}
