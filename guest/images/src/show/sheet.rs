//! One labelled contact sheet of an animation's distinct frames.

use std::collections::BTreeSet;

use profiles::{Sizing, highest};
use shared::types::{Region, Size};

use super::page::Page;
use super::{Shown, caption, picture};
use crate::describe;
use crate::geometry::{Area, size, whole};
use crate::note::Note;
use crate::pixels::{Bitmap, Layout};
use crate::problem::{Problem, Result};
use crate::request::Request;

const MAX_CELLS: usize = 16;
/// For frames that have to shrink, so that each stays large enough to follow.
const MAX_SHRUNK_CELLS: usize = 9;
const GAP: u32 = 8;
const GROUND: [u8; 3] = [40, 44, 52];
/// Tiny frames grow to about this side.
const MIN_CELL_SIDE: u32 = 128;
/// A region grows by this much, if there is room.
const REGION_ZOOM: u32 = 3;

#[derive(Clone, Copy)]
struct Frame {
    number: u32,
    milliseconds: u64,
    /// How much has changed since the first frame.
    progress: f64,
}

impl Frame {
    fn caption(self) -> String {
        format!(
            "Frame {} {:.1}s",
            self.number,
            self.milliseconds as f64 / 1000.0
        )
    }
}

pub fn contact_sheet(first: &Page, last: u32, notes: &mut Vec<Note>) -> Result<Shown> {
    let request = first.request;
    let largest = request
        .profile
        .largest(first.region.size(), &request.sizing);
    first.afford(first.region, largest)?;
    let (distinct, has_change) = distinct_frames(first, last, notes)?;
    if !has_change {
        notes.extend(
            (distinct.len() > 1 && request.last_page.is_none()).then_some(Note::SameFrames),
        );
        return Ok(first.shown(first.picture(notes, |_| ())?));
    }
    let widest_caption =
        distinct[distinct.len() - 1].caption().len() as u32 * caption::CHARACTER_WIDTH;
    let grid_of = |most: usize| {
        Grid::best(
            distinct.len().min(most),
            first.region.size(),
            widest_caption,
            request,
        )
    };
    let grid = Some(grid_of(MAX_CELLS))
        .filter(|grid| grid.frame.width >= first.region.width)
        .unwrap_or_else(|| grid_of(MAX_SHRUNK_CELLS));
    let chosen = spread(&distinct, grid.count);

    // The frames are finished as one bitmap, so that they share a background.
    let mut player = first
        .decoder
        .play()
        .ok_or_else(|| Problem::bad_header(first.format))?;
    let (window, stored) = first.stored(first.region, grid.frame);
    let mut data = Vec::with_capacity(grid.frame.area() as usize * 4 * chosen.len());
    let mut played = 0;
    for frame in &chosen {
        (played..frame.number).for_each(|_| _ = player.advance(&mut Vec::new()));
        played = frame.number;
        let mut bitmap = player.pixels(window, stored).into_bitmap();
        bitmap.add_alpha();
        data.extend(bitmap.oriented(first.finish.orientation).data);
    }
    let strip = Bitmap {
        size: size(grid.frame.width, grid.frame.height * chosen.len() as u32),
        layout: Layout::Rgba,
        data,
    };
    let strip = first.finish.colours(strip, notes);

    let mut sheet = Bitmap {
        size: grid.size(),
        layout: Layout::Rgb,
        data: GROUND.repeat(grid.size().area() as usize),
    };
    for (index, frame) in (0..).zip(&chosen) {
        let (x, y) = grid.corner(index);
        caption::write(&mut sheet, &frame.caption(), x, y);
        let cell = Region {
            y: index * grid.frame.height,
            ..whole(grid.frame)
        };
        sheet.paste(&strip.cropped(cell), x, y + caption::HEIGHT);
    }
    drop((player, strip));
    let sheet = sheet.scaled(request.profile.fit(sheet.size, &request.sizing).content);
    let mut picture = picture::of_bitmap(request, first.region, None, &sheet, false, notes)?;
    picture.label += ", contact sheet";

    let numbers: Vec<_> = chosen
        .iter()
        .map(|frame| frame.number.to_string())
        .collect();
    let cell = |side: u32| {
        (u64::from(side) * u64::from(picture.content.width) / u64::from(grid.size().width)) as u32
    };
    let words = format!(
        ", animated, {} frames{}. Shown as a {} contact sheet of frames {}, each at {}.{}",
        first.header.pages,
        describe::part_of(first.region, first.header.upright_size()),
        describe::dimensions(picture.content),
        numbers.join(", "),
        describe::dimensions(size(cell(grid.frame.width), cell(grid.frame.height))),
        request.path().map_or(
            "",
            |_| " `page` shows one frame in full, or a range of them."
        ),
    );
    Ok(Shown {
        pictures: vec![picture],
        words,
    })
}

