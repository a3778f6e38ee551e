//! The composite that Photoshop saves beside the layers of a PSD or PSB.

mod sections;

use shared::types::{Region, Size};

use super::light::Light;
use crate::decode::{Decoder, Header, Opened};
use crate::format::Format;
use crate::note::Note;
use crate::pixels::{self, Colour, MISSING, Model, Palette, Pixels, RowFormat, Sample};
use crate::problem::{Problem, Result};
use sections::{Fields, Sections};

const BITMAP: u64 = 0;
const GREY: u64 = 1;
const INDEXED: u64 = 2;
const RGB: u64 = 3;
const CMYK: u64 = 4;
/// Its samples are grey, and the inks are kept in a private format.
const DUOTONE: u64 = 8;

const RAW: u64 = 0;
const PACK_BITS: u64 = 1;

struct Psd<'a> {
    file: Sections<'a>,
    /// The channels that are read.
    model: Model,
}

pub fn open(file: &[u8]) -> Result<Opened<'_>> {
    let file = Sections::read(file).ok_or_else(|| Problem::bad_header(Format::Psd))?;
    if !file.has_composite {
        return Err(Problem::unsupported(
            "a PSD saved without a composite (\"Maximize Compatibility\" was off)",
        ));
    }
    let with_alpha = |colours: usize| {
        Model::with_channels(
            colours + usize::from(file.has_transparency && file.channels > colours),
        )
    };
    let model = match (file.mode, file.bits) {
        (BITMAP, 1) | (INDEXED, 8) => Model::Grey,
        (GREY | DUOTONE, 8 | 16 | 32) => with_alpha(1),
        (RGB, 8 | 16 | 32) => with_alpha(3),
        (CMYK, 8 | 16) => Model::Cmyk,
        _ => return Err(Problem::unsupported("PSD in Lab or multichannel mode")),
    };
    if file.channels < model.channels() || file.mode == INDEXED && file.palette.len() < 768 {
        return Err(Problem::bad_header(Format::Psd));
    }
    let header = Header {
        // The profile of floats describes linear light, and `Light` gives sRGB.
        colour: (file.icc.filter(|_| file.bits < 32)).map(|icc| Colour::Icc(icc.to_vec())),
        ..Header::plain(file.size)
    };
    Ok(Opened::new(Psd { file, model }, header))
}

impl Decoder for Psd<'_> {
    fn held_bytes(&self, _: Region, _: Size) -> Option<u64> {
        let rows = u64::from(self.file.size.height) * self.model.channels() as u64;
        let samples = u64::from(self.file.size.width) * self.file.bits.div_ceil(8) as u64 * rows;
        // In planes and interleaved, or as indices and as their colours.
        Some(samples * if self.palette().is_some() { 5 } else { 2 })
    }

    fn decode(&self, window: Region, size: Size, notes: &mut Vec<Note>) -> Result<Pixels> {
        let (file, mut model) = (&self.file, self.model);
        let mut data = self.samples(notes)?;
        let mut sample = Sample::U8;
        match file.bits {
            32 => {
                let samples = data.as_chunks().0.iter().map(|&n| f32::from_be_bytes(n));
                let light = Light {
                    samples: samples.collect(),
                    model,
                    size: file.size,
                    is_premultiplied: false,
                };
                return Ok(light.scale(window, size, notes));
            }
            16 if matches!(model, Model::Grey | Model::Rgb) => sample = Sample::U16BigEndian,
            16 => data = data.into_iter().step_by(2).collect(),
            _ => {}
        }
        if let Some(palette) = self.palette() {
            let (indices, width) = (std::mem::take(&mut data), file.size.width as usize);
            for row in indices.chunks_exact(self.row_bytes()) {
                palette.look_up(row, width, &mut data);
            }
            model = palette.model();
        } else if model == Model::Cmyk {
            data.iter_mut().for_each(|ink| *ink = !*ink);
        } else if model.has_alpha() && data.chunks_exact(model.channels()).all(may_be_matted) {
            data.chunks_exact_mut(model.channels())
                .for_each(remove_white_matte);
        }
        let format = RowFormat { model, sample };
        Ok(pixels::scale_frame(
            &data, format, file.size, window, size, notes,
        ))
    }
}

