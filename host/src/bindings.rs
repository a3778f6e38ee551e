//! Typed access to the [components](crate::components), for runtimes that have their own wasmtime
//! `Engine` and `Linker`.
//!
//! [`Decoders`] needs nothing from the linker. [`Files`] needs WASI and an implementation of
//! [`images::Host`], which normally calls a fresh [`Decoders`]. Such a runtime sets its own limits
//! on memory and time.

#![allow(missing_docs, reason = "generated code")]

mod decoders {
    wasmtime::component::bindgen!({
        path: "../wit",
        world: "decoders",
        additional_derives: [PartialEq, Eq],
    });
}

mod conversations {
    wasmtime::component::bindgen!({
        path: "../wit",
        world: "conversations",
        additional_derives: [PartialEq, Eq],
        with: { "view-image:tool/types": super::types },
    });
}

mod files {
    // The `files` world without WASI, which `wasmtime-wasi` has bindings for.
    wasmtime::component::bindgen!({
        path: "../wit",
        inline: "
            package view-image:host;
            world files {
                import view-image:tool/images@0.1.0;
                export view-image:tool/view-image@0.1.0;
                export view-image:tool/remote@0.1.0;
            }
        ",
        world: "view-image:host/files",
        imports: { default: trappable },
        with: { "view-image:tool/types": super::types },
    });
}

pub use conversations::exports::view_image::tool::conversation;
pub use conversations::{Conversations, ConversationsPre};
pub use decoders::exports::view_image::tool::images::Image;
pub use decoders::view_image::tool::types;
pub use decoders::{Decoders, DecodersPre};
pub use files::exports::view_image::tool::remote;
pub use files::view_image::tool::images;
pub use files::{Files, FilesPre};

#[allow(clippy::derivable_impls, reason = "the type is generated")]
impl Default for types::Options {
    fn default() -> Self {
        Self {
            profile: None,
            max_side: None,
            scale_percent: None,
            region: None,
            page: None,
            last_page: None,
            detail: None,
            budget: None,
            purpose: None,
            limits: None,
            home: None,
            working_directory: None,
            aliases: None,
        }
    }
}

/// The same bindings for a store that runs its guests asynchronously.
pub mod asynchronous {
    mod decoders {
        wasmtime::component::bindgen!({
            path: "../wit",
            world: "decoders",
            exports: { default: async },
            with: { "view-image:tool/types": crate::bindings::types },
        });
    }

    mod files {
        wasmtime::component::bindgen!({
            path: "../wit",
            inline: "
                package view-image:host;
                world files {
                    import view-image:tool/images@0.1.0;
                    export view-image:tool/view-image@0.1.0;
                }
            ",
            world: "view-image:host/files",
            imports: { default: async | trappable },
            exports: { default: async },
            with: { "view-image:tool/types": crate::bindings::types },
        });
    }

    pub use decoders::exports::view_image::tool::images::Image;
    pub use decoders::{Decoders, DecodersPre};
    pub use files::view_image::tool::images;
    pub use files::{Files, FilesPre};
}

/// bindgen makes one `image` type for the import and another for the export.
macro_rules! pass_image_on {
    ($imported:ty => $exported:ty) => {
        impl From<$imported> for $exported {
            fn from(image: $imported) -> Self {
                type Imported = $imported;
                match image {
                    Imported::Bytes(bytes) => Self::Bytes(bytes),
                    Imported::Base64(text) => Self::Base64(text),
                }
            }
        }
    };
}

pass_image_on!(images::Image => Image);
pass_image_on!(asynchronous::images::Image => asynchronous::Image);
pass_image_on!(asynchronous::images::Image => Image);
