//! Shows a tall or wide image as overlapping slices at a scale that can be read.

use std::ops::Range;

use profiles::{Sizing, highest};
use shared::types::{Detail, Picture, Region, Size};

use super::page::Page;
use super::{Shown, cuts, picture};
use crate::describe;
use crate::geometry::{Area, size, whole};
use crate::note::Note;
use crate::pixels::{Content, Pixels};
use crate::problem::Result;
use crate::request::Request;

/// Longer than any screen or camera frame.
const STRIP_ASPECT: f64 = 2.5;
/// Slices must enlarge the image this much to be worth their tokens.
const MIN_GAIN: f64 = 1.2;

pub fn whole_or_sliced(page: &Page, notes: &mut Vec<Note>) -> Result<Shown> {
    let earlier_notes = notes.len();
    let Request { budget, sizing, .. } = page.request;
    let plan = (budget.pictures > 1 && sizing.detail != Detail::Low)
        .then(|| Plan::new(page))
        .flatten();
    if let Some(plan) = &plan
        && plan.aspect >= STRIP_ASPECT
    {
        return plan.show(notes);
    }
    // A short web page has the shape of a portrait, a sheet of paper or a phone's screen, and only
    // the size of its text tells them apart.
    let mut is_illegible = false;
    let picture = page.picture(notes, |finished| {
        is_illegible = plan.is_some()
            && finished.content != Content::Photo
            && cuts::has_tiny_text(finished.outline());
    })?;
    match plan {
        Some(plan) if is_illegible => {
            notes.truncate(earlier_notes);
            plan.show(notes)
        }
        _ => Ok(page.shown(picture)),
    }
}

/// Lengths run along the image's long axis, and breadths across it.
struct Plan<'a> {
    page: &'a Page<'a>,
    is_tall: bool,
    aspect: f64,
    source_length: u32,
    /// Shown pixels for each source pixel.
    scale: f64,
    breadth: u32,
    longest: u32,
}

impl<'a> Plan<'a> {
    fn new(page: &'a Page) -> Option<Self> {
        let Request {
            profile, sizing, ..
        } = page.request;
        let region = page.region.size();
        let is_tall = region.height > region.width;
        let (source_breadth, source_length) = (
            region.width.min(region.height),
            region.width.max(region.height),
        );
        let aspect = f64::from(source_length) / f64::from(source_breadth);
        (is_tall || aspect >= STRIP_ASPECT).then_some(())?;

        // As broad as the profile shows a screen of this breadth, then as long as it admits.
        let unscaled = Sizing {
            scale_percent: None,
            ..*sizing
        };
        let screen = size(source_breadth, (source_breadth / 16 * 9).max(1));
        let breadth = profile
            .fit(screen, &unscaled)
            .content
            .width
            .min(source_breadth);
        let admits = |length: u32| {
            let wanted = if is_tall {
                size(breadth, length)
            } else {
                size(length, breadth)
            };
            let shown = profile.fit(wanted, &unscaled).content;
            shown.width >= wanted.width && shown.height >= wanted.height
        };
        let longest = highest(u16::MAX.into(), admits);

        let share = |side: u32| {
            (u64::from(side) * u64::from(sizing.scale_percent.unwrap_or(100))).div_ceil(100) as u32
        };
        let (breadth, longest) = (share(breadth), share(longest));
        let scale = f64::from(breadth) / f64::from(source_breadth);
        let fitted = profile.fit(region, sizing).content;
        let gain = scale * f64::from(source_length) / f64::from(fitted.width.max(fitted.height));
        (longest >= 64 && gain >= MIN_GAIN).then_some(Self {
            page,
            is_tall,
            aspect,
            source_length,
            scale,
            breadth,
            longest,
        })
    }

    fn size(&self, length: u32) -> Size {
        if self.is_tall {
            size(self.breadth, length)
        } else {
            size(length, self.breadth)
        }
    }

    /// The part of `whole` that is `stretch` along the long axis.
    fn part(&self, whole: Region, stretch: Range<u32>) -> Region {
        match self.is_tall {
            true => Region {
                y: whole.y + stretch.start,
                height: stretch.len() as u32,
                ..whole
            },
            false => Region {
                x: whole.x + stretch.start,
                width: stretch.len() as u32,
                ..whole
            },
        }
    }

