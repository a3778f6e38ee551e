//! Any bytes are named, as a format or as something else, and any header is read.
#![no_main]

use images::Image;
use shared::types::Options;
use view_image_fuzz::image;

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    let options = Options {
        profile: Some("text-only".to_owned()),
        ..Options::default()
    };
    if let Ok(view) = image::render(Image::Bytes(file.to_vec()), options) {
        assert!(view.pictures.is_empty() && view.source.width > 0 && view.source.height > 0);
    }
});
