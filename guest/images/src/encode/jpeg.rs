//! Writes a baseline JPEG.

use libjpeg_turbo_rs::{PixelFormat, Subsampling};

use crate::pixels::{Image, Layout};

/// `half_chroma` must match the planes of an [`Image::Ycc`].
pub fn encode(image: &Image, quality: u8, half_chroma: bool) -> Vec<u8> {
    let subsampling = if half_chroma {
        Subsampling::S420
    } else {
        Subsampling::S444
    };
    match image {
        Image::Packed(bitmap) => {
            let format = if bitmap.layout == Layout::Grey {
                PixelFormat::Grayscale
            } else {
                PixelFormat::Rgb
            };
            let (width, height) = (bitmap.size.width as usize, bitmap.size.height as usize);
            libjpeg_turbo_rs::compress(&bitmap.data, width, height, format, quality, subsampling)
        }
        Image::Ycc(planes) => {
            let widths = planes.each_ref().map(|plane| plane.size.width as usize);
            let heights = planes.each_ref().map(|plane| plane.size.height as usize);
            let data = planes.each_ref().map(|plane| &plane.data[..]);
            libjpeg_turbo_rs::compress_raw(
                &data,
                &widths,
                &heights,
                widths[0],
                heights[0],
                quality,
                subsampling,
            )
        }
    }
    .expect("no profile allows a side longer than JPEG's")
}
