//! JPEG. Ordinary files take the [`reduced`] path; the library decodes the rare kinds.

mod bits;
mod coding;
mod component;
mod huffman;
mod idct;
mod mpo;
mod reduced;
mod scan;
mod segments;
mod strict;

use std::borrow::Cow;

use libjpeg_turbo_rs::decode::marker::{JpegMetadata, MarkerReader};
use libjpeg_turbo_rs::{ColorSpace, DecodeLimits, JpegError, PixelFormat};
use shared::types::{Region, Size};

use super::{Decoder, Header, Opened, exif};
use crate::encode::{Codec, Encoded};
use crate::format::Format;
use crate::geometry::{Area, size, whole};
use crate::note::Note;
use crate::pixels::{self, Colour, Model, Pixels, Plane, PlaneModel, Planes, RowFormat, Sample};
use crate::problem::{Problem, Result};
use scan::Condition;
use segments::{END_OF_IMAGE, START_OF_SCAN, Segment, segments};

/// Each scan visits every block, however few bytes it has. Encoders write about ten.
const MAX_SCANS: usize = 256;
/// Bytes after the end that are too few to hold anything.
const MAX_PADDING: usize = 32;
pub const START: &[u8] = b"\xff\xd8";
pub const END: &[u8] = &[0xff, END_OF_IMAGE];
const JFIF: &[u8] = b"\xff\xe0\0\x10JFIF\0\x01\x01\0\0\x01\0\x01\0\0";

struct Jpeg<'a> {
    /// Ends with an end marker, which is added if the file was cut.
    file: Cow<'a, [u8]>,
    segments: Vec<Segment<'a>>,
    metadata: JpegMetadata,
    model: PlaneModel,
    size: Size,
}

pub fn open(file: &[u8], index: u32) -> Result<Opened<'_>> {
    let first = segments(file);
    let mut views = mpo::further_views(&first).unwrap_or_default();
    views.retain(|&start| {
        file.get(start..)
            .is_some_and(|view| view.starts_with(START))
    });
    let mut opened = match index
        .checked_sub(1)
        .and_then(|further| views.get(further as usize))
    {
        Some(&start) => open_view(&file[start..], segments(&file[start..])),
        None => open_view(file, first),
    }?;
    opened.header.pages += views.len() as u32;
    Ok(opened)
}

fn open_view<'a>(file: &'a [u8], segments: Vec<Segment<'a>>) -> Result<Opened<'a>> {
    let problem = |error| match error {
        JpegError::Unsupported(_) => Problem::unsupported("this kind of JPEG"),
        JpegError::LimitExceeded { .. } => {
            Problem::unsupported(&format!("a JPEG of more than {MAX_SCANS} scans"))
        }
        _ => Problem::bad_header(Format::Jpeg),
    };
    let last = segments
        .last()
        .ok_or_else(|| Problem::bad_header(Format::Jpeg))?;
    // What follows the image can be a second one or a video, each with a location of its own.
    let trailer = &file[last.offset + last.raw.len()..];
    let mut metadata = segments.iter().filter(|segment| segment.is_metadata());
    let has_location = trailer.len() > MAX_PADDING
        || metadata.any(|segment| exif::has_location(segment.payload()));
    let file = ended(file, last);

    let metadata = markers(&file).map_err(problem)?;
    let front = libjpeg_turbo_rs::Decoder::new_header_only(&file, DecodeLimits::default())
        .map_err(problem)?;
    let model = match (metadata.frame.components.len(), front.jpeg_color_space()) {
        (1, _) => PlaneModel::Grey,
        (3, ColorSpace::Rgb) => PlaneModel::Rgb,
        (3, _) => PlaneModel::Ycc,
        (4, ColorSpace::Ycck) => PlaneModel::Ycck,
        (4, _) => PlaneModel::InvertedCmyk,
        (count, _) => {
            return Err(Problem::unsupported(&format!(
                "a JPEG of {count} components"
            )));
        }
    };
    let size = size(metadata.frame.width.into(), metadata.frame.height.into());
    let header = Header {
        orientation: exif::orientation(front.exif_data()),
        colour: front.icc_profile().ok().flatten().map(Colour::Icc),
        has_location,
        ..Header::plain(size)
    };
    drop(front);
    Ok(Opened::new(
        Jpeg {
            file,
            segments,
            metadata,
            model,
            size,
        },
        header,
    ))
}

