//! A range of pages, one picture each, as far as the budget goes.

use super::Shown;
use super::page::Page;
use crate::describe;
use crate::note::Note;
use crate::problem::Result;

pub fn range(first: &Page, file: &[u8], last: u32, notes: &mut Vec<Note>) -> Result<Shown> {
    let request = first.request;
    let (mut pictures, mut lines) = (Vec::new(), String::new());
    let mut next = first.number;
    // A page that fails counts too, or a file of bad pages would be walked to its end.
    while next <= last && next - first.number < request.budget.pictures {
        let mut page_notes = Vec::new();
        let drawn =
            Page::open(first.format, file, next, request, &mut page_notes).and_then(|page| {
                Ok((
                    page.picture(&mut page_notes, |_| ())?,
                    page.header.upright_size(),
                ))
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
                picture.label += &format!(", page {next} of {}", first.header.pages);
                pictures.push(picture);
            }
            Err(problem) => lines += &format!(" Page {next} is not shown: {problem}"),
        }
        next += 1;
    }
    if pictures.is_empty() {
        first.picture(notes, |_| ())?;
    }
    let mut words = format!(
        ", pages {} to {} of {}.{lines}",
        first.number,
        next - 1,
        first.header.pages
    );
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
    Ok(Shown { pictures, words })
}
