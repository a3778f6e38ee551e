//! How large a drawing is, and the resolution at which we count its pixels.

use resvg::usvg;
use shared::types::Size;

use crate::Error;
use crate::dom::Node;

/// For a file that states no size and measures everything in percent.
const DEFAULT_SIZE: (f32, f32) = (800.0, 600.0);
const MAX_MARGIN: f32 = 16.0;

/// A smaller drawing is enlarged to this long side.
const MIN_SIDE: f32 = 512.0;
/// Smaller text is enlarged to this many pixels, as long as the drawing stays one picture.
const MIN_TEXT: f32 = 13.0;
const MAX_ENLARGED_SIDE: f32 = 2000.0;
/// A larger drawing has units that are not meant as pixels.
const MAX_SIDE: f32 = 65_536.0;
const MAX_AREA: f32 = 100_000_000.0;

#[derive(Clone, Copy)]
pub struct Viewport {
    pub width: f32,
    pub height: f32,
    /// The `viewBox`: x, y, width and height.
    pub view: [f32; 4],
}

impl Viewport {
    pub fn of(view: [f32; 4]) -> Self {
        Self {
            width: view[2],
            height: view[3],
            view,
        }
    }
}

pub fn view_box(svg: Node) -> Option<[f32; 4]> {
    let view: svgtypes::ViewBox = svg.attribute("viewBox")?.parse().ok()?;
    Some([view.x, view.y, view.w, view.h].map(|number| number as f32))
}

/// Builds the tree in the viewport that the file states, or else in one that holds its content.
pub fn fit(
    root: Node,
    build: impl Fn(Viewport) -> Result<usvg::Tree, Error>,
) -> Result<usvg::Tree, Error> {
    let [width, height] = ["width", "height"].map(|name| {
        // A style of `width: 100%` leaves the attribute as the file's own size.
        root.length(name, None)
            .or_else(|| crate::css::value::length(root.attribute(name)?, root.font_size, None))
    });
    if let Some(view @ [_, _, across, down]) = view_box(root) {
        return build(Viewport {
            width: width
                .or(height.map(|height| height * across / down))
                .unwrap_or(across),
            height: height
                .or(width.map(|width| width * down / across))
                .unwrap_or(down),
            view,
        });
    }
    if let (Some(width), Some(height)) = (width, height) {
        return build(Viewport::of([0.0, 0.0, width, height]));
    }
    let probe = build(Viewport::of([
        0.0,
        0.0,
        width.unwrap_or(1.0),
        height.unwrap_or(1.0),
    ]))?;
    let content = probe.root().abs_stroke_bounding_box();
    let (start, end) = content.map_or(([0.0; 2], [0.0; 2]), |content| {
        (
            [content.left(), content.top()],
            [content.right(), content.bottom()],
        )
    });
    let (x, width) = extent(width, start[0], end[0], DEFAULT_SIZE.0);
    let (y, height) = extent(height, start[1], end[1], DEFAULT_SIZE.1);
    build(Viewport::of([x, y, width, height]))
}

/// The origin and the length of one axis, given where the content starts and ends.
fn extent(stated: Option<f32>, start: f32, end: f32, default: f32) -> (f32, f32) {
    match stated {
        Some(length) => (0.0, length),
        None if end - start <= 1.0 => (0.0, default),
        None => {
            let origin = start.min(0.0).floor();
            (origin, (end + start.clamp(0.0, MAX_MARGIN)).ceil() - origin)
        }
    }
}

/// The source size and its scale, which is a whole number or one over a power of ten.
pub fn resolution(tree: &usvg::Tree) -> (Size, f32) {
    let (width, height) = (tree.size().width(), tree.size().height());
    let long_side = width.max(height);
    let for_text = (MIN_TEXT / smallest_text(tree.root()))
        .ceil()
        .min((MAX_ENLARGED_SIDE / long_side).floor());
    let for_size = (MIN_SIDE / long_side).ceil();
    let room = (MAX_SIDE / long_side).min(MAX_AREA.sqrt() / width.sqrt() / height.sqrt());
    let scale = if room < 1.0 {
        10f32.powi(room.log10().floor() as i32)
    } else {
        for_size.max(for_text)
    };
    let [width, height] = [width, height].map(|side| ((side * scale).round() as u32).max(1));
    (Size { width, height }, scale)
}

/// The least font size in pixels, or infinity if there is no text.
fn smallest_text(group: &usvg::Group) -> f32 {
    let sizes = group.children().iter().map(|node| match node {
        usvg::Node::Group(group) => smallest_text(group),
        usvg::Node::Text(text) => {
            let sizes = text.layouted().iter().map(|span| span.font_size.get());
            sizes.fold(f32::INFINITY, f32::min) * text.abs_transform().get_scale().1
        }
        _ => f32::INFINITY,
    });
    sizes.fold(f32::INFINITY, f32::min)
}
