//! The `files` component: resolves a path, reads the file and hands its bytes to `images`.

#![cfg(target_arch = "wasm32")]

mod preopens;
mod read;
mod remote;

use shared::types::{Error, Options, View};

use preopens::Preopens;
use view_image::tool::images::{self, Image};

wit_bindgen::generate!({
    path: "../../wit",
    world: "files",
    with: { "view-image:tool/types@0.1.0": shared::types },
    generate_all,
});

struct Files;

impl exports::view_image::tool::view_image::Guest for Files {
    fn view(path: String, options: Option<Options>) -> Result<View, Error> {
        let preopens = Preopens::new();
        let file = paths::resolve(&preopens, &path, options.as_ref())?;
        let bytes = read::bounded(
            &preopens,
            &file,
            shared::limits::file_bytes(options.as_ref()),
        )?;
        // The decoders have no business knowing how the directories are laid out.
        let options = options.map(|options| Options {
            home: None,
            working_directory: None,
            aliases: None,
            ..options
        });
        images::render(Some(&file.name), &Image::Bytes(bytes), options.as_ref())
    }
}

export!(Files);
