//! The compositions that run unchanged on any WASI 0.2 host.

mod compose;

use anyhow::{Context, Result};

use crate::{Component, Part};

/// How parts become one component.
pub struct Artifact {
    /// Such as `view-image-lite`.
    pub name: &'static str,
    /// Each one after those that it imports from.
    parts: &'static [Part],
    exports: &'static [&'static str],
}

impl Artifact {
    /// For the bindings: files, with the common decoders.
    pub const VIEWER: Self = Self {
        name: "viewer",
        parts: &[Part::IMAGES, Part::FILES],
        exports: &["view-image", "remote", "images"],
    };
    /// For the bindings: files, with all the decoders.
    pub const VIEWER_FULL: Self = Self {
        name: "viewer-full",
        parts: &[Part::IMAGES_FULL, Part::FILES],
        exports: &["view-image", "remote", "images"],
    };

    /// Every artifact.
    pub const ALL: [Self; 2] = [Self::VIEWER, Self::VIEWER_FULL];

    /// Composes the artifact from parts that are built already.
    ///
    /// # Errors
    ///
    /// Fails if one of its parts is not among `built`, or if they do not fit together.
    pub fn assemble(&self, built: &[Component]) -> Result<Component> {
        let parts = self.parts.iter().map(|part| {
            let found = built.iter().find(|built| built.name == part.name);
            found.with_context(|| format!("`{}` is not built", part.name))
        });
        let wasm = compose::compose(&parts.collect::<Result<Vec<_>>>()?, self.exports)
            .with_context(|| format!("cannot compose `{}`", self.name))?;
        Ok(Component {
            name: self.name,
            wasm,
        })
    }
}
