//! Decodes lossy WebP's pixels, a VP8 key frame (RFC 6386), into planes.
//!
//! No library does this with WebAssembly SIMD. The tests hold it to `image-webp`, sample for sample.

mod bits;
mod deblock;
mod header;
mod modes;
mod predict;
mod tables;
mod tokens;
mod transform;

use shared::types::Size;

use deblock::Order;
use header::Header;
use modes::{Luma, Macroblock, Mode};
use predict::Tile;
use tokens::{Neighbours, Residue, Side};

/// [`crate::pixels::MISSING`], in the range of video.
const MISSING_LUMA: u8 = 126;

pub struct Frame {
    /// Y, then Cb and Cr at half size, in whole macroblocks.
    pub planes: [Vec<u8>; 3],
    pub stride: usize,
    /// Fewer than were asked for if the data ends early. The rest are grey.
    pub decoded_rows: u32,
}

/// Decodes the first `rows` of a frame that should be of `size`.
pub fn decode(data: &[u8], size: Size, rows: u32, deblocks: bool) -> Option<Frame> {
    let header = Header::read(data).filter(|header| header.size == size)?;
    let (across, down) = (size.width.div_ceil(16) as usize, rows.div_ceil(16) as usize);
    let mut decoder = Decoder {
        header,
        luma: vec![MISSING_LUMA; across * down * 256],
        chroma: vec![128; across * down * 128],
        stride: across * 16,
        above: vec![Border::default(); across],
        orders: Vec::with_capacity(across * down),
    };
    let decoded = (0..down)
        .take_while(|&row| decoder.rebuild_row(row))
        .count();
    decoder.deblock(if deblocks { decoded } else { 0 });

    let Decoder {
        luma,
        mut chroma,
        stride,
        ..
    } = decoder;
    let red = chroma.split_off(chroma.len() / 2);
    let mut planes = [luma, chroma, red];
    for (plane, (bytes, grey)) in planes
        .iter_mut()
        .zip([(256, MISSING_LUMA), (64, 128), (64, 128)])
    {
        // The row in which the data ended is noise.
        plane[decoded * across * bytes..].fill(grey);
    }
    (decoded > 0).then(|| Frame {
        planes,
        stride,
        decoded_rows: rows.min(16 * decoded as u32),
    })
}

/// What a macroblock needs to know of the one above it, or to its left.
#[derive(Clone, Copy, Default)]
struct Border {
    modes: [Mode; 4],
    tokens: Side,
}

struct Decoder<'a> {
    header: Header<'a>,
    luma: Vec<u8>,
    /// Cb, then Cr.
    chroma: Vec<u8>,
    stride: usize,
    above: Vec<Border>,
    /// Prediction uses samples that are not filtered, so the filter runs last.
    orders: Vec<Option<Order>>,
}

