use view_image::Detail;
use view_image_tests::fixtures::jpeg::{SamplingFactor, find};
use view_image_tests::fixtures::scene::{self, card, flat, noise, photo};

use super::*;

#[test]
fn tiny_and_thin_images_come_into_the_accepted_range_in_every_format() {
    const COLOUR: [u8; 3] = [30, 90, 200];
    for size in [
        (1, 1),
        (16, 14),
        (257, 27),
        (1093, 5),
        (5, 1093),
        (1, 9000),
        (16_000, 1),
        (31, 2001),
    ] {
        for (format, file) in in_every_format(&flat(size.0, size.1, COLOUR)) {
            let shown = show(&file);
            assert_eq!(shown.source_size(), size);
            assert_near(shown.at(0.5, 0.0), COLOUR, 24, (format, size));
            assert_near(shown.at(0.0, 0.5), COLOUR, 24, (format, size));
        }
    }
}

#[test]
fn an_enlarged_icon_keeps_sharp_square_pixels() {
    let image = noise(16, 14);
    let shown = show(&png::plain(image.clone()));
    assert_eq!(shown.size(), (48, 42));
    assert!(
        shown
            .pixels
            .enumerate_pixels()
            .all(|(x, y, pixel)| pixel == image.get_pixel(x / 3, y / 3))
    );
}

#[test]
fn a_profile_with_long_sides_pads_to_its_aspect_limit() {
    let shown = show_with(&png::plain(card(10_000, 40)), &profile("gpt-6-astra"));
    assert_eq!(
        (shown.size(), shown.pixels.dimensions()),
        ((10_000, 50), (10_000, 40))
    );
    assert!(shown.says("pad"), "{}", shown.text);
}

#[test]
fn a_4k_screenshot_takes_each_models_own_size_and_cost() {
    let file = png::plain(flat(3840, 2160, [255; 3]));
    for (model, detail, size, tokens) in [
        ("portable", None, (2000, 1125), 2268),
        ("portable", Some(Detail::Low), (512, 288), 144),
        ("an-unknown-model", None, (2000, 1125), 2268),
        ("claude-sonnet-4-5", None, (1456, 819), 1560),
        ("gpt-5.6-sol", None, (2048, 1152), 2765),
        ("gpt-5.6-sol", Some(Detail::Original), (3840, 2160), 9792),
        ("gpt-4o", None, (1365, 768), 1105),
    ] {
        let shown = show_with(
            &file,
            &Options {
                detail,
                ..profile(model)
            },
        );
        assert_eq!(
            (shown.size(), shown.picture.tokens),
            (size, tokens),
            "{model}"
        );
    }
}

