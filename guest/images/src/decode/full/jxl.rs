//! JPEG XL. The library applies the orientation and composites the frames.

use jxl::api::{
    AlphaMode, Event, ExtraChannel, JxlBasicInfo, JxlBitDepth, JxlColorEncoding, JxlColorProfile,
    JxlColorType, JxlDecoder, JxlDecoderOptions, JxlOutputBuffer, JxlPixelFormat, JxlPrimaries,
    JxlTransferFunction, ProfileLevel,
};
use shared::types::{Region, Size};

use super::light::Light;
use crate::decode::animation::{Animation, Frames};
use crate::decode::canvas::Canvas;
use crate::decode::{Decoder, Header, Opened, Paging};
use crate::format::Format;
use crate::geometry::{Area, size};
use crate::note::Note;
use crate::pixels::{self, Colour, MISSING, Model, Pixels, RowFormat, Sample};
use crate::problem::{Problem, Result};

/// In cd/m². Files of a high dynamic range state more.
const SDR_WHITE: f32 = 255.0;

const RGBA: RowFormat = RowFormat {
    model: Model::Rgba,
    sample: Sample::U8,
};

/// A decoder that has read the file's header.
struct Reader<'a> {
    decoder: JxlDecoder,
    rest: &'a [u8],
    info: JxlBasicInfo,
}

struct Still<'a> {
    file: &'a [u8],
    size: Size,
    format: RowFormat,
}

pub fn open(file: &[u8], index: u32) -> Result<Opened<'_>> {
    let bad_header = || Problem::bad_header(Format::Jxl);
    let mut reader = Reader::new(file, true).ok_or_else(bad_header)?;
    let (size, format) = (reader.size(), reader.natural_format());
    let mut header = Header::plain(size);
    if reader.info.animation.is_some() {
        let is_whole = reader.scan();
        header.pages = (reader.decoder.scanned_frames().len() as u32).max(1);
        header
            .notes
            .extend((!is_whole).then_some(Note::DamagedTail));
    }
    let format = if header.pages > 1 { RGBA } else { format };
    let reader = Reader::with_format(file, format).ok_or_else(bad_header)?;
    let profile = reader.decoder.output_color_profile();
    header.colour = profile.and_then(|profile| colour(profile, format));
    if header.pages == 1 {
        return Ok(Opened::new(Still { file, size, format }, header));
    }
    header.paging = Paging::Frames;
    let animation = Animation {
        format: Format::Jxl,
        size,
        index,
        rewind: Box::new(move || Some(Box::new(Reader::with_format(file, RGBA)?))),
    };
    Ok(Opened::new(animation, header))
}

fn colour(profile: &JxlColorProfile, format: RowFormat) -> Option<Colour> {
    let mut profile = profile.clone();
    if let JxlColorProfile::Simple(encoding) = &mut profile {
        let (primaries, transfer) = match encoding {
            JxlColorEncoding::RgbColorSpace {
                primaries,
                transfer_function,
                ..
            } => (&*primaries, transfer_function),
            JxlColorEncoding::GrayscaleColorSpace {
                transfer_function, ..
            } => (&JxlPrimaries::SRGB, transfer_function),
            JxlColorEncoding::XYB { .. } => return None,
        };
        let primaries = match primaries {
            JxlPrimaries::SRGB => 1,
            JxlPrimaries::P3 => 12,
            _ => 9,
        };
        let points = |transfer| {
            Some(Colour::CodePoints {
                primaries,
                transfer,
            })
        };
        match transfer {
            JxlTransferFunction::PQ => return points(16),
            JxlTransferFunction::HLG => return points(18),
            // `Light` gives the sRGB curve.
            _ if format.sample == Sample::F32 => *transfer = JxlTransferFunction::SRGB,
            _ => {}
        }
    }
    Some(Colour::Icc(profile.try_as_icc()?.into_owned()))
}

impl<'a> Reader<'a> {
    fn new(mut rest: &'a [u8], skips_pixels: bool) -> Option<Self> {
        let mut options = JxlDecoderOptions::default();
        options.scan_frames_only = skips_pixels;
        options.alpha_mode = AlphaMode::Unpremultiplied;
        options.max_profile_level = ProfileLevel::Main10;
        let mut decoder = JxlDecoder::new(options);
        decoder.process(&mut rest, None, None).ok()?;
        let info = decoder.basic_info()?.clone();
        Some(Self {
            decoder,
            rest,
            info,
        })
    }

    fn with_format(file: &'a [u8], format: RowFormat) -> Option<Self> {
        let mut reader = Self::new(file, false)?;
        let extra = reader.info.extra_channels.len();
        let color_type = match format.model {
            Model::Grey => JxlColorType::Grayscale,
            Model::GreyAlpha => JxlColorType::GrayscaleAlpha,
            Model::Rgb => JxlColorType::Rgb,
            Model::Cmyk => JxlPixelFormat::cmyk8(extra).color_type,
            _ => JxlColorType::Rgba,
        };
        let plain = match format.sample {
            Sample::U8 => JxlPixelFormat::rgb8(extra),
            Sample::F32 => JxlPixelFormat::rgb_f32(extra),
            _ => JxlPixelFormat::rgb16(extra),
        };
        let format = JxlPixelFormat {
            color_type,
            ..plain
        };
        reader.decoder.set_pixel_format(format).ok()?;
        Some(reader)
    }