    /// The slices from the start that the budget could cover.
    fn slices(&self, notes: &mut Vec<Note>) -> Result<Vec<Picture>> {
        let (page, request) = (self.page, self.page.request);
        let tokens = request.profile.tokens(
            request.profile.pad(self.size(self.longest)),
            request.sizing.detail,
        );
        let affordable = request
            .budget
            .pictures
            .min(request.budget.tokens / tokens.max(1) + 1);
        let extent = |slices: u32| {
            let reach = ((f64::from(slices) * f64::from(self.longest) / self.scale) as u32)
                .min(self.source_length);
            let length = ((f64::from(reach) * self.scale).round() as u32).max(1);
            (reach, length)
        };
        let afford =
            |(reach, length)| page.afford(self.part(page.region, 0..reach), self.size(length));
        let (reach, length) = extent(highest(affordable, |slices| afford(extent(slices)).is_ok()));
        afford((reach, length))?;

        let pixels = page.decode(self.part(page.region, 0..reach), self.size(length), notes)?;
        let was_lossy = matches!(pixels, Pixels::Planar(_));
        let band = page.finish.bitmap(pixels.into_bitmap(), notes);
        // A blank start says nothing of the rest.
        notes.retain(|note| {
            reach == self.source_length || !matches!(note, Note::Blank(_) | Note::FullyTransparent)
        });

        let mut stretches = cuts::cuts(&band, self.is_tall, self.longest);
        if reach < self.source_length && stretches.len() > 1 {
            // It ends where decoding stopped, not between two lines.
            stretches.pop();
        }
        let to_source = |at: u32| {
            ((u64::from(at) * u64::from(reach) + u64::from(length / 2)) / u64::from(length)) as u32
        };
        let mut slices = Vec::new();
        for stretch in stretches {
            let region = self.part(
                page.region,
                to_source(stretch.start)..to_source(stretch.end),
            );
            let bitmap = band.cropped(self.part(whole(band.size), stretch));
            slices.push(picture::of_bitmap(
                request,
                region,
                Some(page.number),
                &bitmap,
                was_lossy,
                notes,
            )?);
            if !request.budget.covers(&slices) {
                break;
            }
        }
        Ok(slices)
    }

    fn extent(&self, region: Region) -> Range<u32> {
        if self.is_tall {
            region.y..region.y + region.height
        } else {
            region.x..region.x + region.width
        }
    }

    fn show(&self, notes: &mut Vec<Note>) -> Result<Shown> {
        let (page, request) = (self.page, self.page.request);
        let all = self.extent(page.region);
        let mut slices = self.slices(notes)?;
        let is_blank = notes
            .iter()
            .any(|note| matches!(note, Note::Blank(_) | Note::FullyTransparent));
        let is_complete = request.budget.covers(&slices)
            && slices
                .last()
                .is_some_and(|last| self.extent(last.region).end == all.end);
        let mut overview = None;
        if !is_complete || is_blank {
            let mut overview_notes = Vec::new();
            // The overview gives way to the first slice, or no call would ever get further.
            let beside_first = slices.first().filter(|_| !is_blank).and_then(|first| {
                let overview = page
                    .picture_for(&request.after(first), &mut overview_notes, |_| ())
                    .ok()?;
                request
                    .budget
                    .covers([first, &overview])
                    .then_some(overview)
            });
            let Some(whole) = beside_first else {
                return Ok(page.shown(page.picture(notes, |_| ())?));
            };
            // It has seen the whole image, and so any damage past the slices.
            notes.extend(
                overview_notes
                    .into_iter()
                    .filter(|note| *note != Note::Shrunk),
            );
            while !request.budget.covers(slices.iter().chain([&whole])) {
                slices.pop();
            }
            overview = Some(whole);
        }

        let (axis, direction) = if self.is_tall {
            ('y', "top to bottom")
        } else {
            ('x', "left to right")
        };
        let count = slices.len();
        let mut extents = Vec::new();
        for (number, slice) in (1..).zip(&mut slices) {
            let Range { start, end } = self.extent(slice.region);
            extents.push(format!("{axis}={start}..{end}"));
            slice.label += &format!(
                ", slice {number} of {count}, region {}, {}",
                describe::region(slice.region),
                describe::shown_at(slice)
            );
        }
        let factor = describe::factor(page.region.width.min(page.region.height), self.breadth);
        let mut words = page.position();
        words += &match &mut overview {
            Some(overview) => {
                overview.label += ", overview";
                format!(". First an overview, {} Then", describe::shown_at(overview))
            }
            None => ", shown as".to_owned(),
        };
        words += &format!(
            " {count} overlapping slices, {direction}: {}. Multiply a slice's coordinates by {factor} and add its start for source coordinates.",
            extents.join(", ")
        );
        words += describe::lost_detail(&slices[0], request);
        if overview.is_some() {
            let shown_to = self.extent(slices[count - 1].region).end;
            // The rest overlaps too, in case the last cut found no gap.
            let rest = self.part(
                page.region,
                (shown_to - all.start).saturating_sub(32)..all.end - all.start,
            );
            words += &format!(
                " {axis}={shown_to}..{} is past this call's budget, and only in the overview.",
                all.end
            );
            words += &describe::call_for_the_rest(
                request,
                Some(rest),
                request.page.map(|page| page.to_string()),
            );
        }
        Ok(Shown {
            pictures: overview.into_iter().chain(slices).collect(),
            words,
        })
    }
}
