//! Picks the largest image of an icon. `image` would pick the deepest, however small.

use super::{Opened, png, simple};
use crate::format::Format;
use crate::note::Note;
use crate::problem::{Problem, Result};

const HEADER_BYTES: usize = 6;
const ENTRY_BYTES: usize = 16;

pub fn open(file: &[u8]) -> Result<Opened<'_>> {
    let count = usize::from(file[4]);
    let side = |byte: u8| u32::from(byte.wrapping_sub(1)) + 1;
    let data_of = |entry: &[u8; ENTRY_BYTES]| {
        let [.., length, offset] = bytemuck::cast::<_, [u32; 4]>(*entry).map(u32::from_le);
        let data = file.get(offset as usize..)?;
        Some((
            data.get(..length as usize).unwrap_or(data),
            data.len() >= length as usize,
        ))
    };
    let entries = file[HEADER_BYTES..]
        .as_chunks::<ENTRY_BYTES>()
        .0
        .iter()
        .take(count);
    let present: Vec<_> = entries
        .filter_map(|entry| Some((entry, data_of(entry)?)))
        .collect();
    let &(entry, (data, _)) = present
        .iter()
        .max_by_key(|(entry, (_, is_whole))| (*is_whole, side(entry[0]) * side(entry[1]), entry[6]))
        .ok_or_else(|| Problem::no_pixels(Format::Ico))?;

    let mut opened = if Format::of(data).is_ok_and(|format| format == Format::Png) {
        png::open(data, 0)?
    } else {
        // An icon of this one entry. A cursor keeps its hot spot where an icon has its planes.
        let offset = ((HEADER_BYTES + ENTRY_BYTES) as u32).to_le_bytes();
        let icon = [
            &[0, 0, 1, 0, 1, 0],
            &entry[..4],
            &[0; 4],
            &entry[8..12],
            &offset,
            data,
        ];
        simple::open(Format::Ico, icon.concat().into())?
    };
    let notes = &mut opened.header.notes;
    notes.extend((present.len() > 1).then_some(Note::IconSizes(present.len())));
    notes.extend(
        (present.len() < count
            || present.len() > 1 && present.iter().any(|(_, (_, is_whole))| !is_whole))
        .then_some(Note::DamagedTail),
    );
    Ok(opened)
}
