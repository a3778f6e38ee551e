//! Scales rows as they arrive, so that a large source is never held whole.
//!
//! The two axes are scaled apart. Rows are combined in small bands that stay in the cache; columns
//! in large batches, because the library works out their weights anew for each call.

use bytemuck::cast;
use fast_image_resize::images::{TypedImage, TypedImageRef};
use fast_image_resize::pixels::{U8, U8x3, U8x4};
use fast_image_resize::{FilterType, PixelTrait, ResizeAlg, ResizeOptions, Resizer};
use shared::types::Size;
use wide::u8x16;

use super::{Bitmap, Layout, differ};
use crate::geometry::Area;

/// How far the filter reaches on each side, in pixels of the smaller image.
const SUPPORT: f64 = 2.0;
const BAND_BYTES: usize = 384 << 10;
const BATCH_BYTES: usize = 4 << 20;

/// A stretch of one axis, which may start and end inside a pixel.
#[derive(Clone, Copy)]
pub struct Span {
    pub start: f64,
    pub length: f64,
}

impl Span {
    fn whole(length: usize) -> Self {
        Self {
            start: 0.0,
            length: length as f64,
        }
    }

    /// The pixels that it covers, if they are `count` whole ones and so need no scaling.
    fn exactly(self, count: usize) -> Option<std::ops::Range<usize>> {
        let start = self.start as usize;
        (self.start.fract() == 0.0 && self.length == count as f64).then_some(start..start + count)
    }
}

fn convolve<P: PixelTrait>(
    from: &[u8],
    from_width: usize,
    spans: [Span; 2],
    to: &mut [u8],
    to_width: usize,
) {
    let rows = |bytes: usize, width: usize| (bytes / size_of::<P>() / width) as u32;
    let (from_height, to_height) = (rows(from.len(), from_width), rows(to.len(), to_width));
    let from = TypedImageRef::<P>::from_buffer(from_width as u32, from_height, from);
    let to = TypedImage::<P>::from_buffer(to_width as u32, to_height, to);
    let [across, down] = spans;
    // Rounding can carry a span a hair past the edge.
    let width = across.length.min(from_width as f64 - across.start);
    let height = down.length.min(f64::from(from_height) - down.start);
    let options = ResizeOptions::new()
        .resize_alg(ResizeAlg::Convolution(FilterType::CatmullRom))
        .use_alpha(false)
        .crop(across.start, down.start, width, height);
    Resizer::new()
        .resize_typed(
            &from.expect("whole rows"),
            &mut to.expect("whole rows"),
            &options,
        )
        .expect("the spans are inside the source");
}

/// Scales `span` of the rows in `from` to the rows of `to`. Channels play no part in that.
fn scale_down(from: &[u8], stride: usize, span: Span, to: &mut [u8]) {
    convolve::<U8>(from, stride, [Span::whole(stride), span], to, stride);
}

/// The same, for the bands of a screenshot, in which most columns do not change and are copied.
fn scale_band_down(band: &[u8], stride: usize, span: Span, to: &mut [u8]) {
    const TILE_BYTES: usize = 256;
    let (first, rest) = band.split_at(stride);
    let changes: Vec<_> = (0..stride)
        .step_by(TILE_BYTES)
        .map(|start| {
            let tile = start..stride.min(start + TILE_BYTES);
            rest.chunks_exact(stride)
                .any(|row| differ(&row[tile.clone()], &first[tile.clone()]))
        })
        .collect();
    if !changes.contains(&false) {
        return scale_down(band, stride, span, to);
    }
    let (mut start, mut scaled) = (0, Vec::new());
    for run in changes.chunk_by(|a, b| a == b) {
        let columns = start..stride.min(start + run.len() * TILE_BYTES);
        start = columns.end;
        let rows = to
            .chunks_exact_mut(stride)
            .map(|row| &mut row[columns.clone()]);
        if run[0] {
            scaled.resize(rows.len() * columns.len(), 0);
            let across = Span {
                start: columns.start as f64,
                length: columns.len() as f64,
            };
            convolve::<U8>(band, stride, [across, span], &mut scaled, columns.len());
            rows.zip(scaled.chunks_exact(columns.len()))
                .for_each(|(to, from)| to.copy_from_slice(from));
        } else {
            rows.for_each(|row| row.copy_from_slice(&first[columns.clone()]));
        }
    }
}