impl Psd<'_> {
    fn row_bytes(&self) -> usize {
        (u64::from(self.file.size.width) * self.file.bits as u64).div_ceil(8) as usize
    }

    fn palette(&self) -> Option<Palette> {
        let Sections {
            palette,
            transparent_index,
            ..
        } = self.file;
        let entry = |at: usize| {
            let alpha = if transparent_index == Some(at) {
                0
            } else {
                255
            };
            [palette[at], palette[256 + at], palette[512 + at], alpha]
        };
        match self.file.mode {
            BITMAP => Some(Palette::new(1, [[255; 4], [0, 0, 0, 255]].into_iter())),
            INDEXED => Some(Palette::new(8, (0..256).map(entry))),
            _ => None,
        }
    }

    /// Interleaves the channels, which are stored one after another.
    fn samples(&self, notes: &mut Vec<Note>) -> Result<Vec<u8>> {
        let no_pixels = || Problem::no_pixels(Format::Psd);
        let (height, channels) = (self.file.size.height as usize, self.model.channels());
        let (row_bytes, sample_bytes) = (self.row_bytes(), self.file.bits.div_ceil(8));
        let mut fields = Fields(self.file.image_data);
        let wide = if self.file.is_big { 4 } else { 2 };
        let mut lengths = match fields.number(2).ok_or_else(no_pixels)? {
            RAW => None,
            PACK_BITS => {
                let table = fields.take(height.saturating_mul(self.file.channels * wide));
                Some(Fields(table.ok_or_else(no_pixels)?))
            }
            _ => return Err(Problem::unsupported("PSD with a ZIP-compressed composite")),
        };
        // A run may pass the end of its row by this much.
        let mut planes = Vec::with_capacity(row_bytes * height * channels + 128);
        let mut read_row = |planes: &mut Vec<u8>| {
            match &mut lengths {
                Some(lengths) => unpack(
                    fields.take(lengths.number(wide)? as usize)?,
                    row_bytes,
                    planes,
                )?,
                None => planes.extend(fields.take(row_bytes)?),
            }
            Some(())
        };
        let rows = (0..height * channels)
            .map_while(|_| read_row(&mut planes))
            .count();
        if rows == 0 {
            return Err(no_pixels());
        }
        notes.extend((rows < height * channels).then_some(Note::Damaged));
        planes.truncate(rows * row_bytes);
        planes.resize(row_bytes * height * channels, MISSING);
        let planes = Vec::from_iter(planes.chunks_exact(row_bytes * height));
        Ok(pixels::channels::interleave(&planes, sample_bytes))
    }
}

/// Appends one row of PackBits.
fn unpack(packed: &[u8], length: usize, out: &mut Vec<u8>) -> Option<()> {
    let (mut packed, end) = (Fields(packed), out.len() + length);
    while out.len() < end {
        match packed.number(1)? as usize {
            count @ ..128 => out.extend(packed.take(count + 1)?),
            128 => {}
            count => out.extend(std::iter::repeat_n(packed.take(1)?[0], 257 - count)),
        }
    }
    out.truncate(end);
    Some(())
}

/// ImageMagick leaves the colours straight, which shows in some that are too dark for their alpha.
fn may_be_matted(pixel: &[u8]) -> bool {
    const ROUNDING: u8 = 8;
    match pixel {
        [colours @ .., alpha @ 1..=255] => colours
            .iter()
            .all(|colour| colour.saturating_add(ROUNDING) >= !alpha),
        _ => true,
    }
}

/// The composite's colours are already blended with white, for readers that ignore transparency.
fn remove_white_matte(pixel: &mut [u8]) {
    if let [colours @ .., alpha] = pixel {
        colours
            .iter_mut()
            .for_each(|colour| *colour = colour.saturating_sub(!*alpha));
    }
    pixels::unpremultiply(pixel);
}
