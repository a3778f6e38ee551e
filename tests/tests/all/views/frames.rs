use image::{Rgba, RgbaImage};
use view_image::Options;
use view_image_tests::fixtures::tiff::{self, Order, Page};
use view_image_tests::fixtures::{gif, png, scene, webp};

use super::{assert_says, call_for_the_rest, region, view};

type Frames = Vec<(RgbaImage, (u32, u32))>;
const GROUND: [u8; 3] = [250, 250, 0];

fn colour(step: u8) -> [u8; 3] {
    [step * 5, 200, 255 - step * 5]
}

/// A full first frame, then a patch for each step, drawn over it.
fn frames(steps: impl IntoIterator<Item = u8>) -> Frames {
    let flat = |side, [r, g, b]: [u8; 3]| RgbaImage::from_pixel(side, side, Rgba([r, g, b, 255]));
    let patches = steps
        .into_iter()
        .map(|step| (flat(100, colour(step)), (20, 20)));
    [(flat(200, GROUND), (0, 0))]
        .into_iter()
        .chain(patches)
        .collect()
}

fn in_each_format(frames: &Frames) -> [Vec<u8>; 3] {
    [
        gif::animated(frames),
        png::animated(frames),
        webp::animated(frames),
    ]
}

fn pages(first: u32, last: Option<u32>) -> Options {
    Options {
        page: Some(first),
        last_page: last,
        ..Options::default()
    }
}

#[test]
fn a_contact_sheet_shows_each_distinct_frame_once_and_composited() {
    for file in in_each_format(&frames([1, 1, 1, 2, 1, 3, 3])) {
        let (view, sheets) = view(&file, &Options::default());
        assert_eq!(
            (view.source.pages, sheets.len(), view.pictures[0].page),
            (8, 1, None)
        );
        assert_says(&view, "8 frames");
        assert_says(&view, "frames 1, 2, 5, 8,");
        let area = |wanted: [u8; 3]| sheets[0].pixels().filter(|pixel| pixel.0 == wanted).count();
        assert_eq!([1, 2, 3].map(|step| area(colour(step))), [100 * 100; 3]);
        assert_eq!(area(GROUND), 4 * 200 * 200 - 3 * 100 * 100);
        assert!(area([255; 3]) > 500, "the frames have no captions");
    }
}

#[test]
fn a_long_animation_keeps_its_first_and_last_frames() {
    for file in in_each_format(&frames(1..=50)) {
        let (view, sheets) = view(&file, &Options::default());
        assert_says(&view, "51 frames");
        assert_says(&view, "of frames 1, ");
        assert_says(&view, ", 51, each at 200x200");
        let shown =
            (1..=50).filter(|&step| sheets[0].pixels().any(|pixel| pixel.0 == colour(step)));
        assert_eq!(shown.count(), 15);
    }
}

#[test]
fn page_gives_one_frame_and_a_range_gives_a_sheet_of_it() {
    for file in in_each_format(&frames(1..=9)) {
        let (one, pixels) = view(&file, &pages(4, None));
        assert_says(&one, "frame 4 of 10");
        assert_eq!(
            [pixels[0][(50, 50)].0, pixels[0][(150, 150)].0],
            [colour(3), GROUND]
        );
        assert_says(&view(&file, &pages(8, Some(99))).0, "of frames 8, 9, 10,");
    }
}

#[test]
fn an_animation_that_never_changes_is_one_picture() {
    let still = vec![frames([]).remove(0); 5];
    let (view, pixels) = view(&gif::animated(&still), &Options::default());
    assert_eq!(pixels[0].dimensions(), (200, 200));
    assert_says(&view, "All of its frames are the same");
}

#[test]
fn a_range_of_pages_stops_at_the_budget_and_names_the_rest() {
    let sizes =
        (1..=6).map(|step| Page::rgb(&scene::flat(100 + 10 * u32::from(step), 80, colour(step))));
    let file = tiff::encode(&sizes.collect::<Vec<_>>(), Order::Little);
    let (view, pixels) = view(
        &file,
        &Options {
            max_pictures: Some(3),
            ..pages(2, Some(40))
        },
    );
    assert_says(&view, "pages 2 to 4 of 6");
    for ((step, picture), pixels) in (2..).zip(&view.pictures).zip(&pixels) {
        assert_eq!(
            (picture.page, picture.width),
            (Some(step.into()), 100 + 10 * u32::from(step))
        );
        assert_eq!(pixels[(0, 0)].0, colour(step));
    }
    assert_eq!(call_for_the_rest(&view).unwrap()["page"], "5-6");
}

#[test]
fn a_region_of_an_animation_is_enlarged_and_only_its_own_changes_count() {
    let file = gif::animated(&frames([1, 2]));
    assert_says(
        &view(&file, &region(0, 0, 100, 60)).0,
        "frames 1, 2, 3, each at 300x180",
    );
    assert_says(
        &view(&file, &region(130, 130, 70, 70)).0,
        "frames are the same",
    );
}

#[test]
fn a_range_says_when_a_page_lost_detail() {
    let pages_of = [100, 2400].map(|width| Page::rgb(&scene::card(width, 80)));
    assert_says(
        &view(&tiff::encode(&pages_of, Order::Little), &pages(1, Some(2))).0,
        "detail was lost",
    );
}

#[test]
fn a_range_goes_on_past_any_page_that_the_region_misses() {
    for (widths, shown, missed) in [([50, 200, 200], [2, 3], 1), ([200, 50, 200], [1, 3], 2)] {
        let pages_of = widths.map(|width| Page::rgb(&scene::flat(width, 80, GROUND)));
        let file = tiff::encode(&pages_of, Order::Little);
        let range = |x| Options {
            last_page: Some(3),
            ..region(x, 0, 60, 60)
        };
        let (view, _) = view(&file, &range(100));
        let numbers = view.pictures.iter().map(|picture| picture.page.unwrap());
        assert_eq!(Vec::from_iter(numbers), shown);
        assert_says(&view, &format!("Page {missed} is not shown"));

        let sandbox = crate::support::engine().sandbox().build().unwrap();
        let error = sandbox.view_bytes_blocking(None, file, &range(200));
        assert_eq!(error.unwrap_err().kind(), "bad-region");
    }
}
