//! Boxes, and the flow that stacks them.

use super::edges::Edges;
use super::{Display, Fragment, Layout, Part, Space, Widths, display, paint};
use crate::dom::{Child, Node};

/// Mermaid sizes the `foreignObject` to such a label, in a font that we may lack. So the label
/// fills the object and is not clipped by it, which keeps it centred and whole in ours.
pub fn is_measured_label(node: Node) -> bool {
    node.name == "div"
        && matches!(
            node.get("display"),
            Some("table" | "table-cell" | "inline-block")
        )
        && node.parent().is_some_and(|parent| !parent.is_html)
}

fn is_centred_cell(node: Node) -> bool {
    node.get("display") == Some("table-cell") && node.get("vertical-align") == Some("middle")
}

fn is_flex(node: Node) -> bool {
    matches!(node.get("display"), Some("flex" | "inline-flex"))
}

/// An inline element around a block is laid out as a block.
fn is_block(node: Node) -> bool {
    match display(node) {
        Display::Inline => node.elements().any(is_block),
        display => display == Display::Block || is_measured_label(node),
    }
}

/// The children of `node`, with those that are not boxes gathered into lines.
pub(super) fn parts(node: Node) -> Vec<Part> {
    let mut parts = Vec::new();
    for child in node.children() {
        match (child, parts.last_mut()) {
            (Child::Element(child), _) if display(child) == Display::None => {}
            (Child::Element(child), _)
                if is_block(child) || is_flex(node) && child.name != "br" =>
            {
                parts.push(Part::Box(child))
            }
            (_, Some(Part::Lines(lines))) => lines.push(child),
            (Child::Text(text), _) if text.trim_ascii().is_empty() => {}
            _ => parts.push(Part::Lines(vec![child])),
        }
    }
    parts
}

/// A stated `width`, `height` or limit on one, as the size of the border box.
fn stated(node: Node, name: &str, whole: Option<f32>) -> Option<f32> {
    let inset = Edges::inset(node);
    let inset = if name.ends_with("width") {
        inset.across()
    } else {
        inset.down()
    };
    let length = node.length(name, whole)?;
    let has_inset = node.get("box-sizing") == Some("border-box") || node.name == "table";
    Some(if has_inset {
        length.max(inset)
    } else {
        length + inset
    })
}

fn limited(node: Node, name: &str, size: f32, whole: Option<f32>) -> f32 {
    let limit = |bound: &str| stated(node, &format!("{bound}-{name}"), whole);
    size.min(limit("max").unwrap_or(size))
        .max(limit("min").unwrap_or(0.0))
}

