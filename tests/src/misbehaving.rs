//! An engine whose decoders do what an image's name says. `tests/misbehaving` has the names.

use std::sync::LazyLock;

use view_image::{Engine, EngineBuilder};
use view_image_builder::Part;

use crate::fixtures::{png, scene};

/// Starts on such an engine, in which every call reaches the decoders.
pub fn engine() -> EngineBuilder {
    static WASM: LazyLock<Vec<u8>> =
        LazyLock::new(|| Part::of("misbehaving").build().unwrap().wasm);
    Engine::builder().decoders(&**WASM).result_cache_bytes(0)
}

/// The one file that those decoders can describe truly.
pub fn image() -> Vec<u8> {
    png::plain(scene::card(64, 40))
}
