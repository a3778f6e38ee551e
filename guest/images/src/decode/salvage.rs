//! Recovers the first part of a cut-off file from a decoder that works all or nothing.
//!
//! The file is decoded twice, continued each time with different filler. The rows on which both
//! runs agree came from the file itself.

use std::io::{self, BufRead, Read, Seek, SeekFrom};

use crate::note::Note;
use crate::pixels::MISSING;

/// A header can claim any size, so decoding filler is bounded by the bytes that are really there.
const MAX_EXPANSION: usize = 200;
const ALWAYS_AFFORDABLE: usize = 32 << 20;

/// How many frames are held at once.
pub const FRAMES: u64 = 2;

/// A whole frame's bytes.
pub struct Frame {
    pub bytes: usize,
    pub rows: usize,
}

/// Runs `decode`, which fills a buffer from a file, padded or not, and says whether that worked. If
/// it does not, salvages what it can with `fillers`. Lost rows become [`MISSING`].
pub fn decode_or_salvage(
    file: &[u8],
    frame: Frame,
    fillers: &[u8],
    notes: &mut Vec<Note>,
    mut decode: impl FnMut(Input, bool, &mut [u8]) -> bool,
) -> Option<Vec<u8>> {
    let mut pixels = vec![0; frame.bytes];
    if decode(Input::new(file), false, &mut pixels) {
        return Some(pixels);
    }
    drop(pixels);
    if frame.bytes
        > file
            .len()
            .saturating_mul(MAX_EXPANSION)
            .max(ALWAYS_AFFORDABLE)
    {
        return None;
    }
    let mut runs = fillers.iter().filter_map(|&filler| {
        let length = (file.len() + 2 * frame.bytes + 4096) as u64;
        let padded = Input {
            filler: [filler; _],
            length,
            ..Input::new(file)
        };
        let mut pixels = vec![filler; frame.bytes];
        decode(padded, true, &mut pixels).then_some(pixels)
    });
    let (mut first, second) = (runs.next()?, runs.next()?);

    // A file is stored from the top or from the bottom, so what is left is at one end.
    let stride = frame.bytes / frame.rows;
    let agree = first
        .chunks(stride)
        .zip(second.chunks(stride))
        .map(|(a, b)| a == b);
    let top = agree.clone().take_while(|&same| same).count();
    let bottom = agree.rev().take_while(|&same| same).count();
    let decoded = top.max(bottom);
    let lost = if top >= bottom {
        top * stride..frame.bytes
    } else {
        0..frame.bytes - bottom * stride
    };
    first[lost].fill(MISSING);
    notes.push(match decoded < frame.rows {
        true => Note::MissingRows {
            decoded: decoded as u32,
            total: frame.rows as u32,
        },
        false => Note::DamagedTail,
    });
    (decoded > 0).then_some(first)
}

/// A file that goes on with `filler` up to `length`. Decoders read it a pixel or a word at a time,
/// so it is one type, whose reads are inlined.
pub struct Input<'a> {
    file: &'a [u8],
    filler: [u8; 256],
    length: u64,
    position: u64,
}

impl<'a> Input<'a> {
    pub fn new(file: &'a [u8]) -> Self {
        Self {
            file,
            filler: [0; _],
            length: file.len() as u64,
            position: 0,
        }
    }

    #[inline(always)]
    fn rest(&self) -> &'a [u8] {
        &self.file[self.position.min(self.file.len() as u64) as usize..]
    }
}

impl BufRead for Input<'_> {
    #[inline(always)]
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if !self.rest().is_empty() {
            return Ok(self.rest());
        }
        let left = self.length.saturating_sub(self.position);
        Ok(&self.filler[..left.min(self.filler.len() as u64) as usize])
    }

    #[inline(always)]
    fn consume(&mut self, count: usize) {
        self.position += count as u64;
    }
}

impl Read for Input<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.fill_buf()?.read(buffer)?;
        self.consume(count);
        Ok(count)
    }

    #[inline(always)]
    fn read_exact(&mut self, buffer: &mut [u8]) -> io::Result<()> {
        let Some(bytes) = self.rest().get(..buffer.len()) else {
            // `Take` has the standard loop over `read`.
            return self.take(u64::MAX).read_exact(buffer);
        };
        buffer.copy_from_slice(bytes);
        self.consume(buffer.len());
        Ok(())
    }
}

impl Seek for Input<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
            SeekFrom::End(offset) => self.length.checked_add_signed(offset),
        }
        .ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}
