//! A WebP file gives a picture or a typed error.
#![no_main]

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    if file.starts_with(b"RIFF") {
        view_image_fuzz::image::render_every_way(file);
    }
});
