//! Where each value lies in a JSON text, so that the rest can be copied byte for byte.
//!
//! `RawValue` would read an image's base64 again at every level above it. This reads it once.

use std::borrow::Cow;
use std::iter;
use std::ops::Range;

use memchr::{memchr, memchr2, memchr2_iter};
use serde::de::IgnoredAny;
use shared::limits::REQUEST_BYTES;

use crate::Result;

const MAX_DEPTH: usize = 256;

pub struct Document<'a> {
    text: &'a str,
    /// Keys and values, in the order of the text.
    nodes: Vec<Node>,
}

struct Node {
    start: u32,
    end: u32,
    /// The first node that is not inside this one.
    next: u32,
}

#[derive(Clone, Copy)]
pub struct Json<'a> {
    document: &'a Document<'a>,
    index: usize,
}

impl<'a> Document<'a> {
    pub fn parse(text: &'a str) -> Result<Self> {
        if text.len() > REQUEST_BYTES {
            return Err(format!(
                "the request has {} bytes, over the limit of {REQUEST_BYTES}",
                text.len()
            ));
        }
        let json = text.strip_prefix('\u{feff}').unwrap_or(text);
        // The whole text is read only to place an error.
        serde_json::from_str::<IgnoredAny>(&abridged(json))
            .or_else(|_| serde_json::from_str::<IgnoredAny>(json))
            .map_err(|error| format!("the request is not valid JSON: {error}"))?;

        let bytes = text.as_bytes();
        let mut nodes: Vec<Node> = Vec::new();
        // Each with whether it is a list of numbers, which would take more room here than as text.
        let mut open: Vec<(usize, bool)> = Vec::new();
        let mut at = text.len() - json.len();
        while let Some(&byte) = bytes.get(at) {
            let start = at;
            at += 1;
            match byte {
                b' ' | b'\t' | b'\r' | b'\n' | b',' | b':' => continue,
                b'}' | b']' => {
                    let (index, _) = open.pop().expect("the text is valid");
                    (nodes[index].end, nodes[index].next) = (at as u32, nodes.len() as u32);
                    continue;
                }
                b'{' | b'[' if open.len() == MAX_DEPTH => {
                    return Err(format!(
                        "the request is nested more than {MAX_DEPTH} levels deep, at byte {start}"
                    ));
                }
                b'{' | b'[' => open.push((nodes.len(), is_list_of_numbers(&text[start..]))),
                b'"' => at = string_end(bytes, at),
                _ if matches!(open.last(), Some((_, true))) => continue,
                _ => {
                    let is_inside = |byte: &&u8| !b" \t\r\n,]}".contains(byte);
                    at += bytes[at..].iter().take_while(is_inside).count();
                }
            }
            nodes.push(Node {
                start: start as u32,
                end: at as u32,
                next: nodes.len() as u32 + 1,
            });
        }
        Ok(Self { text, nodes })
    }

    pub fn root(&'a self) -> Json<'a> {
        Json {
            document: self,
            index: 0,
        }
    }
}

/// Text that is valid JSON just when `text` is, without the long plain stretches of its strings.
/// Those are nearly all of a request with images, and `serde_json` reads them without SIMD.
fn abridged(text: &str) -> String {
    const LONG: usize = 256;
    /// What an escape can take up after its backslash.
    const ESCAPE: usize = 5;
    let bytes = text.as_bytes();
    let (mut short, mut copied) = (String::new(), 0);
    let (mut start, mut in_string) = (0, false);
    for at in memchr2_iter(b'"', b'\\', bytes) {
        if at < start {
            continue;
        }
        if in_string && at - start >= LONG && !has_control(&bytes[start..at]) {
            short.push_str(&text[copied..text.ceil_char_boundary(start + ESCAPE)]);
            copied = at;
        }
        in_string ^= bytes[at] == b'"';
        start = at + if bytes[at] == b'"' { 1 } else { 2 };
    }
    short + &text[copied..]
}

fn has_control(bytes: &[u8]) -> bool {
    // No early exit, so that a block is checked at once.
    let check = |block: &[u8]| block.iter().fold(false, |any, &byte| any | (byte < b' '));
    let (blocks, rest) = bytes.as_chunks::<64>();
    blocks.iter().any(|block| check(block)) || check(rest)
}

fn is_list_of_numbers(text: &str) -> bool {
    text.strip_prefix('[').is_some_and(|inside| {
        inside
            .trim_ascii_start()
            .starts_with(|char: char| char == '-' || char.is_ascii_digit())
    })
}

fn string_end(bytes: &[u8], mut at: usize) -> usize {
    loop {
        at += memchr2(b'"', b'\\', &bytes[at..]).expect("the text is valid");
        if bytes[at] == b'"' {
            return at + 1;
        }
        at += 2;
    }
}

impl<'a> Json<'a> {
    pub fn range(self) -> Range<usize> {
        let node = &self.document.nodes[self.index];
        node.start as usize..node.end as usize
    }

    /// The range inside the quotes or brackets.
    pub fn inside(self) -> Range<usize> {
        let Range { start, end } = self.range();
        start + 1..end - 1
    }

