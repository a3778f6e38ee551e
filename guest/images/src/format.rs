//! Names an image's format from its first bytes.

use std::fmt;

use crate::impostor;
use crate::problem::{Problem, Result};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    Png,
    Jpeg,
    Webp,
    Gif,
    Bmp,
    Ico,
    Tiff,
    Tga,
    Pnm,
    Qoi,
}

impl Format {
    pub fn of(bytes: &[u8]) -> Result<Self> {
        Ok(match bytes {
            [] => return Err(Problem::empty()),
            [0x89, b'P', b'N', b'G', ..] => Self::Png,
            [0xff, 0xd8, 0xff, ..] => Self::Jpeg,
            [
                b'R',
                b'I',
                b'F',
                b'F',
                _,
                _,
                _,
                _,
                b'W',
                b'E',
                b'B',
                b'P',
                ..,
            ] => Self::Webp,
            [b'G', b'I', b'F', b'8', b'7' | b'9', b'a', ..] => Self::Gif,
            [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..] => Self::Tiff,
            [b'q', b'o', b'i', b'f', 0, ..] => Self::Qoi,
            _ if is_bmp(bytes) => Self::Bmp,
            _ if is_pnm(bytes) => Self::Pnm,
            _ if is_tga(bytes) => Self::Tga,
            _ if is_ico(bytes) => Self::Ico,
            _ => return Err(impostor::identify(bytes)),
        })
    }

    /// The name that programs get.
    pub fn id(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Webp => f.write_str("WebP"),
            _ => f.write_str(&self.id().to_uppercase()),
        }
    }
}

/// Text can start with "BM" too, so the size of the second header must be a small number.
fn is_bmp(bytes: &[u8]) -> bool {
    bytes.starts_with(b"BM") && matches!(bytes.get(14..18), Some([12..=124, 0, 0, 0]))
}

/// Text can start with "P1 " too, so a comment, a number or a PAM keyword must follow.
fn is_pnm(bytes: &[u8]) -> bool {
    let [b'P', kind @ b'1'..=b'7', rest @ ..] = bytes else {
        return false;
    };
    rest.first()
        .is_some_and(|&gap| gap.is_ascii_whitespace() || gap == b'#')
        && match rest.trim_ascii_start().first() {
            Some(b'#' | b'0'..=b'9') => true,
            Some(b'W' | b'H' | b'D' | b'M' | b'T') => *kind == b'7',
            _ => false,
        }
}

/// An icon or a cursor, with at least one entry.
fn is_ico(bytes: &[u8]) -> bool {
    matches!(bytes, [0, 0, 1 | 2, 0, 1..=255, 0, _, _, _, 0 | 255, ..])
}

/// TGA has no signature, so every field of its header must make sense.
fn is_tga(bytes: &[u8]) -> bool {
    let Some(header) = bytes.first_chunk::<18>() else {
        return false;
    };
    let (has_palette, kind, palette_bits, bits) = (header[1], header[2], header[7], header[16]);
    let depth_fits = match kind {
        1 | 9 => has_palette == 1 && matches!(bits, 8 | 16),
        2 | 10 => matches!(bits, 15 | 16 | 24 | 32),
        3 | 11 => matches!(bits, 8 | 16),
        _ => false,
    };
    depth_fits
        && matches!(
            (has_palette, palette_bits),
            (0, 0) | (0 | 1, 15 | 16 | 24 | 32)
        )
        && header[12..14] != [0, 0]
        && header[14..16] != [0, 0]
        && header[17] & 0xc0 == 0
}
