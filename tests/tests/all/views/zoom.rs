use image::{Rgb, RgbImage};
use view_image::{Detail, Options};
use view_image_tests::fixtures::{png, scene};

use super::{assert_says, region, view};

#[test]
fn a_very_small_region_shows_exact_pixels_and_names_its_colours() {
    let source = RgbImage::from_fn(3000, 2000, |x, y| match (x % 4, y % 2) {
        (0, 0) => Rgb([0x12, 0x34, 0x56]),
        _ => Rgb([0xfe, 0xdc, 0xba]),
    });
    let (view, pixels) = view(&png::plain(source.clone()), &region(2001, 1001, 16, 10));
    assert_eq!(view.pictures[0].mime, "image/png");
    assert_eq!(pixels[0].dimensions(), (512, 320));
    for (x, y, pixel) in pixels[0].enumerate_pixels() {
        assert_eq!(pixel, source.get_pixel(2001 + x / 32, 1001 + y / 32));
    }
    assert_says(&view, "#fedcba (88%), #123456 (13%)");
    assert_says(&view, "add (2001, 1001)");
}

#[test]
fn a_small_region_is_enlarged_to_be_read_and_a_large_one_is_not() {
    let file = png::plain(scene::text(3840, 2160, [0; 3], [255; 3]));
    assert_eq!(
        view(&file, &region(100, 100, 400, 200)).1[0].dimensions(),
        (1200, 600)
    );
    let (large, pixels) = view(&file, &region(100, 100, 1900, 1000));
    assert_eq!(pixels[0].dimensions(), (1900, 1000));
    assert!(!large.text.contains("lost"), "{}", large.text);
    assert_says(&view(&file, &Options::default()).0, "detail was lost");
}

#[test]
fn a_zoom_keeps_within_the_cap_on_sides() {
    let file = png::plain(scene::card(800, 600));
    for side in [10, 60, 300] {
        let (_, pixels) = view(
            &file,
            &Options {
                max_side: Some(100),
                ..region(5, 5, side, side)
            },
        );
        assert!(pixels[0].width() <= 100 && pixels[0].width() >= side.min(100));
    }
}

#[test]
fn a_region_over_an_edge_is_clamped_with_the_numbers() {
    let (view, _) = view(
        &png::plain(scene::card(800, 600)),
        &region(700, 500, 300, 400),
    );
    assert_says(&view, "x=700 y=500 width=100 height=100");
    assert_says(
        &view,
        "width=300 height=400 was clamped to the 800x600 image",
    );
}

#[test]
fn detail_picks_the_size_within_the_profile() {
    let file = png::plain(scene::text(3840, 2160, [0; 3], [255; 3]));
    let width = |profile: &str, detail, scale_percent| {
        let options = Options {
            profile: Some(profile.to_owned()),
            detail: Some(detail),
            scale_percent,
            ..Options::default()
        };
        view(&file, &options).1[0].width()
    };
    assert_eq!(width("gpt-5.5", Detail::Low, None), 512);
    assert_eq!(width("gpt-5.5", Detail::High, None), 2048);
    assert_eq!(width("gpt-5.5", Detail::Original, None), 3840);
    assert_eq!(width("gpt-5.5", Detail::Original, Some(50)), 1920);
    assert_eq!(width("portable", Detail::Original, None), 2000);
}

#[test]
fn one_picture_shrinks_to_a_budget_of_tokens() {
    let file = png::plain(scene::card(1600, 1200));
    let (view, _) = view(
        &file,
        &Options {
            max_tokens: Some(500),
            ..Options::default()
        },
    );
    assert!((430..=500).contains(&view.pictures[0].tokens));
    assert_says(&view, "shrunk");
}
