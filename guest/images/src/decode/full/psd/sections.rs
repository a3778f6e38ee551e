//! Finds what a Photoshop file says about its composite.

use shared::types::Size;

use crate::geometry::size;

const ICC_PROFILE: u64 = 1039;
const TRANSPARENT_INDEX: u64 = 1047;
const VERSION_INFO: u64 = 1057;

pub struct Sections<'a> {
    pub size: Size,
    pub channels: usize,
    pub bits: usize,
    pub mode: u64,
    /// PSB, whose lengths are twice as wide.
    pub is_big: bool,
    /// All the reds, then the greens, then the blues.
    pub palette: &'a [u8],
    pub transparent_index: Option<usize>,
    pub icc: Option<&'a [u8]>,
    /// Otherwise the image data is a placeholder.
    pub has_composite: bool,
    /// Whether the first extra channel is transparency and not a saved selection.
    pub has_transparency: bool,
    pub image_data: &'a [u8],
}

/// Reads big-endian fields.
pub struct Fields<'a>(pub &'a [u8]);

impl<'a> Fields<'a> {
    pub fn take(&mut self, length: usize) -> Option<&'a [u8]> {
        self.0.split_off(..length)
    }

    pub fn number(&mut self, width: usize) -> Option<u64> {
        let bytes = self.take(width)?.iter();
        Some(bytes.fold(0, |number, &byte| number << 8 | u64::from(byte)))
    }

    /// The bytes after a length that is `width` wide.
    fn block(&mut self, width: usize) -> Option<&'a [u8]> {
        let length = self.number(width)?.try_into().ok()?;
        self.take(length)
    }

    fn resource(&mut self) -> Option<(u64, &'a [u8])> {
        self.take(4)?;
        let id = self.number(2)?;
        let name = self.block(1)?;
        self.take((name.len() + 1) % 2)?;
        let data = self.block(4)?;
        self.take(data.len() % 2);
        Some((id, data))
    }
}

impl<'a> Sections<'a> {
    pub fn read(file: &'a [u8]) -> Option<Self> {
        let mut fields = Fields(file);
        let is_big = fields.take(12)?[5] == 2;
        let channels = fields.number(2)? as usize;
        let (height, width) = (fields.number(4)?, fields.number(4)?);
        let (bits, mode) = (fields.number(2)? as usize, fields.number(2)?);
        let palette = fields.block(4)?;
        let mut resources = Fields(fields.block(4)?);
        let resources: Vec<_> = std::iter::from_fn(|| resources.resource()).collect();
        let resource = |wanted| Some(resources.iter().find(|(id, _)| *id == wanted)?.1);
        let wide = if is_big { 8 } else { 4 };
        let (layers, has_merged_transparency) =
            layers(fields.block(wide)?, wide).unwrap_or((0, false));
        Some(Self {
            size: size(width as u32, height as u32),
            channels,
            bits,
            mode,
            is_big,
            palette,
            transparent_index: resource(TRANSPARENT_INDEX)
                .and_then(|data| Some(Fields(data).number(2)? as usize)),
            icc: resource(ICC_PROFILE),
            has_composite: layers == 0
                || resource(VERSION_INFO).and_then(|data| data.get(4)) != Some(&0),
            has_transparency: layers < 0 || has_merged_transparency,
            image_data: fields.0,
        })
    }
}

/// The count of layers, which is negative if the composite has transparency, and whether a tagged
/// block says that it has. Files of 16 and 32 bits keep their layers in such a block.
fn layers(section: &[u8], wide: usize) -> Option<(i16, bool)> {
    let count = |info: &[u8]| Fields(info).number(2).unwrap_or(0) as i16;
    let mut fields = Fields(section);
    let (mut layers, mut has_transparency) = (count(fields.block(wide)?), false);
    let _mask = fields.block(4);
    while let Some([b'8', b'B', _, _, key @ ..]) = fields.take(8) {
        let is_layers = matches!(key, b"Lr16" | b"Lr32" | b"Layr");
        has_transparency |= matches!(key, b"Mtrn" | b"Mt16" | b"Mt32");
        let is_wide = is_layers
            || matches!(
                key,
                b"LMsk" | b"Alph" | b"FMsk" | b"lnk2" | b"FEid" | b"FXid" | b"PxSD"
            );
        let Some(data) = fields.block(if is_wide { wide } else { 4 }) else {
            break;
        };
        if is_layers {
            layers = count(data);
        }
        fields.take(data.len().next_multiple_of(4) - data.len());
    }
    Some((layers, has_transparency))
}
