//! Walks a PNG's chunks without decoding them.

pub const SIGNATURE_BYTES: usize = 8;

#[derive(Clone, Copy)]
pub struct Chunk<'a> {
    pub name: &'a [u8; 4],
    /// What there is of it, if the file is cut.
    pub data: &'a [u8],
    /// The chunk with its length, name and checksum, unless it is cut.
    pub raw: Option<&'a [u8]>,
}

impl Chunk<'_> {
    pub fn fails_checksum(&self) -> bool {
        let parts = self.raw.and_then(|raw| raw[4..].split_last_chunk());
        parts.is_some_and(|(covered, sum)| crc32fast::hash(covered) != u32::from_be_bytes(*sum))
    }
}

/// The chunks up to and including `IEND`.
pub fn chunks(file: &[u8]) -> Chunks<'_> {
    Chunks(file.get(SIGNATURE_BYTES..).unwrap_or_default())
}

pub struct Chunks<'a>(&'a [u8]);

impl<'a> Iterator for Chunks<'a> {
    type Item = Chunk<'a>;

    fn next(&mut self) -> Option<Chunk<'a>> {
        let (length, rest) = self.0.split_first_chunk()?;
        let (name, rest) = rest.split_first_chunk()?;
        let length = u32::from_be_bytes(*length) as usize;
        let raw = self.0.get(..length.saturating_add(12));
        self.0 = raw
            .filter(|_| name != b"IEND")
            .map_or(&[], |raw| &self.0[raw.len()..]);
        Some(Chunk {
            name,
            data: &rest[..length.min(rest.len())],
            raw,
        })
    }
}