/// Scales `span` of each row in `from`, and appends the results to `to`.
fn scale_across(from: &[u8], width: usize, span: Span, to: &mut Bitmap) {
    let (channels, to_width) = (to.layout.channels(), to.size.width as usize);
    let rows = from.chunks_exact(width * channels);
    if let Some(pixels) = span.exactly(to_width) {
        return rows.for_each(|row| {
            to.data
                .extend(&row[pixels.start * channels..pixels.end * channels])
        });
    }
    let start = to.data.len();
    to.data.resize(start + rows.len() * to.stride(), 0);
    let (to, spans) = (&mut to.data[start..], [span, Span::whole(rows.len())]);
    match channels {
        3 => convolve::<U8x3>(from, width, spans, to, to_width),
        4 => convolve::<U8x4>(from, width, spans, to, to_width),
        // Four rows go through as the channels of one, which the library scales four times as fast.
        _ => {
            let woven = weave(from, width);
            let count = woven.len() / 4 / width;
            let mut scaled = vec![0; count * 4 * to_width];
            convolve::<U8x4>(
                &woven,
                width,
                [span, Span::whole(count)],
                &mut scaled,
                to_width,
            );
            unweave(&scaled, to, to_width);
        }
    }
}

fn zip_bytes([a, b, c, d]: [u8x16; 4]) -> [u8x16; 4] {
    [
        a.interleave_low(c),
        a.interleave_high(c),
        b.interleave_low(d),
        b.interleave_high(d),
    ]
}

/// Interleaves each four rows. The last row fills up the last four.
fn weave(rows: &[u8], width: usize) -> Vec<u8> {
    let mut woven = vec![0; rows.len().next_multiple_of(4 * width)];
    for (rows, woven) in rows
        .chunks(4 * width)
        .zip(woven.chunks_exact_mut(4 * width))
    {
        let rows = [0, 1, 2, 3]
            .map(|row| rows[(row * width).min(rows.len() - width)..][..width].as_chunks::<16>());
        let (blocks, rest) = woven.as_chunks_mut::<64>();
        for (x, block) in blocks.iter_mut().enumerate() {
            *block = cast(zip_bytes(zip_bytes(rows.map(|row| cast(row.0[x])))));
        }
        for (x, pixel) in rest.as_chunks_mut::<4>().0.iter_mut().enumerate() {
            *pixel = rows.map(|row| row.1[x]);
        }
    }
    woven
}

fn unweave(woven: &[u8], rows: &mut [u8], width: usize) {
    for (rows, woven) in rows
        .chunks_mut(4 * width)
        .zip(woven.chunks_exact(4 * width))
    {
        let (blocks, rest) = woven.as_chunks::<64>();
        let mut rows: Vec<_> = rows
            .chunks_exact_mut(width)
            .map(<[u8]>::as_chunks_mut::<16>)
            .collect();
        for (x, &block) in blocks.iter().enumerate() {
            // Six zips are no change at all, so four undo the two of `weave`.
            let lanes = zip_bytes(zip_bytes(zip_bytes(zip_bytes(cast(block)))));
            rows.iter_mut()
                .zip(lanes)
                .for_each(|(row, lanes)| row.0[x] = cast(lanes));
        }
        for (x, pixel) in rest.as_chunks::<4>().0.iter().enumerate() {
            rows.iter_mut()
                .zip(pixel)
                .for_each(|(row, &sample)| row.1[x] = sample);
        }
    }
}

/// Scales part of a plane that is held whole.
pub fn scale_plane(samples: &[u8], stride: usize, [across, down]: [Span; 2], size: Size) -> Bitmap {
    let mut target = empty(Layout::Grey, size);
    let height = size.height as usize;
    if let Some(rows) = down.exactly(height) {
        scale_across(
            &samples[rows.start * stride..rows.end * stride],
            stride,
            across,
            &mut target,
        );
    } else {
        let mut rows = vec![0; stride * height];
        scale_down(samples, stride, down, &mut rows);
        scale_across(&rows, stride, across, &mut target);
    }
    target
}

fn empty(layout: Layout, size: Size) -> Bitmap {
    Bitmap {
        size,
        layout,
        data: Vec::with_capacity(size.area() as usize * layout.channels()),
    }
}

pub struct Scaler {
    source: Size,
    target: Bitmap,
    /// The source rows from `first_in_band` on.
    band: Vec<u8>,
    first_in_band: usize,
    /// Rows of the target that are still as wide as the source.
    batch: Vec<u8>,
    /// How many rows of the target each of those stands for.
    copies: Vec<usize>,
    rows_done: usize,
}

