//! Finds the images in a tool's text.
//!
//! It reads the inside of a JSON string as it stands, so a request's text is never copied.

mod run;
mod signature;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::ops::Range;

use base64_simd::STANDARD;

use crate::json;
use crate::payload::Base64;

/// Enough digits for every signature. No image is shorter.
const HEAD: usize = 16;
/// How far back a data URL's prefix, or the code around it, is looked for.
const CONTEXT: usize = 160;

pub struct Found<'a> {
    /// In the text, with any data URL's prefix.
    pub range: Range<usize>,
    pub base64: Base64<'a>,
}

/// The images in `text`, which the request holds at `offset`, if anywhere.
pub fn find(text: &str, offset: Option<usize>) -> Vec<Found<'_>> {
    let bytes = text.as_bytes();
    let (mut found, mut at, mut floor) = (Vec::new(), 0, 0);
    while let Some((byte, next)) = run::character(bytes, at) {
        if !run::is_digit(byte) {
            at = next;
        } else if opens_image(&text[at..]) {
            let (base64, end) = read(text, at, offset);
            let start = prefix_start(text, floor, at);
            if !is_source_code(&text[..start]) {
                found.extend(base64.map(|base64| Found {
                    range: start..end,
                    base64,
                }));
            }
            (at, floor) = (end, end);
        } else {
            at = word_end(bytes, next);
        }
    }
    found
}

fn word_end(bytes: &[u8], mut at: usize) -> usize {
    loop {
        at += bytes[at..]
            .iter()
            .take_while(|byte| run::is_digit(**byte))
            .count();
        match run::character(bytes, at) {
            Some((byte, next)) if run::is_digit(byte) => at = next,
            _ => return at,
        }
    }
}

/// Whether `text` starts with the base64 of an image.
pub fn opens_image(text: &str) -> bool {
    let mut head = [0; HEAD];
    let mut characters = run::characters(text.as_bytes(), 0);
    for digit in &mut head {
        *digit = match characters.next() {
            Some((b'-', _)) => b'+',
            Some((b'_', _)) => b'/',
            Some((byte, _)) if run::is_digit(byte) => byte,
            _ => return false,
        };
    }
    STANDARD
        .decode_inplace(&mut head)
        .is_ok_and(|head| signature::is_image(head))
}

/// The image at `start` if it is whole, and where its base64 ends.
fn read(text: &str, start: usize, offset: Option<usize>) -> (Option<Base64<'_>>, usize) {
    let run = run::read(text, start);
    let file = |base64: &Base64| STANDARD.decode_to_vec(&*base64.text).unwrap_or_default();
    if let Some((digits, end)) = run.shorter
        && let Some(base64) = Base64::read(run.digits[..digits].to_owned().into(), None)
        && signature::ends_here(&file(&base64))
    {
        return (Some(base64), end);
    }
    let written = &text[start..run.end];
    let base64 = match run.digits {
        Cow::Borrowed(digits) if written.trim_end_matches('=').len() == digits.len() => {
            Base64::read(written.into(), offset.map(|offset| offset + start))
        }
        digits => Base64::read(digits, None),
    };
    let base64 = base64.filter(|base64| !signature::is_cut_off(&file(base64)));
    (base64, run.end)
}

/// Where the data URL starts whose base64 is at `at`, or else `at`.
fn prefix_start(text: &str, floor: usize, at: usize) -> usize {
    let from = text.ceil_char_boundary(at.saturating_sub(CONTEXT).max(floor));
    let before = text[from..at].to_ascii_lowercase();
    let is_media_type = |kind: &str| !kind.contains([' ', ',', '"', '\'', '(', ')']);
    before
        .strip_suffix(";base64,")
        .and_then(|before| before.rsplit_once("data:"))
        .filter(|(_, kind)| is_media_type(kind))
        .map_or(at, |(before, _)| from + before.len())
}

/// Whether an image after `before` is part of a style sheet, a page or a program.
fn is_source_code(before: &str) -> bool {
    let before = &before[before.ceil_char_boundary(before.len().saturating_sub(CONTEXT))..];
    let before = before.to_ascii_lowercase().replace("&quot;", "\"");
    let unquoted = before.trim_end_matches(['"', '\'', '`', '\\']);
    let is_quoted = unquoted.len() < before.len();
    let code = unquoted
        .strip_suffix('b')
        .filter(|_| is_quoted)
        .unwrap_or(unquoted);
    let ends_with = |text: &str, endings: &[&str]| endings.iter().any(|end| text.ends_with(end));

    let is_argument = ends_with(
        code.trim_end(),
        &["url(", "image-set(", "decode(", "atob(", "from("],
    );
    let is_assigned = is_quoted
        && (ends_with(code, &["= ", "=> ", "export default ", "return "]) || is_property(code));
    let is_attribute = code
        .trim_end_matches('{')
        .strip_suffix('=')
        .is_some_and(|name| {
            let open_tag = name.rsplit_once('<').filter(|(_, tag)| !tag.contains('>'));
            ends_with(name, &["src", "srcset", "href", "poster"])
                || open_tag.is_some_and(|(_, tag)| {
                    tag.starts_with(char::is_alphabetic) && tag.contains(' ')
                })
        });
    is_argument || is_assigned || is_attribute
}

/// Whether `code` ends with a bare key on a line of its own in an object, as programs have and JSON
/// does not. The line may start with its number.
fn is_property(code: &str) -> bool {
    code.rsplit_once("\\n").is_some_and(|(above, line)| {
        let key = line.trim_end().strip_suffix(':');
        above.trim_end_matches("\\r").ends_with(['{', ','])
            && key.is_some_and(|key| key.ends_with(char::is_alphanumeric))
    })
}

/// The path in a result that says only that an image was saved there. Anything looser would take a
/// listing or a log for a screenshot.
pub fn saved_path(text: &str) -> Option<String> {
    const MAX_BYTES: usize = 4096;
    const MARK: &str = "saved to";
    const EXTENSIONS: [&str; 10] = [
        "png", "jpg", "jpeg", "gif", "webp", "bmp", "tif", "tiff", "heic", "avif",
    ];
    let text = json::unescape(Some(text).filter(|text| text.len() <= MAX_BYTES)?)?;
    let text = text.trim();
    let lower = text.to_ascii_lowercase();
    let (subject, _) = lower.split_once(MARK)?;
    let path = text[subject.len() + MARK.len()..]
        .strip_prefix([':', ' '])?
        .trim();
    let path = path.strip_suffix('.').unwrap_or(path);
    let (_, extension) = path.trim_end_matches(['"', '\'', '`']).rsplit_once('.')?;
    let is_saved_image = !text.contains('\n')
        && subject.split_whitespace().count() <= 3
        && subject
            .chars()
            .all(|char| char.is_alphabetic() || char == ' ')
        && !subject.split_whitespace().any(|word| word == "not")
        && EXTENSIONS.contains(&&*extension.to_ascii_lowercase());
    is_saved_image.then(|| path.to_owned())
}
