//! What other decoders refuse although ours copes, and so must not be passed on.

use libjpeg_turbo_rs::decode::marker::{JpegMetadata, ScanInfo};
use memchr::memmem;

use super::segments::{END_OF_IMAGE, HUFFMAN_TABLES, START_OF_SCAN, Segment};

const HUFFMAN_FRAMES: std::ops::RangeInclusive<u8> = 0xc0..=0xc2;
const QUANTISERS: u8 = 0xdb;
const RESTART_INTERVAL: u8 = 0xdd;
/// Fill bytes may stand before a marker only, and not before a stuffed byte.
const FILL_IN_DATA: &[u8] = b"\xff\xff\0";

pub fn is_read_everywhere(segments: &[Segment], jpeg: &JpegMetadata) -> bool {
    let components = jpeg.frame.components.iter();
    let samplings: Vec<_> = components
        .map(|info| (info.horizontal_sampling, info.vertical_sampling))
        .collect();
    let is_valid = |segment: &Segment| match (segment.marker, segment.payload()) {
        (END_OF_IMAGE, _) => true,
        // A length counts its own two bytes.
        _ if segment.raw.len() < 4 => false,
        (HUFFMAN_TABLES, tables) => are_valid_tables(tables).is_some(),
        (QUANTISERS, tables) => {
            tables.len() % 65 == 0 && tables.chunks(65).all(|table| table[0] < 4)
        }
        (RESTART_INTERVAL, interval) => interval.len() == 2,
        (START_OF_SCAN, scan) => {
            let has_length =
                |count: &u8| segment.raw[2..4] == [0, count.wrapping_mul(2).wrapping_add(6)];
            scan.first().is_some_and(has_length) && memmem::find(scan, FILL_IN_DATA).is_none()
        }
        (marker, frame) if HUFFMAN_FRAMES.contains(&marker) => {
            frame.len() == 6 + 3 * samplings.len()
        }
        _ => segment.is_metadata(),
    };
    matches!(
        samplings[..],
        [(1 | 2, 1 | 2)] | [(1 | 2, 1 | 2), (1, 1), (1, 1)] | [(1, 2), (1, 2), (1, 2)]
    ) && segments.iter().all(is_valid)
        && segments
            .last()
            .is_some_and(|segment| segment.marker == END_OF_IMAGE)
        && segments
            .iter()
            .filter(|segment| segment.marker == START_OF_SCAN)
            .count()
            == jpeg.scans.len()
        && jpeg
            .scans
            .iter()
            .all(|scan| is_valid_scan(scan, jpeg.frame.is_progressive))
}

fn are_valid_tables(mut tables: &[u8]) -> Option<()> {
    while let Some(([class, counts @ ..], rest)) = tables.split_first_chunk::<17>() {
        let (symbols, rest) =
            rest.split_at_checked(counts.iter().map(|&count| usize::from(count)).sum())?;
        // The code of all ones is reserved, so the codes may not fill their space.
        let space: u32 = (0..16)
            .rev()
            .zip(counts)
            .map(|(spare_bits, &count)| u32::from(count) << spare_bits)
            .sum();
        let is_valid =
            matches!(class, 0x10..=0x13) || *class < 4 && symbols.iter().all(|&bits| bits < 16);
        (is_valid && space < 1 << 16).then_some(())?;
        tables = rest;
    }
    tables.is_empty().then_some(())
}

fn is_valid_scan(scan: &ScanInfo, is_progressive: bool) -> bool {
    let header = &scan.header;
    let (first, last, high, low) = (
        header.spec_start,
        header.spec_end,
        header.succ_high,
        header.succ_low,
    );
    let has_tables = header.components.iter().all(|selector| {
        let is_defined = |tables: &[Option<_>], index: u8| {
            tables.get(usize::from(index)).is_some_and(Option::is_some)
        };
        (first > 0 || high > 0 || is_defined(&scan.dc_huffman_tables, selector.dc_table_index))
            && (last == 0 || is_defined(&scan.ac_huffman_tables, selector.ac_table_index))
    });
    has_tables
        && if is_progressive {
            (first > 0 || last == 0) && (high == 0 || high == low + 1)
        } else {
            (first, last, high, low) == (0, 63, 0, 0)
        }
}
