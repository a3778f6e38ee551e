//! An image's base64, however it was written.

use std::borrow::Cow;

use base64_simd::STANDARD;

use crate::rope::span;
use crate::wit::{Origin, Piece};

/// Standard, padded base64.
pub struct Base64<'a> {
    pub text: Cow<'a, str>,
    /// Where the request holds exactly this text.
    start: Option<usize>,
    /// It had to be put right.
    pub was_repaired: bool,
}

impl<'a> Base64<'a> {
    /// Also reads base64 that is wrapped, unpadded or URL-safe.
    pub fn read(text: Cow<'a, str>, start: Option<usize>) -> Option<Self> {
        if STANDARD.check(text.as_bytes()).is_ok() {
            return Some(Self {
                text,
                start,
                was_repaired: false,
            });
        }
        let mut bytes = text.trim_end().trim_end_matches('=').as_bytes().to_vec();
        for byte in &mut bytes {
            *byte = match *byte {
                b'-' => b'+',
                b'_' => b'/',
                other => other,
            };
        }
        let bytes = base64_simd::forgiving_decode_inplace(&mut bytes).ok()?;
        Some(Self::of_bytes(bytes))
    }

    fn of_bytes(bytes: &[u8]) -> Self {
        Self {
            text: STANDARD.encode_to_string(bytes).into(),
            start: None,
            was_repaired: true,
        }
    }

    pub fn into_owned(self) -> Base64<'static> {
        Base64 {
            text: self.text.into_owned().into(),
            start: self.start,
            was_repaired: self.was_repaired,
        }
    }

    pub fn origin(&self) -> Origin {
        match self.start {
            Some(start) => Origin::Span(span(start..start + self.text.len())),
            None => Origin::Base64(self.text.to_string()),
        }
    }

    pub fn piece(&self) -> Piece {
        match self.start {
            Some(start) => Piece::Span(span(start..start + self.text.len())),
            None => Piece::Text(self.text.to_string()),
        }
    }
}

/// The contents of an image part: a data URL or bare base64.
pub struct Payload<'a> {
    /// Such as `data:image/png;base64,`, or empty.
    pub prefix: String,
    pub base64: Base64<'a>,
}

impl<'a> Payload<'a> {
    /// `start` is where the request holds `text`, if it is borrowed.
    pub fn read(text: Cow<'a, str>, start: usize) -> Option<Self> {
        let mut length = 0;
        // A caller that adds a prefix to a data URL leaves two.
        while is_data_url(&text[length..]) {
            length += text[length..].find(',')? + 1;
        }
        let prefix = text[..length].to_owned();
        let base64 = if length > 0 && !prefix.to_ascii_lowercase().contains("base64") {
            let bytes: Cow<[u8]> = percent_encoding::percent_decode_str(&text[length..]).into();
            Base64::read(text[length..].to_owned().into(), None)
                .unwrap_or_else(|| Base64::of_bytes(&bytes))
        } else {
            match text {
                Cow::Borrowed(text) => Base64::read(text[length..].into(), Some(start + length))?,
                Cow::Owned(mut text) => Base64::read(text.split_off(length).into(), None)?,
            }
        };
        Some(Self { prefix, base64 })
    }
}

pub fn is_data_url(text: &str) -> bool {
    let scheme = text.trim_ascii_start().get(..5);
    scheme.is_some_and(|scheme| scheme.eq_ignore_ascii_case("data:"))
}

/// Whether `text` names an image that is somewhere else.
pub fn is_address(text: &str) -> bool {
    let is_scheme = |byte: &u8| byte.is_ascii_alphanumeric() || b"+.-".contains(byte);
    let length = text.bytes().take(32).take_while(is_scheme).count();
    text.as_bytes().get(length) == Some(&b':') && !is_data_url(text)
}
