//! Writes a styled document as the plain SVG that resvg draws.

use std::collections::BTreeMap;
use std::fmt::Write;

use crate::css::syntax;
use crate::dom::{Child, Node};
use crate::fonts::{Font, Fonts};
use crate::html;
use crate::markup::{self, Escaped};
use crate::omission::{Omission, Omissions};
use crate::viewport::{self, Viewport};

/// resvg reads these only from a `style` attribute.
const STYLE_ONLY: [&str; 4] = [
    "font-kerning",
    "image-rendering",
    "isolation",
    "mix-blend-mode",
];
/// Properties whose value may be a `url()`.
const MAY_LINK: [&str; 9] = [
    "background-image",
    "clip-path",
    "fill",
    "filter",
    "marker-end",
    "marker-mid",
    "marker-start",
    "mask",
    "stroke",
];
const XHTML: &str = "http://www.w3.org/1999/xhtml";

type Attributes<'a> = BTreeMap<&'a str, &'a str>;

#[derive(Clone, Copy)]
pub struct Writer<'a> {
    pub fonts: &'a Fonts,
    pub omissions: &'a Omissions,
    /// What percentages refer to.
    view: [f32; 4],
}

pub fn simplify(root: Node, viewport: Viewport, fonts: &Fonts, omissions: &Omissions) -> String {
    Writer {
        fonts,
        omissions,
        view: viewport.view,
    }
    .svg(root, viewport)
}

impl Writer<'_> {
    /// An `svg` element whose size its surroundings have decided.
    pub fn svg(
        self,
        node: Node,
        Viewport {
            width,
            height,
            view,
        }: Viewport,
    ) -> String {
        let (width, height) = (width.to_string(), height.to_string());
        let view_box = view.map(|number| number.to_string()).join(" ");
        let mut attributes = self.attributes(node);
        attributes.extend([
            ("width", &*width),
            ("height", &height),
            ("viewBox", &view_box),
        ]);
        let mut out = String::new();
        tag(&mut out, "svg", &attributes, |out| {
            Writer { view, ..self }.children(out, node)
        });
        out
    }

    /// `text` with a `tspan` around each run that needs a fallback face, and whether all of it
    /// has glyphs.
    pub fn runs(font: &Font, text: &str, baseline: Option<&str>) -> (String, bool) {
        let (mut out, runs) = (String::new(), font.runs(text));
        for run in &runs {
            let escaped = Escaped(run.text).to_string();
            match run
                .face
                .filter(|&face| face != font.first())
                .map(Font::family)
            {
                Some(family) => {
                    let mut attributes = Attributes::from([("font-family", &*family)]);
                    attributes.extend(baseline.map(|baseline| ("dominant-baseline", baseline)));
                    tag(&mut out, "tspan", &attributes, |out| *out += &escaped);
                }
                None => out += &escaped,
            }
        }
        (out, runs.iter().all(|run| run.face.is_some()))
    }

    /// Reports that `label` lacks glyphs.
    pub fn illegible(self, label: &str) {
        let words: Vec<_> = label.split_whitespace().collect();
        self.omissions.add(Omission::Label(words.join(" ")));
    }

    fn element(self, out: &mut String, node: Node) {
        match &*node.name {
            "style" | "metadata" | "title" | "desc" => {}
            "script" => self.omissions.add(Omission::Script),
            "animate" | "animateMotion" | "animateTransform" | "set" => {
                self.omissions.add(Omission::Animation)
            }
            "flowRoot" if node.text().trim().is_empty() => {}
            "flowRoot" => self.omissions.add(Omission::Element("flowRoot")),
            "meshgradient" => self.omissions.add(Omission::Element("meshgradient")),
            "br" => out.push(' '),
            "text" | "image" | "foreignObject" if is_hidden(node) => {}
            "foreignObject" => {
                let mut attributes = self.attributes(node);
                attributes.remove("requiredExtensions");
                tag(out, "g", &attributes, |out| {
                    *out += &html::label(node, self, self.view[2], self.view[3])
                });
            }
            name if markup::is_name(name) => {
                let view = viewport::view_box(node)
                    .filter(|_| name == "svg")
                    .unwrap_or(self.view);
                // Browsers show no text in these, but whoever wrote them meant it to be read.
                let is_inline_html = matches!(
                    name,
                    "b" | "i" | "u" | "em" | "strong" | "span" | "sub" | "sup"
                );
                let name = if is_inline_html { "tspan" } else { name };
                tag(out, name, &self.attributes(node), |out| {
                    Writer { view, ..self }.children(out, node)
                });
            }
            _ => {}
        }
    }

    fn children(self, out: &mut String, node: Node) {
        let text = node.ancestors().find(|node| node.name == "text");
        for child in node.children() {
            match (child, text) {
                (Child::Element(child), _) => {
                    // An editor's private data, which stands before its picture in a `switch`.
                    if child
                        .attribute("requiredExtensions")
                        .is_some_and(|name| name != XHTML)
                    {
                        continue;
                    }
                    let start = out.len();
                    self.element(out, child);
                    if node.name == "switch"
                        && out.len() > start
                        && child.attribute("systemLanguage").is_none()
                    {
                        break;
                    }
                }
                (Child::Text(content), Some(text)) => {
                    let (runs, is_legible) = Self::runs(
                        &self.fonts.of(node),
                        content,
                        node.inherited("dominant-baseline"),
                    );
                    *out += &runs;
                    if !is_legible {
                        self.illegible(&text.text());
                    }
                }
                (Child::Text(_), None) => {}
            }
        }
    }

    fn attributes<'a>(self, node: Node<'a>) -> Attributes<'a> {
        let mut attributes: Attributes = node.properties().collect();
        // Browsers ignore `requiredFeatures`, so they never show draw.io's "Text is not SVG".
        for name in ["style", "class", "requiredFeatures"] {
            attributes.remove(name);
        }
        attributes.retain(|&name, value| match name {
            "href" => node.name != "a" && !self.omissions.add_if_external(value),
            _ => markup::is_name(name),
        });
        for name in MAY_LINK {
            if let Some(value) = attributes.get_mut(name)
                && syntax::urls(value).any(|address| self.omissions.add_if_external(address))
            {
                *value = "none";
            }
        }
        if matches!(&*node.name, "text" | "tspan" | "textPath") {
            attributes.extend(
                node.inherited("dominant-baseline")
                    .map(|value| ("dominant-baseline", value)),
            );
            if node
                .inherited("white-space")
                .is_some_and(|value| value.starts_with("pre"))
            {
                attributes.insert("xml:space", "preserve");
            }
        }
        attributes
    }
}

fn is_hidden(node: Node) -> bool {
    node.ancestors()
        .any(|node| node.get("display") == Some("none"))
}

fn tag(out: &mut String, name: &str, attributes: &Attributes, content: impl FnOnce(&mut String)) {
    let _ = write!(out, "<{name}");
    let mut style = String::new();
    for (name, value) in attributes {
        let _ = write!(out, r#" {name}="{}""#, Escaped(value));
        if STYLE_ONLY.contains(name) {
            let _ = write!(style, "{name}:{};", Escaped(value));
        }
    }
    if !style.is_empty() {
        let _ = write!(out, r#" style="{style}""#);
    }
    out.push('>');
    content(out);
    let _ = write!(out, "</{name}>");
}
