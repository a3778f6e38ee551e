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

use crate::decode::Paging;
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
    let mut notes = Vec::new();
    let page = Page::open(
        format,
        bytes,
        request.page.unwrap_or(1),
        request,
        &mut notes,
    )?;
    let (count, source) = (page.header.pages, page.header.upright_size());
    let last = match (request.last_page, request.page, page.header.paging) {
        (Some(last), ..) => last.min(count),
        (None, None, Paging::Frames) => count,
        _ => page.number,
    };

    let is_guarded = request.profile.vision && request.purpose == Purpose::Guard;
    let kept = is_guarded
        .then(|| guard::unchanged(&page, bytes.len()))
        .flatten();
    let unchanged = kept.is_some();
    let Shown { pictures, words } = match kept {
        Some(picture) => {
            notes.clear();
            page.shown(picture)
        }
        None if !request.profile.vision => {
            notes.push(Note::CannotSee);
            Shown {
                pictures: Vec::new(),
                words: format!("{}.", page.position()),
            }
        }
        None if last == page.number => slices::whole_or_sliced(&page, &mut notes)?,
        None if page.header.paging == Paging::Frames => {
            sheet::contact_sheet(&page, last, &mut notes)?
        }
        None => pages::range(&page, bytes, last, &mut notes)?,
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
