//! Another tool, composed with `view-image-core.wasm` as `wac plug` does it.

use std::sync::LazyLock;

use ::view_image::View;
use image::RgbImage;
use view_image_builder::made;
use view_image_tests::accepted;
use wasmtime::component::{Component, Linker};
use wasmtime::{Engine, Store};

use exports::example::chart::charts::Bar;

wasmtime::component::bindgen!({
    path: ["../wit", "../examples/chart/wit"],
    world: "example:chart/chart",
    with: { "view-image:tool/types": ::view_image::bindings::types },
});

const STEEL_BLUE: [u8; 3] = [70, 130, 180];

static COMPOSED: LazyLock<Component> =
    LazyLock::new(|| Component::from_file(&Engine::default(), made("chart-composed")).unwrap());

/// With an empty linker: the composition holds no capability.
fn chart(title: &str, bars: &[(&str, u32)]) -> (View, RgbImage) {
    let bars = Vec::from_iter(bars.iter().map(|&(label, count)| Bar {
        label: label.to_owned(),
        count,
    }));
    let mut store = Store::new(COMPOSED.engine(), ());
    let tool = Chart::instantiate(&mut store, &COMPOSED, &Linker::new(COMPOSED.engine())).unwrap();
    let charts = tool.example_chart_charts();
    let view = charts.call_bar_chart(&mut store, title, &bars, None);
    let view = view.unwrap().unwrap();
    accepted::assert_portable(&view.pictures[0]);
    let (_, pixels) = accepted::decode(&view.pictures[0]);
    (view, pixels)
}

/// From top to bottom, in percent of the picture's width.
fn bar_lengths(picture: &RgbImage) -> Vec<usize> {
    let blue = (picture.rows()).map(|row| row.filter(|pixel| pixel.0 == STEEL_BLUE).count());
    let width = picture.width() as usize;
    let mut lengths = Vec::from_iter(blue.map(|count| (count * 100 + width / 2) / width));
    lengths.dedup();
    lengths.retain(|&length| length > 0);
    lengths
}

fn ink(picture: &RgbImage) -> usize {
    picture.pixels().filter(|pixel| pixel[2] < 100).count()
}

#[test]
fn a_chart_comes_back_as_a_picture() {
    let bars = [("Monday", 40), ("Tuesday", 100), ("Wednesday", 20)];
    let (view, picture) = chart("Builds", &bars);
    assert!(view.text.starts_with("\"Builds\": SVG"), "{}", view.text);
    assert_eq!(bar_lengths(&picture), [38, 95, 19]);
    assert!(ink(&picture) > 500, "the labels are drawn");
}

#[test]
fn markup_in_a_label_is_drawn_as_text() {
    let markup = "R&D\0</text><rect width='800' height='9' fill='steelblue'/><text>";
    let (_, picture) = chart("", &[(markup, 1)]);
    assert_eq!(bar_lengths(&picture), [95]);
    assert!(ink(&picture) > 3 * ink(&chart("", &[("R&D", 1)]).1));
}
