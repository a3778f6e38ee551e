//! A file in any common format gives a picture or a typed error.
#![no_main]

libfuzzer_sys::fuzz_target!(|file: &[u8]| view_image_fuzz::image::render_every_way(file));
