//! Radiance HDR.

use image::codecs::hdr::HdrDecoder;
use image::{ImageDecoder, ImageError};
use shared::types::{Region, Size};

use super::light::Light;
use crate::decode::{Decoder, Header, Opened};
use crate::format::Format;
use crate::geometry::size;
use crate::note::Note;
use crate::pixels::{Model, Pixels};
use crate::problem::{Problem, Result};

struct Radiance<'a> {
    file: &'a [u8],
    size: Size,
}

pub fn open(file: &[u8]) -> Result<Opened<'_>> {
    let (width, height) = reader(file)?.dimensions();
    let size = size(width, height);
    Ok(Opened::new(Radiance { file, size }, Header::plain(size)))
}

/// Strictness would refuse the common signature `#?RGBE`.
fn reader(file: &[u8]) -> Result<HdrDecoder<&[u8]>> {
    let has_whole_header = || memchr::memmem::find(file, b"\n\n").is_some();
    HdrDecoder::new_nonstrict(file).map_err(|error| match error {
        ImageError::Unsupported(_) if has_whole_header() => {
            Problem::unsupported("HDR in XYZ or in another row order")
        }
        _ => Problem::bad_header(Format::Hdr),
    })
}

impl Decoder for Radiance<'_> {
    fn held_bytes(&self, _: Region, _: Size) -> Option<u64> {
        Some(Light::held_bytes(self.size, 3))
    }

    fn decode(&self, window: Region, size: Size, notes: &mut Vec<Note>) -> Result<Pixels> {
        let mut light = Light::unread(self.size, Model::Rgb);
        let read = reader(self.file)?.read_image(bytemuck::cast_slice_mut(&mut light.samples));
        if read.is_err() {
            light.salvage(Format::Hdr, notes)?;
        }
        Ok(light.scale(window, size, notes))
    }
}
