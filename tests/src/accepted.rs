//! Checks a picture against the promises that hold for all of them, without the product's code.

use image::{ImageFormat, RgbImage};
use view_image::Picture;

use crate::fixtures::{jpeg, png};

/// The picture's file and pixels.
///
/// # Panics
///
/// Unless it is a whole, still, opaque 8-bit image of its stated type and size, with no metadata.
#[track_caller]
pub fn decode(picture: &Picture) -> (Vec<u8>, RgbImage) {
    let file = base64_simd::STANDARD.decode_to_vec(&picture.data).unwrap();
    let format = image::guess_format(&file).unwrap();
    assert_eq!(picture.mime, format.to_mime_type());
    match format {
        ImageFormat::Png => assert_bare_png(&file),
        ImageFormat::Jpeg => assert_bare_jpeg(&file),
        _ => panic!("a picture is {format:?}"),
    }
    let image = image::load_from_memory(&file).unwrap();
    assert_eq!(
        image.color().bytes_per_pixel(),
        image.color().channel_count()
    );
    assert!(
        image.to_rgba8().pixels().all(|pixel| pixel[3] == 255),
        "it is not opaque"
    );
    assert_eq!(
        (image.width(), image.height()),
        (picture.width, picture.height)
    );
    assert!(picture.content.width <= picture.width && picture.content.height <= picture.height);
    (file, image.into_rgb8())
}

/// Asserts that a picture is within the limits of the `portable` profile.
#[track_caller]
pub fn assert_portable(picture: &Picture) {
    let (width, height) = (picture.width, picture.height);
    assert!(
        [width, height]
            .iter()
            .all(|side| (32..=2000).contains(side)),
        "{width}x{height}"
    );
    assert_eq!(picture.tokens, width.div_ceil(32) * height.div_ceil(32));
    assert!(picture.tokens <= 2500);
    assert!(picture.data.len() <= 5_000_000);
}

#[track_caller]
fn assert_bare_png(file: &[u8]) {
    let chunks = png::chunks(file);
    for (kind, _) in &chunks {
        let is_needed = matches!(*kind, b"IHDR" | b"PLTE" | b"IDAT" | b"IEND");
        assert!(is_needed, "it has a {} chunk", kind.escape_ascii());
    }
    assert_eq!(chunks.last(), Some(&(b"IEND", &[][..])));
    let data = chunks.iter().filter(|(kind, _)| *kind == b"IDAT");
    let stream: Vec<u8> = data.flat_map(|(_, payload)| *payload).copied().collect();
    fdeflate::decompress_to_vec(&stream).expect("the zlib stream is whole");
}

#[track_caller]
fn assert_bare_jpeg(file: &[u8]) {
    for (marker, place) in jpeg::segments(file) {
        match marker {
            // Huffman-coded frames, tables, the restart interval and scans.
            0xc0..=0xc2 | 0xc4 | 0xdb | 0xdd | jpeg::SCAN => {}
            // JFIF and Adobe segments of these lengths say only how to read the samples.
            0xe0 => assert_eq!(
                (&file[place.start + 4..][..5], place.len()),
                (&b"JFIF\0"[..], 18)
            ),
            0xee => assert_eq!(
                (&file[place.start + 4..][..5], place.len()),
                (&b"Adobe"[..], 16)
            ),
            jpeg::END => assert_eq!(place.end, file.len(), "it has trailing bytes"),
            _ => panic!("it has a segment with the marker {marker:#x}"),
        }
        if let 0xc0..=0xc2 = marker {
            let (bits, components) = (file[place.start + 4], file[place.start + 9]);
            assert!(
                bits == 8 && matches!(components, 1 | 3),
                "{components} of {bits} bits"
            );
        }
    }
}
