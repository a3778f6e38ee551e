use image::{Rgb, RgbImage, imageops};
use view_image::{Detail, Options, Region};
use view_image_tests::fixtures::{Metadata, png, scene};

use super::{assert_says, call_for_the_rest, view};

/// Lines of strokes that are `ink` pixels high and half that apart, each different from the next.
fn page(width: u32, height: u32, ink: u32) -> RgbImage {
    RgbImage::from_fn(width, height, |x, y| {
        let (line, stroke) = (y / (ink * 3 / 2), x / (ink / 6));
        let is_ink = y % (ink * 3 / 2) < ink && (stroke + line) % (3 + line % 4) == 0;
        Rgb([if is_ink { 20 } else { 255 }; 3])
    })
}

fn crop(
    image: &RgbImage,
    Region {
        x,
        y,
        width,
        height,
    }: Region,
) -> RgbImage {
    imageops::crop_imm(image, x, y, width, height).to_image()
}

#[test]
fn a_tall_page_becomes_exact_overlapping_slices_cut_between_lines() {
    let source = page(1400, 12_000, 14);
    let (view, slices) = view(&png::plain(source.clone()), &Options::default());
    assert_says(&view, &format!("{} overlapping slices", slices.len()));
    assert_eq!(call_for_the_rest(&view), None);
    let mut shown_to = 0;
    for (number, (picture, pixels)) in (1..).zip(view.pictures.iter().zip(&slices)) {
        let Region { y, height, .. } = picture.region;
        assert!(*pixels == crop(&source, picture.region), "slice {number}");
        assert!(picture.label.contains(&format!("slice {number} of")));
        assert!(
            y == 0 || (y + 21..y + 100).contains(&shown_to),
            "{y} after {shown_to}"
        );
        shown_to = y + height;
        for cut in [y, shown_to].into_iter().filter(|cut| cut % 12_000 != 0) {
            assert!(cut % 21 > 14, "{cut} is inside a line");
        }
    }
    assert_eq!(shown_to, 12_000);
}

#[test]
fn a_wide_image_is_sliced_from_left_to_right_also_when_stored_on_its_side() {
    let tall = page(600, 7000, 14);
    let upright = imageops::rotate90(&tall);
    for file in [
        png::plain(upright.clone()),
        png::encode(tall, &Metadata::oriented(6)),
    ] {
        let (view, slices) = view(&file, &Options::default());
        assert_says(&view, "left to right");
        assert!(view.pictures.is_sorted_by_key(|picture| picture.region.x));
        let last = view.pictures.last().unwrap().region;
        assert_eq!(last.x + last.width, 7000);
        for (picture, pixels) in view.pictures.iter().zip(&slices) {
            assert!(*pixels == crop(&upright, picture.region));
        }
    }
}

#[test]
fn the_named_calls_show_all_that_each_budget_leaves_out() {
    let file = png::plain(page(1280, 14_000, 14));
    let default = Options::default;
    for budget in [
        Options {
            max_pictures: Some(3),
            ..default()
        },
        Options {
            max_tokens: Some(6000),
            ..default()
        },
        Options {
            max_bytes: Some(300_000),
            ..default()
        },
    ] {
        let (mut options, mut shown_to, mut calls) = (budget.clone(), 0, 0);
        loop {
            let (view, _) = view(&file, &options);
            calls += 1;
            let pictures = &view.pictures;
            let tokens: u32 = pictures.iter().map(|picture| picture.tokens).sum();
            let bytes: usize = pictures
                .iter()
                .map(|picture| picture.data.len() / 4 * 3)
                .sum();
            assert!(pictures.len() as u32 <= budget.max_pictures.unwrap_or(12));
            assert!(tokens <= budget.max_tokens.unwrap_or(26_000));
            assert!(bytes as u64 <= budget.max_bytes.unwrap_or(8_000_000));

            let rest = call_for_the_rest(&view);
            assert_eq!(pictures[0].label.contains("overview"), rest.is_some());
            for slice in &pictures[usize::from(rest.is_some())..] {
                assert!(
                    slice.region.y <= shown_to && slice.width >= 1060,
                    "{}",
                    view.text
                );
                shown_to = slice.region.y + slice.region.height;
            }
            let Some(rest) = rest else { break };
            assert_eq!(rest["path"], "a.png");
            let [x, y, width, height] = ["x", "y", "width", "height"]
                .map(|key| rest["region"][key].as_u64().unwrap() as u32);
            options.region = Some(Region {
                x,
                y,
                width,
                height,
            });
        }
        assert_eq!(shown_to, 14_000, "{budget:?}");
        assert!(calls > 1, "{budget:?}");
    }
}

#[test]
fn slices_fit_every_profile() {
    let file = png::plain(page(2560, 9000, 28));
    for (profile, side, patch, patches) in [
        ("claude-sonnet-4-5", 1568, 28, 1568),
        ("gpt-5.5", 2048, 32, 2500),
    ] {
        let (view, _) = view(
            &file,
            &Options {
                profile: Some(profile.to_owned()),
                ..Options::default()
            },
        );
        assert!(view.pictures.len() > 3);
        for picture in &view.pictures {
            assert!(picture.width.max(picture.height) <= side);
            assert!(picture.width.div_ceil(patch) * picture.height.div_ceil(patch) <= patches);
        }
    }
}

#[test]
fn a_short_page_is_sliced_only_if_its_text_would_be_too_small() {
    let count = |ink| {
        view(&png::plain(page(1320, 3000, ink)), &Options::default())
            .1
            .len()
    };
    assert_eq!((count(14), count(42)), (2, 1));
}

#[test]
fn photos_screens_and_blanks_stay_one_picture() {
    for source in [
        scene::photo(2000, 4000),
        page(3840, 2160, 14),
        page(1170, 2532, 42),
        page(2480, 3508, 36),
        scene::flat(1280, 9000, [255; 3]),
    ] {
        let (view, _) = view(&png::plain(source), &Options::default());
        assert_eq!(view.pictures.len(), 1, "{}", view.text);
    }
}

#[test]
fn low_detail_or_a_budget_of_one_gives_the_whole_page_and_says_how_to_zoom() {
    let file = png::plain(page(1280, 7000, 14));
    for options in [
        Options {
            detail: Some(Detail::Low),
            ..Options::default()
        },
        Options {
            max_pictures: Some(1),
            ..Options::default()
        },
    ] {
        let (view, _) = view(&file, &options);
        assert_eq!(view.pictures.len(), 1);
        assert_eq!(view.pictures[0].region.height, 7000);
        assert_says(&view, "to zoom, view a `region`");
    }
}

#[test]
fn a_model_that_counts_many_tokens_gets_its_slices_and_an_impossible_budget_is_told() {
    let file = png::plain(page(1280, 7000, 14));
    let mini = Options {
        profile: Some("gpt-4o-mini".to_owned()),
        ..Options::default()
    };
    let (sliced, _) = view(&file, &mini);
    assert!(
        sliced.pictures.len() > 1 && call_for_the_rest(&sliced).is_none(),
        "{}",
        sliced.text
    );
    assert_says(
        &view(
            &file,
            &Options {
                max_tokens: Some(5000),
                ..mini
            },
        )
        .0,
        "budget of 5000 tokens",
    );
}
