use jpeg_encoder::ColorType;
use view_image_tests::fixtures::jpeg::SamplingFactor::{self, *};
use view_image_tests::fixtures::jpeg::{SCAN, find, segments};
use view_image_tests::fixtures::scene::{card, photo};

use super::*;

const SAMPLINGS: [SamplingFactor; 8] = [F_1_1, F_2_1, F_1_2, F_2_2, F_4_1, F_4_2, F_1_4, F_2_4];
const HUFFMAN_TABLES: u8 = 0xc4;

#[test]
fn every_subsampling_and_scan_layout_shows_at_every_reduction() {
    let image = card(811, 613);
    for sampling in SAMPLINGS {
        for (progressive, restart) in [(false, 0), (false, 1), (false, 7), (true, 0), (true, 5)] {
            let file = Jpeg {
                sampling,
                progressive,
                restart,
                ..Jpeg::default()
            }
            .encode(&image);
            for side in [811, 700, 400, 200, 100] {
                let shown = show_with(&file, &max_side(side));
                shown.assert_shows(&image, (sampling, progressive, restart, side));
                assert!(!shown.admits_damage(), "{}", shown.text);
            }
        }
    }
}

#[test]
fn sizes_around_a_block_keep_their_last_row_and_column() {
    for width in [1, 2, 7, 8, 9, 15, 16, 17, 33] {
        for height in [1, 8, 9, 17] {
            let grey = DynamicImage::from(card(width, height)).into_luma8();
            let image = DynamicImage::from(grey).into_rgb8();
            for progressive in [false, true] {
                let shown = show(
                    &Jpeg {
                        progressive,
                        ..Jpeg::default()
                    }
                    .encode(&image),
                );
                let last = image.get_pixel(width - 1, height - 1).0;
                assert_near(shown.at(1.0, 1.0), last, 12, (width, height, progressive));
            }
        }
    }
}

#[test]
fn a_grey_jpeg_shows_whatever_sampling_its_header_claims() {
    let grey = DynamicImage::from(card(403, 301)).into_luma8();
    let expected = DynamicImage::from(grey.clone()).into_rgb8();
    for (progressive, frame) in [(false, 0xc0), (true, 0xc2)] {
        let jpeg = Jpeg {
            progressive,
            sampling: F_1_1,
            ..Jpeg::default()
        };
        let mut file = jpeg.encode_samples(&grey, grey.dimensions(), ColorType::Luma);
        for factors in [0x11, 0x22] {
            let at = find(&file, frame).start + 11;
            file[at] = factors;
            for side in [403, 300, 100] {
                show_with(&file, &max_side(side)).assert_shows(&expected, (progressive, factors));
            }
        }
    }
}

#[test]
fn a_reduced_photo_keeps_its_fine_texture() {
    let image = photo(2400, 1600);
    let file = Jpeg::default().encode(&image);
    for side in [1568, 1200, 1100, 700, 600, 300] {
        let shown = show_with(&file, &max_side(side));
        let psnr = psnr(&shown.pixels, &resized(&image, shown.size()));
        assert!(psnr >= 34.0, "{psnr:.1} dB at {side}");
    }
}

#[test]
fn a_webcam_frame_without_huffman_tables_shows_and_is_given_them() {
    let image = card(320, 240);
    let mut file = Jpeg::default().encode(&image);
    for (_, place) in segments(&file)
        .into_iter()
        .rev()
        .filter(|found| found.0 == HUFFMAN_TABLES)
    {
        file.drain(place);
    }
    for options in [Options::default(), max_side(100)] {
        let shown = show_with(&file, &options);
        shown.assert_shows(&image, &options);
        assert!(
            segments(&shown.file)
                .iter()
                .any(|found| found.0 == HUFFMAN_TABLES)
        );
    }
}

/// libjpeg refuses a DC table with a symbol over 15, even if the data never uses it.
#[test]
fn a_bad_huffman_table_is_not_passed_on() {
    let image = card(320, 240);
    let mut file = Jpeg::default().encode(&image);
    let last_symbol = find(&file, HUFFMAN_TABLES).end - 1;
    file[last_symbol] = 128;
    match try_show(&file, &Options::default()) {
        Ok(shown) => shown.assert_shows(&image, "an unused symbol"),
        Err(error) => assert_eq!(error.kind(), "corrupt"),
    }
}

#[test]
fn fill_bytes_and_stray_bytes_between_segments_do_no_harm() {
    let image = card(320, 240);
    for extra in [&[0xff; 3][..], &[0; 3], b"junk"] {
        for marker in [HUFFMAN_TABLES, SCAN, 0xd9] {
            let mut file = Jpeg::default().encode(&image);
            let at = find(&file, marker).start;
            file.splice(at..at, extra.iter().copied());
            for options in [Options::default(), max_side(100)] {
                show_with(&file, &options).assert_shows(&image, (extra, marker));
            }
        }
    }
}

#[test]
fn a_fill_byte_before_a_stuffed_byte_is_not_passed_on() {
    let has = |file: &[u8], bytes: &[u8]| file.windows(bytes.len()).position(|it| it == bytes);
    let mut file = Jpeg::default().encode(&photo(320, 240));
    let scan = find(&file, SCAN).start;
    file.insert(scan + has(&file[scan..], b"\xff\0").unwrap(), 0xff);
    assert_eq!(has(&show(&file).file, b"\xff\xff\0"), None);
}

#[test]
fn a_segment_too_short_for_its_length_is_not_passed_on() {
    let image = card(320, 240);
    let mut file = Jpeg::default().encode(&image);
    let at = find(&file, SCAN).start;
    file.splice(at..at, [0xff, HUFFMAN_TABLES, 0, 1]);
    show(&file).assert_shows(&image, "");
}

#[test]
fn a_thumbnail_in_the_exif_is_not_taken_for_the_image() {
    let image = card(320, 240);
    let thumbnail = Jpeg::default().encode(&photo(80, 60));
    let exif = Some([tiff::exif(1, tiff::Order::Big), thumbnail].concat());
    show(&Jpeg::with(Metadata { exif, icc: None }).encode(&image)).assert_shows(&image, "");
}
