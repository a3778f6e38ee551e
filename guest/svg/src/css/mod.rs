//! The cascade. resvg's own knows no HTML, variables, `light-dark()` or modern colours.

mod colour;
mod math;
mod selector;
mod sheet;
mod shorthand;
pub mod syntax;
pub mod value;
mod variables;

use std::collections::BTreeMap;

use crate::dom::{DEFAULT_FONT_SIZE, Document, Node};
use crate::fonts::Face;
use crate::omission::{Omission, Omissions};
pub use colour::colour;
use selector::Selector;
use sheet::Sheet;
pub use shorthand::SIDES;
use syntax::Declaration;

type Style = BTreeMap<String, String>;

/// Gives every element its style and its font size, and returns the fonts that the file embeds.
pub fn apply(document: &mut Document, omissions: &Omissions) -> Vec<Face> {
    let (mut browser, mut author) = (Sheet::default(), Sheet::default());
    browser.add(include_str!("html.css"), omissions);
    for node in (0..document.elements.len()).map(|index| document.node(index)) {
        match &*node.name {
            "style" => author.add(&node.text(), omissions),
            "link" => _ = omissions.add_if_external(node.attribute("href").unwrap_or_default()),
            _ => {}
        }
    }
    let (browser_rules, author_rules) = (browser.ranked(), author.ranked());

    for index in 0..document.elements.len() {
        let node = document.node(index);
        let mut declarations = Vec::new();
        let matching = |rules: &[(Selector, &[Declaration])]| -> Vec<Declaration> {
            let rules = rules.iter().filter(|(selector, _)| selector.matches(node));
            rules
                .flat_map(|(_, declarations)| declarations.iter().cloned())
                .collect()
        };
        if node.is_html {
            declarations = matching(&browser_rules);
        }
        declarations.extend(from_attributes(node));
        declarations.extend(matching(&author_rules));
        let inline = syntax::without_comments(node.attribute("style").unwrap_or_default());
        declarations.extend(syntax::declarations(&inline));
        declarations.extend(ending(&declarations, &author, omissions));
        declarations.sort_by_key(|declaration| declaration.is_important);

        let mut style = compute(node, &declarations);
        let inherited = node
            .parent()
            .map_or(DEFAULT_FONT_SIZE, |parent| parent.font_size);
        let font_size = style
            .remove("font-size")
            .and_then(|size| value::font_size(&size, inherited));
        style.extend(font_size.map(|size| ("font-size".to_owned(), size.to_string())));
        let element = &mut document.elements[index];
        element.attributes.retain(|(name, _)| !is_respelled(name));
        element.style = style;
        element.font_size = font_size.unwrap_or(inherited);
    }
    author.faces
}

/// Whether an attribute goes through the cascade, to be read as CSS.
fn is_respelled(attribute: &str) -> bool {
    matches!(
        attribute,
        "fill" | "stroke" | "font-size" | "font-family" | "face"
    ) || attribute.ends_with("color") && !attribute.starts_with("data-")
}

fn from_attributes(node: Node) -> Vec<Declaration> {
    let attributes = node.attributes.iter();
    let attributes = attributes.filter(|(name, value)| {
        is_respelled(name) || !matches!(&**name, "style" | "href") && value.contains("var(")
    });
    attributes
        .map(|(name, value)| Declaration {
            name: match &**name {
                "face" => "font-family",
                "bgcolor" => "background-color",
                name => name,
            }
            .to_owned(),
            value: value.trim().to_owned(),
            is_important: false,
        })
        .collect()
}

/// What an element's animations leave behind, without which text that fades in would be missing.
fn ending(declarations: &[Declaration], sheet: &Sheet, omissions: &Omissions) -> Vec<Declaration> {
    let words: Vec<_> = declarations
        .iter()
        .filter(|declaration| declaration.name.starts_with("animation"))
        .flat_map(|declaration| syntax::split(&declaration.value, &[' ', ',']))
        .collect();
    let endings: Vec<_> = words
        .iter()
        .filter_map(|word| sheet.endings.get(*word))
        .collect();
    if words
        .iter()
        .any(|word| matches!(*word, "forwards" | "both"))
    {
        return endings.into_iter().flatten().cloned().collect();
    }
    if !endings.is_empty() {
        omissions.add(Omission::Animation);
    }
    Vec::new()
}

fn compute(node: Node, declarations: &[Declaration]) -> Style {
    let is_context = |declaration: &&Declaration| {
        declaration.name.starts_with("--") || declaration.name == "color-scheme"
    };
    let context: Style = declarations
        .iter()
        .filter(is_context)
        .map(|declaration| (declaration.name.clone(), declaration.value.clone()))
        .collect();
    let look_up = |name: &str| {
        context
            .get(name)
            .map(String::as_str)
            .or_else(|| node.inherited(name))
    };
    let mut style = context.clone();
    for declaration in declarations
        .iter()
        .filter(|declaration| !is_context(declaration))
    {
        let Some(value) = variables::substitute(&declaration.value, &look_up) else {
            continue;
        };
        shorthand::expand(&declaration.name, &value, |name, value| {
            style.extend(value::respell(name, value).map(|value| (name.to_owned(), value)));
        });
    }
    style
}