    pub fn raw(self) -> &'a str {
        &self.document.text[self.range()]
    }

    /// A string's contents, with their escapes.
    pub fn escaped(self) -> &'a str {
        &self.document.text[self.inside()]
    }

    pub fn is_string(self) -> bool {
        self.raw().starts_with('"')
    }

    pub fn is_object(self) -> bool {
        self.raw().starts_with('{')
    }

    pub fn is_array(self) -> bool {
        self.raw().starts_with('[') && !is_list_of_numbers(self.raw())
    }

    /// Borrowed if the string has no escapes.
    pub fn string(self) -> Option<Cow<'a, str>> {
        if !self.is_string() {
            return None;
        }
        match memchr(b'\\', self.raw().as_bytes()) {
            None => Some(self.escaped().into()),
            Some(_) => serde_json::from_str(self.raw()).ok().map(Cow::Owned),
        }
    }

    /// An array's elements. Anything else has none.
    pub fn items(self) -> impl Iterator<Item = Self> {
        let is_array = self.is_array();
        self.children().take_while(move |_| is_array)
    }

    /// An object's keys and values. Anything else has none.
    pub fn members(self) -> impl Iterator<Item = (Self, Self)> {
        let is_object = self.is_object();
        let mut children = self.children().take_while(move |_| is_object);
        iter::from_fn(move || children.next().zip(children.next()))
    }

    /// A member, even a null one. Of several with one key, servers take the last.
    pub fn member(self, key: &str) -> Option<Self> {
        let is_wanted = |found: Self| found.string().is_some_and(|found| found == key);
        self.members()
            .filter_map(|(found, value)| is_wanted(found).then_some(value))
            .last()
    }

    /// A member that is not null.
    pub fn get(self, key: &str) -> Option<Self> {
        self.member(key).filter(|value| value.raw() != "null")
    }

    /// A member's text, or nothing.
    pub fn text(self, key: &str) -> Cow<'a, str> {
        self.get(key).and_then(Self::string).unwrap_or_default()
    }

    pub fn is_true(self, key: &str) -> bool {
        self.get(key).is_some_and(|value| value.raw() == "true")
    }

    /// Every string value at or under this one.
    pub fn strings(self) -> impl Iterator<Item = Self> {
        let is_key = move |json: Self| {
            let after = &self.document.text[json.range().end..];
            after.trim_ascii_start().starts_with(':')
        };
        (self.index..self.next())
            .map(move |index| Self { index, ..self })
            .filter(move |json| json.is_string() && !is_key(*json))
    }

    fn next(self) -> usize {
        self.document.nodes[self.index].next as usize
    }

    fn children(self) -> impl Iterator<Item = Self> {
        let child = move |index| (index < self.next()).then_some(Self { index, ..self });
        iter::successors(child(self.index + 1), move |last| child(last.next()))
    }
}

/// `text` as a JSON string.
pub fn string(text: &str) -> String {
    serde_json::to_string(text).expect("any text is a JSON string")
}

/// `text` as the inside of a JSON string.
pub fn escape(text: &str) -> String {
    let string = string(text);
    string[1..string.len() - 1].to_owned()
}

/// The reverse of [`escape`].
pub fn unescape(escaped: &str) -> Option<String> {
    serde_json::from_str(&format!("\"{escaped}\"")).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_keep_their_spelling() {
        let text = "\u{feff} {\"a\": [ {\"b\":1.50e3}, \"x\\\"\\\\\", null ], \"n\":[1,\"s\"], \"\\u006b\":true}";
        let document = Document::parse(text).unwrap();
        let root = document.root();
        let items: Vec<_> = root.get("a").unwrap().items().map(Json::raw).collect();
        assert_eq!(items, ["{\"b\":1.50e3}", "\"x\\\"\\\\\"", "null"]);
        assert!(root.is_true("k"));
        let strings: Vec<_> = root.strings().filter_map(Json::string).collect();
        assert_eq!(strings, ["x\"\\", "s"]);
    }

    #[test]
    fn abridging_changes_no_verdict() {
        let long = "é".repeat(200);
        let pieces = ["\"", "\\", "\\\"", "\\u00", "e9", "\n", ",", &long];
        for case in 0..pieces.len().pow(5) {
            let digits = (0..5).map(|place| pieces[case / pieces.len().pow(place) % pieces.len()]);
            let text = format!("[\"{}\"]", digits.collect::<String>());
            let is_valid = |text: &str| serde_json::from_str::<IgnoredAny>(text).is_ok();
            assert_eq!(is_valid(&abridged(&text)), is_valid(&text), "{text}");
        }
        assert!(abridged(&format!("[\"{long}\"]")).len() < 12);
    }

    #[test]
    fn depth_is_bounded() {
        let nested = |depth| "[".repeat(depth) + &"]".repeat(depth);
        assert!(Document::parse(&nested(MAX_DEPTH)).is_ok());
        let error = Document::parse(&nested(MAX_DEPTH + 1)).err().unwrap();
        assert!(error.contains("levels deep"), "{error}");
    }
}
