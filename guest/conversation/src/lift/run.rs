//! Reads a run of base64 in the inside of a JSON string, where it may be escaped more than once.

use std::borrow::Cow;

/// Base64 is wrapped at 60 to 76 columns as a rule. A longer line is taken to be all of it.
const WIDTHS: std::ops::RangeInclusive<usize> = 16..=1024;

pub fn is_digit(byte: u8) -> bool {
    // No branches, so that a block of them is checked at once.
    byte.is_ascii_alphanumeric() | (byte == b'+') | (byte == b'/') | (byte == b'-') | (byte == b'_')
}

/// The end of the digits at `at` that need no unescaping.
pub fn plain_end(text: &[u8], mut at: usize) -> usize {
    while let Some(block) = text[at..].first_chunk::<32>()
        && block.iter().fold(true, |all, byte| all & is_digit(*byte))
    {
        at += block.len();
    }
    at + text[at..]
        .iter()
        .take_while(|byte| is_digit(**byte))
        .count()
}

/// The character at `at` and the place after it. Any that is escaped and not ASCII reads as `?`.
pub fn character(text: &[u8], at: usize) -> Option<(u8, usize)> {
    let first = *text.get(at)?;
    if first != b'\\' {
        return Some((first, at + 1));
    }
    let slashes = text[at..].iter().take_while(|byte| **byte == b'\\').count();
    let after = at + slashes;
    let code =
        || u16::from_str_radix(str::from_utf8(text.get(after + 1..after + 5)?).ok()?, 16).ok();
    Some(match text.get(after) {
        Some(b'n') => (b'\n', after + 1),
        Some(b'r' | b't') => (b' ', after + 1),
        Some(&byte @ (b'/' | b'"')) => (byte, after + 1),
        Some(b'u') if let Some(code) = code() => (u8::try_from(code).unwrap_or(b'?'), after + 5),
        _ => (b'\\', after + slashes % 2),
    })
}

/// The characters from `at` on, each with the place after it.
pub fn characters(text: &[u8], at: usize) -> impl Iterator<Item = (u8, usize)> {
    std::iter::successors(character(text, at), |(_, next)| character(text, *next))
}

/// Digits without their padding, and where the run ends with it.
pub struct Run<'a> {
    pub digits: Cow<'a, str>,
    pub end: usize,
    /// The number of digits and the end without the last line, which may be a word of prose.
    pub shorter: Option<(usize, usize)>,
}

pub fn read(text: &str, start: usize) -> Run<'_> {
    let bytes = text.as_bytes();
    let (mut digits, mut end, mut is_padded) = line(text, start);
    let (mut width, mut length, mut shorter) = (digits.len(), digits.len(), None);
    while !is_padded && length >= width && WIDTHS.contains(&length) {
        let gap = characters(bytes, end).take_while(|(byte, _)| b" \n".contains(byte));
        let Some((_, next)) = gap.last() else { break };
        let (more, more_end, has_padding) = line(text, next);
        // The first line may be short, to leave room for what precedes it.
        if more.is_empty() || more.len() > width && shorter.is_some() {
            break;
        }
        shorter = Some((digits.len(), end));
        (width, length) = (width.max(more.len()), more.len());
        (end, is_padded) = (more_end, has_padding);
        digits.to_mut().push_str(&more);
    }
    Run {
        digits,
        end,
        shorter,
    }
}

/// The digits of one line, its end, and whether it has padding.
fn line(text: &str, start: usize) -> (Cow<'_, str>, usize, bool) {
    let bytes = text.as_bytes();
    let mut end = plain_end(bytes, start);
    let mut digits = Cow::from(&text[start..end]);
    while let Some((byte, next)) = character(bytes, end).filter(|(byte, _)| is_digit(*byte)) {
        end = plain_end(bytes, next);
        digits.to_mut().push(byte.into());
        digits.to_mut().push_str(&text[next..end]);
    }
    let padding = characters(bytes, end)
        .take(2)
        .take_while(|(byte, _)| *byte == b'=')
        .last();
    (
        digits,
        padding.map_or(end, |(_, end)| end),
        padding.is_some(),
    )
}
