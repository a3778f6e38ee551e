//! Tells a camera's raw file from the TIFF that it is dressed as.

use super::Format;
use crate::decode::Directory;

const DNG_VERSION: u16 = 50706;
const PHOTOMETRIC_INTERPRETATION: u16 = 262;
const COLOUR_FILTER_ARRAY: u32 = 32803;
const LINEAR_RAW: u32 = 34892;

/// The format of a file that starts as a TIFF does.
pub fn kind_of_tiff(bytes: &[u8]) -> Format {
    let first = Directory::new(bytes);
    if first.entry(DNG_VERSION).is_some() {
        Format::Dng
    } else if bytes.get(8..11) == Some(b"CR\x02") || first.family().iter().any(holds_sensor_data) {
        Format::Raw
    } else {
        Format::Tiff
    }
}

pub fn kind_of_samples(directory: &Directory) -> Option<u32> {
    Some(directory.entry(PHOTOMETRIC_INTERPRETATION)?.1)
}

pub fn holds_sensor_data(directory: &Directory) -> bool {
    matches!(
        kind_of_samples(directory),
        Some(COLOUR_FILTER_ARRAY | LINEAR_RAW)
    )
}

/// Olympus, Panasonic, Fujifilm and Canon's CR3.
pub fn has_raw_signature(bytes: &[u8]) -> bool {
    let starts: [&[u8]; 5] = [
        b"IIRO\x08\0",
        b"IIRS\x08\0",
        b"MMOR\0\0",
        b"IIU\0",
        b"FUJIFILMCCD-RAW",
    ];
    starts.iter().any(|start| bytes.starts_with(start)) || bytes.get(4..12) == Some(b"ftypcrx ")
}
