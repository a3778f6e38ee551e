//! The providers' worked examples, and more that follow from their rules.

use profiles::Sizing;
use shared::types::Detail::{self, High, Low, Original};

use crate::{profile, size};

#[track_caller]
fn check(spec: &str, detail: Detail, source: (u32, u32), shown: (u32, u32), tokens: u32) {
    let profile = profile(spec);
    let canvas = profile
        .fit(
            size(source),
            &Sizing {
                detail,
                ..Sizing::default()
            },
        )
        .canvas;
    assert_eq!(
        (canvas, profile.tokens(canvas, detail)),
        (size(shown), tokens)
    );
}

#[test]
fn portable_is_within_2000_pixels_and_2500_patches() {
    check("portable", High, (3840, 2160), (2000, 1125), 2268);
    check("portable", High, (4032, 3024), (1824, 1368), 2451);
    check("portable", Original, (2000, 2000), (1600, 1600), 2500);
    check("portable", Low, (3840, 2160), (512, 288), 144);
}

#[test]
fn openai_patch_models_match() {
    check("gpt-6-astra", High, (1024, 1024), (1024, 1024), 1229);
    check("gpt-6-astra", High, (2048, 2048), (1600, 1600), 3000);
    check("gpt-6-astra", High, (4096, 512), (4096, 512), 2458);
    check("gpt-6-astra", High, (3840, 2160), (2104, 1184), 2931);
    check("gpt-5.6", High, (3840, 2160), (2048, 1152), 2765);
    check("gpt-5.6", Original, (3840, 2160), (3840, 2160), 9792);
    check("gpt-5.6", Original, (7952, 5304), (6764, 4512), 35_871);
    check("gpt-5.5", Original, (4000, 4000), (3200, 3200), 12_000);
    check("gpt-5-mini", High, (1800, 2400), (1056, 1408), 1743);
    check("gpt-4.1-mini", High, (480, 320), (480, 320), 243);
}

#[test]
fn openai_tile_models_match() {
    check("gpt-4o", High, (1024, 1024), (768, 768), 765);
    check("gpt-4o", High, (2048, 4096), (768, 1536), 1105);
    check("gpt-4o", Low, (4096, 8192), (256, 512), 85);
    check("gpt-4o-mini", High, (512, 512), (512, 512), 8500);
    check("gpt-5.1", High, (1024, 1024), (768, 768), 630);
    check("o3", Original, (1024, 1024), (768, 768), 675);
}

#[test]
fn both_claude_tiers_match() {
    let one_image = r#"{"extends": "claude-4.7", "max_side": 8000, "min_side": 1}"#;
    for (source, standard, standard_tokens, high, high_tokens) in [
        ((200, 200), (200, 200), 64, (200, 200), 64),
        ((1000, 1000), (1000, 1000), 1296, (1000, 1000), 1296),
        ((1092, 1092), (1092, 1092), 1521, (1092, 1092), 1521),
        ((1920, 1080), (1456, 819), 1560, (1920, 1080), 2691),
        ((2000, 1500), (1270, 952), 1564, (2000, 1500), 3888),
        ((3840, 2160), (1456, 819), 1560, (2576, 1449), 4784),
        ((1075, 1520), (924, 1307), 1551, (1075, 1520), 2145),
        ((4032, 3024), (1270, 952), 1564, (2212, 1659), 4740),
        ((8000, 100), (1568, 20), 56, (2576, 32), 184),
    ] {
        check(
            r#"{"extends": "claude", "min_side": 1}"#,
            High,
            source,
            standard,
            standard_tokens,
        );
        check(one_image, High, source, high, high_tokens);
    }
}

#[test]
fn claudes_many_image_cap_holds_from_the_first_image() {
    check("claude-opus-4-7", High, (2560, 1440), (2000, 1125), 2952);
    check(
        "claude-opus-4-7",
        Original,
        (2560, 1440),
        (2000, 1125),
        2952,
    );
}

#[test]
fn gemini_estimates_match() {
    check("gemini-2.5-pro", High, (960, 540), (960, 540), 1548);
    check("gemini-2.5-pro", High, (384, 384), (384, 384), 258);
    check("gemini-2.5-pro", Low, (384, 384), (384, 384), 64);
    check("gemini-3-pro", Low, (960, 540), (512, 288), 280);
    check("gemini-3-pro", High, (960, 540), (960, 540), 1120);
    check("gemini-3-pro", Original, (960, 540), (960, 540), 2240);
}

#[test]
fn qwen_gets_the_size_that_it_would_resize_to() {
    for (source, at_28, tokens_28, at_32, tokens_32) in [
        ((10, 10), (56, 56), 4, (64, 64), 4),
        ((1024, 1024), (1036, 1036), 1369, (1024, 1024), 1024),
        ((1920, 1080), (1932, 1092), 2691, (1920, 1088), 2040),
        ((8000, 6000), (4116, 3080), 16_170, (4704, 3520), 16_170),
    ] {
        check("qwen2-vl", Original, source, at_28, tokens_28);
        check("qwen3-vl", Original, source, at_32, tokens_32);
    }
}

#[test]
fn small_and_thin_sources_are_enlarged_by_a_whole_factor_and_then_padded() {
    for (source, content, canvas) in [
        ((1, 1), (32, 32), (32, 32)),
        ((16, 14), (48, 42), (48, 42)),
        ((257, 27), (514, 54), (514, 54)),
        ((600, 5), (1800, 15), (1800, 32)),
        ((1093, 5), (1093, 5), (1093, 32)),
        ((1, 65_535), (1, 2000), (32, 2000)),
    ] {
        let fit = profile("portable").fit(size(source), &Sizing::default());
        assert_eq!((fit.content, fit.canvas), (size(content), size(canvas)));
    }
    check("gpt-6-astra", High, (10_000, 40), (10_000, 50), 752);
}

#[test]
fn the_profiles_minimum_wins_over_the_callers_options_by_padding() {
    let tiny = Sizing {
        max_side: Some(10),
        ..Sizing::default()
    };
    let sliver = Sizing {
        scale_percent: Some(1),
        ..Sizing::default()
    };
    for sizing in [tiny, sliver] {
        let fit = profile("portable").fit(size((1000, 500)), &sizing);
        assert_eq!((fit.content, fit.canvas), (size((10, 5)), size((32, 32))));
    }
}

#[test]
fn scale_percent_is_a_share_of_the_fitted_size() {
    let half = Sizing {
        scale_percent: Some(50),
        ..Sizing::default()
    };
    let portable = profile("portable");
    assert_eq!(
        portable.fit(size((4000, 2000)), &half).canvas,
        size((1000, 500))
    );
    assert_eq!(portable.largest(size((40, 20)), &half), size((1000, 500)));
}
