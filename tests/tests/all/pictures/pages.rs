use image::{Rgba, RgbaImage};
use view_image::Fault;
use view_image_tests::fixtures::gif;
use view_image_tests::fixtures::scene::card;
use view_image_tests::fixtures::tiff::{Order, Page, tag};

use super::*;

const RED: [u8; 3] = [255, 0, 0];
const GREEN: [u8; 3] = [0, 255, 0];
const BLUE: [u8; 3] = [0, 0, 255];

fn page(page: u32) -> Options {
    Options {
        page: Some(page),
        ..Options::default()
    }
}

/// Red, then a green patch on the left, then a patch on the right whose top half is blue.
fn animations() -> [(&'static str, Vec<u8>); 3] {
    let fill = |width, height, [r, g, b]: [u8; 3]| {
        RgbaImage::from_pixel(width, height, Rgba([r, g, b, 255]))
    };
    let half = RgbaImage::from_fn(40, 60, |_, y| {
        Rgba([0, 0, 255, if y < 30 { 255 } else { 0 }])
    });
    let frames = [
        (fill(120, 80, RED), (0, 0)),
        (fill(40, 60, GREEN), (10, 10)),
        (half, (70, 10)),
    ];
    [
        ("gif", gif::animated(&frames)),
        ("png", png::animated(&frames)),
        ("webp", webp::animated(&frames)),
    ]
}

#[test]
fn an_animation_becomes_a_still_and_the_text_counts_its_frames() {
    for (format, file) in animations() {
        let shown = show(&file);
        assert_eq!((&*shown.source.format, shown.source.pages), (format, 3));
        assert!(
            shown.says("frame") && numbers(&shown.text).contains(&3.0),
            "{}",
            shown.text
        );
    }
}

#[test]
fn a_frame_is_drawn_over_those_before_it() {
    for (format, file) in animations() {
        for (frame, expected) in [
            (1, [RED; 3]),
            (2, [GREEN, RED, RED]),
            (3, [GREEN, BLUE, RED]),
        ] {
            for max_side in [None, Some(60)] {
                let shown = show_with(
                    &file,
                    &Options {
                        max_side,
                        ..page(frame)
                    },
                );
                let spots = [
                    shown.at(0.25, 0.5),
                    shown.at(0.75, 0.3),
                    shown.at(0.75, 0.7),
                ];
                for (spot, expected) in spots.into_iter().zip(expected) {
                    assert_near(spot, expected, 4, (format, frame, max_side));
                }
                assert!(
                    numbers(&shown.text).contains(&frame.into()),
                    "{}",
                    shown.text
                );
            }
        }
    }
}

#[test]
fn a_region_applies_to_the_chosen_frame() {
    for (format, file) in animations() {
        let shown = show_with(
            &file,
            &Options {
                page: Some(2),
                ..region(10, 10, 40, 60)
            },
        );
        shown
            .pixels
            .pixels()
            .for_each(|pixel| assert_near(pixel.0, GREEN, 2, format));
    }
}

#[test]
fn each_tiff_page_has_its_own_size_and_orientation() {
    let (first, second) = (card(120, 80), card(64, 200));
    let turned = Page::rgb(&first).set(tag::ORIENTATION, &[6]);
    let file = tiff::encode(
        &[Page::rgb(&first), Page::rgb(&second), turned],
        Order::Little,
    );
    for (number, expected) in [(1, &first), (2, &second), (3, &imageops::rotate90(&first))] {
        let shown = show_with(&file, &page(number));
        shown.assert_shows(expected, number);
        assert_eq!(shown.source.pages, 3);
        assert!(shown.says("page"), "{}", shown.text);
    }
    show(&file).assert_shows(&first, "the default");
}

#[test]
fn a_page_that_is_not_there_is_refused_with_the_count() {
    let stills = in_every_format(&card(64, 48))
        .into_iter()
        .map(|(_, file)| (file, 1));
    for (file, pages) in animations()
        .map(|(_, file)| (file, 3))
        .into_iter()
        .chain(stills)
    {
        assert_eq!(show_with(&file, &page(pages)).source.pages, pages);
        for number in [0, pages + 1, u32::MAX] {
            let error = refusal(&file, &page(number));
            assert_eq!(error.fault(), Some(&Fault::NoSuchPage(pages)), "{error}");
        }
    }
}

#[test]
fn an_animation_with_a_damaged_end_shows_its_start_and_says_so() {
    for (format, file) in animations() {
        let shown = show_with(&file[..file.len() - 30], &page(1));
        assert_near(shown.at(0.5, 0.5), RED, 2, format);
        assert!(shown.admits_damage(), "{}", shown.text);
    }
}
