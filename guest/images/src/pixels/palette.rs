//! Turns rows of packed indices into pixels.

use super::Model;
use crate::lanes::padded;

/// The bytes that are looked up between two checks of the bounds.
const BATCH: usize = 16;

pub struct Palette {
    bits: usize,
    entries: Vec<[u8; 4]>,
    /// The narrowest that holds every entry: a grey scan costs a third of a colour one.
    model: Model,
    /// For each byte of a row, the samples of the pixels in it, at a fixed spacing.
    by_byte: Box<[[u8; 32]; 256]>,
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
            by_byte: Box::new(std::array::from_fn(samples_of)),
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
        out.resize(start + row.len().next_multiple_of(BATCH) * step + 32, 0);
        match step {
            1 => self.copy::<1, 1>(row, &mut out[start..]),
            2 => self.copy::<2, 2>(row, &mut out[start..]),
            3 => self.copy::<3, 4>(row, &mut out[start..]),
            4 => self.copy::<4, 4>(row, &mut out[start..]),
            6 => self.copy::<6, 8>(row, &mut out[start..]),
            8 => self.copy::<8, 8>(row, &mut out[start..]),
            12 => self.copy::<12, 16>(row, &mut out[start..]),
            16 => self.copy::<16, 16>(row, &mut out[start..]),
            24 => self.copy::<24, 32>(row, &mut out[start..]),
            _ => self.copy::<32, 32>(row, &mut out[start..]),
        }
        out.truncate(start + width * self.model.channels());
    }

    /// Each byte gives `STEP` samples. A copy is of a whole word, and the next overwrites what is
    /// too much.
    fn copy<const STEP: usize, const WORD: usize>(&self, row: &[u8], out: &mut [u8]) {
        let mut copy = |batch: usize, bytes: &[u8; BATCH]| {
            let out = &mut out[batch * BATCH * STEP..][..(BATCH - 1) * STEP + WORD];
            for (index, &byte) in bytes.iter().enumerate() {
                let samples = &self.by_byte[usize::from(byte)];
                out[index * STEP..][..WORD].copy_from_slice(&samples[..WORD]);
            }
        };
        let (batches, rest) = row.as_chunks();
        batches
            .iter()
            .enumerate()
            .for_each(|(batch, bytes)| copy(batch, bytes));
        if !rest.is_empty() {
            copy(batches.len(), &padded(rest));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_depth_and_model_gives_each_index_its_entry() {
        let mut random = fastrand::Rng::with_seed(1);
        for case in 0..240 {
            let (bits, width) = (1 << (case % 4), random.usize(1..300));
            let entry = |n: u8| [[n, n, n, 255], [n, !n, 3, 255], [n, !n, 3, n]][case % 3];
            let palette = Palette::new(bits, (0..=255).map(entry));
            let row: Vec<_> = (0..(width * bits).div_ceil(8))
                .map(|_| random.u8(..))
                .collect();
            let mut out = vec![7];
            palette.look_up(&row, width, &mut out);

            let index = |at: usize| row[at * bits / 8] << (at * bits % 8) >> (8 - bits);
            let channels = [1, 3, 4][case % 3];
            let pixels = (0..width).flat_map(|at| entry(index(at)).into_iter().take(channels));
            assert_eq!(out, [7].into_iter().chain(pixels).collect::<Vec<_>>());
        }
    }
}
