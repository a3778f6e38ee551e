//! Tells an SVG from other text by its root element.

use std::io::Read;

use flate2::bufread::GzDecoder;
use memchr::memmem;

/// The root must start within this much. Licences and entities can come before it.
const HEAD_BYTES: usize = 256 << 10;

/// Whether `bytes` are an SVG, compressed or not, in any encoding that XML allows.
pub fn is_svg(bytes: &[u8]) -> bool {
    let mut head = Vec::new();
    if bytes.starts_with(&[0x1f, 0x8b]) {
        // What comes before any damage is enough.
        let _ = GzDecoder::new(bytes)
            .take(HEAD_BYTES as u64)
            .read_to_end(&mut head);
    } else {
        head.extend(bytes.iter().take(HEAD_BYTES));
    }
    // Markup is ASCII, so this drops only byte order marks, the upper bytes of UTF-16, and prose.
    head.retain(|byte| (1..128).contains(byte));
    root_name(&head).is_some_and(|name| name == b"svg" || name.ends_with(b":svg"))
}

fn root_name(mut text: &[u8]) -> Option<&[u8]> {
    let after = |text: &[u8], end: &[u8]| Some(memmem::find(text, end)? + end.len());
    loop {
        text = text.trim_ascii_start();
        let skipped = match text {
            [b'<', b'!', b'-', b'-', ..] => after(text, b"-->")?,
            [b'<', b'?', ..] => after(text, b">")?,
            // The declarations inside a doctype's brackets are skipped one by one.
            [b'<', b'!', ..] => declaration_length(text)?,
            [b']' | b'%', ..] => memchr::memchr2(b'>', b';', text)? + 1,
            [b'<', tag @ ..] => {
                let is_end = |byte: &u8| byte.is_ascii_whitespace() || b"/>".contains(byte);
                return tag.split(is_end).next();
            }
            _ => return None,
        };
        text = &text[skipped..];
    }
}

fn declaration_length(text: &[u8]) -> Option<usize> {
    let mut quote = None;
    let end = text.iter().position(|&byte| {
        match (quote, byte) {
            (None, b'"' | b'\'') => quote = Some(byte),
            (Some(open), _) if open == byte => quote = None,
            _ => {}
        }
        quote.is_none() && matches!(byte, b'>' | b'[')
    })?;
    Some(end + 1)
}
