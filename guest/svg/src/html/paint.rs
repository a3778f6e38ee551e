//! The SVG for a box's background, border, pictures and text.

use super::edges::Edges;
use super::{Fragment, Space};
use crate::css::{SIDES, syntax};
use crate::dom::Node;
use crate::fonts::Font;
use crate::markup::Escaped;
use crate::omission::Omission;
use crate::simplify::Writer;
use crate::viewport::{self, Viewport};

const BROWSER_ONLY: [&str; 8] = [
    "canvas", "embed", "iframe", "input", "math", "object", "select", "video",
];

/// Reports what `node` has that labels cannot show.
pub fn report(node: Node, writer: Writer) {
    if let Some(name) = BROWSER_ONLY.iter().find(|name| **name == node.name) {
        writer.omissions.add(Omission::Element(name));
    }
    for address in syntax::urls(node.get("background-image").unwrap_or_default()) {
        if !writer.omissions.add_if_external(address) {
            writer.omissions.add(Omission::Picture);
        }
    }
}

fn colour<'a>(node: Node<'a>, name: &str) -> Escaped<'a> {
    let own = node
        .get(name)
        .filter(|value| !matches!(*value, "currentColor" | "inherit"));
    Escaped(own.or(node.inherited("color")).unwrap_or("black"))
}

pub fn background(node: Node, [x, y, width, height]: [f32; 4]) -> String {
    if matches!(
        node.get("background-color"),
        None | Some("inherit" | "none")
    ) || width <= 0.0
        || height <= 0.0
    {
        return String::new();
    }
    let (fill, radius) = (
        colour(node, "background-color"),
        radius(node, width, height),
    );
    format!(
        r#"<rect x="{x}" y="{y}" width="{width}" height="{height}" rx="{radius}" fill="{fill}" stroke="none"/>"#
    )
}

fn radius(node: Node, width: f32, height: f32) -> f32 {
    let side = width.min(height);
    node.length("border-radius", Some(side))
        .unwrap_or(0.0)
        .min(side / 2.0)
}

fn border(node: Node, width: f32, height: f32) -> String {
    let Edges(edges @ [top, right, bottom, left]) = Edges::border(node);
    if top > 0.0 && edges == [top; 4] {
        let (stroke, radius, inset) = (
            colour(node, "border-top-color"),
            radius(node, width, height),
            top / 2.0,
        );
        let (width, height) = (width - top, height - top);
        return format!(
            r#"<rect x="{inset}" y="{inset}" width="{width}" height="{height}" rx="{radius}" fill="none" stroke="{stroke}" stroke-width="{top}"/>"#
        );
    }
    let bars = [
        [0.0, 0.0, width, top],
        [width - right, 0.0, right, height],
        [0.0, height - bottom, width, bottom],
        [0.0, 0.0, left, height],
    ];
    let bars = bars
        .iter()
        .zip(SIDES)
        .filter(|([.., width, height], _)| width * height > 0.0);
    bars.map(|([x, y, width, height], side)| {
        let fill = colour(node, &format!("border-{side}-color"));
        format!(r#"<rect x="{x}" y="{y}" width="{width}" height="{height}" fill="{fill}" stroke="none"/>"#)
    })
    .collect()
}

/// Puts the background and the border of `node` behind its content.
pub fn decorated(node: Node, writer: Writer, content: Fragment) -> Fragment {
    report(node, writer);
    let Fragment {
        mut markup,
        width,
        height,
        ..
    } = content;
    if matches!(node.get("overflow"), Some("hidden" | "clip")) {
        markup = clipped(&markup, node, width, height);
    }
    markup = background(node, [0.0, 0.0, width, height]) + &border(node, width, height) + &markup;
    if let Some(opacity) = node.get("opacity").map(Escaped) {
        markup = format!(r#"<g opacity="{opacity}">{markup}</g>"#);
    }
    if let Some(transform) = node.get("transform").map(Escaped) {
        let (x, y) = (width / 2.0, height / 2.0);
        markup = format!(
            r#"<g transform="translate({x} {y}) {transform} translate({} {})">{markup}</g>"#,
            -x, -y
        );
    }
    Fragment { markup, ..content }
}

pub fn clipped(markup: &str, node: Node, width: f32, height: f32) -> String {
    let id = format!("view-image-clip-{}", node.index);
    format!(
        r#"<clipPath id="{id}"><rect width="{width}" height="{height}"/></clipPath><g clip-path="url(#{id})">{markup}</g>"#
    )
}

/// `text` from `x` on the baseline `y`, in the style of `node`.
pub fn text(node: Node, writer: Writer, font: &Font, text: &str, x: f32, y: f32) -> String {
    if node.inherited("visibility") == Some("hidden")
        || node.font_size == 0.0
        || text.trim().is_empty()
    {
        return String::new();
    }
    let (runs, is_legible) = Writer::runs(font, text, None);
    if !is_legible {
        let label = node
            .ancestors()
            .find(|node| super::display(*node) != super::Display::Inline || !node.is_html);
        writer.illegible(&label.unwrap_or(node).text());
    }
    let (family, size, fill) = (
        Font::family(font.first()),
        node.font_size,
        colour(node, "color"),
    );
    let decoration = Escaped(node.inherited("text-decoration").unwrap_or("none"));
    format!(
        r#"<text x="{x}" y="{y}" font-family="{family}" font-size="{size}" fill="{fill}" fill-opacity="1" stroke="none" text-anchor="start" dominant-baseline="auto" text-decoration="{decoration}" xml:space="preserve">{runs}</text>"#
    )
}

/// The size of an `img` or an `svg`, given as much of it as is known.
pub fn picture_size(node: Node, width: Option<f32>, height: Option<f32>) -> (f32, f32) {
    let own = || {
        let (data, _) = data_url::DataUrl::process(node.attribute("src")?)
            .ok()?
            .decode_to_vec()
            .ok()?;
        let size = imagesize::blob_size(&data).ok()?;
        Some((size.width as f32, size.height as f32))
    };
    let (across, down) = viewport::view_box(node)
        .map(|[.., across, down]| (across, down))
        .or_else(own)
        .unwrap_or((node.font_size, node.font_size));
    let height = height.or(node.length("height", None));
    let width = width
        .or(height.map(|height| height * across / down))
        .unwrap_or(across);
    (width, height.unwrap_or(width * down / across))
}

pub fn picture(node: Node, writer: Writer, space: Space) -> Fragment {
    let (width, height) = picture_size(node, Some(space.width), space.height);
    let markup = match node.attribute("src") {
        None if node.name == "svg" => {
            let view = viewport::view_box(node).unwrap_or([0.0, 0.0, width, height]);
            let svg = writer.svg(
                node,
                Viewport {
                    width,
                    height,
                    view,
                },
            );
            format!(r#"<g color="{}">{svg}</g>"#, colour(node, "color"))
        }
        Some(address) if !writer.omissions.add_if_external(address) => {
            format!(
                r#"<image width="{width}" height="{height}" href="{}"/>"#,
                Escaped(address)
            )
        }
        _ => String::new(),
    };
    Fragment {
        markup,
        width,
        height,
        baseline: None,
    }
}
