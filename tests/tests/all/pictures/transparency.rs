use ::png::BitDepth;
use image::{Rgba, RgbaImage};
use view_image_tests::fixtures::scene::{card, is_ink, text_on_clear};
use view_image_tests::fixtures::tiff::{Page, tag};

use super::*;

const WEIGHT: u32 = 8;
const PREMULTIPLIED: u16 = 1;
const STRAIGHT: u16 = 2;

fn in_every_format_with_alpha(image: &RgbaImage) -> Vec<(&'static str, Vec<u8>)> {
    let (size, dynamic) = (image.dimensions(), DynamicImage::from(image.clone()));
    let save = |format| fixtures::save(image.clone(), format);
    vec![
        ("PNG", png::plain(image.clone())),
        ("16-bit PNG", png::plain(dynamic.to_rgba16())),
        ("grey PNG", png::plain(dynamic.to_luma_alpha8())),
        ("WebP", webp::lossless(image.clone(), &Metadata::default())),
        (
            "TIFF",
            Page::new(size, 4, 8, image)
                .set(tag::EXTRA_SAMPLES, &[STRAIGHT])
                .encode(),
        ),
        (
            "grey TIFF",
            Page::new(size, 2, 8, &dynamic.to_luma_alpha8())
                .set(tag::EXTRA_SAMPLES, &[STRAIGHT])
                .encode(),
        ),
        ("BMP", save(ImageFormat::Bmp)),
        ("ICO", save(ImageFormat::Ico)),
        ("TGA", save(ImageFormat::Tga)),
        ("QOI", save(ImageFormat::Qoi)),
    ]
}

/// The contrast ratio of WCAG 2 between two greys.
fn contrast(a: u8, b: u8) -> f64 {
    let light = |level: u8| ((f64::from(level) / 255.0 + 0.055) / 1.055).powf(2.4) + 0.05;
    light(a.max(b)) / light(a.min(b))
}

/// Asserts that each stroke has the contrast that WCAG asks of large text, on an even background.
#[track_caller]
fn assert_readable(shown: &Shown, case: impl Debug) {
    let (width, height) = shown.source_size();
    let middles = |side: u32| (WEIGHT / 2..side).step_by(WEIGHT as usize);
    let at = |x: u32, y: u32| {
        shown
            .pixels
            .get_pixel(
                x * shown.pixels.width() / width,
                y * shown.pixels.height() / height,
            )
            .0
    };
    let paper = at(0, 0);
    for (x, y) in middles(width).flat_map(|x| middles(height).map(move |y| (x, y))) {
        if is_ink(x, y, WEIGHT) {
            assert!(
                contrast(at(x, y)[1], paper[1]) >= 3.0,
                "{case:?}: {:?} on {paper:?}",
                at(x, y)
            );
        } else {
            assert_near(at(x, y), paper, 12, &case);
        }
    }
    assert!(shown.says("transparen"), "{case:?}: {}", shown.text);
}

#[test]
fn black_text_and_white_text_on_clear_are_readable_apart_and_together() {
    for inks in [&[0][..], &[255], &[0, 255], &[40], &[128], &[220]] {
        for (format, file) in in_every_format_with_alpha(&text_on_clear(224, 112, WEIGHT, inks)) {
            for options in [Options::default(), max_side(112)] {
                assert_readable(
                    &show_with(&file, &options),
                    (format, inks, options.max_side),
                );
            }
        }
    }
}

#[test]
fn one_white_word_among_black_ones_is_readable_and_so_is_the_reverse() {
    for (most, one) in [(0, 255), (255, 0)] {
        let mut inks = [most; 16];
        inks[9] = one;
        assert_readable(
            &show(&png::plain(text_on_clear(896, 112, WEIGHT, &inks))),
            most,
        );
    }
}

#[test]
fn a_transparent_palette_entry_or_key_colour_is_clear() {
    let indices: Vec<u8> = (0..224 * 112)
        .map(|at| is_ink(at % 224, at / 224, WEIGHT).into())
        .collect();
    for ink in [0, 255] {
        // The clear colour is all but the ink's, so the text vanishes if the key is ignored.
        let clear = ink ^ 1;
        let palette = [[clear, clear, clear, 0], [ink, ink, ink, 255]];
        let pixels = indices
            .iter()
            .flat_map(|&index| palette[usize::from(index)])
            .collect();
        let image = DynamicImage::from(RgbaImage::from_raw(224, 112, pixels).unwrap());
        let keyed =
            |file: Vec<u8>, key: &[u8]| png::with_chunks(&file, &png::chunk(b"tRNS", key), b"");
        for (kind, file) in [
            (
                "palette",
                png::indexed((224, 112), BitDepth::Eight, &palette, &indices),
            ),
            ("grey key", keyed(png::plain(image.to_luma8()), &[0, clear])),
            (
                "RGB key",
                keyed(png::plain(image.to_rgb8()), &[0, clear].repeat(3)),
            ),
            (
                "16-bit key",
                keyed(png::plain(image.to_rgb16()), &[clear; 6]),
            ),
            ("GIF", fixtures::save(image.clone(), ImageFormat::Gif)),
        ] {
            for options in [Options::default(), max_side(112)] {
                assert_readable(&show_with(&file, &options), (kind, ink));
            }
        }
    }
}

