//! Builds the parts, the artifacts and the example of composition into a directory.

use std::fs;
use std::path::PathBuf;

use anyhow::{Result, bail};
use view_image_builder::artifacts::{ARTIFACTS, Catalogue, find, plug};
use view_image_builder::{Component, Part, write_if_changed};

const PARTS: [Part; 5] = [
    Part::CONVERSATION,
    Part::FILES,
    Part::IMAGES,
    Part::IMAGES_FULL,
    Part::HTTP,
];

fn main() -> Result<()> {
    let arguments: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let [directory] = arguments.as_slice() else {
        bail!("usage: view-image-builder DIRECTORY");
    };
    fs::create_dir_all(directory)?;

    let saved = |component: Component| component.save(directory).map(|()| component);

    let mut built = Vec::new();
    for part in PARTS {
        built.push(saved(part.build()?)?);
    }
    let catalogue = Catalogue::read()?;
    for artifact in ARTIFACTS {
        built.push(saved(artifact.assemble(&built, &catalogue)?)?);
    }
    write_if_changed(
        &directory.join("THIRD-PARTY-LICENSES.txt"),
        catalogue.licences(&PARTS)?.text.as_bytes(),
    )?;

    let chart = saved(Part::CHART.build()?)?;
    let composed = Component {
        name: "chart-composed",
        wasm: plug(&chart, find(&built, "view-image-core")?)?,
    };
    composed.save(directory)
}
