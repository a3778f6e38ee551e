//! The phrases of the text that goes with the pictures.

use shared::types::{Detail, Picture, Region, Size};
use shared::wording;

use crate::geometry::{Area, size, whole};
use crate::request::Request;

pub fn region(
    Region {
        x,
        y,
        width,
        height,
    }: Region,
) -> String {
    format!("x={x} y={y} width={width} height={height}")
}

pub fn dimensions(Size { width, height }: Size) -> String {
    format!("{width}x{height}")
}

/// Names `part` unless it is all of the source.
pub fn part_of(part: Region, source: Size) -> String {
    if part == whole(source) {
        String::new()
    } else {
        format!(", region {}", region(part))
    }
}

/// The size at which a picture is shown, and how its coordinates map back to the source.
pub fn shown_at(picture: &Picture) -> String {
    let (part, content) = (picture.region, picture.content);
    let canvas = size(picture.width, picture.height);
    let padding = if canvas == content {
        String::new()
    } else {
        format!(" in the top left of a padded {}", dimensions(canvas))
    };
    let offset = match (part.x, part.y) {
        (0, 0) => String::new(),
        (x, y) => format!(" and add ({x}, {y})"),
    };
    let (across, down) = (
        factor(part.width, content.width),
        factor(part.height, content.height),
    );
    // Rounding a thin image's short side can leave the two axes with different factors.
    let drift = f64::from(content.height) * f64::from(part.width) / f64::from(content.width)
        - f64::from(part.height);
    let mapping = if part.size() == content && offset.is_empty() {
        " (scale 1).".to_owned()
    } else if drift.abs() <= (f64::from(part.height) * 0.002).max(1.0) {
        format!(". Multiply shown coordinates by {across}{offset} for source coordinates.")
    } else {
        format!(". Multiply shown x by {across} and y by {down}{offset} for source coordinates.")
    };
    format!("shown at {}{padding}{mapping}", dimensions(content))
}

/// Four decimals keep the error under a pixel across the largest picture.
pub fn factor(source: u32, shown: u32) -> String {
    let digits = format!("{:.4}", f64::from(source) / f64::from(shown));
    digits
        .trim_end_matches('0')
        .trim_end_matches('.')
        .to_owned()
}

/// Says that a picture has fewer pixels than its source, if it has, and how to get them.
pub fn lost_detail(picture: &Picture, request: &Request) -> &'static str {
    match request.path() {
        _ if picture.content.area() >= picture.region.area() => "",
        Some(_) => " Fine detail was lost: to zoom, view a `region`, in source pixels.",
        None => " Fine detail was lost.",
    }
}

/// Names the call that shows what a budget left out. `pages` is a JSON value.
pub fn call_for_the_rest(request: &Request, part: Option<Region>, pages: Option<String>) -> String {
    let Some(path) = request.path() else {
        return String::new();
    };
    let mut arguments = vec![format!("\"path\":{}", wording::quote(path))];
    arguments.extend(part.map(
        |Region {
             x,
             y,
             width,
             height,
         }| format!(r#""region":{{"x":{x},"y":{y},"width":{width},"height":{height}}}"#),
    ));
    arguments.extend(pages.map(|pages| format!("\"page\":{pages}")));
    arguments.extend(match request.sizing.detail {
        Detail::Low => Some(r#""detail":"low""#.to_owned()),
        Detail::High => None,
        Detail::Original => Some(r#""detail":"original""#.to_owned()),
    });
    format!(" To see the rest, view {{{}}}.", arguments.join(","))
}
