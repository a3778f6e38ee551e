//! Writes a PNG, quickly.

use png::{ColorType, DeflateCompression, Filter};

use crate::pixels::{Bitmap, Layout};

pub fn encode(bitmap: &Bitmap) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, bitmap.size.width, bitmap.size.height);
    encoder.set_color(if bitmap.layout == Layout::Grey {
        ColorType::Grayscale
    } else {
        ColorType::Rgb
    });
    encoder.set_deflate_compression(DeflateCompression::FdeflateUltraFast);
    encoder.set_filter(Filter::Paeth);
    encoder
        .write_header()
        .and_then(|mut writer| writer.write_image_data(&bitmap.data))
        .expect("a bitmap holds its pixels, and a vector takes any write");
    bytes
}
