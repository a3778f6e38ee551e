//! The video codecs whose frames HEIF holds: HEVC for HEIC, and AV1 for AVIF.

use std::mem::MaybeUninit;
use std::ptr::NonNull;

use heifer_hevc_dec::decoder::{DecodeOptions, decode_picture};
use heifer_hevc_dec::nal::NalUnit;
use heifer_hevc_dec::params::ParameterSets;
use heifer_isobmff::boxes::HevcConfig;
use rusty_av1d::include::dav1d::headers::Dav1dSequenceHeader;
use rusty_av1d::pixel::YUVRange;
use rusty_av1d::{PixelLayout, PlanarImageComponent, Rav1dError, Settings};
use shared::types::Size;

use super::signal::Signal;
use crate::geometry::{Area, size};

/// One decoded picture: luma, and two planes of chroma unless it is grey.
pub enum Frame {
    Hevc(heifer_hevc_dec::recon::Frame),
    Av1(rusty_av1d::Picture),
}

pub enum Row<'a> {
    Narrow(&'a [u8]),
    Wide(&'a [u16]),
}

/// How a frame's samples are laid out.
#[derive(Clone, Copy, PartialEq)]
pub struct Sampling {
    /// Of luma and of chroma.
    pub bits: [u8; 2],
    /// How many pixels share a sample of chroma, across and down.
    pub chroma: Option<(u32, u32)>,
    pub is_full_range: bool,
}

impl Frame {
    pub fn size(&self) -> Size {
        match self {
            Self::Hevc(frame) => size(frame.widths[0], frame.heights[0]),
            Self::Av1(picture) => size(picture.width(), picture.height()),
        }
    }

    pub fn sampling(&self) -> Sampling {
        const CHROMA: [Option<(u32, u32)>; 4] = [None, Some((2, 2)), Some((2, 1)), Some((1, 1))];
        match self {
            Self::Hevc(frame) => Sampling {
                bits: frame.bit_depth,
                chroma: CHROMA[usize::from(frame.chroma_format & 3)],
                is_full_range: frame.full_range,
            },
            Self::Av1(picture) => Sampling {
                bits: [picture.bit_depth() as u8; 2],
                chroma: CHROMA[match picture.pixel_layout() {
                    PixelLayout::I400 => 0,
                    PixelLayout::I420 => 1,
                    PixelLayout::I422 => 2,
                    PixelLayout::I444 => 3,
                }],
                is_full_range: picture.color_range() == YUVRange::Full,
            },
        }
    }

    /// The samples of `plane`, from the start of row `y` on.
    pub fn row(&self, plane: usize, y: usize) -> Option<Row<'_>> {
        use PlanarImageComponent::{U, V, Y};
        Some(match self {
            Self::Hevc(frame) => {
                Row::Wide(frame.planes[plane].get(y * frame.widths[plane] as usize..)?)
            }
            Self::Av1(picture) => {
                let plane = [Y, U, V][plane];
                let bytes = picture
                    .plane(plane)
                    .get(y * picture.stride(plane) as usize..)?;
                match picture.bit_depth() {
                    8 => Row::Narrow(bytes),
                    _ => Row::Wide(bytemuck::try_cast_slice(bytes).ok()?),
                }
            }
        })
    }
}

/// A stream may be padded past the size that the container states, but not by much.
fn max_pixels(stated: Size) -> u64 {
    size(
        stated.width.saturating_add(256),
        stated.height.saturating_add(256),
    )
    .area()
}

pub fn hevc_frame(stream: &[u8], stated: Size) -> Option<Frame> {
    let options = DecodeOptions {
        max_pixels: max_pixels(stated),
        ..DecodeOptions::default()
    };
    decode_picture(stream, options).ok().map(Frame::Hevc)
}

pub fn hevc_signal(config: &HevcConfig) -> Option<Signal> {
    let mut sets = ParameterSets::default();
    for unit in &config.nal_units {
        sets.add(&NalUnit::parse(unit).ok()?).ok()?;
    }
    let usage = sets.sps.iter().flatten().find_map(|set| set.vui.as_ref())?;
    Some(Signal {
        primaries: usage.colour_primaries,
        transfer: usage.transfer_characteristics,
        matrix: usage.matrix_coeffs,
        is_full_range: None,
    })
}

pub struct Av1(rusty_av1d::Decoder);

impl Av1 {
    pub fn new(stated: Size) -> Option<Self> {
        let mut settings = Settings::new();
        settings.set_n_threads(1);
        settings.set_max_frame_delay(1);
        settings.set_all_layers(false);
        settings.set_frame_size_limit(max_pixels(stated).try_into().unwrap_or(u32::MAX));
        rusty_av1d::Decoder::with_settings(&settings).ok().map(Self)
    }

    /// Decodes one item or sample. Of several layers, the last is the finished picture.
    pub fn frame(&mut self, data: &[u8]) -> Option<Frame> {
        if data.is_empty() {
            return None;
        }
        let mut sent = self.0.send_data(data.into(), None, None, None);
        let mut last = None;
        loop {
            match self.0.get_picture() {
                Ok(picture) => last = Some(picture),
                Err(Rav1dError::TryAgain) if sent == Err(Rav1dError::TryAgain) => {
                    sent = self.0.send_pending_data();
                }
                Err(_) => return last.map(Frame::Av1),
            }
        }
    }
}

/// What the stream's sequence header says. The library's safe interface would decode a frame first.
pub fn av1_signal(data: &[u8]) -> Option<Signal> {
    let mut header = MaybeUninit::<Dav1dSequenceHeader>::uninit();
    let start = NonNull::from(data.first().map(|_| data)?).cast();
    // SAFETY: the header is writable, and `start` leads to `data.len()` readable bytes.
    let status = unsafe {
        rusty_av1d::dav1d_parse_sequence_header(
            NonNull::new(header.as_mut_ptr()),
            Some(start),
            data.len(),
        )
    };
    // SAFETY: on success the header has been written.
    let header = (status.0 == 0).then(|| unsafe { header.assume_init() })?;
    Some(Signal {
        primaries: header.pri as u8,
        transfer: header.trc as u8,
        matrix: header.mtrx as u8,
        is_full_range: None,
    })
}
