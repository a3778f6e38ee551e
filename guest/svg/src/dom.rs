//! The file's elements, SVG and HTML alike.

use std::collections::BTreeMap;
use std::ops::Deref;

pub const DEFAULT_FONT_SIZE: f32 = 16.0;

pub struct Document {
    /// In document order, so the root is first and a parent precedes its children.
    pub elements: Vec<Element>,
    pub is_damaged: bool,
}

#[derive(Default)]
pub struct Element {
    /// Without its prefix.
    pub name: String,
    pub is_html: bool,
    pub attributes: Vec<(String, String)>,
    /// The winning CSS declarations, as longhands with their variables filled in.
    pub style: BTreeMap<String, String>,
    pub font_size: f32,
    pub parent: Option<usize>,
    pub previous: Option<usize>,
    /// Its place among its parent's elements, from 1.
    pub ordinal: usize,
    pub content: Vec<Content>,
}

pub enum Content {
    Element(usize),
    Text(String),
}

#[derive(Clone, Copy)]
pub struct Node<'a> {
    document: &'a Document,
    pub index: usize,
}

#[derive(Clone, Copy)]
pub enum Child<'a> {
    Element(Node<'a>),
    Text(&'a str),
}

impl Document {
    pub fn node(&self, index: usize) -> Node<'_> {
        Node {
            document: self,
            index,
        }
    }

    pub fn root(&self) -> Node<'_> {
        self.node(0)
    }
}

impl Deref for Node<'_> {
    type Target = Element;

    fn deref(&self) -> &Element {
        self.element()
    }
}

impl<'a> Node<'a> {
    fn element(self) -> &'a Element {
        &self.document.elements[self.index]
    }

    pub fn parent(self) -> Option<Self> {
        self.element().parent.map(|index| self.document.node(index))
    }

    pub fn previous(self) -> Option<Self> {
        self.element()
            .previous
            .map(|index| self.document.node(index))
    }

    /// The elements before this one in its parent, nearest first.
    pub fn predecessors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.previous(), |node| node.previous())
    }

    /// Starts with this node.
    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |node| node.parent())
    }

    pub fn children(self) -> impl DoubleEndedIterator<Item = Child<'a>> {
        self.element().content.iter().map(|content| match content {
            Content::Element(index) => Child::Element(self.document.node(*index)),
            Content::Text(text) => Child::Text(text),
        })
    }

    pub fn elements(self) -> impl DoubleEndedIterator<Item = Self> {
        self.children().filter_map(|child| match child {
            Child::Element(node) => Some(node),
            Child::Text(_) => None,
        })
    }

    /// The text of all descendants.
    pub fn text(self) -> String {
        self.children()
            .map(|child| match child {
                Child::Element(node) => node.text(),
                Child::Text(text) => text.to_owned(),
            })
            .collect()
    }

    pub fn attribute(self, name: &str) -> Option<&'a str> {
        let mut attributes = self.element().attributes.iter();
        attributes
            .find(|(key, _)| key == name)
            .map(|(_, value)| value.as_str())
    }

    /// A CSS property, or else the attribute of that name.
    pub fn get(self, name: &str) -> Option<&'a str> {
        let styled = self.element().style.get(name).map(String::as_str);
        styled.or_else(|| self.attribute(name))
    }

    /// The attributes, and then the CSS properties that override them.
    pub fn properties(self) -> impl Iterator<Item = (&'a str, &'a str)> {
        let Element {
            attributes, style, ..
        } = self.element();
        let attributes = attributes.iter().map(|(name, value)| (name, value));
        attributes
            .chain(style)
            .map(|(name, value)| (&**name, &**value))
    }

    pub fn inherited(self, name: &str) -> Option<&'a str> {
        self.ancestors()
            .find_map(|node| node.get(name).filter(|value| *value != "inherit"))
    }

    /// A length in pixels. Percentages refer to `whole`.
    pub fn length(self, name: &str, whole: Option<f32>) -> Option<f32> {
        crate::css::value::length(self.get(name)?, self.font_size, whole)
    }
}
