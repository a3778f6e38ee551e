//! Walks a PNG's chunks without decoding them.

pub const SIGNATURE_BYTES: usize = 8;
/// The length, the name and the checksum.
const FRAMING_BYTES: usize = 12;

pub struct Chunk<'a> {
    pub name: &'a [u8],
    pub data: &'a [u8],
    /// The chunk with its framing.
    pub raw: &'a [u8],
}

/// The complete chunks, up to and including `IEND`.
pub fn chunks(file: &[u8]) -> impl Iterator<Item = Chunk<'_>> {
    let mut rest = file.get(SIGNATURE_BYTES..).unwrap_or_default();
    std::iter::from_fn(move || {
        let length = u32::from_be_bytes(*rest.first_chunk()?) as usize;
        let (raw, after) = rest.split_at_checked(length.checked_add(FRAMING_BYTES)?)?;
        let name = &raw[4..8];
        rest = if name == b"IEND" { &[] } else { after };
        Some(Chunk {
            name,
            data: &raw[8..][..length],
            raw,
        })
    })
}
