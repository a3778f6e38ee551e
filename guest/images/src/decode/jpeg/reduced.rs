//! Decodes an 8-bit Huffman JPEG straight into planes that are little larger than the picture.
//!
//! The library parses the markers. Its own decoder gives planes only at full size, and its reduced
//! transforms have no WebAssembly SIMD.

use std::sync::Arc;

use libjpeg_turbo_rs::common::huffman_table::{HuffmanTable, std_huffman_tables};
use libjpeg_turbo_rs::decode::marker::{JpegMetadata, ScanInfo};
use shared::types::{Region, Size};

use super::coding::{Ac, AcPass, DcFirst, DcRefinement, Sequential};
use super::component::{Component, Geometry};
use super::huffman::Table;
use super::idct::Points;
use super::scan::{Condition, Scan};
use crate::geometry::{self, Area};
use crate::pixels::Plane;

/// `scans` holds each scan's coded data. Chroma that is stored at full size stays so.
pub fn decode(
    jpeg: &JpegMetadata,
    scans: &[&[u8]],
    window: Region,
    size: Size,
) -> Option<(Vec<Plane>, Condition)> {
    let frame = &jpeg.frame;
    let mut components = Vec::new();
    for (info, geometry) in frame.components.iter().zip(geometries(jpeg)) {
        let quantisers = jpeg
            .quant_tables
            .get(usize::from(info.quant_table_index))?
            .as_ref()?;
        components.push(Component::new(
            &geometry,
            quantisers,
            window,
            points(&geometry, window, size),
        ));
    }

    let Geometry {
        source,
        max_sampling,
        ..
    } = geometries(jpeg).next()?;
    let is_only = has_one_scan(jpeg);
    if !is_only {
        components
            .iter_mut()
            .for_each(|component| component.hold(0..usize::MAX));
    }
    let units = (
        (source.width as usize).div_ceil(8 * max_sampling.0),
        (source.height as usize).div_ceil(8 * max_sampling.1),
    );
    let mut nonzero = vec![Vec::new(); components.len()];
    let mut worst = None;
    for (info, &data) in jpeg.scans.iter().zip(scans) {
        let mut members = Vec::new();
        for selector in &info.header.components {
            let mut unused = (0..components.len()).filter(|index| !members.contains(index));
            members
                .push(unused.find(|&index| frame.components[index].id == selector.component_id)?);
        }
        let scan = Scan {
            data,
            members,
            restart_interval: info.restart_interval.into(),
            units,
            is_only,
        };
        let condition = read(
            &scan,
            info,
            frame.is_progressive,
            &mut components,
            &mut nonzero,
        )
        .unwrap_or(Condition::Lost);
        worst = Some(match (worst, condition) {
            (None, Condition::Lost) => return None,
            (None, _) if is_only => condition,
            (Some(Condition::Damaged), _) => Condition::Damaged,
            (Some(Condition::Untidy), Condition::Tidy) => Condition::Untidy,
            (_, Condition::Tidy | Condition::Untidy) => condition,
            _ => Condition::Damaged,
        });
    }
    let planes = components
        .into_iter()
        .map(|component| component.into_plane(source, window));
    Some((planes.collect(), worst?))
}

/// The most memory that [`decode`] takes.
pub fn held_bytes(jpeg: &JpegMetadata, window: Region, size: Size) -> u64 {
    let each = geometries(jpeg).map(|geometry| {
        let (across, down) = geometry.density();
        let blocks = |area: u64| (area as f64 * across * down / 64.0) as u64;
        let samples = blocks(window.area()) * points(&geometry, window, size).count() as u64;
        match has_one_scan(jpeg) {
            true => samples,
            // Up to two coefficients for each sample, and a mask for every block.
            false => 5 * samples + 8 * blocks(geometry.source.area()),
        }
    });
    each.sum()
}

