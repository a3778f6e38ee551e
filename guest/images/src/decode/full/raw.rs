//! The largest preview inside a camera's raw file. The sensor's data is not developed.

use libjpeg_turbo_rs::DecodeLimits;
use memchr::memmem;
use shared::types::{Region, Size};

use super::jxl;
use crate::decode::{Decoder, Directory, Header, Opened, exif, jpeg, tiff};
use crate::format::{Format, camera};
use crate::geometry::{Area, size};
use crate::note::Note;
use crate::pixels::Pixels;
use crate::problem::{Problem, Result};

const WIDTH: u16 = 256;
const HEIGHT: u16 = 257;
const COMPRESSION: u16 = 259;
const STRIP_OFFSETS: u16 = 273;
const JPEG_OFFSET: u16 = 513;
const JPEG: u32 = 7;
const OLD_JPEG: u32 = 6;
const JPEG_XL: u32 = 52546;
/// Cameras embed up to four. The rest are chance matches in the sensor's data.
const MAX_JPEG_STARTS: usize = 256;

pub fn open(format: Format, file: &[u8]) -> Result<Opened<'_>> {
    // Canon's CR3 keeps its first directory in a box.
    let metadata = match file.get(4..8) {
        Some(b"ftyp") => memmem::find(file, b"CMT1").map(|at| &file[at + 4..]),
        _ => Some(file).filter(|file| file.starts_with(b"II") || file.starts_with(b"MM")),
    };
    let directories = metadata.map_or_else(Vec::new, |block| Directory::new(block).family());
    let preview = match format {
        Format::Dng => listed_preview(file, &directories),
        _ => largest_jpeg(file),
    };
    let Opened { header, decoder } = preview.ok_or_else(|| {
        Problem::unsupported(&format!("a {format} file with no readable preview"))
    })?;
    let orientation = metadata.map_or(header.orientation, |_| exif::orientation(metadata));
    let sensor = directories.iter().find(|it| camera::holds_sensor_data(it));
    let sensor = sensor.and_then(size_of).map(|size| orientation.turn(size));
    let header = Header {
        orientation,
        colour: header.colour,
        notes: vec![Note::Preview(sensor)],
        ..Header::plain(header.size)
    };
    Ok(Opened::new(Preview(decoder), header))
}

/// Keeps the preview's decoder from vouching for the whole file.
struct Preview<'a>(Box<dyn Decoder + 'a>);

impl Decoder for Preview<'_> {
    fn held_bytes(&self, window: Region, size: Size) -> Option<u64> {
        self.0.held_bytes(window, size)
    }

    fn decode(&self, window: Region, size: Size, notes: &mut Vec<Note>) -> Result<Pixels> {
        self.0.decode(window, size, notes)
    }
}

fn size_of(directory: &Directory) -> Option<Size> {
    Some(size(directory.entry(WIDTH)?.1, directory.entry(HEIGHT)?.1))
}

/// A DNG gives each image a directory. Masks and depth maps have kinds of their own.
fn listed_preview<'a>(file: &'a [u8], directories: &[Directory]) -> Option<Opened<'a>> {
    const GREY_RGB_OR_YCC: [u32; 3] = [1, 2, 6];
    let mut previews: Vec<_> = directories
        .iter()
        .filter(|it| {
            camera::kind_of_samples(it).is_some_and(|kind| GREY_RGB_OR_YCC.contains(&kind))
        })
        .collect();
    previews.sort_by_key(|it| size_of(it).map(Area::area));
    previews.into_iter().rev().find_map(|directory| {
        let stream = (directory
            .entry(JPEG_OFFSET)
            .or(directory.entry(STRIP_OFFSETS)))
        .filter(|&(count, _)| count == 1)
        .and_then(|(_, start)| file.get(start as usize..));
        match (directory.entry(COMPRESSION), stream) {
            (Some((_, JPEG | OLD_JPEG)), Some(stream)) => jpeg::open(stream, 0).ok(),
            (Some((_, JPEG_XL)), stream) => jxl::open(stream?, 0).ok(),
            _ => {
                let tiff = directory.as_first_page()?;
                let header = tiff::open(&tiff, 0).ok()?.header;
                Some(Opened::new(TiffPreview(tiff), header))
            }
        }
    })
}

struct TiffPreview(Vec<u8>);

impl Decoder for TiffPreview {
    fn held_bytes(&self, window: Region, size: Size) -> Option<u64> {
        let opened = tiff::open(&self.0, 0).ok()?;
        Some(opened.decoder.held_bytes(window, size)? + self.0.len() as u64)
    }

    fn decode(&self, window: Region, size: Size, notes: &mut Vec<Note>) -> Result<Pixels> {
        tiff::open(&self.0, 0)?.decoder.decode(window, size, notes)
    }
}

/// Each maker lists its previews in a private way, but all of them store plain JPEG files. Some
/// store the sensor's data as a lossless one.
fn largest_jpeg(file: &[u8]) -> Option<Opened<'_>> {
    let starts = memmem::find_iter(file, b"\xff\xd8\xff").take(MAX_JPEG_STARTS);
    let mut previews: Vec<_> = starts
        .filter_map(|start| {
            let limits = DecodeLimits::default();
            let front = libjpeg_turbo_rs::Decoder::new_header_only(&file[start..], limits).ok()?;
            let frame = front.header();
            let area = size(frame.width.into(), frame.height.into()).area();
            (!frame.is_lossless && frame.precision == 8).then_some((area, start))
        })
        .collect();
    previews.sort_unstable();
    let mut largest_first = previews.into_iter().rev();
    largest_first.find_map(|(_, start)| jpeg::open(&file[start..], 0).ok())
}
