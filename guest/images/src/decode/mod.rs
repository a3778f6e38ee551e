//! One decoder for each format, behind one interface.

mod animation;
mod canvas;
mod exif;
#[cfg(feature = "full")]
mod full;
mod gif;
mod ico;
mod jpeg;
mod png;
mod salvage;
mod simple;
mod tiff;
mod webp;

pub use animation::Player;
pub use exif::Directory;
use shared::limits;
use shared::types::{Region, Size};

use crate::encode::Encoded;
use crate::format::Format;
use crate::geometry::{Area, Orientation, whole};
use crate::note::Note;
use crate::pixels::{Colour, Pixels};
use crate::problem::{Problem, Result};

/// What is known of a page or frame before its pixels are decoded.
pub struct Header {
    /// As stored, before `orientation` is applied.
    pub size: Size,
    pub orientation: Orientation,
    /// `None` is sRGB.
    pub colour: Option<Colour>,
    pub pages: u32,
    pub paging: Paging,
    /// Whether the decoder draws sharply at any size, so that `size` is only a scale for regions.
    pub is_vector: bool,
    /// Whether the file holds, or may hold, a record of where it was made.
    pub has_location: bool,
    pub notes: Vec<Note>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Paging {
    Pages,
    Frames,
}

impl Header {
    /// A single upright sRGB page.
    fn plain(size: Size) -> Self {
        Self {
            size,
            orientation: Orientation::default(),
            colour: None,
            pages: 1,
            paging: Paging::Pages,
            is_vector: false,
            has_location: false,
            notes: Vec::new(),
        }
    }

    pub fn upright_size(&self) -> Size {
        self.orientation.turn(self.size)
    }
}

/// A page or frame. Opening it allocates nothing in proportion to the size that it claims.
pub struct Opened<'a> {
    pub header: Header,
    pub decoder: Box<dyn Decoder + 'a>,
}

impl<'a> Opened<'a> {
    fn new(decoder: impl Decoder + 'a, header: Header) -> Self {
        Self {
            header,
            decoder: Box::new(decoder),
        }
    }

    /// For a size at which a library stops, so that one of our limits words the refusal.
    fn oversized(size: Size) -> Self {
        Self::new(Oversized(size), Header::plain(size))
    }
}

struct Oversized(Size);

impl Decoder for Oversized {
    fn decode(&self, _: Region, _: Size, _: &mut Vec<Note>) -> Result<Pixels> {
        Err(Problem::unsupported("an image of this size in this format"))
    }

    /// Two frames of 16-bit RGBA.
    fn held_bytes(&self, _: Region, _: Size) -> Option<u64> {
        Some(self.0.area().saturating_mul(16).min(u64::MAX / 2))
    }
}

pub trait Decoder {
    /// Decodes `window` and scales it to `size`, both as stored. Damage goes into `notes`, and is
    /// an error only if it leaves nothing to show.
    fn decode(&self, window: Region, size: Size, notes: &mut Vec<Note>) -> Result<Pixels>;

    /// The most that `decode` holds beside the file, a few rows and its result. `None` stands for
    /// two whole frames of RGBA.
    fn held_bytes(&self, _window: Region, _size: Size) -> Option<u64> {
        None
    }

    /// Whether every pixel decodes and is opaque, in a coding that every provider reads.
    fn is_sound(&self) -> bool {
        false
    }

    /// The file's compressed pixels and nothing else, if they are sound, take at most `_max_bytes`
    /// and are surely not blank.
    fn without_metadata(&self, _max_bytes: u64) -> Option<Encoded> {
        None
    }

    /// Starts an animation from its first frame.
    fn play(&self) -> Option<Player<'_>> {
        None
    }
}

/// Opens `page`, counted from 1.
pub fn open(format: Format, bytes: &[u8], page: u32) -> Result<Opened<'_>> {
    let index = page.saturating_sub(1);
    // A download that reserved its space ends in zeros until it is done. These formats never do.
    let bytes = match format {
        Format::Png | Format::Jpeg => {
            &bytes[..bytes
                .iter()
                .rposition(|&byte| byte != 0)
                .map_or(0, |last| last + 1)]
        }
        _ => bytes,
    };
    let opened = match format {
        Format::Png => png::open(bytes, index),
        Format::Jpeg => jpeg::open(bytes, index),
        Format::Webp => webp::open(bytes, index),
        Format::Gif => gif::open(bytes, index),
        Format::Tiff => tiff::open(bytes, index),
        Format::Ico => ico::open(bytes),
        Format::Bmp | Format::Tga | Format::Pnm | Format::Qoi => simple::open(format, bytes.into()),
        #[cfg(feature = "full")]
        _ => full::open(format, bytes, index),
        #[cfg(not(feature = "full"))]
        _ => Err(Problem::needs_full_decoders(format)),
    }?;
    let header = &opened.header;
    if header.size.area() == 0 {
        return Err(Problem::corrupt(format, "its width or height is 0"));
    }
    if header.pages > limits::PAGES {
        let limit = limits::PAGES as usize;
        return Err(Problem::too_complex(limit, "pages or frames"));
    }
    if !(1..=header.pages).contains(&page) {
        return Err(Problem::no_such_page(page, header.pages));
    }
    Ok(opened)
}

/// [`Decoder::is_sound`], for a decoder that has no quicker way to tell.
fn decodes_whole_and_opaque(decoder: &dyn Decoder, size: Size) -> bool {
    let mut notes = Vec::new();
    let is_opaque = decoder
        .decode(whole(size), size, &mut notes)
        .is_ok_and(|pixels| pixels.is_opaque());
    is_opaque && notes.is_empty()
}