fn has_one_scan(jpeg: &JpegMetadata) -> bool {
    !jpeg.frame.is_progressive && jpeg.scan.components.len() == jpeg.frame.components.len()
}

fn geometries(jpeg: &JpegMetadata) -> impl Iterator<Item = Geometry> {
    let frame = &jpeg.frame;
    let samplings = frame.components.iter().map(|info| {
        (
            usize::from(info.horizontal_sampling),
            usize::from(info.vertical_sampling),
        )
    });
    let max_sampling = samplings
        .clone()
        .fold((1, 1), |max, each| (max.0.max(each.0), max.1.max(each.1)));
    samplings.map(move |sampling| Geometry {
        source: geometry::size(frame.width.into(), frame.height.into()),
        sampling,
        max_sampling,
    })
}

/// The fewest frequencies that still give a sample for each one that the picture has.
fn points(geometry: &Geometry, window: Region, size: Size) -> Points {
    let shrink = (
        f64::from(size.width) / f64::from(window.width),
        f64::from(size.height) / f64::from(window.height),
    );
    let density = geometry.density();
    // Subsampled chroma is subsampled in the picture too, unless the picture is near full size.
    let share = if density != (1.0, 1.0) && shrink.0 <= 0.5 {
        0.5
    } else {
        1.0
    };
    let axis = |shrink: f64, density: f64| {
        ((8.0 * shrink * share / density).ceil() as usize)
            .clamp(1, 8)
            .next_power_of_two()
    };
    Points {
        across: axis(shrink.0, density.0),
        down: axis(shrink.1, density.1),
    }
}

fn read(
    scan: &Scan,
    info: &ScanInfo,
    is_progressive: bool,
    components: &mut [Component],
    nonzero: &mut [Vec<u64>],
) -> Option<Condition> {
    let header = &info.header;
    let standard = std_huffman_tables();
    let selectors = header.components.iter();
    let dc = |shift| {
        let tables = selectors
            .clone()
            .map(|s| table(&info.dc_huffman_tables, &standard[..2], s.dc_table_index));
        Some(DcFirst {
            tables: tables.collect::<Option<_>>()?,
            last: [0; 4],
            shift,
        })
    };
    let mut ac = selectors
        .clone()
        .map(|s| table(&info.ac_huffman_tables, &standard[2..], s.ac_table_index));
    if !is_progressive {
        return Some(scan.read(
            components,
            &mut Sequential {
                dc: dc(0)?,
                tables: ac.collect::<Option<_>>()?,
            },
        ));
    }

    let (first, last) = (usize::from(header.spec_start), usize::from(header.spec_end));
    let (shift, refines) = (header.succ_low, header.succ_high != 0);
    Some(match (first, &scan.members[..]) {
        _ if shift > 13 || first > last || last > 63 => return None,
        (0, _) if refines => scan.read(components, &mut DcRefinement { shift }),
        (0, _) => scan.read(components, &mut dc(shift)?),
        (_, &[member]) => {
            let Component { blocks, kept, .. } = components[member];
            let (table, nonzero) = (ac.next()??, &mut nonzero[member]);
            nonzero.resize(blocks.0 * blocks.1, 0);
            let pass = AcPass {
                table,
                first,
                last,
                shift,
                nonzero,
                kept,
                ended: 0,
            };
            match refines {
                true => scan.read(components, &mut Ac::<true>(pass)),
                false => scan.read(components, &mut Ac::<false>(pass)),
            }
        }
        _ => return None,
    })
}

/// Frames from video cameras leave out their tables and mean the `standard` ones.
fn table<'a, const ENTRIES: usize, const AC: bool>(
    defined: &'a [Option<Arc<HuffmanTable>>],
    standard: &'a [Arc<HuffmanTable>],
    index: u8,
) -> Option<Table<'a, ENTRIES, AC>> {
    let index = usize::from(index);
    Some(Table::new(
        defined.get(index)?.as_ref().or(standard.get(index))?,
    ))
}