impl Decoder<'_> {
    /// Says whether the data lasted.
    fn rebuild_row(&mut self, row: usize) -> bool {
        let (header, stride) = (&mut self.header, self.stride);
        let partition = row % header.partitions.len();
        let (mut left, mut residue) = (Border::default(), Residue::default());
        let (mut luma_tile, mut chroma_tiles) =
            (Tile::<16>::new(), [(); 2].map(|()| Tile::<8>::new()));
        let (luma_above, luma) = split_above(&mut self.luma, 16 * row, stride);
        let half = self.chroma.len() / 2;
        let mut chroma = <[_; 2]>::from(self.chroma.split_at_mut(half))
            .map(|plane| split_above(plane, 8 * row, stride / 2));

        for (column, above) in self.above.iter_mut().enumerate() {
            let block = Macroblock::read(header, &mut above.modes, &mut left.modes);
            let (segment, is_whole) = (
                &header.segments[block.segment],
                matches!(block.luma, Luma::Whole(_)),
            );
            let neighbours = Neighbours {
                above: &mut above.tokens,
                left: &mut left.tokens,
                gathers_dc: is_whole,
            };
            if block.has_tokens {
                residue.read(
                    &mut header.partitions[partition],
                    &header.token_odds,
                    segment,
                    neighbours,
                );
            } else {
                residue.skip(neighbours);
            }
            let Residue { blocks, present } = &mut residue;
            self.orders.push(
                segment.strengths[usize::from(!is_whole)].map(|strength| Order {
                    strength,
                    is_simple: header.has_simple_filter,
                    inner_edges: !is_whole || *present != 0,
                }),
            );

            luma_tile.enter(column, luma_above);
            match &block.luma {
                Luma::Whole(mode) => luma_tile.rebuild_whole(*mode, blocks, *present),
                Luma::Subblocks(modes) => luma_tile.rebuild_subblocks(modes, blocks, *present),
            }
            luma_tile.store(&mut luma[16 * column..], stride);
            for ((tile, (above, plane)), first) in
                chroma_tiles.iter_mut().zip(&mut chroma).zip([16, 20])
            {
                tile.enter(column, *above);
                tile.rebuild_whole(block.chroma, &mut blocks[first..], *present >> first);
                tile.store(&mut plane[8 * column..], stride / 2);
            }
        }
        !header.modes.has_overrun() && !header.partitions[partition].has_overrun()
    }

    fn deblock(&mut self, rows: usize) {
        for (row, orders) in self.orders.chunks(self.above.len()).take(rows).enumerate() {
            for (column, order) in orders.iter().enumerate() {
                let Some(order) = *order else { continue };
                deblock::macroblock::<16>(&mut self.luma, self.stride, (column, row), order);
                if !order.is_simple {
                    deblock::macroblock::<8>(
                        &mut self.chroma,
                        self.stride / 2,
                        (column, row),
                        order,
                    );
                }
            }
        }
    }
}

/// The row before `row`, if there is one, and the plane from `row` on.
fn split_above(plane: &mut [u8], row: usize, stride: usize) -> (Option<&[u8]>, &mut [u8]) {
    let (before, rest) = plane.split_at_mut(row * stride);
    (before.rchunks(stride).next(), rest)
}

#[cfg(test)]
mod tests {
    use image_webp::vp8::Vp8Decoder;

    use super::*;
    use crate::geometry::size;

    /// Any bytes are a frame, and random ones take every mode, filter and kind of token.
    fn random_frame(size: Size, random: &mut fastrand::Rng) -> Vec<u8> {
        const PARTITION: usize = 6000;
        let mut bytes = |count| -> Vec<u8> { (0..count).map(|_| random.u8(..)).collect() };
        let mut frame = ((PARTITION as u32) << 5 | 0x10).to_le_bytes()[..3].to_vec();
        frame.extend([0x9d, 0x01, 0x2a]);
        frame.extend(
            [size.width, size.height]
                .map(|side| (side as u16).to_le_bytes())
                .concat(),
        );
        let mut first = bytes(PARTITION);
        // The colour space.
        first[0] &= 0x7f;
        frame.extend(first);
        let unsplit = [&frame[..], &[0; 21]].concat();
        let count = Header::read(&unsplit).unwrap().partitions.len();
        frame.extend((PARTITION as u32).to_le_bytes()[..3].repeat(count - 1));
        for _ in 0..count {
            let mut partition = bytes(PARTITION);
            partition[0] &= 0x7f;
            frame.extend(partition);
        }
        frame
    }

    #[test]
    fn random_frames_decode_as_the_library_decodes_them() {
        let mut random = fastrand::Rng::with_seed(1);
        for case in 0..1500 {
            let size = size(random.u32(1..70), random.u32(1..70));
            let frame = random_frame(size, &mut random);
            let ours = decode(&frame, size, size.height, true).unwrap();
            let theirs = Vp8Decoder::decode_frame(&frame[..]).unwrap();
            assert_eq!(ours.decoded_rows, size.height);
            assert!(
                ours.planes == [theirs.ybuf, theirs.ubuf, theirs.vbuf],
                "case {case}"
            );
        }
    }
}
