//! Writes a baseline JPEG.
//!
//! The library gives the standard tables and writes the markers. The blocks are coded here, since
//! its quantiser and its bit writer take twice as long in WebAssembly.

mod entropy;
mod fdct;

use libjpeg_turbo_rs::encode::{marker_writer as markers, tables};

use crate::pixels::Bitmap;
use entropy::{Codes, Writer};
use fdct::Quantiser;

/// How luma, or chroma, is coded.
struct Tables {
    quantiser: Quantiser,
    codes: Codes,
}

/// `planes` are grey, or Y, Cb and Cr with the chroma at full or half size.
pub fn encode(planes: &[Bitmap], quality: u8) -> Vec<u8> {
    let size = planes[0].size;
    let side =
        |side: u32| u16::try_from(side).expect("no profile allows a side longer than JPEG's");
    // Luma blocks along each side of a unit.
    let sampling = 1 + u8::from(planes.iter().any(|plane| plane.size != size));

    let mut bytes = Vec::with_capacity(planes[0].data.len() / 4 + 1024);
    markers::write_soi(&mut bytes);
    markers::write_app0_jfif(&mut bytes);
    let tables: Vec<_> = (0..planes.len().min(2) as u8)
        .map(|id| Tables::declare(id, quality, &mut bytes))
        .collect();
    let frame = [(1, sampling, sampling, 0), (2, 1, 1, 1), (3, 1, 1, 1)];
    markers::write_sof0(
        &mut bytes,
        side(size.width),
        side(size.height),
        &frame[..planes.len()],
    );
    markers::write_sos(
        &mut bytes,
        &[(1, 0, 0), (2, 1, 1), (3, 1, 1)][..planes.len()],
    );

    let unit = 8 * usize::from(sampling);
    let (across, down) = (
        (size.width as usize).div_ceil(unit),
        (size.height as usize).div_ceil(unit),
    );
    let mut strips: Vec<_> = (planes.iter().zip([unit, 8, 8]).zip([0, 1, 1]))
        .map(|((plane, unit), id)| Strip {
            plane,
            tables: &tables[id],
            unit,
            stride: across * unit,
            samples: vec![0; across * unit * unit],
            last_dc: 0,
        })
        .collect();
    let mut writer = Writer::new(bytes);
    for row in 0..down {
        strips.iter_mut().for_each(|strip| strip.load(row));
        for column in 0..across {
            strips
                .iter_mut()
                .for_each(|strip| strip.write(column, &mut writer));
        }
    }
    let mut bytes = writer.finish();
    markers::write_eoi(&mut bytes);
    bytes
}

/// A plane's part of one row of units.
struct Strip<'a> {
    plane: &'a Bitmap,
    tables: &'a Tables,
    /// Samples along each side of a unit.
    unit: usize,
    stride: usize,
    samples: Vec<u8>,
    last_dc: i16,
}

impl Strip<'_> {
    /// Past the plane, its edges repeat.
    fn load(&mut self, row: usize) {
        let (width, last) = (self.plane.stride(), self.plane.size.height as usize - 1);
        for (y, samples) in (row * self.unit..).zip(self.samples.chunks_exact_mut(self.stride)) {
            let row = &self.plane.data[y.min(last) * width..][..width];
            samples[..width].copy_from_slice(row);
            samples[width..].fill(row[width - 1]);
        }
    }

    fn write(&mut self, column: usize, writer: &mut Writer) {
        let Tables { quantiser, codes } = self.tables;
        for index in 0..self.unit * self.unit / 64 {
            let corner = column * self.unit + index % 2 * 8 + index / 2 * 8 * self.stride;
            let block = quantiser.block(&self.samples[corner..], self.stride);
            writer.write(&block, &mut self.last_dc, codes);
        }
    }
}

