use view_image::{Fault, Size};
use view_image_tests::fixtures::scene::{self, card};

use super::*;

#[test]
fn a_region_shows_that_part_in_every_format() {
    let image = card(403, 301);
    for (format, file) in in_every_format(&image) {
        for (x, y, width, height) in [(0, 0, 100, 90), (101, 53, 177, 131), (336, 250, 67, 51)] {
            for max_side in [None, Some(60)] {
                let options = Options {
                    max_side,
                    ..region(x, y, width, height)
                };
                let shown = show_with(&file, &options);
                assert_eq!(Some(shown.picture.region), options.region);
                shown.assert_shows(&image, (format, &options));
            }
        }
    }
}

#[test]
fn a_region_is_cut_before_scaling_so_small_text_is_whole() {
    let image = scene::text(5000, 3000, [0; 3], [255; 3]);
    let options = region(4001, 2503, 600, 400);
    for file in [png::plain(image.clone()), Jpeg::default().encode(&image)] {
        let shown = show_with(&file, &options);
        assert!(shown.picture.width >= 600);
        let middle = |at: u32, side: u32, shown: u32| (2 * at + 1) * shown / (2 * side);
        let (width, height) = shown.pixels.dimensions();
        for (x, y) in (0..600).flat_map(|x| (0..400).map(move |y| (x, y))) {
            let pixel = shown
                .pixels
                .get_pixel(middle(x, 600, width), middle(y, 400, height));
            assert_eq!(
                pixel[1] < 128,
                scene::is_ink(4001 + x, 2503 + y, 1),
                "{x}, {y}"
            );
        }
        let stated = numbers(&shown.text);
        assert!(
            stated.contains(&4001.0) && stated.contains(&2503.0),
            "{}",
            shown.text
        );
    }
}

#[test]
fn one_pixel_can_be_looked_at() {
    let image = scene::noise(100, 100);
    for (format, file) in in_every_format(&image)
        .into_iter()
        .filter(|file| file.0 != "jpeg")
    {
        let shown = show_with(&file, &region(99, 41, 1, 1));
        assert!(
            shown
                .pixels
                .pixels()
                .all(|pixel| pixel == image.get_pixel(99, 41)),
            "{format}"
        );
    }
}

#[test]
fn a_region_that_overhangs_is_clamped() {
    let image = card(403, 301);
    for side in [500, u32::MAX] {
        let shown = show_with(&png::plain(image.clone()), &region(300, 200, side, side));
        assert_eq!(
            shown.picture.region,
            Region {
                x: 300,
                y: 200,
                width: 103,
                height: 101
            }
        );
        shown.assert_shows(&image, side);
    }
}

#[test]
fn a_region_with_nothing_in_it_is_refused_with_the_upright_size() {
    let file = png::encode(card(403, 301), &Metadata::oriented(6));
    let far = u32::MAX;
    for options in [
        region(0, 0, 0, 9),
        region(0, 0, 9, 0),
        region(301, 0, 9, 9),
        region(far, far, far, far),
    ] {
        let error = refusal(&file, &options);
        assert_eq!(
            error.fault(),
            Some(&Fault::BadRegion(Size {
                width: 301,
                height: 403
            }))
        );
        assert!(numbers(&error.to_string()).contains(&403.0), "{error}");
    }
}
