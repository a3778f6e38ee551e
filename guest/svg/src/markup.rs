//! Writes well-formed XML.

use std::fmt::{self, Display};

/// Text or an attribute's value, less the characters that XML forbids.
pub struct Escaped<'a>(pub &'a str);

impl Display for Escaped<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let is_forbidden = |c| matches!(c, '\0'..='\x08' | '\x0b' | '\x0c' | '\x0e'..='\x1f' | '\u{fffe}' | '\u{ffff}');
        self.0
            .split(is_forbidden)
            .try_for_each(|part| f.write_str(&htmlize::escape_attribute(part)))
    }
}

pub fn is_name(name: &str) -> bool {
    name == "xml:space"
        || name.starts_with(|c: char| c.is_ascii_alphabetic())
            && name != "xmlns"
            && name.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'-')
}

pub fn translated(markup: &str, x: f32, y: f32) -> String {
    if markup.is_empty() || (x, y) == (0.0, 0.0) {
        return markup.to_owned();
    }
    format!(r#"<g transform="translate({x} {y})">{markup}</g>"#)
}
