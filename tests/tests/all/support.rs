//! What the test modules share.

use std::sync::LazyLock;

use view_image::Engine;

/// One engine for all tests, with the user's compile cache.
pub fn engine() -> &'static Engine {
    static ENGINE: LazyLock<Engine> = LazyLock::new(|| Engine::new().unwrap());
    &ENGINE
}
