//! High dynamic range.

use image::RgbImage;
use view_image_tests::fixtures::png;

use super::*;

#[test]
fn pq_and_hlg_keep_the_colours_below_paper_white() {
    for name in ["pq.avif", "pq.jxl", "hlg.heic"] {
        let shown = show(&fixture(name));
        assert_quarters(&shown, QUARTERS, name);
        assert!(shown.says("tone-mapped"), "{}", shown.text);
    }
}

#[test]
fn highlights_of_a_pq_png_stay_apart() {
    // 26, 203, 1000 and 10,000 cd/m².
    let codes = [97, 148, 192, 255];
    let image = RgbImage::from_fn(64, 16, |x, _| [codes[x as usize / 16]; 3].into());
    let points = png::chunk(b"cICP", &[9, 16, 0, 1]);
    let shown = show(&png::with_chunks(&png::plain(image), &points, &[]));
    for (across, grey) in [(0.1, 100), (0.4, 231), (0.6, 251), (0.9, 255)] {
        assert_near(shown.at(across, 0.5), [grey; 3], 3, across);
    }
}

#[test]
fn linear_light_gets_the_srgb_curve() {
    let shown = show(&fixture("linear.jxl"));
    assert_quarters(&shown, QUARTERS, "linear");
    assert!(!shown.says("tone-mapped"), "{}", shown.text);
}

#[test]
fn light_in_physical_units_is_exposed_anew() {
    let shown = show(&fixture("bright.exr"));
    assert!(
        shown.says("tone-mapped") && shown.says("-14 stops"),
        "{}",
        shown.text
    );
    assert_near(
        shown.at(0.1, 0.1),
        [100, 27, 16],
        3,
        "two stops below the drawing",
    );
}

#[test]
fn render_passes_are_pages_with_the_finished_picture_first() {
    let first = show(&fixture("passes.exr"));
    assert_quarters(&first, QUARTERS, "combined");
    assert!(
        first.source.pages == 3 && first.says("view.combined"),
        "{}",
        first.text
    );
    let depth = show_with(&fixture("passes.exr"), &page(3));
    assert!(
        depth.says("depth.z") && depth.says("400") && depth.says("1900"),
        "{}",
        depth.text
    );
}
