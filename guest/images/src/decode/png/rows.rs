//! The stored rows of a PNG that is not interlaced.
//!
//! The `png` crate's own rows spend most of their time in filters that have no WebAssembly SIMD,
//! and it cannot say whether the stream ends where the pixels do.

use fdeflate::Decompressor;

use super::chunks::{Chunk, Chunks, chunks};
use super::unfilter::{BLOCK, Unfilter};

/// How far back deflate can refer.
const WINDOW_BYTES: usize = 32 << 10;
const INFLATE_BYTES: usize = 128 << 10;

/// Why there is no next row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Break {
    /// The data ends, or stops making sense, so the rows until here are right.
    Ended,
    /// A chunk fails its checksum, so none of its rows can be trusted.
    Checksum,
}

pub struct Rows<'a> {
    chunks: Chunks<'a>,
    input: &'a [u8],
    inflater: Box<Decompressor>,
    has_failed: bool,
    /// Filtered rows: `start..end` is unread, and deflate's window comes before `end`. Its last
    /// [`BLOCK`] is padding.
    buffer: Vec<u8>,
    start: usize,
    end: usize,
    row_bytes: usize,
    unfilter: Unfilter,
}

impl<'a> Rows<'a> {
    /// `verify` also checks the sum over the inflated bytes, which viewers do not.
    pub fn new(file: &'a [u8], info: &png::Info, verify: bool) -> Self {
        let row_bytes = info.raw_row_length() - 1;
        let mut inflater = Box::new(Decompressor::new());
        if !verify {
            inflater.ignore_adler32();
        }
        Self {
            chunks: chunks(file),
            input: &[],
            inflater,
            has_failed: false,
            buffer: vec![
                0;
                WINDOW_BYTES
                    + row_bytes
                    + INFLATE_BYTES.min(info.raw_bytes().saturating_add(1))
                    + BLOCK
            ],
            start: 0,
            end: 0,
            row_bytes,
            unfilter: Unfilter::new(info.bits_per_pixel().div_ceil(8), row_bytes),
        }
    }

    pub fn next_row(&mut self) -> Result<&[u8], Break> {
        while self.end - self.start <= self.row_bytes {
            self.inflate()?;
        }
        let (filter, residuals) = (self.buffer[self.start], &self.buffer[self.start + 1..]);
        self.start += 1 + self.row_bytes;
        let row = self
            .unfilter
            .next_row(filter, &residuals[..self.row_bytes + BLOCK]);
        row.ok_or(Break::Ended)
    }

    /// After the last row: whether the stream ends there, whole and with nothing after it.
    ///
    /// Strict decoders refuse anything else, and extra data could be anything, such as the rest of
    /// a picture from before it was cropped.
    pub fn ends_cleanly(mut self) -> bool {
        while self.start == self.end && self.inflate().is_ok() {}
        self.start == self.end
            && self.inflater.is_done()
            && self.input.is_empty()
            && self.chunks.all(|chunk| chunk.name != b"IDAT")
    }

    fn inflate(&mut self) -> Result<(), Break> {
        if self.has_failed || self.inflater.is_done() {
            return Err(Break::Ended);
        }
        let room = self.buffer.len() - BLOCK;
        if self.end == room {
            let keep = self.start.min(self.end - WINDOW_BYTES);
            self.buffer.copy_within(keep..room, 0);
            (self.start, self.end) = (self.start - keep, self.end - keep);
        }
        let end = self.end;
        match self
            .inflater
            .read(self.input, &mut self.buffer[..room], end, false)
        {
            Ok((read, written)) => {
                (self.input, self.end) = (&self.input[read..], end + written);
                if read == 0 && written == 0 && !self.inflater.is_done() {
                    let chunk = self.chunks.find(|chunk| chunk.name == b"IDAT");
                    let chunk = chunk
                        .filter(|_| self.input.is_empty())
                        .ok_or(Break::Ended)?;
                    self.input = Some(chunk)
                        .filter(|chunk| !Chunk::fails_checksum(chunk))
                        .ok_or(Break::Checksum)?
                        .data;
                }
            }
            Err(_) => self.has_failed = true,
        }
        Ok(())
    }
}
