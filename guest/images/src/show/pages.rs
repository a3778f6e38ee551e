//! A range of pages, one picture each, as far as the budget goes.

use std::ops::RangeInclusive;

use shared::types::Size;

use super::Shown;
use super::page::Page;
use crate::format::Format;
use crate::note::Note;
use crate::problem::Result;
use crate::request::Request;
use crate::{decode, describe};

/// Also gives the size of the first page that is shown, and fails only if none is.
///
/// `notes` are said of the whole file, which has `count` pages.
pub fn range(
    format: Format,
    file: &[u8],
    numbers: RangeInclusive<u32>,
    count: u32,
    request: &Request,
    notes: &[Note],
) -> Result<(Shown, Size)> {
    let (first, last) = numbers.into_inner();
    let (mut pictures, mut lines) = (Vec::new(), String::new());
    let (mut first_size, mut first_problem) = (None, None);
    let mut next = first;
    // A page that fails counts too, or a file of bad pages would be walked to its end.
    while next <= last && next - first < request.budget.pictures {
        let mut page_notes = Vec::new();
        let drawn = decode::open(format, file, next).and_then(|opened| {
            let page = Page::new(opened, format, file, next, request, &mut page_notes)?;
            let picture = page.picture(&mut page_notes, |_| ())?;
            Ok((picture, page.header.upright_size()))
        });
        match drawn {
            Ok((picture, _))
                if !pictures.is_empty()
                    && !request.budget.covers(pictures.iter().chain([&picture])) =>
            {
                break;
            }
            Ok((mut picture, source)) => {
                let part = describe::part_of(picture.region, source);
                lines += &format!(
                    " Page {next} is {}{part}, {}",
                    describe::dimensions(source),
                    describe::shown_at(&picture)
                );
                page_notes.retain(|note| !notes.contains(note));
                lines.extend(page_notes.iter().map(|note| format!(" {note}")));
                picture.label += &format!(", page {next} of {count}");
                pictures.push(picture);
                first_size.get_or_insert(source);
            }
            Err(problem) => {
                lines += &format!(" Page {next} is not shown: {problem}");
                first_problem.get_or_insert(problem);
            }
        }
        next += 1;
    }
    let size = first_size.ok_or_else(|| first_problem.expect("a range has a page"))?;
    let mut words = format!(", pages {first} to {} of {count}.{lines}", next - 1);
    words.extend(
        pictures
            .iter()
            .map(|picture| describe::lost_detail(picture, request))
            .max(),
    );
    if next <= last {
        words += &format!(" Pages {next} to {last} are past this call's budget.");
        words += &describe::call_for_the_rest(
            request,
            request.region,
            Some(format!("\"{next}-{last}\"")),
        );
    }
    Ok((Shown { pictures, words }, size))
}