/// For a container that says what the samples mean: the `wanted` top left of each plane of a
/// `stream`, and whether all of that decoded. `None` if the stream is smaller, or has more blocks
/// than `most` needs.
pub fn stored_planes(stream: &[u8], most: Size, wanted: Size) -> Option<(Vec<Vec<u8>>, bool)> {
    let segments = segments(stream);
    let file = ended(stream, segments.last()?);
    let metadata = markers(&file).ok()?;
    let jpeg = Jpeg {
        file,
        segments,
        model: PlaneModel::Rgb,
        size: size(metadata.frame.width.into(), metadata.frame.height.into()),
        metadata,
    };
    let fits =
        |side: u32, wanted, most: u32| side >= wanted && side.div_ceil(32) <= most.div_ceil(32);
    let is_usable = jpeg.is_ordinary()
        && fits(jpeg.size.width, wanted.width, most.width)
        && fits(jpeg.size.height, wanted.height, most.height);
    let (planes, condition) = is_usable.then(|| jpeg.planes(whole(wanted), wanted))??;
    let planes = planes.into_iter().map(|plane| plane.scaled(wanted).data);
    let is_whole = matches!(condition, Condition::Tidy | Condition::Untidy);
    Some((planes.collect(), is_whole))
}

/// The library needs an end marker. The segments go on showing that a cut file had none.
fn ended<'a>(file: &'a [u8], last: &Segment) -> Cow<'a, [u8]> {
    let file = &file[..last.offset + last.raw.len()];
    match last.marker {
        END_OF_IMAGE => file.into(),
        _ => [file, END].concat().into(),
    }
}

fn markers(file: &[u8]) -> Result<JpegMetadata, JpegError> {
    let mut reader = MarkerReader::new(file);
    reader.set_scan_cap(MAX_SCANS);
    reader.read_markers()
}

impl Jpeg<'_> {
    fn is_ordinary(&self) -> bool {
        let frame = &self.metadata.frame;
        frame.precision == 8 && !frame.is_lossless && !self.metadata.is_arithmetic
    }

    fn has(&self, marker: u8) -> bool {
        self.segments.iter().any(|segment| segment.marker == marker)
    }

    fn planes(&self, window: Region, size: Size) -> Option<(Vec<Plane>, Condition)> {
        let scans: Vec<_> = (self
            .segments
            .iter()
            .filter(|segment| segment.marker == START_OF_SCAN))
        .map(|scan| &scan.raw[2 + usize::from(u16::from_be_bytes([scan.raw[2], scan.raw[3]]))..])
        .collect();
        let (planes, condition) = reduced::decode(&self.metadata, &scans, window, size)?;
        // A file of many scans can be cut between two of them.
        let has_many_scans = self.metadata.frame.is_progressive
            || self.metadata.scans[0].header.components.len() < planes.len();
        let is_cut = has_many_scans && !self.has(END_OF_IMAGE);
        Some((
            planes,
            if is_cut {
                Condition::Damaged
            } else {
                condition
            },
        ))
    }

    /// 12-bit, arithmetic-coded and lossless files.
    fn decode_with_library(
        &self,
        window: Region,
        size: Size,
        notes: &mut Vec<Note>,
    ) -> Result<Pixels, JpegError> {
        let (format, model) = match self.model {
            PlaneModel::Grey => (PixelFormat::Grayscale, Model::Grey),
            PlaneModel::Ycck | PlaneModel::InvertedCmyk => (PixelFormat::Cmyk, Model::Cmyk),
            _ => (PixelFormat::Rgb, Model::Rgb),
        };
        let decoder = libjpeg_turbo_rs::Decoder::new(&self.file)?;
        let mut image = decoder
            .with_output_format(format)
            .with_lenient(true)
            .decode_image()?;
        if model == Model::Cmyk {
            image.data.iter_mut().for_each(|ink| *ink = !*ink);
        }
        notes.extend(
            (!image.warnings.is_empty() || !self.has(END_OF_IMAGE)).then_some(Note::Damaged),
        );
        let rows = RowFormat {
            model,
            sample: Sample::U8,
        };
        Ok(pixels::scale_frame(
            &image.data,
            rows,
            self.size,
            window,
            size,
            notes,
        ))
    }
}

