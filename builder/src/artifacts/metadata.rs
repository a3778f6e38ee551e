//! Labels an artifact with the sections that `wkg` turns into OCI annotations.

use anyhow::Result;
use wasm_encoder::{ComponentSection, CustomSection};
use wasm_metadata::AddMetadata;
use wasm_metadata::AddMetadataField::Set;

use super::{Artifact, Licences};

/// Holds the licences' texts, since a registry hands out the one file alone.
const LICENCES_SECTION: &str = "third-party-licenses";

pub(super) fn label(wasm: &[u8], artifact: &Artifact, licences: &Licences) -> Result<Vec<u8>> {
    let mut metadata = AddMetadata::default();
    metadata.name = Set(artifact.name.to_owned());
    metadata.version = Set(env!("CARGO_PKG_VERSION").parse()?);
    metadata.description = Set(artifact.description.parse()?);
    metadata.licenses = Set(licences.expression.parse()?);
    let mut wasm = metadata.to_wasm(wasm)?;
    CustomSection {
        name: LICENCES_SECTION.into(),
        data: licences.text.as_bytes().into(),
    }
    .append_to_component(&mut wasm);
    Ok(wasm)
}