#[test]
fn colours_hidden_under_clear_pixels_do_not_bleed_in_when_scaling() {
    let file = png::plain(text_on_clear(1000, 700, 1, &[0]));
    for pixel in show_with(&file, &max_side(333)).pixels.pixels() {
        assert_near(pixel.0, [pixel[1]; 3], 3, "every pixel is a grey");
    }
}

#[test]
fn half_clear_pixels_are_half_way_to_the_background() {
    let halves =
        |colour| RgbaImage::from_fn(128, 64, |x, _| Rgba(if x < 64 { colour } else { [0; 4] }));
    let premultiplied = Page::new((128, 64), 4, 8, &halves([50, 50, 50, 128]));
    let mut files = in_every_format_with_alpha(&halves([100, 100, 100, 128]));
    files.push((
        "premultiplied TIFF",
        premultiplied
            .set(tag::EXTRA_SAMPLES, &[PREMULTIPLIED])
            .encode(),
    ));
    for (format, file) in files {
        let shown = show(&file);
        assert_near(
            shown.at(0.2, 0.5),
            shown.at(0.8, 0.5).map(|level| level / 2 + 50),
            3,
            format,
        );
    }
}

#[test]
fn the_alpha_of_a_lossy_webp_applies() {
    let (width, height) = webp::LOSSY_SIZE;
    let is_clear = |x: u32| x > 120;
    let alpha: Vec<u8> = (0..width * height)
        .map(|at| if is_clear(at % width) { 0 } else { 255 })
        .collect();
    let file = webp::lossy_card(Some(&alpha), &Metadata::default());
    for options in [Options::default(), max_side(120)] {
        let shown = show_with(&file, &options);
        let mut expected = card(width, height);
        for (_, _, pixel) in expected
            .enumerate_pixels_mut()
            .filter(|(x, ..)| is_clear(*x))
        {
            pixel.0 = shown.at(1.0, 0.0);
        }
        shown.assert_shows(&expected, &options);
    }
}

#[test]
fn one_clear_pixel_at_the_very_end_is_not_passed_on() {
    let mut image = DynamicImage::from(card(301, 203)).into_rgba8();
    image.put_pixel(300, 202, Rgba([255, 0, 255, 0]));
    assert_ne!(show(&png::plain(image)).at(1.0, 1.0), [255, 0, 255]);
}

#[test]
fn a_wholly_clear_image_is_blank_and_says_so() {
    let mut image = text_on_clear(100, 100, 1, &[0]);
    image.pixels_mut().for_each(|pixel| pixel[3] = 0);
    let shown = show(&png::plain(image));
    assert!(
        shown
            .pixels
            .pixels()
            .all(|pixel| pixel.0 == shown.at(0.0, 0.0))
    );
    assert!(shown.says("transparen"), "{}", shown.text);
}

#[test]
fn dark_arrows_between_pale_boxes_stay_visible() {
    for ink in [0x00, 0x33, 0x66] {
        let diagram = RgbaImage::from_fn(600, 200, |x, y| match (x % 200, y) {
            (20..140, 50..150) => Rgba([240, 240, 255, 255]),
            (_, 99..101) => Rgba([ink, ink, ink, 255]),
            _ => Rgba([0; 4]),
        });
        let shown = show(&png::plain(diagram));
        let ground = shown.at(0.0, 0.0)[1];
        assert!(ground > ink + 70, "{ink} on {ground}");
    }
}

#[test]
fn one_pale_word_among_many_dark_lines_stays_visible() {
    let mut page = text_on_clear(1600, 1200, 1, &[0]);
    imageops::replace(&mut page, &text_on_clear(70, 14, 1, &[255]), 0, 0);
    assert!(show(&png::plain(page)).says("shown grey"));
}

#[test]
fn white_text_on_white_glass_stays_visible() {
    let alpha = |x, y| if is_ink(x, y, WEIGHT) { 255 } else { 140 };
    let glass = RgbaImage::from_fn(400, 200, |x, y| Rgba([255, 255, 255, alpha(x, y)]));
    assert_near(
        show(&png::plain(glass)).at(0.0, 0.0),
        [140; 3],
        1,
        "on black",
    );
}
