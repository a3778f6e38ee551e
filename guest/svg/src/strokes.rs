//! Measures strokes, since the rasteriser panics on one that is billions of pixels wide.

use resvg::usvg::{Group, Node};

/// The width of the widest, in the file's own pixels.
pub fn widest(group: &Group) -> f32 {
    let widths = group.children().iter().map(|node| {
        let mut width = match node {
            Node::Group(group) => widest(group),
            Node::Path(path) => path.stroke().map_or(0.0, |stroke| {
                let (across, down) = path.abs_transform().get_scale();
                stroke.width().get() * across.max(down)
            }),
            Node::Image(_) | Node::Text(_) => 0.0,
        };
        // Patterns, masks and the outlines of text.
        node.subroots(|root| width = width.max(widest(root)));
        width
    });
    widths.fold(0.0, f32::max)
}
