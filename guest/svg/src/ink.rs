//! Tells a drawing that was made for a light page.

use resvg::usvg::{Group, Node, Paint};

/// Paint with no channel above this is dark, and with none below the next it is pale.
const DARK: u8 = 110;
const PALE: u8 = 190;

/// Whether more of its lines and its text are dark than pale. Fills say nothing about that.
pub fn is_dark(root: &Group) -> bool {
    balance(root) > 0
}

fn balance(group: &Group) -> i32 {
    let votes = group.children().iter().map(|node| match node {
        Node::Group(group) => balance(group),
        Node::Path(path) => path.stroke().map_or(0, |stroke| vote(stroke.paint())),
        Node::Text(text) => {
            let fills = text.layouted().iter().filter_map(|span| span.fill.as_ref());
            fills.map(|fill| vote(fill.paint())).sum()
        }
        Node::Image(_) => 0,
    });
    votes.sum()
}

fn vote(paint: &Paint) -> i32 {
    let Paint::Color(colour) = paint else {
        return 0;
    };
    let levels = [colour.red, colour.green, colour.blue];
    i32::from(levels.iter().all(|&level| level <= DARK))
        - i32::from(levels.iter().all(|&level| level >= PALE))
}
