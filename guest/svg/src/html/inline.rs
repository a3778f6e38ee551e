//! Breaks text into lines, and sets them.

use std::ops::Range;

use unicode_linebreak::BreakOpportunity;

use super::edges::Edges;
use super::{Display, Fragment, Layout, Space, Widths, display, paint};
use crate::dom::{Child, Node};
use crate::fonts::Font;
use crate::{css, markup};

/// Stands in the text for a box.
const ATOM: char = '\u{fffc}';
/// We measure without kerning, so a line that just fits in a browser is a little wider here.
const TOLERANCE: f32 = 1.01;

/// Text with its white space collapsed, and the element that each stretch of it is in.
#[derive(Default)]
struct Paragraph<'a> {
    text: String,
    spans: Vec<Span<'a>>,
}

struct Span<'a> {
    range: Range<usize>,
    node: Node<'a>,
    font: Font<'a>,
    is_atom: bool,
}

impl<'a> Paragraph<'a> {
    fn new(layout: &Layout<'a>, parent: Node<'a>, children: &[Child<'a>]) -> Self {
        let mut paragraph = Self::default();
        children
            .iter()
            .for_each(|child| paragraph.add(layout, parent, *child));
        paragraph
    }

    fn add(&mut self, layout: &Layout<'a>, parent: Node<'a>, child: Child<'a>) {
        let start = self.text.len();
        let (node, is_atom) = match child {
            Child::Text(text) => {
                self.add_text(text, parent);
                (parent, false)
            }
            Child::Element(node) if node.name == "br" => {
                self.text.push('\n');
                (parent, false)
            }
            Child::Element(node) => match display(node) {
                Display::None => return,
                Display::Inline => {
                    paint::report(node, layout.writer);
                    return node
                        .children()
                        .for_each(|child| self.add(layout, node, child));
                }
                Display::Atom | Display::Block => {
                    self.text.push(ATOM);
                    (node, true)
                }
            },
        };
        let (range, font) = (start..self.text.len(), layout.writer.fonts.of(node));
        self.spans.push(Span {
            range,
            node,
            font,
            is_atom,
        });
    }

    fn add_text(&mut self, text: &str, node: Node) {
        let mode = node.inherited("white-space").unwrap_or("normal");
        let keeps_lines = !matches!(mode, "normal" | "nowrap");
        let keeps_spaces = keeps_lines && mode != "pre-line";
        let is_upper = node.inherited("text-transform") == Some("uppercase");
        for c in text.chars() {
            match c {
                '\n' if keeps_lines => self.text.push(c),
                '\t' if keeps_spaces => self.text.push_str("    "),
                _ if c.is_ascii_whitespace() => {
                    if keeps_spaces || !(self.text.is_empty() || self.text.ends_with([' ', '\n'])) {
                        self.text.push(' ');
                    }
                }
                _ if is_upper => self.text.extend(c.to_uppercase()),
                _ => self.text.push(c),
            }
        }
    }

    /// The spans that overlap `range`, each with its part of it.
    fn within(&self, range: Range<usize>) -> impl Iterator<Item = (&Span<'a>, &str)> {
        let first = self
            .spans
            .partition_point(|span| span.range.end <= range.start);
        let spans = self.spans[first..]
            .iter()
            .take_while(move |span| span.range.start < range.end);
        spans.map(move |span| {
            (
                span,
                &self.text[span.range.start.max(range.start)..span.range.end.min(range.end)],
            )
        })
    }

    fn trimmed(&self, range: Range<usize>) -> Range<usize> {
        range.start..range.start + self.text[range].trim_end_matches([' ', '\n']).len()
    }

    /// The ranges of the lines in `room`, each with its width. `atom` gives the width of a box.
    fn wrap(&self, room: f32, atom: impl Fn(Node) -> f32) -> Vec<(Range<usize>, f32)> {
        let measure = |range| -> f32 {
            let width = |(span, text): (&Span, &str)| match span.is_atom {
                true => atom(span.node),
                false => span.font.width(text) * span.node.font_size,
            };
            self.within(range).map(width).sum()
        };
        let mut lines = Vec::new();
        let (mut start, mut end, mut width, mut advance) = (0, 0, 0.0, 0.0);
        for (next, is_forced) in self.breaks(room) {
            let word = self.trimmed(end..next);
            let (ink, space) = (measure(word.clone()), measure(word.end..next));
            if end > start && advance + ink > room * TOLERANCE {
                lines.push((self.trimmed(start..end), width));
                (start, advance) = (end, 0.0);
            }
            (end, width, advance) = (next, advance + ink, advance + ink + space);
            if is_forced {
                lines.push((self.trimmed(start..end), width));
                (start, advance) = (end, 0.0);
            }
        }
        lines
    }

    /// The offsets at which a line may end, and whether it must.
    fn breaks(&self, room: f32) -> Vec<(usize, bool)> {
        let (mut breaks, mut start) = (Vec::new(), 0);
        for (end, kind) in unicode_linebreak::linebreaks(&self.text) {
            let word = self.trimmed(start..end);
            start = end;
            let Some(span) = self
                .spans
                .get(self.spans.partition_point(|span| span.range.end < end))
            else {
                continue;
            };
            let is_forced = kind == BreakOpportunity::Mandatory;
            let wraps = !matches!(span.node.inherited("white-space"), Some("nowrap" | "pre"));
            let splits_words = ["overflow-wrap", "word-wrap", "word-break"]
                .iter()
                .any(|name| {
                    matches!(
                        span.node.inherited(name),
                        Some("anywhere" | "break-word" | "break-all")
                    )
                });
            let text = &self.text[word.clone()];
            if wraps
                && splits_words
                && room > 0.0
                && span.font.width(text) * span.node.font_size > room * TOLERANCE
            {
                breaks.extend(
                    text.char_indices()
                        .skip(1)
                        .map(|(offset, _)| (word.start + offset, false)),
                );
            }
            if wraps || is_forced {
                breaks.push((end, is_forced));
            }
        }
        breaks
    }
}

/// How far a line of `node` reaches above and below its baseline.
fn line_extent(node: Node, font: &Font) -> (f32, f32) {
    let (ascent, descent) = font.extent();
    let (ascent, descent) = (ascent * node.font_size, descent * node.font_size);
    let stated = node.ancestors().find_map(|owner| {
        Some((
            owner,
            owner
                .get("line-height")
                .filter(|value| *value != "inherit")?,
        ))
    });
    let height = stated.and_then(|(owner, value)| match value.parse::<f32>() {
        Ok(factor) => Some(factor * node.font_size),
        Err(_) => css::value::length(value, owner.font_size, Some(owner.font_size)),
    });
    let leading = height.map_or(0.02 * node.font_size, |height| {
        (height - ascent - descent) / 2.0
    });
    (ascent + leading, descent + leading)
}

/// The inline elements around `node`, from itself out to the block.
fn inline_ancestors<'a>(node: Node<'a>, block: Node) -> impl Iterator<Item = Node<'a>> + use<'a> {
    let block = block.index;
    node.ancestors().take_while(move |node| node.index != block)
}

