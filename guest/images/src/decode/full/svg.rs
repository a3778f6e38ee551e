//! SVG and SVGZ.

use shared::types::{Region, Size};
use svg::{Drawing, Error, Omission};

use super::listing::{LABELS, listing};
use crate::decode::{Decoder, Header, Opened};
use crate::format::Format;
use crate::note::Note;
use crate::pixels::{self, Background, Bitmap, Layout, Pixels};
use crate::problem::{Problem, Result};

pub fn open(file: &[u8]) -> Result<Opened<'static>> {
    let mut drawing = Drawing::open(file).map_err(problem)?;
    let mut notes = Vec::new();
    notes.extend((drawing.scale != 1.0).then_some(Note::Rescaled(drawing.scale)));
    notes.extend(drawing.is_damaged.then_some(Note::Damaged));
    notes.extend(explain(std::mem::take(&mut drawing.omissions)));
    let header = Header {
        is_vector: true,
        notes,
        ..Header::plain(drawing.size)
    };
    Ok(Opened::new(drawing, header))
}

impl Decoder for Drawing {
    fn decode(&self, window: Region, size: Size, notes: &mut Vec<Note>) -> Result<Pixels> {
        let (mut data, omission) = self.draw(window, size).map_err(problem)?;
        notes.extend(explain(omission));
        let mut layout = Layout::Rgba;
        // Going by its pixels, a diagram with pale boxes would be put on black and lose its arrows.
        if self.has_dark_ink() && !pixels::is_opaque(&data) {
            pixels::composite(&mut data, Background::White as u8);
            notes.push(Note::Flattened(Background::White));
            layout = Layout::Rgb;
        }
        Ok(Pixels::Packed(Bitmap { size, layout, data }))
    }
}

fn explain(omissions: impl IntoIterator<Item = Omission>) -> Vec<Note> {
    let (mut notes, mut links, mut labels) = (Vec::new(), Vec::new(), Vec::new());
    for omission in omissions {
        let mut say = |text: &str| notes.push(Note::Omitted(text.to_owned()));
        match omission {
            Omission::Link(address) => links.push(address),
            Omission::Label(text) => labels.push(text),
            Omission::Element(name) => {
                say(&format!("Its <{name}> elements are not drawn in full."))
            }
            Omission::Picture => say("An embedded picture could not be drawn."),
            Omission::Animation => say("Its animation is not played."),
            Omission::Script => say("Its scripts are not run."),
        }
    }
    notes.extend(listing("Linked files are not loaded", &links));
    notes.extend(listing(LABELS, &labels));
    notes
}

fn problem(error: Error) -> Problem {
    match error {
        Error::NoRoot => Problem::corrupt(Format::Svg, "its <svg> tag is missing or cut short"),
        Error::Malformed => Problem::corrupt(Format::Svg, "its markup cannot be read"),
        Error::NoSize => Problem::corrupt(Format::Svg, "its width or height is not above 0"),
        Error::TooLong => Problem::too_complex(
            svg::MAX_TEXT_BYTES,
            "bytes of text, once inflated and with its entities expanded",
        ),
        Error::TooDeep => Problem::too_complex(svg::MAX_DEPTH, "levels of nested elements"),
        Error::StrokeTooWide => {
            Problem::too_complex(svg::MAX_STROKE_PIXELS, "pixels in the width of a stroke")
        }
        Error::TooManyElements => Problem::too_complex(
            svg::MAX_ELEMENTS,
            "elements, counting the copies that <use> makes, or its copies or labels nest too deeply",
        ),
    }
}