impl Scaler {
    pub fn new(layout: Layout, source: Size, size: Size) -> Self {
        Self {
            source,
            target: empty(layout, size),
            band: Vec::new(),
            first_in_band: 0,
            batch: Vec::new(),
            copies: Vec::new(),
            rows_done: 0,
        }
    }

    pub fn push(&mut self, row: &[u8]) {
        if self.source == self.target.size {
            return self.target.data.extend_from_slice(row);
        }
        self.band.extend_from_slice(row);
        let ratio = f64::from(self.source.height) / f64::from(self.target.size.height);
        let reach = SUPPORT * ratio.max(1.0) + 1.0;
        let held = self.band.len() / row.len();
        let received = self.first_in_band + held;
        let is_last = received == self.source.height as usize;
        if !is_last && (self.band.len() < BAND_BYTES || (held as f64) < 6.0 * reach) {
            return;
        }
        let ready = if is_last {
            self.target.size.height as usize
        } else {
            ((received as f64 - reach) / ratio) as usize
        };

        let span = Span {
            start: self.rows_done as f64 * ratio - self.first_in_band as f64,
            length: (ready - self.rows_done) as f64 * ratio,
        };
        let start = self.batch.len();
        self.batch
            .reserve_exact((BATCH_BYTES + BAND_BYTES).saturating_sub(start));
        self.batch
            .resize(start + (ready - self.rows_done) * row.len(), 0);
        scale_band_down(&self.band, row.len(), span, &mut self.batch[start..]);
        self.drop_repeats(start, row.len());
        self.rows_done = ready;

        let still_needed = ((ready as f64 * ratio - reach) as usize).max(self.first_in_band);
        self.band
            .drain(..(still_needed - self.first_in_band) * row.len());
        self.first_in_band = still_needed;
        if is_last || self.batch.len() >= BATCH_BYTES {
            self.flush();
        }
    }

    /// Takes each row from byte `start` on out of the batch if it equals the one before.
    fn drop_repeats(&mut self, start: usize, stride: usize) {
        let mut end = start;
        for row in (start..self.batch.len()).step_by(stride) {
            match self.copies.last_mut() {
                Some(copies)
                    if !differ(&self.batch[end - stride..end], &self.batch[row..][..stride]) =>
                {
                    *copies += 1
                }
                _ => {
                    if row != end {
                        self.batch.copy_within(row..row + stride, end);
                    }
                    self.copies.push(1);
                    end += stride;
                }
            }
        }
        self.batch.truncate(end);
    }

    fn flush(&mut self) {
        let (width, stride) = (self.source.width as usize, self.target.stride());
        let start = self.target.data.len();
        scale_across(&self.batch, width, Span::whole(width), &mut self.target);
        // From the end, so that no row is overwritten before it has been moved.
        let mut end = self.rows_done * stride;
        self.target.data.resize(end, 0);
        for (index, &copies) in self.copies.iter().enumerate().rev() {
            let from = start + index * stride;
            for _ in 0..copies {
                end -= stride;
                if end != from {
                    self.target.data.copy_within(from..from + stride, end);
                }
            }
        }
        self.batch.clear();
        self.copies.clear();
    }

    pub fn finish(self) -> Bitmap {
        self.target
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::size;

    #[test]
    fn bands_batches_and_woven_rows_match_one_plain_call() {
        let mut random = fastrand::Rng::with_seed(1);
        for (from, to) in [
            (size(3001, 2003), size(1301, 1901)),
            (size(37, 41), size(90, 99)),
            (size(5, 90_000), size(1, 70)),
        ] {
            // Noise in patches, between which columns and whole rows repeat.
            let sample = |at: u64| {
                let (x, y) = (at % u64::from(from.width), at / u64::from(from.width));
                if x / 700 % 2 == 0 && y / 300 % 3 != 1 {
                    random.u8(..)
                } else {
                    x as u8
                }
            };
            let data: Vec<u8> = (0..from.area()).map(sample).collect();
            let mut expected = vec![0; to.area() as usize];
            let spans = [from.width, from.height].map(|side| Span::whole(side as usize));
            convolve::<U8>(
                &data,
                from.width as usize,
                spans,
                &mut expected,
                to.width as usize,
            );

            let mut scaler = Scaler::new(Layout::Grey, from, to);
            data.chunks(from.width as usize)
                .for_each(|row| scaler.push(row));
            let scaled = scaler.finish().data;
            assert_eq!(scaled.len(), expected.len());
            assert!(
                scaled
                    .iter()
                    .zip(&expected)
                    .all(|(a, b)| a.abs_diff(*b) <= 1),
                "{from:?}"
            );
        }
    }
}
