//! A PNG file gives a picture or a typed error.
#![no_main]

use view_image_fuzz::{image, png_checksums};

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    if file.starts_with(b"\x89PNG") {
        let mut file = file.to_vec();
        png_checksums::mend(&mut file);
        image::render_every_way(&file);
    }
});
