//! Reads the sample tables of an image sequence.

use heifer_isobmff::BoxIter;
use heifer_isobmff::boxes::Property;
use shared::types::Size;

use crate::geometry::size;

/// The fields of a visual sample entry, which its boxes follow.
const ENTRY_BYTES: usize = 78;

#[derive(Clone)]
pub struct Track<'a> {
    id: u32,
    /// The track that this one is the alpha, depth or thumbnail of.
    serves: Option<u32>,
    is_alpha: bool,
    pub is_av1: bool,
    pub is_premultiplied: bool,
    pub size: Size,
    pub properties: Vec<Property>,
    /// Each frame's data, and its duration in milliseconds.
    pub samples: Vec<(&'a [u8], u32)>,
    /// Whether the file ends before its last sample.
    pub is_cut: bool,
}

impl Track<'_> {
    pub fn is_main(&self) -> bool {
        self.serves.is_none() && !self.samples.is_empty()
    }

    pub fn is_alpha_of(&self, other: &Self) -> bool {
        self.is_alpha && self.serves == Some(other.id)
    }
}

pub fn tracks(file: &[u8]) -> Vec<Track<'_>> {
    let movie = find(file, &[b"moov"]).unwrap_or_default();
    let tracks = children(movie).filter(|(kind, _)| kind == b"trak");
    tracks.filter_map(|(_, track)| read(file, track)).collect()
}

fn children(content: &[u8]) -> impl Iterator<Item = ([u8; 4], &[u8])> {
    let boxes = BoxIter::new(content).map_while(Result::ok);
    boxes.map(|child| (child.header.box_type.0, child.content))
}

fn find<'a>(content: &'a [u8], path: &[&[u8; 4]]) -> Option<&'a [u8]> {
    path.iter().try_fold(content, |content, wanted| {
        Some(children(content).find(|(kind, _)| kind == *wanted)?.1)
    })
}

fn words(content: &[u8]) -> Vec<u32> {
    let words = content.as_chunks().0.iter();
    words.map(|&word| u32::from_be_bytes(word)).collect()
}

/// The field of a track's or a medium's header that follows its two times.
fn after_times(header: &[u8]) -> Option<u32> {
    let at = if header.first() == Some(&1) { 5 } else { 3 };
    words(header).get(at).copied()
}

fn read<'a>(file: &'a [u8], track: &[u8]) -> Option<Track<'a>> {
    let table = find(track, &[b"mdia", b"minf", b"stbl"])?;
    let (codec, entry) = children(find(table, &[b"stsd"])?.get(8..)?).next()?;
    let (fields, boxes) = entry.split_at_checked(ENTRY_BYTES)?;
    let side = |at: usize| u16::from_be_bytes([fields[at], fields[at + 1]]).into();
    let reference = |kind| words(find(track, &[b"tref", kind])?).first().copied();
    let purpose = find(boxes, &[b"auxi"]);
    let ticks_a_second = after_times(find(track, &[b"mdia", b"mdhd"])?)?.max(1);
    let timing = words(find(table, &[b"stts"])?.get(8..)?);
    let durations = timing.as_chunks().0.iter().flat_map(|&[count, ticks]| {
        let milliseconds = u64::from(ticks) * 1000 / u64::from(ticks_a_second);
        std::iter::repeat_n(milliseconds as u32, count as usize)
    });
    let (samples, is_cut) = samples(file, table)?;
    matches!(&codec, b"av01" | b"hvc1" | b"hev1").then(|| Track {
        id: find(track, &[b"tkhd"]).and_then(after_times).unwrap_or(0),
        serves: reference(b"auxl").or(reference(b"thmb")),
        is_alpha: purpose.is_none_or(|urn| urn.ends_with(b":alpha\0")),
        is_av1: &codec == b"av01",
        is_premultiplied: reference(b"prem").is_some(),
        size: size(side(24), side(26)),
        properties: children(boxes)
            .filter_map(|(kind, content)| {
                Property::parse(heifer_isobmff::FourCC(kind), content).ok()
            })
            .collect(),
        samples: samples
            .into_iter()
            .zip(durations.chain(std::iter::repeat(0)))
            .collect(),
        is_cut,
    })
}

/// Samples lie back to back in chunks. Gives those that the file holds, and whether it lacks any.
fn samples<'a>(file: &'a [u8], table: &[u8]) -> Option<(Vec<&'a [u8]>, bool)> {
    let starts = match find(table, &[b"co64"]) {
        // A file in this memory has no offset that needs the upper half.
        Some(wide) => words(wide.get(8..)?)
            .into_iter()
            .skip(1)
            .step_by(2)
            .collect(),
        None => words(find(table, &[b"stco"])?.get(8..)?),
    };
    let runs = words(find(table, &[b"stsc"])?.get(8..)?);
    let runs = runs.as_chunks::<3>().0;
    let sizes = words(find(table, &[b"stsz"])?);
    let [_, common, count, ref sizes @ ..] = sizes[..] else {
        return None;
    };
    // Chunks may overlap, so the count alone could be far above what the file holds.
    let most = (count as usize).min(file.len() / 4);
    let mut samples = Vec::new();
    'chunks: for (chunk, start) in (1..).zip(starts) {
        let run = runs.partition_point(|&[first_chunk, ..]| first_chunk <= chunk);
        let mut rest = file.get(start as usize..).unwrap_or_default();
        for _ in 0..runs.get(run.checked_sub(1)?)?[1] {
            let length = sizes.get(samples.len()).copied().unwrap_or(common);
            match rest.split_off(..length as usize) {
                Some(sample) if samples.len() < most => samples.push(sample),
                _ => break 'chunks,
            }
        }
    }
    let is_cut = samples.len() < count as usize;
    Some((samples, is_cut))
}
