//! The margins, borders and padding around a box.

use crate::css::SIDES;
use crate::dom::Node;

/// Top, right, bottom and left.
#[derive(Clone, Copy)]
pub struct Edges(pub [f32; 4]);

impl Edges {
    pub fn margin(node: Node) -> Self {
        Self(SIDES.map(|side| node.length(&format!("margin-{side}"), None).unwrap_or(0.0)))
    }

    pub fn border(node: Node) -> Self {
        Self(SIDES.map(|side| {
            match node.get(&format!("border-{side}-style")) {
                None | Some("none" | "hidden") => 0.0,
                Some(_) => node
                    .length(&format!("border-{side}-width"), None)
                    .unwrap_or(1.0),
            }
        }))
    }

    /// The border and the padding together.
    pub fn inset(node: Node) -> Self {
        let Self(mut inset) = Self::border(node);
        for (inset, side) in inset.iter_mut().zip(SIDES) {
            *inset += node.length(&format!("padding-{side}"), None).unwrap_or(0.0);
        }
        Self(inset)
    }

    pub fn top(self) -> f32 {
        self.0[0]
    }

    pub fn right(self) -> f32 {
        self.0[1]
    }

    pub fn bottom(self) -> f32 {
        self.0[2]
    }

    pub fn left(self) -> f32 {
        self.0[3]
    }

    pub fn across(self) -> f32 {
        self.left() + self.right()
    }

    pub fn down(self) -> f32 {
        self.top() + self.bottom()
    }
}
