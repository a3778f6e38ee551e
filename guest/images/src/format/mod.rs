//! Names an image's format from its first bytes.

pub mod camera;
mod svg;

use std::fmt;

use memchr::memmem;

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
    Svg,
    Pdf,
    Heic,
    Avif,
    Jxl,
    Psd,
    Dng,
    /// A camera maker's own raw format.
    Raw,
    Hdr,
    Exr,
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
            [b'I', b'I', 42, 0, ..] | [b'M', b'M', 0, 42, ..] => camera::kind_of_tiff(bytes),
            [b'I', b'I', 43, 0, ..] | [b'M', b'M', 0, 43, ..] => Self::Tiff,
            [b'q', b'o', b'i', b'f', 0, ..] => Self::Qoi,
            [0xff, 0x0a, ..] | [0, 0, 0, 12, b'J', b'X', b'L', b' ', ..] => Self::Jxl,
            [b'8', b'B', b'P', b'S', 0, 1 | 2, ..] => Self::Psd,
            [0x76, 0x2f, 0x31, 0x01, ..] => Self::Exr,
            _ if bytes.starts_with(b"#?RADIANCE") || bytes.starts_with(b"#?RGBE") => Self::Hdr,
            _ if camera::has_raw_signature(bytes) => Self::Raw,
            _ if let Some(format) = kind_of_heif(bytes) => format,
            _ if is_bmp(bytes) => Self::Bmp,
            _ if is_pnm(bytes) => Self::Pnm,
            _ if is_tga(bytes) => Self::Tga,
            _ if is_ico(bytes) => Self::Ico,
            _ if svg::is_svg(bytes) => Self::Svg,
            _ if is_pdf(bytes) => Self::Pdf,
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
            Self::Jxl => f.write_str("JPEG XL"),
            Self::Raw => f.write_str("camera raw"),
            _ => f.write_str(&self.id().to_uppercase()),
        }
    }
}

/// By the brands of an ISO media file. Videos have none of these.
fn kind_of_heif(bytes: &[u8]) -> Option<Format> {
    let (length, rest) = bytes.split_first_chunk()?;
    let brands = rest.strip_prefix(b"ftyp")?.as_chunks::<4>().0.iter();
    let brands = brands.take((u32::from_be_bytes(*length) as usize / 4).saturating_sub(2));
    let named = brands.clone().find_map(|brand| match brand {
        b"avif" | b"avis" => Some(Format::Avif),
        b"heic" | b"heix" | b"heim" | b"heis" | b"hevc" | b"hevx" => Some(Format::Heic),
        _ => None,
    });
    let is_heif = brands
        .clone()
        .any(|brand| matches!(brand, b"mif1" | b"msf1"));
    named.or(is_heif.then_some(Format::Heic))
}

/// Readers allow some bytes before the signature. Text that only mentions it lacks the ending.
fn is_pdf(bytes: &[u8]) -> bool {
    const MARGIN: usize = 1024;
    let head = &bytes[..bytes.len().min(MARGIN)];
    let tail = &bytes[bytes.len().saturating_sub(MARGIN)..];
    memmem::find(head, b"%PDF-").is_some_and(|start| {
        head[..start].trim_ascii().is_empty()
            || !head.starts_with(b"PK") && memmem::find(tail, b"startxref").is_some()
    })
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