#[test]
fn the_sandboxs_profile_is_the_default_and_a_call_can_override_it() {
    let sandbox = engine()
        .sandbox()
        .profile(r#"{"max_side": 100}"#)
        .build()
        .unwrap();
    let file = png::plain(card(400, 200));
    let width = |options| {
        sandbox
            .view_bytes_blocking(None, &file[..], &options)
            .unwrap()
            .pictures[0]
            .width
    };
    assert_eq!(
        (width(Options::default()), width(profile("portable"))),
        (100, 400)
    );
}

#[test]
fn a_model_that_cannot_see_gets_the_facts_and_no_picture() {
    let sandbox = engine().sandbox().profile("text-only").build().unwrap();
    let view = sandbox
        .view_bytes_blocking(None, &png::plain(card(403, 301))[..], &Options::default())
        .unwrap();
    assert!(view.pictures.is_empty());
    assert!(
        numbers(&view.text).contains(&403.0) && view.text.contains("cannot"),
        "{}",
        view.text
    );
}

#[test]
fn max_side_shrinks_and_never_enlarges() {
    let file = png::plain(card(400, 200));
    for (side, size) in [
        (100, (100, 50)),
        (399, (399, 200)),
        (u32::MAX, (400, 200)),
        (1, (32, 32)),
    ] {
        assert_eq!(show_with(&file, &max_side(side)).size(), size);
    }
}

#[test]
fn scale_percent_is_a_share_of_the_fitted_size() {
    let image = card(4000, 1000);
    let file = png::plain(image.clone());
    for (percent, max_side, size) in [
        (100, None, (2000, 500)),
        (50, None, (1000, 250)),
        (50, Some(800), (400, 100)),
    ] {
        let shown = show_with(
            &file,
            &Options {
                scale_percent: Some(percent),
                max_side,
                ..Options::default()
            },
        );
        assert_eq!(shown.size(), size);
        shown.assert_shows(&image, percent);
    }
}

#[test]
fn an_impossible_option_is_refused_by_name() {
    let percent = |percent| Options {
        scale_percent: Some(percent),
        ..Options::default()
    };
    for (options, word) in [
        (percent(0), "percent"),
        (percent(101), "percent"),
        (max_side(0), "side"),
        (profile(r#"{"max_sides": 5}"#), "max_sides"),
    ] {
        let error = refusal(&png::plain(card(64, 48)), &options);
        assert_eq!(error.kind(), "invalid-options");
        assert!(error.to_string().contains(word), "{error}");
    }
}

#[test]
fn noise_over_the_byte_limit_is_encoded_again_before_it_is_shrunk() {
    for side in [1200, 1600] {
        let file = png::plain(noise(side, side));
        assert!(file.len() > 3_750_000);
        assert_eq!(show(&file).size(), (side, side));
    }
}

#[test]
fn any_byte_limit_is_met_and_the_text_gives_the_size_that_results() {
    let image = noise(900, 700);
    for file in [png::plain(image.clone()), Jpeg::default().encode(&image)] {
        for formats in [r#"["png", "jpeg"]"#, r#"["png"]"#, r#"["jpeg"]"#] {
            for limit in [500_000, 50_000, 5000] {
                let json = format!(r#"{{"max_bytes": {limit}, "formats": {formats}}}"#);
                let shown = show_with(&file, &profile(&json));
                assert!(
                    (limit / 4..=limit).contains(&shown.file.len()),
                    "{json}: {}",
                    shown.file.len()
                );
                assert!(
                    formats.contains(&shown.picture.mime["image/".len()..]),
                    "{json}"
                );
                assert!(
                    numbers(&shown.text).contains(&shown.pixels.width().into()),
                    "{}",
                    shown.text
                );
            }
        }
    }
}

#[test]
fn a_photo_goes_as_jpeg_whatever_it_came_in() {
    for (format, file) in in_every_format(&photo(1200, 800)) {
        assert_eq!(
            show_with(&file, &max_side(900)).picture.mime,
            "image/jpeg",
            "{format}"
        );
    }
}

#[test]
fn coloured_text_is_never_chroma_subsampled() {
    const FULL_RESOLUTION: u8 = 0x11;
    let image = scene::text(1200, 800, [220, 0, 0], [255; 3]);
    let mut files = in_every_format(&image);
    files.retain(|(format, _)| *format != "jpeg");
    files.push((
        "jpeg",
        Jpeg {
            sampling: SamplingFactor::F_1_1,
            ..Jpeg::default()
        }
        .encode(&image),
    ));
    for (format, file) in files {
        for profile in [None, Some(r#"{"formats": ["jpeg"]}"#.to_owned())] {
            let shown = show_with(
                &file,
                &Options {
                    profile,
                    ..max_side(1000)
                },
            );
            if shown.picture.mime == "image/jpeg" {
                let luma_sampling = shown.file[find(&shown.file, 0xc0).start + 11];
                assert_eq!(luma_sampling, FULL_RESOLUTION, "{format}");
            }
        }
    }
}

#[test]
fn a_line_one_pixel_thick_survives_scaling_wherever_it_lies() {
    let image = RgbImage::from_fn(3000, 300, |x, _| {
        image::Rgb([if x % 101 == 50 { 0 } else { 255 }; 3])
    });
    for (format, file) in in_every_format(&image) {
        let shown = show_with(&file, &max_side(700));
        for line in (50..3000).step_by(101) {
            let near =
                (line * 7 / 30 - 1..=line * 7 / 30 + 1).map(|x| shown.pixels.get_pixel(x, 35)[1]);
            assert!(
                near.min().unwrap() < 235,
                "{format}: the line at {line} is gone"
            );
        }
    }
}

#[test]
fn the_same_file_gives_the_same_bytes() {
    for (format, file) in in_every_format(&photo(300, 200)) {
        let [first, second] =
            ["a", "b"].map(|name| try_show_named(Some(name), &file, &max_side(170)).unwrap());
        assert!(first.file == second.file, "{format}");
    }
}
