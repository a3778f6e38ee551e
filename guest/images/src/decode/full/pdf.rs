//! The pages of a PDF.

use pdf::{Document, Error, Omission};
use shared::types::{Region, Size};

use super::listing::{LABELS, listing};
use crate::decode::{Decoder, Header, Opened};
use crate::format::Format;
use crate::note::Note;
use crate::pixels::{Bitmap, Layout, Pixels};
use crate::problem::{Problem, Result};

struct Pdf {
    document: Document,
    index: u32,
}

pub fn open(file: &[u8], index: u32) -> Result<Opened<'static>> {
    let document = Document::open(file).map_err(problem)?;
    let pdf = Pdf { document, index };
    let page = pdf.page()?;
    let mut notes = vec![Note::Dpi(page.dpi)];
    notes.extend(pdf.document.is_truncated.then_some(Note::Damaged));
    let header = Header {
        pages: pdf.document.pages(),
        is_vector: true,
        notes,
        ..Header::plain(page.size)
    };
    Ok(Opened::new(pdf, header))
}

impl Pdf {
    fn page(&self) -> Result<pdf::Page<'_>> {
        let Self { document, index } = self;
        document
            .page(*index)
            .ok_or_else(|| Problem::no_such_page(index + 1, document.pages()))
    }
}

impl Decoder for Pdf {
    fn decode(&self, window: Region, size: Size, notes: &mut Vec<Note>) -> Result<Pixels> {
        let (data, omissions) = self.page()?.draw(window, size).map_err(problem)?;
        notes.extend(explain(omissions));
        Ok(Pixels::Packed(Bitmap {
            size,
            layout: Layout::Rgba,
            data,
        }))
    }
}

fn explain(omissions: Vec<Omission>) -> Vec<Note> {
    let (mut notes, mut comments, mut labels) = (Vec::new(), Vec::new(), Vec::new());
    for omission in omissions {
        let mut say = |text: &str| notes.push(Note::Omitted(text.to_owned()));
        match omission {
            Omission::Comment(text) => comments.push(text),
            Omission::Label(text) => labels.push(text),
            Omission::Picture => say("A picture on the page could not be drawn."),
            Omission::DamagedFont => {
                say("A font could not be read, so some text may be wrong or missing.")
            }
            Omission::UnknownText => say("Text in a font that the file does not embed is missing."),
            Omission::Annotation => say("An annotation or a form field could not be drawn."),
            Omission::Content => say("Some of the page's content could not be read."),
        }
    }
    notes.extend(listing("Comments, which are not drawn", &comments));
    notes.extend(listing(LABELS, &labels));
    notes
}

fn problem(error: Error) -> Problem {
    match error {
        Error::NeedsPassword => Problem::needs_password(Format::Pdf),
        Error::UnknownEncryption => Problem::unsupported("this kind of encrypted PDF"),
        Error::Unreadable => Problem::corrupt(Format::Pdf, "no page can be found in it"),
        Error::TooLarge => Problem::invalid_options(
            "a PDF page cannot be drawn that large. Ask for a smaller picture.",
        ),
    }
}
