//! Tables, with columns as wide as their content asks.

use super::{Fragment, Layout, Space, Widths, paint};
use crate::dom::Node;

const MAX_SPAN: usize = 64;

fn rows(node: Node) -> Vec<Node> {
    let nested = node.elements().flat_map(|child| match &*child.name {
        "tr" => vec![child],
        _ => rows(child),
    });
    nested.collect()
}

/// Each cell with the columns that it spans.
fn cells(row: Node<'_>) -> impl Iterator<Item = (Node<'_>, std::ops::Range<usize>)> {
    row.elements().scan(0, |next, cell| {
        let span = cell.attribute("colspan").and_then(|span| span.parse().ok());
        let start = *next;
        *next += span.unwrap_or(1).clamp(1, MAX_SPAN);
        Some((cell, start..*next))
    })
}

impl Layout<'_> {
    fn columns(&self, table: Node) -> Vec<Widths> {
        let mut columns = Vec::new();
        for (cell, span) in rows(table).into_iter().flat_map(cells) {
            columns.resize(columns.len().max(span.end), Widths::default());
            let (widths, count) = (self.widths(cell), span.len() as f32);
            let share = Widths {
                least: widths.least / count,
                most: widths.most / count,
            };
            columns[span]
                .iter_mut()
                .for_each(|column| *column = column.above(share));
        }
        columns
    }

    pub(super) fn table_widths(&self, table: Node) -> Widths {
        self.columns(table)
            .into_iter()
            .fold(Widths::default(), Widths::beside)
    }

    pub(super) fn table(&self, table: Node, space: Space) -> Fragment {
        let mut columns = Widths::share(&self.columns(table), space.width);
        let stretch = (space.width / columns.iter().sum::<f32>().max(1.0)).max(1.0);
        columns.iter_mut().for_each(|width| *width *= stretch);

        let mut fragment = Fragment {
            width: space.width,
            ..Default::default()
        };
        for caption in table.elements().filter(|child| child.name == "caption") {
            let caption = self.border_box(caption, space.width, space);
            fragment.place(&caption, 0.0, fragment.height);
            fragment.height += caption.height;
        }
        let rows = rows(table);
        let least_height = space.height.unwrap_or(0.0) / rows.len() as f32;
        for row in rows {
            let contents: Vec<_> = cells(row)
                .map(|(cell, span)| {
                    (
                        cell,
                        self.content(
                            cell,
                            columns[span].iter().sum(),
                            Space {
                                height: None,
                                ..space
                            },
                        ),
                    )
                })
                .collect();
            let height = contents
                .iter()
                .map(|(_, content)| content.height)
                .fold(least_height, f32::max);
            let mut line = Fragment {
                height,
                ..Default::default()
            };
            for (cell, content) in contents {
                let lead = match cell.get("vertical-align").or(cell.attribute("valign")) {
                    Some("top") => 0.0,
                    Some("bottom") => 1.0,
                    _ => 0.5,
                };
                let mut filled = Fragment {
                    width: content.width,
                    height,
                    ..Default::default()
                };
                filled.place(&content, 0.0, (height - content.height) * lead);
                line.place(
                    &paint::decorated(cell, self.writer, filled),
                    line.width,
                    0.0,
                );
                line.width += content.width;
            }
            fragment.place(
                &paint::decorated(row, self.writer, line),
                0.0,
                fragment.height,
            );
            fragment.height += height;
        }
        fragment
    }
}
