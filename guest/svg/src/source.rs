//! Turns a file's bytes into markup that a tokeniser can read.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::Read;

use quick_xml::events::Event;

use crate::{Error, MAX_TEXT_BYTES};

const MAX_ENTITY_DEPTH: u32 = 8;
const MAX_ENTITY_NAME: usize = 64;

pub fn text(file: &[u8]) -> Result<String, Error> {
    let bytes = inflate(file);
    if bytes.len() > MAX_TEXT_BYTES {
        return Err(Error::TooLong);
    }
    let (text, ..) = declared_encoding(&bytes)
        .unwrap_or(encoding_rs::UTF_8)
        .decode(&bytes);
    let mut expansion = Expansion {
        entities: entities(&text),
        out: String::with_capacity(text.len()),
        budget: MAX_TEXT_BYTES,
    };
    expansion.push(&text, 0)?;
    Ok(expansion.out)
}

fn inflate(file: &[u8]) -> Cow<'_, [u8]> {
    if !file.starts_with(&[0x1f, 0x8b]) {
        return file.into();
    }
    let mut bytes = Vec::new();
    // What inflates before an error is a truncated file, which the parser reports.
    let _ = flate2::read::GzDecoder::new(file)
        .take(MAX_TEXT_BYTES as u64 + 1)
        .read_to_end(&mut bytes);
    bytes.into()
}

fn declared_encoding(bytes: &[u8]) -> Option<&'static encoding_rs::Encoding> {
    let Ok(Event::Decl(declaration)) =
        quick_xml::Reader::from_reader(bytes.trim_ascii_start()).read_event()
    else {
        return None;
    };
    // A declaration that reads as ASCII is not in UTF-16, whatever it says.
    encoding_rs::Encoding::for_label(declaration.encoding()?.ok()?.as_bytes())
        .map(encoding_rs::Encoding::output_encoding)
}

/// The DOCTYPE's internal entities, in which Illustrator keeps namespaces and styles.
fn entities(text: &str) -> BTreeMap<&str, &str> {
    let declarations = text.split("<!ENTITY").skip(1);
    declarations
        .filter_map(|declaration| {
            let (name, rest) = declaration.trim_start().split_once(char::is_whitespace)?;
            let rest = rest.trim_start();
            let quote = rest.chars().next().filter(|c| matches!(c, '"' | '\''))?;
            Some((name, rest[1..].split_once(quote)?.0))
        })
        .collect()
}

struct Expansion<'a> {
    entities: BTreeMap<&'a str, &'a str>,
    out: String,
    /// Debited for input, not output, since entities that expand to nothing still take time.
    budget: usize,
}

impl Expansion<'_> {
    /// Copies `text` with its entities expanded, and with each `<` that opens no tag escaped.
    fn push(&mut self, mut text: &str, depth: u32) -> Result<(), Error> {
        self.budget = self.budget.checked_sub(text.len()).ok_or(Error::TooLong)?;
        if depth > MAX_ENTITY_DEPTH {
            return Err(Error::TooLong);
        }
        while let Some(start) = text.find(['&', '<']) {
            self.out.push_str(&text[..start]);
            text = &text[start..];
            let used = if let Some((length, value)) = self.entity(text) {
                self.push(&value, depth + 1)?;
                length
            } else if text.starts_with('<') && !opens_tag(&text[1..]) {
                self.out.push_str("&lt;");
                1
            } else {
                let length = verbatim_length(text);
                self.out.push_str(&text[..length]);
                length
            };
            text = &text[used..];
        }
        self.out.push_str(text);
        Ok(())
    }

    /// The length and the value of the declared entity that `text` starts with.
    fn entity(&self, text: &str) -> Option<(usize, String)> {
        let rest = text.strip_prefix('&')?;
        let end = rest.bytes().take(MAX_ENTITY_NAME).position(|b| b == b';')?;
        Some((end + 2, (*self.entities.get(&rest[..end])?).to_owned()))
    }
}

fn opens_tag(rest: &str) -> bool {
    rest.starts_with(|c: char| c.is_ascii_alphabetic() || matches!(c, '/' | '!' | '?' | '_'))
}

/// How much of `text` is taken as it stands.
fn verbatim_length(text: &str) -> usize {
    [("<![CDATA[", "]]>"), ("<!--", "-->")]
        .iter()
        .find(|(open, _)| text.starts_with(open))
        .map_or(1, |(_, close)| text.find(close).unwrap_or(text.len()))
}