impl Tables {
    /// The standard ones, for luma if `id` is 0. They are also written to `bytes`.
    fn declare(id: u8, quality: u8, bytes: &mut Vec<u8>) -> Self {
        use tables::*;
        let (steps, dc, ac) = match id {
            0 => (
                &STD_LUMINANCE_QUANT_TABLE,
                (&DC_LUMINANCE_BITS, &DC_LUMINANCE_VALUES[..]),
                (&AC_LUMINANCE_BITS, &AC_LUMINANCE_VALUES[..]),
            ),
            _ => (
                &STD_CHROMINANCE_QUANT_TABLE,
                (&DC_CHROMINANCE_BITS, &DC_CHROMINANCE_VALUES[..]),
                (&AC_CHROMINANCE_BITS, &AC_CHROMINANCE_VALUES[..]),
            ),
        };
        let steps = quality_scale_quant_table(steps, quality);
        markers::write_dqt(bytes, id, &steps);
        markers::write_dht(bytes, 0, id, dc.0, dc.1);
        markers::write_dht(bytes, 1, id, ac.0, ac.1);
        Self {
            quantiser: Quantiser::new(&steps),
            codes: Codes::new(dc, ac),
        }
    }
}

#[cfg(test)]
mod tests {
    use libjpeg_turbo_rs::{Subsampling, compress_raw, decompress_raw};

    use super::*;
    use crate::geometry::size;
    use crate::pixels::{Layout, ycc};

    /// The mean squared error of each plane, as the library decodes them.
    fn errors(jpeg: &[u8], planes: &[Bitmap]) -> Vec<f64> {
        let decoded = decompress_raw(jpeg).unwrap();
        let each = planes.iter().zip(decoded.planes).zip(decoded.plane_widths);
        each.map(|((plane, decoded), stride)| {
            let rows = plane.rows().zip(decoded.chunks(stride));
            let pairs = rows.flat_map(|(row, decoded)| row.iter().zip(decoded));
            let sum: f64 = pairs.map(|(a, b)| f64::from(a.abs_diff(*b)).powi(2)).sum();
            sum / plane.data.len() as f64
        })
        .collect()
    }

    #[test]
    fn pictures_are_as_true_and_as_small_as_the_librarys() {
        let mut random = fastrand::Rng::with_seed(1);
        for case in 0..90 {
            let size = size(random.u32(100..260), random.u32(100..140));
            // From long runs of zeros to the largest coefficients that there are.
            let (ripple, noise) = [(6, 0), (0, 20), (200, 25), (0, 255), (0, 0)][case % 5];
            let mut plane = || {
                let sample = |at: u32| {
                    let (x, y) = (at % size.width, at / size.width);
                    let slope = if ripple == 200 { 28 } else { (x + y) / 3 };
                    (slope + (x + y) % 2 * ripple + random.u32(..=noise)) as u8
                };
                let data = (0..size.width * size.height).map(sample).collect();
                Bitmap {
                    size,
                    layout: Layout::Grey,
                    data,
                }
            };
            let (planes, subsampling) = match case % 3 {
                0 => (vec![plane()], Subsampling::S444),
                1 => (vec![plane(), plane(), plane()], Subsampling::S444),
                _ => (
                    vec![plane(), ycc::halved(&plane()), ycc::halved(&plane())],
                    Subsampling::S420,
                ),
            };
            let quality = random.u8(50..=90);
            let data: Vec<_> = planes.iter().map(|plane| &plane.data[..]).collect();
            let widths: Vec<_> = planes.iter().map(Bitmap::stride).collect();
            let heights: Vec<_> = planes.iter().map(|plane| plane.rows().len()).collect();
            let theirs = compress_raw(
                &data,
                &widths,
                &heights,
                widths[0],
                heights[0],
                quality,
                subsampling,
            )
            .unwrap();
            let ours = encode(&planes, quality);

            assert!(ours.len() < theirs.len() * 11 / 10, "case {case}");
            for (ours, theirs) in errors(&ours, &planes)
                .into_iter()
                .zip(errors(&theirs, &planes))
            {
                assert!(
                    ours < theirs * 1.02 + 0.3,
                    "case {case}: {ours} against {theirs}"
                );
            }
        }
    }
}