impl Decoder for Jpeg<'_> {
    fn decode(&self, window: Region, size: Size, notes: &mut Vec<Note>) -> Result<Pixels> {
        if !self.is_ordinary() {
            // The library's whole decoder would lengthen every first run, for files that are rare.
            if !cfg!(feature = "full") {
                return Err(Problem::needs_full_decoders(
                    "12-bit, arithmetic or lossless JPEG",
                ));
            }
            return self
                .decode_with_library(window, size, notes)
                .map_err(|error| match error {
                    JpegError::Unsupported(_) => Problem::unsupported("this kind of JPEG"),
                    _ => Problem::no_pixels(Format::Jpeg),
                });
        }
        let (planes, condition) = self
            .planes(window, size)
            .ok_or_else(|| Problem::no_pixels(Format::Jpeg))?;
        notes.extend(match condition {
            Condition::Tidy | Condition::Untidy => None,
            Condition::Cut { decoded, total } => Some(Note::MissingRows {
                decoded: decoded as u32,
                total: total as u32,
            }),
            Condition::Damaged | Condition::Lost => Some(Note::Damaged),
        });
        Ok(Pixels::Planar(Planes {
            model: self.model,
            planes,
            size,
        }))
    }

    fn held_bytes(&self, window: Region, size: Size) -> Option<u64> {
        // A scan is copied without its stuffed bytes, and so is a file that was cut.
        let copies = (1 + u64::from(matches!(self.file, Cow::Owned(_)))) * self.file.len() as u64;
        let planes = reduced::held_bytes(&self.metadata, window, size);
        (self.is_ordinary()).then_some(copies + planes + self.model.packing_bytes(size))
    }

    fn is_sound(&self) -> bool {
        self.is_ordinary()
            && matches!(self.model, PlaneModel::Grey | PlaneModel::Ycc)
            && strict::is_read_everywhere(&self.segments, &self.metadata)
            // Every block is read, however few are kept.
            && self.planes(whole(size(1, 1)), size(1, 1)).is_some_and(|(_, condition)| condition == Condition::Tidy)
    }

    fn without_metadata(&self, max_bytes: u64) -> Option<Encoded> {
        let kept = self
            .segments
            .iter()
            .filter(|segment| !segment.is_metadata());
        let parts: Vec<_> = [START, JFIF]
            .into_iter()
            .chain(kept.map(|segment| segment.raw))
            .collect();
        let bytes: u64 = parts.iter().map(|part| part.len() as u64).sum();
        // A blank block takes at most six bits, and the tables under a kilobyte.
        let may_be_blank =
            bytes <= self.size.area() * self.metadata.frame.components.len() as u64 / 80 + 1024;
        let is_blank = || {
            self.decode(whole(self.size), self.size, &mut Vec::new())
                .is_ok_and(|pixels| pixels.is_blank())
        };
        (bytes <= max_bytes && self.is_sound() && !(may_be_blank && is_blank())).then(|| Encoded {
            codec: Codec::Jpeg,
            bytes: parts.concat(),
        })
    }
}