    fn size(&self) -> Size {
        size(self.info.size.0 as u32, self.info.size.1 as u32)
    }

    /// The narrowest samples that lose nothing that can be seen.
    fn natural_format(&self) -> RowFormat {
        let has = |kind| self.info.extra_channels.iter().any(|it| it.ec_type == kind);
        let profile = self.decoder.output_color_profile();
        if has(ExtraChannel::Black) && profile.is_some_and(JxlColorProfile::is_cmyk) {
            return RowFormat {
                model: Model::Cmyk,
                sample: Sample::U8,
            };
        }
        let colours = profile.map_or(3, JxlColorProfile::channels);
        let is_deep = !matches!(
            self.info.bit_depth,
            JxlBitDepth::Int {
                bits_per_sample: ..=8
            }
        );
        RowFormat {
            model: Model::with_channels(colours + usize::from(has(ExtraChannel::Alpha))),
            sample: match profile.and_then(JxlColorProfile::transfer_function) {
                Some(JxlTransferFunction::Linear) => Sample::F32,
                Some(JxlTransferFunction::PQ | JxlTransferFunction::HLG) => Sample::U8,
                _ if is_deep => Sample::U16,
                _ => Sample::U8,
            },
        }
    }

    /// Passes over every frame, and says whether the file is whole.
    fn scan(&mut self) -> bool {
        loop {
            match self.decoder.process(&mut self.rest, None, None) {
                Ok(
                    Event::Complete
                    | Event::FrameComplete {
                        has_more_frames: false,
                    },
                ) => return true,
                Ok(Event::NeedMoreInput { .. }) | Err(_) => return false,
                Ok(_) => {}
            }
        }
    }

    /// Decodes the next frame into `data`, and gives its duration, unless none of it decodes.
    fn read_frame(&mut self, data: &mut [u8], notes: &mut Vec<Note>) -> Option<u32> {
        let rows = self.info.size.1;
        let stride = data.len() / rows;
        let mut buffers = [JxlOutputBuffer::new(data, rows, stride)];
        let mut next =
            |decoder: &mut JxlDecoder| decoder.process(&mut self.rest, Some(&mut buffers), None);
        if next(&mut self.decoder).ok()? != Event::FrameHeader {
            return None;
        }
        let milliseconds = self.decoder.frame_header()?.duration.unwrap_or(0.0) as u32;
        match next(&mut self.decoder).ok()? {
            Event::FrameComplete { .. } => {}
            _ if self.decoder.flush_pixels(&mut buffers, None).ok()? => notes.push(Note::Damaged),
            _ => return None,
        }
        Some(milliseconds)
    }
}

impl Frames for Reader<'_> {
    fn draw_next(&mut self, canvas: &mut Canvas, notes: &mut Vec<Note>) -> bool {
        let mut frame = vec![[0; 4]; canvas.size.area() as usize];
        self.read_frame(frame.as_flattened_mut(), notes)
            .map(|milliseconds| canvas.replace(&frame, milliseconds))
            .is_some()
    }
}

impl Decoder for Still<'_> {
    fn held_bytes(&self, _: Region, _: Size) -> Option<u64> {
        Some(2 * self.size.area() * self.format.pixel_bytes() as u64)
    }

    fn decode(&self, window: Region, size: Size, notes: &mut Vec<Note>) -> Result<Pixels> {
        let no_pixels = || Problem::no_pixels(Format::Jxl);
        let mut reader = Reader::with_format(self.file, self.format).ok_or_else(no_pixels)?;
        let source = reader.size();
        let bytes = self.format.frame_bytes(source);
        // Floats, so that samples of any type are aligned.
        let mut samples = vec![f32::from_ne_bytes([MISSING; 4]); bytes.div_ceil(4)];
        let data = &mut bytemuck::cast_slice_mut(&mut samples)[..bytes];
        reader.read_frame(data, notes).ok_or_else(no_pixels)?;
        if self.format.sample == Sample::F32 {
            // Lossy coding overshoots white, which is no highlight if the source was integers.
            if matches!(reader.info.bit_depth, JxlBitDepth::Int { .. })
                && reader.info.tone_mapping.intensity_target <= SDR_WHITE
            {
                samples
                    .iter_mut()
                    .for_each(|sample| *sample = sample.min(1.0));
            }
            let light = Light {
                samples,
                model: self.format.model,
                size: source,
                is_premultiplied: false,
            };
            return Ok(light.scale(window, size, notes));
        }
        if self.format.model == Model::Cmyk {
            data.iter_mut().for_each(|ink| *ink = !*ink);
        }
        Ok(pixels::scale_frame(
            data,
            self.format,
            source,
            window,
            size,
            notes,
        ))
    }
}
