//! The WebAssembly components that this crate carries.

/// One component, ready for `wasmtime::component::Component::new`.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Part {
    /// Such as `images`.
    pub name: &'static str,
    /// The component's binary.
    pub wasm: &'static [u8],
    /// Identifies `wasm`, in hexadecimal. It suits a cache key.
    pub digest: &'static str,
}

macro_rules! embed {
    ($name:literal) => {
        Part {
            name: $name,
            wasm: include_bytes!(concat!(env!("OUT_DIR"), "/", $name, ".wasm")),
            digest: include_str!(concat!(env!("OUT_DIR"), "/", $name, ".digest")),
        }
    };
}

/// Exports `conversation`. Imports no function.
pub static CONVERSATION: Part = embed!("conversation");

/// Exports `view-image` and `remote`. Imports `images` and the reading side of `wasi:filesystem`.
pub static FILES: Part = embed!("files");

/// Exports `images`. Imports no function.
pub static IMAGES: Part = embed!("images");

/// [`IMAGES`] with the heavy decoders, for the files that it answers with `needs-full-decoders`.
pub static IMAGES_FULL: Part = embed!("images-full");
