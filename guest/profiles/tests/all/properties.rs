//! What holds for every profile, source and option.

use profiles::{Profile, Sizing};
use shared::types::{Detail, Size};

use crate::{profile, size};

const SIDES: [u32; 16] = [
    1,
    2,
    5,
    27,
    31,
    32,
    33,
    200,
    768,
    769,
    1568,
    2000,
    2001,
    8000,
    65_535,
    u32::MAX,
];

fn for_every_case(check: impl Fn(&Profile, Size, Sizing)) {
    let mut random = fastrand::Rng::with_seed(7);
    let custom = [
        r#"{"max_aspect": 1}"#,
        r#"{"max_aspect": 3, "sizing": "padded-patches", "patch": 14, "min_side": 1}"#,
        r#"{"min_side": 32, "high": {"max_patches": 1}, "original": {"max_short_side": 32}}"#,
        r#"{"max_side": 65500, "max_aspect": 65500, "patch": 1, "high": {"max_patches": 4000000000}}"#,
    ];
    for spec in profiles::names().chain(custom) {
        let profile = profile(spec);
        let mut sources: Vec<_> = SIDES.iter().flat_map(|&w| SIDES.map(|h| (w, h))).collect();
        let mut side = || 2f64.powf(random.f64() * 15.0) as u32;
        sources.extend((0..1500).map(|_| (side(), side())));
        for source in sources {
            for detail in [Detail::Low, Detail::High, Detail::Original] {
                let max_side = random.bool().then(|| 2f64.powf(random.f64() * 13.0) as u32);
                let scale_percent = random.bool().then(|| random.u32(1..=100));
                check(
                    &profile,
                    size(source),
                    Sizing {
                        detail,
                        max_side,
                        scale_percent,
                    },
                );
            }
        }
    }
}

fn long(size: Size) -> u32 {
    size.width.max(size.height)
}

fn short(size: Size) -> u32 {
    size.width.min(size.height)
}

#[track_caller]
fn assert_same_aspect(source: Size, shown: Size) {
    let exact = f64::from(long(shown)) * f64::from(short(source)) / f64::from(long(source));
    assert!(
        (f64::from(short(shown)) - exact.max(1.0)).abs() <= 0.5,
        "{source:?} {shown:?}"
    );
    let is_turned = |a: Size, b: Size| a.width > a.height && b.width < b.height;
    assert!(!is_turned(source, shown) && !is_turned(shown, source));
}

#[test]
fn a_canvas_fits_unchanged() {
    for_every_case(|profile, source, sizing| {
        let canvas = profile.fit(source, &sizing).canvas;
        let again = profile.fit(
            canvas,
            &Sizing {
                detail: sizing.detail,
                ..Sizing::default()
            },
        );
        assert_eq!(
            (again.content, again.canvas),
            (canvas, canvas),
            "{profile:?} {source:?}"
        );
    });
}

#[test]
fn content_keeps_its_aspect_and_lies_within_the_canvas_and_the_callers_cap() {
    for_every_case(|profile, source, sizing| {
        let fit = profile.fit(source, &sizing);
        assert_same_aspect(source, fit.content);
        assert!(fit.content.width <= fit.canvas.width && fit.content.height <= fit.canvas.height);
        let cap = sizing.max_side.unwrap_or(u32::MAX);
        assert!(long(fit.content) <= cap);
        assert!(long(fit.canvas) <= cap.max(profile.pad(size((1, 1))).width));
    });
}

#[test]
fn every_built_in_canvas_is_in_the_range_that_all_providers_accept() {
    for_every_case(|profile, source, sizing| {
        let canvas = profile.fit(source, &sizing).canvas;
        let patches = |side: u32| canvas.width.div_ceil(side) * canvas.height.div_ceil(side);
        if profile.name == "custom" {
            return;
        }
        assert!(
            short(canvas) >= 32 && long(canvas) <= 200 * short(canvas),
            "{canvas:?}"
        );
        assert!(patches(32) <= 30_000);
        assert_eq!(profile.tokens(canvas, sizing.detail) > 0, profile.vision);
        match profile.name.as_str() {
            "portable" => assert!(long(canvas) <= 2000 && patches(32) <= 2500),
            "claude" => assert!(long(canvas) <= 1568 && patches(28) <= 1568),
            "claude-4.7" => assert!(long(canvas) <= 2000 && patches(28) <= 4784),
            "gpt-4o" => assert!(long(canvas) <= 2048 && short(canvas) <= 768),
            "qwen2-vl" => assert_eq!(patches(28) * 28 * 28, canvas.width * canvas.height),
            "qwen3-vl" => assert!((4..=16_384).contains(&patches(32))),
            _ => {}
        }
    });
}

#[test]
fn only_a_source_under_the_minimum_is_enlarged_and_by_a_whole_factor() {
    for_every_case(|profile, source, sizing| {
        let content = profile
            .fit(
                source,
                &Sizing {
                    scale_percent: None,
                    ..sizing
                },
            )
            .content;
        if long(content) > long(source) {
            let factor = long(content) / long(source);
            assert_eq!(
                content,
                size((source.width * factor, source.height * factor))
            );
            assert!(short(source) * (factor - 1) < 33);
        }
    });
}

#[test]
fn the_largest_size_fits_and_is_no_smaller_than_the_fitted_one() {
    for_every_case(|profile, source, sizing| {
        let largest = profile.largest(source, &sizing);
        assert_same_aspect(source, largest);
        assert!(long(largest) >= long(profile.fit(source, &sizing).content));
        let canvas = profile.pad(largest);
        let plain = Sizing {
            detail: sizing.detail,
            ..Sizing::default()
        };
        assert_eq!(profile.fit(canvas, &plain).content, canvas);
    });
}

#[test]
fn the_cost_of_an_absurd_size_saturates() {
    let huge = size((u32::MAX, u32::MAX));
    for spec in ["portable", "gpt-4o-mini", "gemini"] {
        assert_eq!(profile(spec).tokens(huge, Detail::High), u32::MAX);
    }
}
