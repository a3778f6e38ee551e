//! [`accepted::decode`] checks the structure of every picture. These files give it most to find.

use view_image_tests::fixtures::jpeg::{self, END, SCAN};
use view_image_tests::fixtures::scene::{card, photo};
use view_image_tests::fixtures::tiff::SECRET;

use super::*;

#[track_caller]
fn assert_keeps_the_secret(file: &[u8], image: &RgbImage, case: &str) {
    let holds_secret = |bytes: &[u8]| {
        bytes
            .windows(SECRET.len())
            .any(|part| part == SECRET.as_bytes())
    };
    assert!(holds_secret(file));
    for options in [Options::default(), max_side(150)] {
        let shown = show_with(file, &options);
        assert!(
            !holds_secret(&shown.file) && !shown.text.contains(SECRET),
            "{case}"
        );
        shown.assert_shows(image, case);
    }
}

#[test]
fn no_png_chunk_or_trailing_byte_gets_through() {
    let (image, secret) = (card(203, 117), SECRET.as_bytes());
    let plain = png::plain(image.clone());
    let chunks = [
        png::chunk(b"tEXt", &[b"Comment\0", secret].concat()),
        png::chunk(b"iTXt", &[b"XML:com.adobe.xmp\0\0\0\0\0", secret].concat()),
        png::chunk(b"eXIf", &tiff::exif(1, tiff::Order::Big)),
        png::chunk(b"prVt", secret),
        png::chunk(b"tIME", &[7, 234, 1, 2, 3, 4, 5]),
    ]
    .concat();
    let suggested_palette = png::chunk(b"PLTE", &[secret, &[0; 48][secret.len()..]].concat());
    let end_with_payload = [&plain[..plain.len() - 12], &png::chunk(b"IEND", secret)].concat();
    for (case, file) in [
        ("before the pixels", png::with_chunks(&plain, &chunks, b"")),
        ("after the pixels", png::with_chunks(&plain, b"", &chunks)),
        ("after the end", [&plain, secret].concat()),
        ("inside the end", end_with_payload),
        (
            "a palette that RGB does not use",
            png::with_chunks(&plain, &suggested_palette, b""),
        ),
        (
            "a spare IDAT",
            png::with_chunks(&plain, b"", &png::chunk(b"IDAT", secret)),
        ),
    ] {
        assert_keeps_the_secret(&file, &image, case);
    }
}

/// A tool that crops a file in place can leave the rest of the old image there.
#[test]
fn nothing_beyond_the_last_row_of_a_png_gets_through() {
    let image = card(203, 117);
    let rows: Vec<u8> = image
        .chunks(203 * 3)
        .flat_map(|row| [&[0], row].concat())
        .collect();
    let stream = fdeflate::compress_to_vec(&rows);
    let after_stream = png::assemble((203, 117), false, &[&stream, SECRET.as_bytes()].concat());
    assert_keeps_the_secret(&after_stream, &image, "after the zlib stream");

    let shown = show(&png::assemble((203, 60), false, &stream));
    if shown.picture.mime == "image/png" {
        let chunks = png::chunks(&shown.file)
            .into_iter()
            .filter(|(kind, _)| *kind == b"IDAT");
        let stream: Vec<u8> = chunks.flat_map(|(_, payload)| payload).copied().collect();
        assert!(fdeflate::decompress_to_vec(&stream).unwrap().len() <= 60 * (1 + 203 * 3));
    }
}

#[test]
fn no_jpeg_segment_or_trailing_byte_gets_through() {
    let (image, secret) = (photo(203, 117), SECRET.as_bytes());
    let markers = (0xe0..=0xef).chain([0xfe]);
    let segments: Vec<u8> = markers
        .flat_map(|marker| jpeg::segment(marker, secret))
        .collect();
    let jfif = [
        b"JFIF\0\x01\x01\0\0\x01\0\x01\x10\x01",
        secret,
        &[0; 48][secret.len()..],
    ]
    .concat();
    let adobe = [b"Adobe\0\x64\0\0\0\0\x01", secret].concat();
    for progressive in [false, true] {
        let plain = Jpeg {
            progressive,
            ..Jpeg::default()
        }
        .encode(&image);
        let with = |at: usize, bytes: &[u8]| [&plain[..at], bytes, &plain[at..]].concat();
        let (first_scan, end) = (jpeg::find(&plain, SCAN), jpeg::find(&plain, END));
        let with_exif = Jpeg {
            progressive,
            ..Jpeg::with(Metadata::oriented(1))
        }
        .encode(&image);
        for (case, file) in [
            ("EXIF", with_exif.clone()),
            ("before the frame", with(2, &segments)),
            ("a JFIF thumbnail", with(2, &jpeg::segment(0xe0, &jfif))),
            (
                "a long Adobe segment",
                with(2, &jpeg::segment(0xee, &adobe)),
            ),
            (
                "after a scan",
                with(first_scan.end, &jpeg::segment(0xfe, secret)),
            ),
            ("between segments", with(first_scan.start, secret)),
            ("spare bytes in the last scan", with(end.start, secret)),
            ("after the end", with(end.end, secret)),
            ("a second image", with(end.end, &with_exif)),
        ] {
            assert_keeps_the_secret(&file, &image, case);
        }
    }
}

#[test]
fn the_exif_of_a_webp_does_not_get_through() {
    let (image, metadata) = (card(203, 117), Metadata::oriented(1));
    assert_keeps_the_secret(
        &webp::lossless(image.clone(), &metadata),
        &image,
        "lossless",
    );
    assert_keeps_the_secret(&webp::lossy_card(None, &metadata), &image, "lossy");
}

#[test]
fn a_jpeg_that_needs_no_change_loses_nothing_to_a_second_compression() {
    let file = Jpeg::with(Metadata::oriented(1)).encode(&photo(403, 301));
    assert!(show(&file).pixels == image::load_from_memory(&file).unwrap().into_rgb8());
}
