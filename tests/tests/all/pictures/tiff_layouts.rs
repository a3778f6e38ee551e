//! The layouts of TIFF that we assemble ourselves.

use image::DynamicImage;
use jpeg_encoder::ColorType;
use view_image_tests::fixtures::fax;
use view_image_tests::fixtures::jpeg::{self, Jpeg};
use view_image_tests::fixtures::scene::{card, photo};
use view_image_tests::fixtures::tiff::{Page, tag};

use super::*;

#[test]
fn a_fax_shows_in_every_coding() {
    for (coding, page) in fax::pages() {
        let shown = show(&page.clone().encode());
        assert!(shown.pixels == fax::drawing(), "{coding}");
        assert!(!shown.admits_damage(), "{coding}: {}", shown.text);

        let mut negative = fax::drawing();
        imageops::invert(&mut negative);
        let black_is_zero = page.set(tag::PHOTOMETRIC, &[1]).encode();
        assert!(show(&black_is_zero).pixels == negative, "{coding}");
    }
}

#[test]
fn tiles_in_separate_planes_show_also_where_they_overhang() {
    for (width, height) in [(64, 32), (75, 50), (32, 70), (33, 33)] {
        let image = card(width, height);
        for side in [16, 32, 80] {
            let shown = show(&Page::planar_tiles(&image, side).encode());
            shown.assert_shows(&image, (width, height, side));
            assert!(!shown.admits_damage(), "{}", shown.text);
        }
    }
}

#[test]
fn jpeg_shows_in_strips_and_tiles_and_in_each_colour_model() {
    const YCC: u16 = 6;
    for (width, height) in [(64, 32), (75, 53)] {
        let image = photo(width, height);
        let grey = imageops::grayscale(&image);
        let negative = Vec::from_iter(grey.iter().map(|sample| !sample));
        let greys = DynamicImage::from(grey).to_rgb8();
        let strips = Page::rgb(&image).in_jpeg(width, ColorType::Rgb);
        let tiles = Page::planar_tiles(&image, 32).in_jpeg(32, ColorType::Luma);
        let white_is_zero = Page::new((width, height), 1, 8, &negative)
            .set(tag::PHOTOMETRIC, &[0])
            .in_jpeg(width, ColorType::Luma);
        for (case, page, expected) in [
            ("YCbCr", strips.set(tag::PHOTOMETRIC, &[YCC]), &image),
            ("planar tiles", tiles, &image),
            ("white is zero", white_is_zero, &greys),
        ] {
            let shown = show(&page.encode());
            shown.assert_shows(expected, (case, width));
            assert!(!shown.admits_damage(), "{case}: {}", shown.text);
        }
    }
}

#[test]
fn a_cut_in_jpeg_is_admitted_also_in_the_last_strip() {
    let file = (Page::planar(&photo(200, 150)).in_jpeg(200, ColorType::Luma)).encode();
    for eighths in [4, 7] {
        let shown = show(&file[..file.len() * eighths / 8]);
        assert!(shown.admits_damage(), "{eighths}: {}", shown.text);
    }
}

#[test]
fn a_cut_between_the_scans_of_a_strip_is_admitted() {
    let grey = imageops::grayscale(&photo(64, 8));
    let progressive = Jpeg {
        progressive: true,
        ..Jpeg::default()
    };
    let strip = progressive.encode_samples(&grey, (64, 8), ColorType::Luma);
    let mut segments = jpeg::segments(&strip).into_iter();
    let (_, last_scan) = segments.rfind(|(marker, _)| *marker == jpeg::SCAN).unwrap();
    for length in [strip.len(), last_scan.start] {
        let page = Page::new((64, 8), 1, 8, &grey).compressed(7, strip[..length].to_vec());
        let shown = show(&page.encode());
        assert_eq!(
            shown.admits_damage(),
            length < strip.len(),
            "{}",
            shown.text
        );
    }
}

#[test]
fn a_palette_has_its_colours_under_an_alpha_channel() {
    const UNASSOCIATED_ALPHA: u16 = 2;
    // Opaque red, opaque blue, and clear red.
    let row = [[0, 255], [1, 255], [0, 0]].map(|pixel| pixel.repeat(20));
    let mut map = [0; 3 * 256];
    (map[0], map[2 * 256 + 1]) = (200 * 257, 150 * 257);
    let page = Page::new((60, 40), 2, 8, &row.concat().repeat(40))
        .set(tag::PHOTOMETRIC, &[3])
        .set(tag::COLOUR_MAP, &map)
        .set(tag::EXTRA_SAMPLES, &[UNASSOCIATED_ALPHA]);
    let shown = show(&page.encode());
    assert_eq!(
        [0.1, 0.5, 0.9].map(|across| shown.at(across, 0.5)),
        [[200, 0, 0], [0, 0, 150], [255; 3]]
    );
    assert!(shown.says("transparen"), "{}", shown.text);
}

#[test]
fn a_tag_that_claims_millions_of_values_is_passed_over() {
    let (_, page) = fax::pages().swap_remove(0);
    let mut file = page.set(tag::T4_OPTIONS, &[0]).encode();
    let entry = [&tag::T4_OPTIONS.to_le_bytes()[..], &[3, 0, 1, 0, 0, 0]].concat();
    let at = file.windows(8).position(|bytes| bytes == entry).unwrap();
    file[at + 7] = 8;
    assert!(show(&file).pixels == fax::drawing());
}
