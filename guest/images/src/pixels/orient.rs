//! Turns and mirrors pixels.

use bytemuck::cast;
use shared::types::Size;

use crate::geometry::Orientation;
use crate::lanes::{load, riffle};

/// Rows that are read together, so that each write is a run.
const BAND: usize = 8;

pub fn orient<const N: usize>(data: &[u8], stored: Size, orientation: Orientation) -> Vec<u8> {
    let (width, height) = (stored.width as usize, stored.height as usize);
    let mut rows: Vec<&[[u8; N]]> = data.as_chunks().0.chunks_exact(width).collect();
    if orientation.mirror_y {
        rows.reverse();
    }
    if !orientation.transpose {
        let mut out = rows.concat();
        if orientation.mirror_x {
            out.chunks_exact_mut(width).for_each(<[_]>::reverse);
        }
        return out.into_flattened();
    }
    let mut out = vec![[0; N]; width * height];
    let mut columns: Vec<_> = out.chunks_exact_mut(height).collect();
    if orientation.mirror_x {
        columns.reverse();
    }
    let (bands, rest) = rows.as_chunks::<BAND>();
    for (band, rows) in bands.iter().enumerate() {
        let done = if N == 1 { width / 16 * 16 } else { 0 };
        for (x, columns) in (0..)
            .step_by(16)
            .zip(columns[..done].as_chunks_mut::<16>().0)
        {
            let lines = rows.map(|row| load(row.as_flattened(), x));
            let runs: [[u8; BAND]; 16] = cast(riffle(riffle(riffle(lines))));
            for (column, run) in columns.iter_mut().zip(runs) {
                column[band * BAND..][..BAND]
                    .as_flattened_mut()
                    .copy_from_slice(&run);
            }
        }
        for (x, column) in (done..).zip(&mut columns[done..]) {
            column[band * BAND..][..BAND].copy_from_slice(&rows.map(|row| row[x]));
        }
    }
    for (y, row) in (bands.len() * BAND..).zip(rest) {
        (columns.iter_mut().zip(*row)).for_each(|(column, &pixel)| column[y] = pixel);
    }
    out.into_flattened()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::size;

    #[test]
    fn a_plane_turns_as_colour_pixels_do() {
        let (stored, mut random) = (size(53, 27), fastrand::Rng::with_seed(1));
        let plane: Vec<_> = (0..53 * 27).map(|_| random.u8(..)).collect();
        let tripled =
            |plane: &[u8]| -> Vec<u8> { plane.iter().flat_map(|&grey| [grey; 3]).collect() };
        for bits in 0..8 {
            let orientation = Orientation {
                transpose: bits & 1 != 0,
                mirror_x: bits & 2 != 0,
                mirror_y: bits & 4 != 0,
            };
            assert_eq!(
                tripled(&orient::<1>(&plane, stored, orientation)),
                orient::<3>(&tripled(&plane), stored, orientation)
            );
        }
    }
}
