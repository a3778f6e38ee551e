//! What the test modules share.

use std::sync::LazyLock;

use view_image::Engine;

/// One engine for all tests, with the user's compile cache. Each view is really decoded.
pub fn engine() -> &'static Engine {
    static ENGINE: LazyLock<Engine> =
        LazyLock::new(|| Engine::builder().result_cache_bytes(0).build().unwrap());
    &ENGINE
}
