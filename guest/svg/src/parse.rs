//! Builds the document from markup that need not be well-formed.

use quick_xml::events::{BytesStart, Event};

use crate::dom::{Content, Document, Element};
use crate::{Error, MAX_DEPTH, MAX_ELEMENTS};

/// HTML elements that people write with no end tag.
const VOID: &[&str] = &["br", "col", "hr", "img", "input", "link", "meta", "wbr"];

pub fn parse(text: &str) -> Result<Document, Error> {
    let mut reader = quick_xml::Reader::from_str(text);
    let config = reader.config_mut();
    config.allow_dangling_amp = true;
    config.allow_unmatched_ends = true;
    config.check_end_names = false;

    let mut builder = Builder::default();
    while builder.elements.is_empty() || !builder.open.is_empty() {
        match reader.read_event() {
            Ok(Event::Start(tag)) => builder.start(&tag, true)?,
            Ok(Event::Empty(tag)) => builder.start(&tag, false)?,
            Ok(Event::End(tag)) => builder.end(local(&tag)),
            Ok(Event::Text(text)) => builder.text(&text),
            Ok(Event::CData(text)) => builder.text(&text),
            Ok(Event::GeneralRef(name)) => {
                builder.text(&htmlize::unescape(format!("&{};", &*name)))
            }
            Ok(Event::Eof) | Err(_) => break,
            Ok(_) => {}
        }
    }
    if builder.elements.is_empty() {
        return Err(Error::NoRoot);
    }
    Ok(Document {
        elements: builder.elements,
        is_damaged: builder.has_unclosed || !builder.open.is_empty(),
    })
}

#[derive(Default)]
struct Builder {
    elements: Vec<Element>,
    open: Vec<usize>,
    has_unclosed: bool,
}

impl Builder {
    fn start(&mut self, tag: &BytesStart, has_content: bool) -> Result<(), Error> {
        let name = local(tag.name().0);
        let (index, parent) = (self.elements.len(), self.open.last().copied());
        if parent.is_none() && name != "svg" {
            return Ok(());
        }
        if self.open.len() >= MAX_DEPTH {
            return Err(Error::TooDeep);
        }
        if index >= MAX_ELEMENTS {
            return Err(Error::TooManyElements);
        }
        let mut element = Element {
            name: name.to_owned(),
            attributes: attributes(tag),
            parent,
            ..Default::default()
        };
        if let Some(parent) = parent.map(|parent| &mut self.elements[parent]) {
            element.is_html = name != "svg" && (parent.is_html || parent.name == "foreignObject");
            element.previous = parent
                .content
                .iter()
                .rev()
                .find_map(|content| match content {
                    Content::Element(index) => Some(*index),
                    Content::Text(_) => None,
                });
            parent.content.push(Content::Element(index));
        }
        element.ordinal = element
            .previous
            .map_or(0, |previous| self.elements[previous].ordinal)
            + 1;
        self.elements.push(element);
        if has_content && !VOID.contains(&name) {
            self.open.push(index);
        }
        Ok(())
    }

    /// Also closes whatever was left open inside.
    fn end(&mut self, name: &str) {
        let is_named = |&index: &usize| self.elements[index].name.eq_ignore_ascii_case(name);
        if let Some(depth) = self.open.iter().rposition(is_named) {
            self.has_unclosed |= self.open[depth + 1..]
                .iter()
                .any(|&index| !self.elements[index].is_html);
            self.open.truncate(depth);
        }
    }

    fn text(&mut self, text: &str) {
        let Some(&parent) = self.open.last() else {
            return;
        };
        let content = &mut self.elements[parent].content;
        let text = text.replace("\r\n", "\n");
        match content.last_mut() {
            Some(Content::Text(earlier)) => earlier.push_str(&text),
            _ => content.push(Content::Text(text)),
        }
    }
}

fn local(name: &str) -> &str {
    name.rsplit(':').next().unwrap_or(name)
}

/// Prefixes need no declaration: `href` is read under any, and other prefixed names are editors' own.
fn attributes(tag: &BytesStart) -> Vec<(String, String)> {
    let mut attributes = Vec::new();
    for attribute in tag.html_attributes().with_checks(false).flatten() {
        let name = match attribute.key.0 {
            "viewbox" => "viewBox",
            "xml:space" => "xml:space",
            name if local(name) == "href" => "href",
            name if name == "xmlns" || name.contains(':') => continue,
            name => name,
        };
        let value = htmlize::unescape_attribute(attribute.value);
        attributes.push((name.to_owned(), value.into_owned()));
    }
    attributes
}