/// The first frame, each that looks like none before it, and the last; and whether any differ.
fn distinct_frames(first: &Page, last: u32, notes: &mut Vec<Note>) -> Result<(Vec<Frame>, bool)> {
    let mut player = first
        .decoder
        .play()
        .ok_or_else(|| Problem::bad_header(first.format))?;
    player.canvas.watched = first.stored(first.region, first.region.size()).0;
    let (mut frames, mut seen) = (Vec::<Frame>::new(), BTreeSet::new());
    let (mut progress, mut newest, mut repeat) = (0.0, 0, None);
    for number in 1..=last {
        let mut damage = Vec::new();
        let is_drawn = player.advance(&mut damage);
        // How much of one frame decodes says little of the animation.
        notes.extend((!damage.is_empty()).then_some(Note::Damaged));
        if !is_drawn {
            notes.push(Note::DamagedTail);
            break;
        }
        if number < first.number {
            continue;
        }
        let canvas = &player.canvas;
        let is_new = seen.insert(canvas.fingerprint);
        // The root lets typing count for something beside a change of scene.
        progress += if is_new && !frames.is_empty() {
            (canvas.changed as f64).sqrt()
        } else {
            0.0
        };
        let frame = Frame {
            number,
            milliseconds: canvas.shown_at,
            progress,
        };
        repeat = (!is_new).then_some((frame, canvas.fingerprint));
        if is_new {
            frames.push(frame);
            newest = canvas.fingerprint;
        }
    }
    // The last frame takes the place of the one that it merely prolongs.
    if let Some((frame, fingerprint)) = repeat {
        if fingerprint == newest && frames.len() > 1 {
            frames.pop();
        }
        frames.push(frame);
    }
    Ok((frames, seen.len() > 1))
}

/// `count` of the frames, the first and the last among them, at even steps of change.
fn spread(frames: &[Frame], count: usize) -> Vec<Frame> {
    let total = frames[frames.len() - 1].progress;
    let mut chosen = vec![frames[0]];
    let mut at = 0;
    for left in (1..count).rev() {
        let wanted = frames[at].progress + (total - frames[at].progress) / left as f64;
        let reached = frames.partition_point(|frame| frame.progress < wanted);
        at = if left == 1 {
            frames.len() - 1
        } else {
            reached.clamp(at + 1, frames.len() - left)
        };
        chosen.push(frames[at]);
    }
    chosen
}

#[derive(Clone, Copy)]
struct Grid {
    count: usize,
    columns: u32,
    frame: Size,
    /// At least as wide as a caption.
    cell_width: u32,
}

impl Grid {
    /// The arrangement that shows the frames largest, and of those the squarest.
    fn best(count: usize, source: Size, caption_width: u32, request: &Request) -> Self {
        let sizing = Sizing {
            scale_percent: None,
            ..request.sizing
        };
        let long_side = source.width.max(source.height);
        let wanted = long_side
            * (MIN_CELL_SIDE / long_side).max(if request.region.is_some() {
                REGION_ZOOM
            } else {
                1
            });
        let grids = (1..=count as u32).map(|columns| {
            let at = |side: u32| {
                let scaled = |length: u32| {
                    ((u64::from(length) * u64::from(side) / u64::from(long_side)) as u32).max(1)
                };
                let frame = size(scaled(source.width), scaled(source.height));
                Self {
                    count,
                    columns,
                    frame,
                    cell_width: frame.width.max(caption_width),
                }
            };
            let fits = |side: u32| {
                request.profile.fit(at(side).size(), &sizing).content.area()
                    >= at(side).size().area()
            };
            at(highest(wanted, fits).max(wanted.min(32)))
        });
        let best = grids.min_by_key(|grid| {
            (
                u64::MAX - grid.frame.area(),
                grid.size().width.max(grid.size().height),
            )
        });
        best.expect("there is at least one frame")
    }

    fn corner(&self, index: u32) -> (u32, u32) {
        let (column, row) = (index % self.columns, index / self.columns);
        (
            GAP + column * (self.cell_width + GAP),
            row * (caption::HEIGHT + self.frame.height + GAP),
        )
    }

    fn size(&self) -> Size {
        let rows = (self.count as u32).div_ceil(self.columns);
        size(
            GAP + self.columns * (self.cell_width + GAP),
            self.corner(rows * self.columns).1,
        )
    }
}
