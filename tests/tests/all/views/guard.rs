use image::{DynamicImage, ImageFormat, Rgba, RgbaImage};
use view_image::View;
use view_image::bindings::Image;
use view_image::bindings::types::{Options, Purpose};
use view_image_tests::accepted;
use view_image_tests::fixtures::jpeg::{self, Jpeg};
use view_image_tests::fixtures::{self, Metadata, gif, png, scene, webp};

use crate::components::render;

/// An EXIF block whose one entry points to a GPS directory.
const GPS: &[u8] = b"II*\0\x08\0\0\0\x01\0\x25\x88\x04\0\x01\0\0\0\x1a\0\0\0\0\0\0\0\x01\0\x01\0\x02\0\x02\0\0\0N\0\0\0\0\0\0\0";

fn guard(file: &[u8], profile: &str) -> View {
    let options = Options {
        profile: Some(profile.to_owned()),
        purpose: Some(Purpose::Guard),
        ..Options::default()
    };
    render(None, &Image::Bytes(file.to_vec()), Some(&options))
        .unwrap()
        .unwrap()
}

fn opaque() -> RgbaImage {
    DynamicImage::from(scene::card(90, 70)).into_rgba8()
}

#[test]
fn a_sound_image_that_fits_keeps_its_bytes() {
    let card = scene::card(90, 70);
    for (mime, file) in [
        ("image/png", png::plain(opaque())),
        ("image/png", png::interlaced(&card)),
        (
            "image/png",
            png::encode(card.clone(), &Metadata::oriented(1)),
        ),
        ("image/png", png::plain(scene::flat(90, 70, [9; 3]))),
        (
            "image/jpeg",
            Jpeg::with(Metadata::oriented(1)).encode(&card),
        ),
        (
            "image/webp",
            webp::lossless(card.clone(), &Metadata::default()),
        ),
        ("image/gif", gif::animated(&[(opaque(), (0, 0))])),
    ] {
        let view = guard(&file, "claude-sonnet-4-5");
        let picture = &view.pictures[0];
        assert!(view.unchanged && picture.data.is_empty(), "{}", view.text);
        assert_eq!(
            (&*picture.mime, picture.width, picture.height),
            (mime, 90, 70)
        );
    }
}

#[test]
fn anything_else_becomes_one_picture_that_is_then_kept() {
    let card = scene::card(90, 70);
    let located = Metadata {
        exif: Some(GPS.to_vec()),
        icc: None,
    };
    let mut holed = opaque();
    holed[(89, 69)] = Rgba([0, 0, 0, 254]);
    let (plain_png, plain_jpeg) = (png::plain(card.clone()), Jpeg::default().encode(&card));
    let xmp = jpeg::segment(
        0xe1,
        b"http://ns.adobe.com/xap/1.0/\0<x exif:GPSLatitude=\"1,2N\"/>",
    );
    for (case, file) in [
        ("located PNG", png::encode(card.clone(), &located)),
        ("located JPEG", Jpeg::with(located.clone()).encode(&card)),
        ("located WebP", webp::lossless(card.clone(), &located)),
        (
            "located by XMP",
            [&plain_jpeg[..2], &xmp, &plain_jpeg[2..]].concat(),
        ),
        ("followed by a video", [&plain_jpeg[..], &[7; 500]].concat()),
        ("turned", Jpeg::with(Metadata::oriented(3)).encode(&card)),
        ("see-through", png::plain(holed)),
        (
            "16-bit",
            png::plain(DynamicImage::from(card.clone()).into_rgb16()),
        ),
        (
            "animated",
            gif::animated(&[
                (opaque(), (0, 0)),
                (RgbaImage::from_pixel(9, 9, Rgba([255; 4])), (0, 0)),
            ]),
        ),
        ("cut PNG", plain_png[..plain_png.len() * 2 / 3].to_vec()),
        (
            "PNG without its end",
            plain_png[..plain_png.len() - 12].to_vec(),
        ),
        (
            "JPEG without its end",
            plain_jpeg[..plain_jpeg.len() - 2].to_vec(),
        ),
        ("BMP", fixtures::save(card.clone(), ImageFormat::Bmp)),
        ("tiny", png::plain(scene::card(16, 14))),
        ("thin", png::plain(scene::card(1093, 5))),
        (
            "tall",
            png::plain(scene::text(1280, 9000, [0; 3], [255; 3])),
        ),
        ("noise", png::plain(scene::noise(1200, 1200))),
    ] {
        for profile in ["portable", "claude-sonnet-4-5", "qwen3-vl"] {
            let view = guard(&file, profile);
            // Each profile has its own formats and limits.
            if profile != "portable" && view.unchanged && ["noise", "tall"].contains(&case) {
                continue;
            }
            assert!(
                !view.unchanged && view.pictures.len() == 1,
                "{case}, {profile}"
            );
            let (emitted, _) = accepted::decode(&view.pictures[0]);
            assert!(guard(&emitted, profile).unchanged, "{case}, {profile}");
        }
    }
}
