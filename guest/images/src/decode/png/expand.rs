//! Widens stored rows: packed bits, palettes, and the one colour that a file may call transparent.

use png::{BitDepth, ColorType};

use super::chunks::chunks;
use crate::pixels::channels::{self, OPAQUE};
use crate::pixels::{Model, Palette, RowFormat, Sample};

pub struct Expander {
    pub format: RowFormat,
    width: usize,
    rule: Rule,
    row: Vec<u8>,
}

enum Rule {
    AsStored,
    Indexed(Palette),
    /// The transparent colour, as opaque RGBA.
    KeyedRgb(u32),
    /// The bytes of the transparent pixel, in 16-bit samples.
    KeyedDeep(Vec<u8>),
}

impl Expander {
    pub fn new(file: &[u8], info: &png::Info) -> Self {
        let transparency = chunks(file)
            .find(|chunk| chunk.name == b"tRNS")
            .map(|chunk| chunk.data);
        let bits = info.bit_depth as usize;
        let sample = if info.bit_depth == BitDepth::Sixteen {
            Sample::U16BigEndian
        } else {
            Sample::U8
        };
        let channels = info.color_type.samples();
        let key = transparency.filter(|key| matches!(channels, 1 | 3) && key.len() == 2 * channels);
        let rule = match (info.color_type, key) {
            (ColorType::Indexed, _) => {
                let alphas = transparency
                    .unwrap_or_default()
                    .iter()
                    .chain(std::iter::repeat(&u8::MAX));
                let colours = info
                    .palette
                    .as_deref()
                    .unwrap_or_default()
                    .as_chunks()
                    .0
                    .iter();
                Rule::Indexed(Palette::new(
                    bits,
                    colours.zip(alphas).map(|(&[r, g, b], &a)| [r, g, b, a]),
                ))
            }
            (ColorType::Grayscale, _) if bits < 8 || bits == 8 && key.is_some() => {
                Rule::Indexed(Palette::greys(bits, key.map(|key| key[1])))
            }
            (_, Some(&[_, r, _, g, _, b])) if bits == 8 => {
                Rule::KeyedRgb(u32::from_ne_bytes([r, g, b, u8::MAX]))
            }
            (_, Some(key)) => Rule::KeyedDeep(key.to_vec()),
            (_, None) => Rule::AsStored,
        };
        let model = match &rule {
            Rule::AsStored => Model::with_channels(channels),
            Rule::Indexed(palette) => palette.model(),
            Rule::KeyedRgb(_) | Rule::KeyedDeep(_) => Model::with_channels(channels + 1),
        };
        Self {
            format: RowFormat { model, sample },
            width: info.width as usize,
            rule,
            row: Vec::new(),
        }
    }

    pub fn expand<'a>(&'a mut self, stored: &'a [u8]) -> &'a [u8] {
        self.row.clear();
        match &self.rule {
            Rule::AsStored => return stored,
            Rule::Indexed(palette) => palette.look_up(stored, self.width, &mut self.row),
            &Rule::KeyedRgb(key) => {
                channels::pick::<3, 4>(stored, [0, 1, 2, OPAQUE], &mut self.row);
                for pixel in self.row.as_chunks_mut().0 {
                    let word = u32::from_ne_bytes(*pixel);
                    *pixel = if word == key { 0 } else { word }.to_ne_bytes();
                }
            }
            Rule::KeyedDeep(key) => {
                for pixel in stored.chunks_exact(key.len()) {
                    self.row.extend_from_slice(pixel);
                    self.row.extend([if pixel == key { 0 } else { u8::MAX }; 2]);
                }
            }
        }
        &self.row
    }
}
