//! Chooses the pictures that show a file, and puts the view together.

mod caption;
mod cuts;
mod guard;
mod page;
mod pages;
mod picture;
mod sheet;
mod slices;
mod zoom;

use shared::types::{Picture, Purpose, Source, View};
use shared::wording;

use crate::decode::{self, Paging};
use crate::describe;
use crate::format::Format;
use crate::note::Note;
use crate::problem::{Problem, Result};
use crate::request::Request;
use page::Page;

/// Pictures, and the words that follow the file's name, format and size.
struct Shown {
    pictures: Vec<Picture>,
    words: String,
}

pub fn show(bytes: &[u8], request: &Request) -> Result<View> {
    if bytes.len() as u64 > request.max_file_bytes {
        return Err(Problem::file_too_large(
            bytes.len() as u64,
            request.max_file_bytes,
        ));
    }
    let format = Format::of(bytes)?;
    let first = request.page.unwrap_or(1);
    let opened = decode::open(format, bytes, first)?;
    let header = &opened.header;
    let count = header.pages;
    let last = match (request.last_page, request.page, header.paging) {
        (Some(last), ..) => last.min(count),
        (None, None, Paging::Frames) => count,
        _ => first,
    };

    let mut notes = Vec::new();
    let (Shown { pictures, words }, source, unchanged) =
        if request.profile.vision && last > first && header.paging == Paging::Pages {
            notes.extend_from_slice(&header.notes);
            drop(opened);
            let (shown, source) =
                pages::range(format, bytes, first..=last, count, request, &notes)?;
            (shown, source, false)
        } else {
            let page = Page::new(opened, format, bytes, first, request, &mut notes)?;
            let (shown, unchanged) = page_or_frames(&page, last, bytes.len(), &mut notes)?;
            (shown, page.header.upright_size(), unchanged)
        };

    let mut text = format!(
        "{}: {format} {}{words}",
        wording::label(request.name),
        describe::dimensions(source)
    );
    for (index, note) in notes.iter().enumerate() {
        if !notes[..index].contains(note) {
            text = format!("{text} {note}");
        }
    }
    let source = Source {
        format: format.id(),
        width: source.width,
        height: source.height,
        pages: count,
    };
    Ok(View {
        text,
        source,
        pictures,
        unchanged,
    })
}

/// Shows `page`, or the frames from it through `last`, and tells whether the file keeps its bytes.
fn page_or_frames(
    page: &Page,
    last: u32,
    file_bytes: usize,
    notes: &mut Vec<Note>,
) -> Result<(Shown, bool)> {
    let shown = if !page.request.profile.vision {
        notes.push(Note::CannotSee);
        Shown {
            pictures: Vec::new(),
            words: format!("{}.", page.position()),
        }
    } else if page.request.purpose == Purpose::Guard
        && let Some(picture) = guard::unchanged(page, file_bytes)
    {
        notes.clear();
        return Ok((page.shown(picture), true));
    } else if last == page.number {
        slices::whole_or_sliced(page, notes)?
    } else {
        sheet::contact_sheet(page, last, notes)?
    };
    Ok((shown, false))
}
