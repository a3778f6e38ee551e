//! Writes a PNG, quickly.
//!
//! The row filter is ours, since the library's spends as long on a flat stretch as on a busy one.

use png::ColorType;
use wide::{i8x16, u8x16};

use crate::lanes::{load, store};
use crate::pixels::paeth::{Paeth, signed, unsigned};
use crate::pixels::{Bitmap, Layout};

const PAETH_FILTER: u8 = 4;
const BLOCK: usize = 64;
/// Zeros to the left of a row.
const MARGIN: usize = 16;

pub fn encode(bitmap: &Bitmap) -> Vec<u8> {
    write(bitmap).expect("a bitmap has pixels, and a vector takes any write")
}

fn write(bitmap: &Bitmap) -> Result<Vec<u8>, png::EncodingError> {
    let (stride, is_grey) = (bitmap.stride(), bitmap.layout == Layout::Grey);
    let mut compressor = fdeflate::Compressor::new(Vec::with_capacity(bitmap.data.len() / 8))?;
    let mut row = vec![0; MARGIN + stride.next_multiple_of(BLOCK)];
    let (mut above, mut filtered) = (row.clone(), row.clone());
    filtered[MARGIN - 1] = PAETH_FILTER;
    for samples in bitmap.rows() {
        std::mem::swap(&mut row, &mut above);
        row[MARGIN..][..stride].copy_from_slice(samples);
        match is_grey {
            true => filter::<1>(&row, &above, &mut filtered[MARGIN..]),
            false => filter::<3>(&row, &above, &mut filtered[MARGIN..]),
        }
        compressor.write_data(&filtered[MARGIN - 1..MARGIN + stride])?;
    }
    let stream = compressor.finish()?;

    let mut bytes = Vec::with_capacity(stream.len() + 64);
    let mut encoder = png::Encoder::new(&mut bytes, bitmap.size.width, bitmap.size.height);
    encoder.set_color(if is_grey {
        ColorType::Grayscale
    } else {
        ColorType::Rgb
    });
    let mut writer = encoder.write_header()?;
    writer.write_chunk(png::chunk::IDAT, &stream)?;
    writer.finish()?;
    Ok(bytes)
}

/// For pixels of `N` bytes.
#[inline(never)]
fn filter<const N: usize>(row: &[u8], above: &[u8], residuals: &mut [u8]) {
    for (index, out) in residuals.as_chunks_mut::<BLOCK>().0.iter_mut().enumerate() {
        let row = &row[index * BLOCK..][..MARGIN + BLOCK];
        let above = &above[index * BLOCK..][..MARGIN + BLOCK];
        let change = |at: usize| load(row, at) ^ load(above, at);
        if change(MARGIN - N) | change(16) | change(32) | change(48) | change(64) == u8x16::ZERO {
            *out = [0; BLOCK];
            continue;
        }
        for at in [16, 32, 48, 64] {
            let paeth = Paeth::new(load(above, at), load(above, at - N));
            let predicted = paeth.corrected(signed(load(row, at - N)), i8x16::ZERO);
            store(out, at - MARGIN, load(row, at) - unsigned(predicted));
        }
    }
}

#[cfg(test)]
mod tests {
    use std::io::Cursor;

    use super::*;
    use crate::geometry::size;

    #[test]
    fn the_library_reads_back_every_pixel() {
        let mut random = fastrand::Rng::with_seed(1);
        for width in 1..200 {
            let layout = [Layout::Grey, Layout::Rgb][random.usize(..2)];
            let mut row = vec![7; width * layout.channels()];
            let mut data = Vec::new();
            for _ in 0..20 {
                let start = random.usize(..row.len());
                let changed = row[start..].iter_mut().take(random.usize(..9));
                changed.for_each(|sample| *sample = random.u8(..));
                data.extend_from_slice(&row);
            }
            let size = size(width as u32, 20);
            let bitmap = Bitmap { size, layout, data };
            let mut reader = png::Decoder::new(Cursor::new(encode(&bitmap)))
                .read_info()
                .unwrap();
            let mut decoded = vec![0; bitmap.data.len()];
            reader.next_frame(&mut decoded).unwrap();
            reader.finish().unwrap();
            assert_eq!(decoded, bitmap.data);
        }
    }
}
