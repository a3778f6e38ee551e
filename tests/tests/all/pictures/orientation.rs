use image::metadata::Orientation;
use view_image_tests::fixtures::jpeg::{self, SamplingFactor};
use view_image_tests::fixtures::scene::card;
use view_image_tests::fixtures::tiff::{Order, Page, tag};

use super::*;

fn upright(stored: &RgbImage, orientation: u16) -> RgbImage {
    let mut image = DynamicImage::from(stored.clone());
    image.apply_orientation(Orientation::from_exif(orientation as u8).unwrap());
    image.into_rgb8()
}

/// Views all eight orientations: whole, scaled, in part, and in part and scaled.
#[track_caller]
fn assert_comes_upright(stored: &RgbImage, encode: impl Fn(u16) -> Vec<u8>) {
    let short = stored.height();
    let part = region(13, 7, short - 30, short - 52);
    let scaled_part = Options {
        max_side: Some(short / 2),
        ..part.clone()
    };
    for orientation in 1..=8 {
        let (file, expected) = (encode(orientation), upright(stored, orientation));
        for options in [&Options::default(), &max_side(short), &part, &scaled_part] {
            show_with(&file, options).assert_shows(&expected, (orientation, options));
        }
    }
}

fn odd_card() -> RgbImage {
    card(webp::LOSSY_SIZE.0, webp::LOSSY_SIZE.1)
}

#[test]
fn a_jpeg_comes_upright_at_any_subsampling() {
    let stored = odd_card();
    for sampling in [
        SamplingFactor::F_1_1,
        SamplingFactor::F_2_1,
        SamplingFactor::F_2_2,
    ] {
        assert_comes_upright(&stored, |orientation| {
            Jpeg {
                sampling,
                ..Jpeg::with(Metadata::oriented(orientation))
            }
            .encode(&stored)
        });
    }
}

#[test]
fn a_large_progressive_jpeg_comes_upright_when_much_reduced() {
    let stored = card(1501, 1003);
    for orientation in 1..=8 {
        let metadata = Metadata::oriented(orientation);
        let file = Jpeg {
            progressive: true,
            ..Jpeg::with(metadata)
        }
        .encode(&stored);
        let part = Options {
            max_side: Some(171),
            ..region(101, 203, 803, 701)
        };
        for options in [max_side(301), part] {
            show_with(&file, &options).assert_shows(&upright(&stored, orientation), orientation);
        }
    }
}

#[test]
fn a_png_comes_upright() {
    let stored = odd_card();
    assert_comes_upright(&stored, |turn| {
        png::encode(stored.clone(), &Metadata::oriented(turn))
    });
}

#[test]
fn a_png_comes_upright_when_its_exif_follows_the_pixels() {
    let stored = odd_card();
    assert_comes_upright(&stored, |orientation| {
        let exif = png::chunk(b"eXIf", &tiff::exif(orientation, Order::Big));
        png::with_chunks(&png::plain(stored.clone()), b"", &exif)
    });
}

#[test]
fn a_lossless_webp_comes_upright() {
    let stored = odd_card();
    assert_comes_upright(&stored, |turn| {
        webp::lossless(stored.clone(), &Metadata::oriented(turn))
    });
}

#[test]
fn a_lossy_webp_comes_upright() {
    assert_comes_upright(&odd_card(), |turn| {
        webp::lossy_card(None, &Metadata::oriented(turn))
    });
}

#[test]
fn a_webp_comes_upright_when_its_exif_keeps_the_jpeg_prefix() {
    assert_comes_upright(&odd_card(), |orientation| {
        let exif = Some([b"Exif\0\0", &tiff::exif(orientation, Order::Big)[..]].concat());
        webp::lossy_card(None, &Metadata { exif, icc: None })
    });
}

#[test]
fn a_tiff_comes_upright_in_both_byte_orders() {
    let stored = odd_card();
    for order in [Order::Little, Order::Big] {
        assert_comes_upright(&stored, |orientation| {
            tiff::encode(
                &[Page::rgb(&stored).set(tag::ORIENTATION, &[orientation])],
                order,
            )
        });
    }
}

#[test]
fn xmp_ahead_of_the_exif_does_not_hide_it() {
    let stored = odd_card();
    let exif = Some(tiff::exif(6, Order::Big));
    let mut file = Jpeg::with(Metadata { exif, icc: None }).encode(&stored);
    file.splice(
        2..2,
        jpeg::segment(0xe1, b"http://ns.adobe.com/xap/1.0/\0<x:xmpmeta/>"),
    );
    show(&file).assert_shows(&upright(&stored, 6), "XMP first");
}

#[test]
fn an_orientation_that_makes_no_sense_leaves_the_picture_as_stored() {
    let stored = odd_card();
    let valid = tiff::exif(6, Order::Little);
    let undefined = [0, 9, 65_535].map(|value| tiff::exif(value, Order::Little));
    for exif in undefined
        .into_iter()
        .chain([valid[..9].to_vec(), b"nonsense".to_vec()])
    {
        let metadata = Metadata {
            exif: Some(exif.clone()),
            icc: None,
        };
        show(&Jpeg::with(metadata.clone()).encode(&stored)).assert_shows(&stored, &exif);
        show(&png::encode(stored.clone(), &metadata)).assert_shows(&stored, &exif);
        show(&webp::lossy_card(None, &metadata)).assert_shows(&stored, &exif);
    }
    let tiff = Page::rgb(&stored).set(tag::ORIENTATION, &[0]).encode();
    show(&tiff).assert_shows(&stored, "TIFF");
}

#[test]
fn padding_is_on_the_right_or_at_the_bottom_of_the_upright_picture() {
    let stored = card(1201, 9);
    for orientation in 1..=8 {
        let metadata = Metadata::oriented(orientation);
        for file in [
            png::encode(stored.clone(), &metadata),
            Jpeg::with(metadata).encode(&stored),
        ] {
            let shown = show(&file);
            assert_eq!(
                shown.size(),
                if orientation < 5 {
                    (1201, 32)
                } else {
                    (32, 1201)
                }
            );
            shown.assert_shows(&upright(&stored, orientation), orientation);
        }
    }
}
