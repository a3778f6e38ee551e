//! HEIC and AVIF, which are one container around two codecs.

mod codec;
mod framing;
mod mosaic;
mod sequence;
mod signal;
mod still;
mod tiles;
mod track;

use heifer_isobmff::boxes::Property;
use shared::types::Size;

use crate::decode::{Header, Opened};
use crate::format::Format;
use crate::geometry::Area;
use crate::note::Note;
use crate::problem::{Problem, Result};
use framing::Framing;
use mosaic::Meaning;
use signal::Signal;

pub fn open(format: Format, file: &[u8], index: u32) -> Result<Opened<'_>> {
    let tracks = track::tracks(file);
    let Some(colour) = tracks.iter().find(|track| track.is_main()) else {
        return still::open(format, file, index);
    };
    if colour.is_av1 {
        let alpha = tracks.iter().find(|track| track.is_alpha_of(colour));
        return sequence::open(colour.clone(), alpha.cloned(), index);
    }
    let mut cover = still::open(format, file, index)
        .map_err(|_| Problem::unsupported("a HEIC sequence with no still image"))?;
    cover
        .header
        .notes
        .push(Note::CoverOfSequence(colour.samples.len()));
    Ok(cover)
}

/// What still images and sequences state in the same way.
fn describe(
    stored: Size,
    transforms: &[&Property],
    colours: &[&Property],
    signal: Signal,
) -> Result<(Header, Framing, Meaning)> {
    let framing = Framing::of(stored, transforms);
    let header = Header {
        orientation: framing.orientation,
        colour: signal.colour(colours),
        ..Header::plain(framing.crop.size())
    };
    let matrix = signal.matrix().ok_or_else(|| {
        Problem::unsupported(&format!(
            "HEIC or AVIF with colour matrix {}",
            signal.matrix
        ))
    })?;
    let meaning = Meaning {
        matrix,
        is_full_range: signal.is_full_range,
        is_alpha: false,
    };
    Ok((header, framing, meaning))
}