impl Layout<'_> {
    pub(super) fn line_widths(&self, parent: Node, children: &[Child]) -> Widths {
        let paragraph = Paragraph::new(self, parent, children);
        let widest = |room: f32| {
            let lines = paragraph.wrap(room, |node| {
                self.widths(node).fit(room) + Edges::margin(node).across()
            });
            lines.iter().map(|(_, width)| *width).fold(0.0, f32::max)
        };
        Widths {
            least: widest(0.0),
            most: widest(f32::INFINITY),
        }
    }

    pub(super) fn lines(&self, parent: Node, children: &[Child], space: Space) -> Fragment {
        let paragraph = Paragraph::new(self, parent, children);
        let lead = match parent.inherited("text-align").unwrap_or_default() {
            value if value.ends_with("center") => 0.5,
            "right" | "end" => 1.0,
            _ => 0.0,
        };
        let mut lines = Fragment {
            width: space.width,
            ..Default::default()
        };
        for (range, _) in paragraph.wrap(space.width, |node| {
            self.width(node, space, true) + Edges::margin(node).across()
        }) {
            let (line, above) = self.line(parent, &paragraph, range, space);
            lines.place(
                &line,
                (space.width - line.width) * lead,
                lines.height + above,
            );
            lines.height += line.height;
        }
        lines
    }

    /// A line that is drawn from its baseline, and how far it reaches above that.
    fn line(
        &self,
        parent: Node,
        paragraph: &Paragraph,
        range: Range<usize>,
        space: Space,
    ) -> (Fragment, f32) {
        let (mut above, mut below) = line_extent(parent, &self.writer.fonts.of(parent));
        let (mut behind, mut markup, mut x) = (String::new(), String::new(), 0.0);
        for (
            Span {
                node,
                font,
                is_atom,
                ..
            },
            text,
        ) in paragraph.within(range).filter(|(_, text)| !text.is_empty())
        {
            let node = *node;
            let (width, (up, down)) = if *is_atom {
                let atom = self.margin_box(node, self.width(node, space, true), space);
                let up = match node.get("vertical-align") {
                    Some("middle") => atom.height / 2.0 + parent.font_size / 4.0,
                    _ => atom.baseline.unwrap_or(atom.height),
                };
                markup += &markup::translated(&atom.markup, x, -up);
                (atom.width, (up, atom.height - up))
            } else {
                let width = font.width(text) * node.font_size;
                let y: f32 = inline_ancestors(node, parent)
                    .map(|node| match node.get("vertical-align") {
                        Some("super") => -0.45 * node.font_size,
                        Some("sub") => 0.25 * node.font_size,
                        _ => 0.0,
                    })
                    .sum();
                let (ascent, descent) = font.extent();
                let area = [
                    x,
                    y - ascent * node.font_size,
                    width,
                    (ascent + descent) * node.font_size,
                ];
                let backgrounds: Vec<_> = inline_ancestors(node, parent)
                    .map(|node| paint::background(node, area))
                    .collect();
                behind.extend(backgrounds.into_iter().rev());
                markup += &paint::text(node, self.writer, font, text, x, y);
                let (up, down) = line_extent(node, font);
                (width, (up - y, down + y))
            };
            (x, above, below) = (x + width, above.max(up), below.max(down));
        }
        (
            Fragment {
                markup: behind + &markup,
                width: x,
                height: above + below,
                baseline: Some(0.0),
            },
            above,
        )
    }

    /// The bullet or the number that hangs before a list item.
    pub(super) fn list_marker(&self, item: Node) -> String {
        if ["list-style", "list-style-type"]
            .iter()
            .any(|name| item.inherited(name) == Some("none"))
        {
            return String::new();
        }
        let marker = match item.parent() {
            Some(list) if list.name == "ol" => format!("{}. ", item.ordinal),
            _ => "•  ".to_owned(),
        };
        let font = self.writer.fonts.of(item);
        paint::text(
            item,
            self.writer,
            &font,
            &marker,
            -font.width(&marker) * item.font_size,
            line_extent(item, &font).0,
        )
    }
}
