//! Turns rows of packed indices into pixels.

use super::Model;

pub struct Palette {
    bits: usize,
    entries: Vec<[u8; 4]>,
    /// The narrowest that holds every entry: a grey scan costs a third of a colour one.
    model: Model,
    /// For each byte of a row, the samples of the pixels in it, at a fixed spacing.
    by_byte: Vec<[u8; 32]>,
}

impl Palette {
    /// `bits` is 1, 2, 4 or 8. An index past the last entry is black.
    pub fn new(bits: usize, entries: impl Iterator<Item = [u8; 4]>) -> Self {
        let entries: Vec<_> = entries
            .chain(std::iter::repeat([0, 0, 0, u8::MAX]))
            .take(1 << bits)
            .collect();
        let model = match () {
            () if entries.iter().any(|entry| entry[3] != u8::MAX) => Model::Rgba,
            () if entries.iter().all(|&[r, g, b, _]| r == g && g == b) => Model::Grey,
            () => Model::Rgb,
        };
        let channels = model.channels();
        let samples_of = |byte: usize| {
            let mut samples = [0; 32];
            for (pixel, shift) in samples
                .chunks_exact_mut(channels)
                .zip((0..8).step_by(bits).rev())
            {
                pixel.copy_from_slice(&entries[byte >> shift & ((1 << bits) - 1)][..channels]);
            }
            samples
        };
        Self {
            bits,
            model,
            by_byte: (0..256).map(samples_of).collect(),
            entries,
        }
    }

    /// Black to white in even steps, of which one may be clear.
    pub fn greys(bits: usize, clear: Option<u8>) -> Self {
        let max = u8::MAX >> (8 - bits);
        Self::new(
            bits,
            (0..=max).map(|step| {
                let grey = step * (u8::MAX / max);
                [
                    grey,
                    grey,
                    grey,
                    if Some(step) == clear { 0 } else { u8::MAX },
                ]
            }),
        )
    }

    pub fn model(&self) -> Model {
        self.model
    }

    pub fn entry(&self, index: u8) -> [u8; 4] {
        self.entries[usize::from(index)]
    }

    /// Appends the `width` pixels of `row` to `out`.
    pub fn look_up(&self, row: &[u8], width: usize, out: &mut Vec<u8>) {
        let (start, step) = (out.len(), 8 / self.bits * self.model.channels());
        out.resize(start + row.len() * step + 32, 0);
        // Each copy is of a fixed size, and the next overwrites what is too much.
        for (index, &byte) in row.iter().enumerate() {
            out[start + index * step..][..32].copy_from_slice(&self.by_byte[usize::from(byte)]);
        }
        out.truncate(start + width * self.model.channels());
    }
}
