//! Lays out the HTML in a `foreignObject` as SVG text and rectangles.
//!
//! This covers what labels are made of: blocks, wrapped lines, flex boxes, lists and tables.

mod block;
mod edges;
mod flex;
mod inline;
mod paint;
mod table;

use std::cell::RefCell;
use std::collections::BTreeMap;

use crate::dom::{Child, Node};
use crate::markup;
use crate::simplify::Writer;

/// Markup that is drawn from its own top left corner.
#[derive(Default)]
struct Fragment {
    markup: String,
    width: f32,
    height: f32,
    /// Of its last line.
    baseline: Option<f32>,
}

impl Fragment {
    fn place(&mut self, part: &Fragment, x: f32, y: f32) {
        self.markup += &markup::translated(&part.markup, x, y);
        self.baseline = part.baseline.map(|baseline| baseline + y).or(self.baseline);
    }
}

/// What a box's percentages refer to.
#[derive(Clone, Copy)]
struct Space {
    width: f32,
    height: Option<f32>,
}

/// How wide content is with every line break taken, and with none.
#[derive(Clone, Copy, Default)]
struct Widths {
    least: f32,
    most: f32,
}

impl Widths {
    fn exactly(width: f32) -> Self {
        Self {
            least: width,
            most: width,
        }
    }

    fn above(self, other: Self) -> Self {
        Self {
            least: self.least.max(other.least),
            most: self.most.max(other.most),
        }
    }

    fn beside(self, other: Self) -> Self {
        Self {
            least: self.least + other.least,
            most: self.most + other.most,
        }
    }

    fn fit(self, room: f32) -> f32 {
        room.min(self.most).max(self.least)
    }

    /// Shares `room` between boxes that stand side by side.
    fn share(boxes: &[Self], room: f32) -> Vec<f32> {
        let all = boxes.iter().copied().fold(Self::default(), Self::beside);
        let slack = (all.fit(room) - all.least) / (all.most - all.least).max(f32::EPSILON);
        boxes
            .iter()
            .map(|widths| widths.least + (widths.most - widths.least) * slack)
            .collect()
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Display {
    None,
    Inline,
    /// A box that stands in a line.
    Atom,
    Block,
}

fn display(node: Node) -> Display {
    match node.get("display").unwrap_or("inline") {
        "none" => Display::None,
        "inline" if matches!(&*node.name, "img" | "svg") => Display::Atom,
        "inline" | "contents" => Display::Inline,
        value if value.starts_with("inline") => Display::Atom,
        _ => Display::Block,
    }
}

/// A child box, or the text between two of them.
enum Part<'a> {
    Box(Node<'a>),
    Lines(Vec<Child<'a>>),
}

struct Layout<'a> {
    writer: Writer<'a>,
    /// By element. Without it, nested boxes would be measured once for each level.
    widths: RefCell<BTreeMap<usize, Widths>>,
}

/// The markup for a `foreignObject` in a viewport of this size.
pub fn label(object: Node, writer: Writer, across: f32, down: f32) -> String {
    let [x, y, width, height] = [
        ("x", across),
        ("y", down),
        ("width", across),
        ("height", down),
    ]
    .map(|(name, whole)| object.length(name, Some(whole)).unwrap_or(0.0));
    let layout = Layout {
        writer,
        widths: RefCell::default(),
    };
    let content = layout
        .flow(
            object,
            Space {
                width,
                height: Some(height),
            },
        )
        .markup;
    let is_clipped = !matches!(object.get("overflow"), Some("visible" | "auto"))
        && !object.elements().any(block::is_measured_label);
    let content = if is_clipped {
        paint::clipped(&content, object, width, height)
    } else {
        content
    };
    markup::translated(&content, x, y)
}