impl Layout<'_> {
    /// Of the border box.
    pub(super) fn widths(&self, node: Node) -> Widths {
        if let Some(widths) = self.widths.borrow().get(&node.index) {
            return *widths;
        }
        let widths = stated(node, "width", None)
            .map(Widths::exactly)
            .unwrap_or_else(|| {
                let parts = parts(node);
                let parts = parts.iter().map(|part| self.part_widths(node, part));
                let content = match &*node.name {
                    "img" | "svg" => Widths::exactly(paint::picture_size(node, None, None).0),
                    "table" => self.table_widths(node),
                    _ if is_flex(node) => super::flex::widths(node, parts),
                    _ => parts.fold(Widths::default(), Widths::above),
                };
                content.beside(Widths::exactly(Edges::inset(node).across()))
            });
        let [least, most] =
            [widths.least, widths.most].map(|width| limited(node, "width", width, None));
        self.widths
            .borrow_mut()
            .insert(node.index, Widths { least, most });
        Widths { least, most }
    }

    /// With margins.
    pub(super) fn part_widths(&self, parent: Node, part: &Part) -> Widths {
        match part {
            Part::Box(node) => self
                .widths(*node)
                .beside(Widths::exactly(Edges::margin(*node).across())),
            Part::Lines(children) => self.line_widths(parent, children),
        }
    }

    /// The width of the border box in `space`, which it fills unless it `shrinks` to its content.
    pub(super) fn width(&self, node: Node, space: Space, shrinks: bool) -> f32 {
        let room = space.width - Edges::margin(node).across();
        let width = match stated(node, "width", Some(space.width)) {
            Some(width) => width,
            None if shrinks => self.widths(node).fit(room),
            None => room,
        };
        limited(node, "width", width, Some(space.width))
    }

    /// The content of a border box of `width`, with no background or border yet.
    pub(super) fn content(&self, node: Node, width: f32, space: Space) -> Fragment {
        let inset = Edges::inset(node);
        let height = stated(node, "height", space.height);
        let inner = Space {
            width: width - inset.across(),
            height: height.map(|height| height - inset.down()),
        };
        let content = match &*node.name {
            "img" | "svg" => paint::picture(node, self.writer, inner),
            "table" => self.table(node, inner),
            _ if is_flex(node) => self.flex(node, inner),
            _ => self.flow(node, inner),
        };
        let height = limited(
            node,
            "height",
            height.unwrap_or(content.height + inset.down()),
            space.height,
        );
        let mut fragment = Fragment {
            width,
            height,
            ..Default::default()
        };
        let spare = if node.elements().any(is_centred_cell) {
            height - inset.down() - content.height
        } else {
            0.0
        };
        fragment.place(&content, inset.left(), inset.top() + spare / 2.0);
        fragment
    }

    pub(super) fn border_box(&self, node: Node, width: f32, space: Space) -> Fragment {
        paint::decorated(node, self.writer, self.content(node, width, space))
    }

    pub(super) fn margin_box(&self, node: Node, width: f32, space: Space) -> Fragment {
        let (inner, margin) = (self.border_box(node, width, space), Edges::margin(node));
        let mut outer = Fragment {
            width: width + margin.across(),
            height: inner.height + margin.down(),
            ..Default::default()
        };
        outer.place(&inner, margin.left(), margin.top());
        outer
    }

    pub(super) fn flow(&self, node: Node, space: Space) -> Fragment {
        let mut flow = Fragment {
            width: space.width,
            ..Default::default()
        };
        // The margin that is still open. Those of neighbours overlap.
        let mut gap = 0f32;
        for part in parts(node) {
            let (fragment, x, margin) = match part {
                Part::Lines(children) => (self.lines(node, &children, space), 0.0, Edges([0.0; 4])),
                Part::Box(child) => {
                    let shrinks = matches!(&*child.name, "table" | "img" | "svg");
                    let fragment = self.border_box(child, self.width(child, space, shrinks), space);
                    if matches!(child.get("position"), Some("absolute" | "fixed")) {
                        let (x, y) = absolute(child, &fragment, space);
                        flow.place(&fragment, x, y.unwrap_or(flow.height));
                        continue;
                    }
                    let margin = Edges::margin(child);
                    let is_centred =
                        child.get("margin-left") == Some("auto") || is_measured_label(child);
                    let x = if is_centred {
                        (space.width - fragment.width) / 2.0
                    } else {
                        margin.left()
                    };
                    (fragment, x, margin)
                }
            };
            let y = flow.height
                + if margin.top() < 0.0 {
                    gap + margin.top()
                } else {
                    gap.max(margin.top())
                };
            flow.place(&fragment, x, y);
            (flow.height, gap) = (y + fragment.height, margin.bottom());
        }
        flow.height += gap;
        if node.name == "li" {
            flow.markup += &self.list_marker(node);
        }
        flow
    }
}

/// Where a box that is out of the flow stands in its parent.
fn absolute(node: Node, fragment: &Fragment, space: Space) -> (f32, Option<f32>) {
    let offset = |near: &str, far: &str, whole: Option<f32>, size: f32| {
        node.length(near, whole)
            .or_else(|| Some(whole? - size - node.length(far, whole)?))
    };
    (
        offset("left", "right", Some(space.width), fragment.width).unwrap_or(0.0),
        offset("top", "bottom", space.height, fragment.height),
    )
}
