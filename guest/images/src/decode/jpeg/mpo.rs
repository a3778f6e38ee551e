//! Finds the further views in a multi-picture file, such as the other half of a stereo pair.

use super::segments::Segment;
use crate::decode::exif::Directory;

const ENTRIES_TAG: u16 = 0xb002;
const ENTRY_BYTES: usize = 16;
/// Panorama, stereo and multi-angle views. Previews and gain maps are of other classes.
const VIEW_CLASS: u32 = 2;

/// Where each view after the first starts in the file.
pub fn further_views(segments: &[Segment]) -> Option<Vec<usize>> {
    let (segment, block) = segments
        .iter()
        .filter(|segment| segment.marker == 0xe2)
        .find_map(|segment| Some((segment, segment.payload().strip_prefix(b"MPF\0")?)))?;
    let block_offset = segment.offset + segment.raw.len() - block.len();
    let directory = Directory::new(block);
    let (bytes, start) = directory.entry(ENTRIES_TAG)?;
    let mut views = Vec::new();
    for index in 1..bytes as usize / ENTRY_BYTES {
        let entry = (start as usize).checked_add(index * ENTRY_BYTES)?;
        if directory.number(entry, 4)? >> 16 & 0xff == VIEW_CLASS {
            views.push(block_offset.checked_add(directory.number(entry + 8, 4)? as usize)?);
        }
    }
    Some(views)
}
