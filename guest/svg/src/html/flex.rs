//! Flex boxes of one row or one column, with which draw.io anchors every label.

use super::edges::Edges;
use super::{Fragment, Layout, Part, Space, Widths, block};
use crate::dom::Node;

fn is_column(node: Node) -> bool {
    node.get("flex-direction")
        .is_some_and(|direction| direction.starts_with("column"))
}

fn gap(node: Node) -> f32 {
    node.length("gap", None).unwrap_or(0.0)
}

/// The share of the free space that goes before the content.
fn lead(alignment: Option<&str>) -> f32 {
    match alignment.unwrap_or_default() {
        value if value.ends_with("center") => 0.5,
        value if value.ends_with("end") || value == "right" => 1.0,
        _ => 0.0,
    }
}

fn growth(part: &Part) -> f32 {
    let Part::Box(node) = part else { return 0.0 };
    let value = node.get("flex-grow").or(node.get("flex"));
    value
        .and_then(|value| value.split(' ').next()?.parse().ok())
        .unwrap_or(0.0)
}

pub(super) fn widths(node: Node, items: impl Iterator<Item = Widths>) -> Widths {
    let add = |a: Widths, b| match is_column(node) {
        true => a.above(b),
        false => a.beside(b).beside(Widths::exactly(gap(node))),
    };
    items.reduce(add).unwrap_or_default()
}

impl Layout<'_> {
    pub(super) fn flex(&self, node: Node, space: Space) -> Fragment {
        let (parts, is_column) = (block::parts(node), is_column(node));
        let count = parts.len() as f32;
        let items: Vec<_> = parts
            .iter()
            .zip(self.item_widths(node, &parts, space))
            .map(|(part, width)| match part {
                Part::Box(child) => {
                    self.margin_box(*child, width - Edges::margin(*child).across(), space)
                }
                Part::Lines(children) => self.lines(node, children, Space { width, ..space }),
            })
            .collect();

        // Swaps x and y for the main and the cross axis, and back.
        let turn = |x: f32, y: f32| if is_column { (y, x) } else { (x, y) };
        let used = items
            .iter()
            .map(|item| turn(item.width, item.height).0)
            .sum::<f32>()
            + gap(node) * (count - 1.0).max(0.0);
        let tallest = items.iter().map(|item| item.height).fold(0.0, f32::max);
        let height = space
            .height
            .unwrap_or(if is_column { used } else { tallest });
        let (main, cross) = turn(space.width, height);
        let free = main - used;
        let (mut along, between) = match node.get("justify-content") {
            Some("space-between") => (0.0, free.max(0.0) / (count - 1.0).max(1.0)),
            Some("space-around") => (free / count / 2.0, free / count),
            Some("space-evenly") => (free / (count + 1.0), free / (count + 1.0)),
            alignment => (free * lead(alignment), 0.0),
        };
        let mut flex = Fragment {
            width: space.width,
            height,
            ..Default::default()
        };
        for item in &items {
            let (length, breadth) = turn(item.width, item.height);
            let (x, y) = turn(along, (cross - breadth) * lead(node.get("align-items")));
            flex.place(item, x, y);
            along += length + between + gap(node);
        }
        flex
    }

    /// With margins.
    fn item_widths(&self, node: Node, parts: &[Part], space: Space) -> Vec<f32> {
        let widths = parts.iter().map(|part| match part {
            Part::Box(child) if child.length("width", Some(space.width)).is_some() => {
                Widths::exactly(self.width(*child, space, true) + Edges::margin(*child).across())
            }
            _ => self.part_widths(node, part),
        });
        if is_column(node) {
            let stretches = matches!(node.get("align-items"), None | Some("stretch"));
            let fit = |(widths, part): (Widths, &Part)| match part {
                Part::Box(child) if stretches => {
                    self.width(*child, space, false) + Edges::margin(*child).across()
                }
                _ if stretches => space.width,
                _ => widths.fit(space.width),
            };
            return widths.zip(parts).map(fit).collect();
        }
        let room = space.width - gap(node) * (parts.len() as f32 - 1.0);
        let mut widths = Widths::share(&widths.collect::<Vec<_>>(), room);
        let free = (room - widths.iter().sum::<f32>()).max(0.0);
        let total = parts.iter().map(growth).sum::<f32>().max(1.0);
        for (width, part) in widths.iter_mut().zip(parts) {
            *width += free * growth(part) / total;
        }
        widths
    }
}
