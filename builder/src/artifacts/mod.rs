//! The compositions that run unchanged on any WASI 0.2 host.

mod compose;
mod licences;
mod metadata;

use anyhow::{Context, Result};

use crate::{Component, Part};

pub use compose::plug;
pub use licences::{Catalogue, Licences};

/// How parts become one component.
pub struct Artifact {
    name: &'static str,
    description: &'static str,
    /// Each one after those that it imports from.
    parts: &'static [Part],
    exports: &'static [&'static str],
}

/// The files that are released.
pub const ARTIFACTS: &[Artifact] = &[
    Artifact {
        name: "view-image",
        description: "Shows image files and bytes to a vision model, with every decoder",
        parts: &[Part::IMAGES_FULL, Part::FILES, Part::CONVERSATION],
        exports: &["view-image", "remote", "images", "conversation"],
    },
    Artifact {
        name: "view-image-core",
        description: "Shows image bytes to a vision model, with every decoder and no capability",
        parts: &[Part::IMAGES_FULL, Part::CONVERSATION],
        exports: &["images", "conversation"],
    },
    Artifact {
        name: "view-image-lite",
        description: "Shows image bytes to a vision model, with the common decoders and no capability",
        parts: &[Part::IMAGES, Part::CONVERSATION],
        exports: &["images", "conversation"],
    },
    Artifact {
        name: "view-image-http",
        description: "Serves views of posted images, and makes requests safe for a vision model",
        parts: &[Part::IMAGES, Part::CONVERSATION, Part::HTTP],
        exports: &["incoming-handler"],
    },
];

impl Artifact {
    /// Composes the artifact from parts that are built already, and labels it.
    ///
    /// # Errors
    ///
    /// Fails if one of its parts is not among `built`, if they do not fit together, or if they
    /// hold something whose licence the project does not accept.
    pub fn assemble(&self, built: &[Component], catalogue: &Catalogue) -> Result<Component> {
        let parts = self.parts.iter().map(|part| find(built, part.name));
        let wasm = compose::compose(&parts.collect::<Result<Vec<_>>>()?, self.exports)
            .with_context(|| format!("cannot compose `{}`", self.name))?;
        Ok(Component {
            name: self.name,
            wasm: metadata::label(&wasm, self, &catalogue.licences(self.parts)?)?,
        })
    }
}

/// The component of that name.
///
/// # Errors
///
/// Fails if it is not among `built`.
pub fn find<'a>(built: &'a [Component], name: &str) -> Result<&'a Component> {
    let found = built.iter().find(|built| built.name == name);
    found.with_context(|| format!("`{name}` is not built"))
}
