//! A tool that draws a chart as SVG. The `images` that it is composed with does the rest.

use exports::example::chart::charts::{Bar, Error, Guest, Options, View};
use view_image::tool::images::{Image, render};

wit_bindgen::generate!({
    path: ["../../wit", "wit"],
    world: "example:chart/chart",
    generate_all,
});

const WIDTH: u64 = 800;
const MARGIN: u64 = 20;
const ROW: usize = 60;

struct Chart;

impl Guest for Chart {
    fn bar_chart(title: String, bars: Vec<Bar>, options: Option<Options>) -> Result<View, Error> {
        let svg = Image::Bytes(draw(&title, &bars).into_bytes());
        render(Some(&title), &svg, options.as_ref())
    }
}

export!(Chart);

fn draw(title: &str, bars: &[Bar]) -> String {
    let most = bars.iter().map(|bar| bar.count).fold(1, u32::max);
    let mut shapes = text(40, 24, title);
    for (index, Bar { label, count }) in bars.iter().enumerate() {
        let top = ROW * (index + 1);
        let length = (WIDTH - 2 * MARGIN) * u64::from(*count) / u64::from(most);
        shapes += &text(top + 14, 16, &format!("{label}: {count}"));
        shapes += &format!(
            "<rect x='{MARGIN}' y='{}' width='{length}' height='24' fill='steelblue'/>",
            top + 22
        );
    }
    let height = ROW * (bars.len() + 1);
    format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='{WIDTH}' height='{height}' \
         font-family='sans-serif'><rect width='100%' height='100%' fill='white'/>{shapes}</svg>"
    )
}

/// Escapes `words`, so that they cannot add to the drawing.
fn text(baseline: usize, size: u32, words: &str) -> String {
    let words = words
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace(char::is_control, " ");
    format!("<text x='{MARGIN}' y='{baseline}' font-size='{size}'>{words}</text>")
}
