//! SVG through the real component. The `svg` crate tests the drawing itself.

use view_image::Options;
use view_image_tests::fixtures::{png, scene};

use super::{ink, refusal};
use crate::views::{assert_says, region, view};

fn svg(content: &str) -> Vec<u8> {
    format!(r#"<svg xmlns="http://www.w3.org/2000/svg" width="600" height="300">{content}</svg>"#)
        .into()
}

#[test]
fn a_shape_and_its_label_are_shown() {
    let shape = "<rect width='600' height='300' fill='#fc0'/>";
    let file = svg(&format!(
        "{shape}<text x='20' y='150' font-size='60'>Label</text>"
    ));
    let (shown, pictures) = view(&file, &Options::default());
    assert_eq!(
        shown.text,
        r#""a.png": SVG 600x300, shown at 600x300 (scale 1)."#
    );
    assert_eq!(pictures[0][(5, 5)].0, [255, 204, 0]);
    assert!(ink(&pictures[0]) > 1000);
    assert_eq!(view(&file, &Options::default()).1, pictures);
}

#[test]
fn a_diagram_goes_on_the_background_that_its_lines_were_made_for() {
    for (line, background) in [("#333", [255; 3]), ("#ddd", [0; 3])] {
        let file = svg(&format!(
            "<rect x='20' y='20' width='200' height='200' fill='#eef'/><path d='M220 99h99' stroke='{line}' stroke-width='2'/>"
        ));
        assert_eq!(view(&file, &Options::default()).1[0][(5, 5)].0, background);
    }
}

#[test]
fn an_icon_is_enlarged_and_the_text_says_by_how_much() {
    let (shown, _) = view(
        b"<svg viewBox='0 0 16 16'><circle r='9'/></svg>",
        &Options::default(),
    );
    assert_says(&shown, "SVG 512x512");
    assert_says(&shown, "The source size is 32 times the file's own.");
}

#[test]
fn a_region_is_drawn_again_with_detail_finer_than_a_source_pixel() {
    let file = svg("<rect x='105' y='50' width='0.25' height='10'/>");
    let picture = &view(&file, &region(100, 50, 10, 10)).1[0];
    let (width, height) = picture.dimensions();
    assert_eq!(picture[(width * 41 / 80, height / 2)].0, [0; 3]);
    assert!((ink(picture) / height as usize).abs_diff(width as usize / 40) <= 1);
}

#[test]
fn what_is_not_drawn_is_named_within_bounds() {
    let labels: String = (0..50)
        .map(|n| format!("<text y='20'>\"注\u{202e}{n}</text>"))
        .collect();
    let file = svg(&format!("<image href='{}.png'/>{labels}", "a".repeat(5000)));
    let (shown, _) = view(&file, &Options::default());
    assert_says(
        &shown,
        &format!("Linked files are not loaded: \"{}…\".", "a".repeat(160)),
    );
    assert_says(&shown, r#""\"注\u202e39" and 10 more."#);
}

#[test]
fn an_embedded_picture_is_drawn_or_named() {
    let embed = |picture: &[u8]| {
        let data = base64_simd::STANDARD.encode_to_string(picture);
        let file = svg(&format!(
            "<image width='600' height='300' href='data:image/jpeg;base64,{data}'/>"
        ));
        view(&file, &Options::default())
    };
    let picture = png::plain(scene::flat(20, 10, [0, 128, 255]));
    assert_eq!(embed(&picture).1[0][(300, 150)].0, [0, 128, 255]);
    for damaged in [&picture[..45], b"no picture"] {
        assert_says(&embed(damaged).0, "An embedded picture could not be drawn.");
    }
}

#[test]
fn nesting_is_drawn_up_to_its_limit_and_refused_past_it() {
    let label = "<foreignObject width='600' height='300' font-size='40'>";
    for (start, level, depth) in [
        ("", "<g opacity='0.999'>", 197),
        ("", "<svg>", 197),
        (
            label,
            "<div style='display: inline-block; padding: 0.1px'>",
            120,
        ),
    ] {
        let nested = |depth| {
            svg(&format!(
                "{start}{}<text y='50' font-size='40'>deep</text>",
                level.repeat(depth)
            ))
        };
        assert!(
            ink(&view(&nested(depth), &Options::default()).1[0]) > 100,
            "{level}"
        );
        let error = refusal(&nested(200), &Options::default());
        assert_eq!(error.kind(), "too-complex");
        assert!(error.to_string().contains("more than 200 levels"));
    }
}

#[test]
fn a_stroke_of_any_width_is_drawn_or_refused() {
    let sandbox = crate::support::engine().sandbox().build().unwrap();
    for (width, outcome) in [("1e5", "shown"), ("4e9", "too-complex")] {
        let file = format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="90" height="60">
            <path d="M1 1L20 3Q9 9 4 20z" stroke="red" stroke-width="{width}"/></svg>"#
        );
        let answer = sandbox.view_bytes_blocking(None, file, &Default::default());
        assert_eq!(answer.map_or_else(|it| it.kind(), |_| "shown"), outcome);
    }
}
