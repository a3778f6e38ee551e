//! Draws the form values and the marks for which a file stores no appearance.
//!
//! Libraries that fill forms often leave that to the reader, and hayro draws only stored
//! appearances. So we write them as a second page, which is drawn over the first.

use hayro::hayro_syntax::Pdf;
use hayro::hayro_syntax::object::{self, Array, Dict, Name, Object, Rect};
use hayro::hayro_syntax::page::Page;

use crate::omission::{Omission, Omissions};

const HIDDEN: u32 = 1 << 1 | 1 << 5;
const MULTILINE: u32 = 1 << 12;
const PASSWORD: u32 = 1 << 13;
const MAX_FIELD_DEPTH: usize = 32;
const DEFAULT_FONT_SIZE: f64 = 12.0;
const PADDING: f64 = 2.0;
/// Of Helvetica, in ems, and on the wide side so that wrapped text stays in its box.
const CHARACTER_WIDTH: f64 = 0.53;
const LINE_HEIGHT: f64 = 1.15;

pub fn overlay(page: &Page, omissions: &Omissions) -> Option<Pdf> {
    let catalog = page.xref().get::<Dict>(page.xref().root_id());
    let is_stale = catalog
        .and_then(|catalog| catalog.get::<Dict>(b"AcroForm")?.get(b"NeedAppearances"))
        .unwrap_or(false);
    let content: String = page
        .raw()
        .get::<Array>(b"Annots")?
        .filter_iter::<Dict>()
        .filter(|annotation| annotation.get::<u32>(b"F").unwrap_or(0) & HIDDEN == 0)
        .filter_map(|annotation| appearance(&annotation, is_stale, omissions))
        .map(|operators| format!("q {operators} Q\n"))
        .collect();
    if content.is_empty() {
        return None;
    }
    let Rect { x0, y0, x1, y1 } = page.intersected_crop_box();
    // hayro finds the objects without a cross-reference table.
    let file = format!(
        "%PDF-1.7\n1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj\n\
         2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj\n\
         3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[{x0} {y0} {x1} {y1}]/Contents 4 0 R/Resources<<\
         /Font<</Text<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>>>\
         /ExtGState<</Marker<</BM/Multiply>>>>>>>> endobj\n\
         4 0 obj <</Length {}>> stream\n{content}\nendstream endobj\n\
         trailer <</Root 1 0 R>>\n%%EOF",
        content.len()
    );
    Pdf::new(file.into_bytes()).ok()
}

fn appearance(annotation: &Dict, is_stale: bool, omissions: &Omissions) -> Option<String> {
    let subtype = annotation.get::<Name>(b"Subtype")?;
    let (subtype, is_stored) = (subtype.as_str(), annotation.contains_key(b"AP"));
    let contents = annotation
        .get(b"Contents")
        .map(text)
        .filter(|text| !text.trim().is_empty());
    if !matches!(subtype, "Widget" | "FreeText" | "Link" | "Popup") {
        contents
            .iter()
            .for_each(|text| omissions.add(Omission::Comment(text.clone())));
    }
    let area = annotation.get::<Rect>(b"Rect")?;
    let numbers = |key: &[u8]| annotation.get::<Vec<f64>>(key);
    let colour = |default: [f64; 3]| {
        let [r, g, b] = numbers(b"C")
            .and_then(|colour| colour.try_into().ok())
            .unwrap_or(default);
        format!("{r} {g} {b} rg {r} {g} {b} RG ")
    };
    match subtype {
        "Widget" if !is_stored || is_stale => field(annotation, area, is_stored, omissions),
        _ if is_stored => None,
        "Link" | "Popup" | "Text" => None,
        "FreeText" => typed(annotation, &contents?, area, true, omissions),
        "Square" => Some(colour([0.0; 3]) + &rectangle(area) + "S"),
        "Highlight" | "Underline" | "Squiggly" | "StrikeOut" => {
            let corners = numbers(b"QuadPoints").unwrap_or(vec![
                area.x0, area.y1, area.x1, area.y1, area.x0, area.y0, area.x1, area.y0,
            ]);
            let marks: String = corners
                .as_chunks()
                .0
                .iter()
                .map(|corners| mark(subtype, corners))
                .collect();
            Some(
                colour(if subtype == "Highlight" {
                    [1.0, 1.0, 0.0]
                } else {
                    [0.0; 3]
                }) + &marks,
            )
        }
        _ => {
            omissions.add(Omission::Annotation);
            None
        }
    }
}

fn rectangle(area: Rect) -> String {
    format!(
        "{} {} {} {} re ",
        area.x0,
        area.y0,
        area.width(),
        area.height()
    )
}

fn mark(subtype: &str, corners: &[f64; 8]) -> String {
    let span = |axis: usize| {
        let values = corners[axis..].iter().step_by(2);
        values.fold((f64::MAX, f64::MIN), |(least, most), &value| {
            (least.min(value), most.max(value))
        })
    };
    let ((x0, x1), (y0, y1)) = (span(0), span(1));
    let line = |y: f64| format!("{x0} {y} m {x1} {y} l S ");
    match subtype {
        "Highlight" => format!("/Marker gs {}f ", rectangle(Rect { x0, y0, x1, y1 })),
        "StrikeOut" => line(y0.midpoint(y1)),
        _ => line(y0),
    }
}

/// An entry of a field, which its widgets and children inherit.
fn inherited<'a, T: TryFrom<Object<'a>>>(field: &Dict<'a>, key: &[u8]) -> Option<T> {
    std::iter::successors(Some(field.clone()), |field| field.get(b"Parent"))
        .take(MAX_FIELD_DEPTH)
        .find_map(|field| field.get::<Object>(key)?.try_into().ok())
}

fn field(widget: &Dict, area: Rect, is_stored: bool, omissions: &Omissions) -> Option<String> {
    let flags = inherited(widget, b"Ff").map_or(0, |flags: object::Number| flags.as_i64() as u32);
    if inherited::<Name>(widget, b"FT")?.as_str() == "Btn" {
        let state = widget.get::<Name>(b"AS").or_else(|| widget.get(b"V"))?;
        let at = |x: f64, y: f64| {
            format!(
                "{} {}",
                area.x0 + x * area.width(),
                area.y0 + y * area.height()
            )
        };
        return (!is_stored && state.as_str() != "Off").then(|| {
            format!(
                "1.5 w {} m {} l {} l S",
                at(0.2, 0.5),
                at(0.4, 0.25),
                at(0.8, 0.8)
            )
        });
    }
    let mut value = text(inherited(widget, b"V")?);
    if flags & PASSWORD != 0 {
        value = "*".repeat(value.chars().count());
    }
    // A stored appearance that has text is as good as ours, and is in the form's own font.
    let stored = widget
        .get::<Dict>(b"AP")
        .and_then(|all| all.get::<object::Stream>(b"N"));
    let stored = stored
        .as_ref()
        .and_then(|stream| stream.decoded().ok())
        .unwrap_or_default();
    let has = |wanted: &[u8]| memchr::memmem::find(&stored, wanted).is_some();
    let has_text = has(b"Tj") || has(b"TJ");
    let is_current = has_text
        && (!value.is_ascii() || flags & MULTILINE != 0 || !has(b"(") || has(value.as_bytes()));
    if value.is_empty() || is_current {
        return None;
    }
    let inside = Rect {
        x0: area.x0 + 1.0,
        y0: area.y0 + 1.0,
        x1: area.x1 - 1.0,
        y1: area.y1 - 1.0,
    };
    let cover = if has_text {
        format!("1 g {}f 0 g ", rectangle(inside))
    } else {
        String::new()
    };
    Some(cover + &typed(widget, &value, area, flags & MULTILINE != 0, omissions)?)
}

/// Sets `value` in `area`, at the size that the annotation asks for.
fn typed(
    annotation: &Dict,
    value: &str,
    area: Rect,
    is_multiline: bool,
    omissions: &Omissions,
) -> Option<String> {
    let style = inherited(annotation, b"DA").map(text).unwrap_or_default();
    let asked = style
        .split_once("Tf")
        .and_then(|(before, _)| before.split_whitespace().last()?.parse().ok());
    let room = area.width() - 2.0 * PADDING;
    let size = asked.filter(|size| *size > 0.0).unwrap_or_else(|| {
        let fitted = if is_multiline {
            f64::MAX
        } else {
            room / CHARACTER_WIDTH / value.chars().count() as f64
        };
        DEFAULT_FONT_SIZE
            .min(area.height() / LINE_HEIGHT)
            .min(fitted)
    });
    let (lines, y) = if is_multiline {
        (
            wrap(value, (room / size / CHARACTER_WIDTH) as usize),
            area.y1 - PADDING - size * 0.8,
        )
    } else {
        (
            vec![value.to_owned()],
            area.y0.midpoint(area.y1) - size * 0.33,
        )
    };
    let mut operators = format!(
        "{}W n BT /Text {size} Tf {} TL {} {y} Td ",
        rectangle(area),
        size * LINE_HEIGHT,
        area.x0 + PADDING
    );
    for line in lines {
        let (bytes, _, is_lossy) = encoding_rs::WINDOWS_1252.encode(&line);
        if is_lossy {
            omissions.add(Omission::Label(value.to_owned()));
            return None;
        }
        let hex: String = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
        operators += &format!("<{hex}> Tj T* ");
    }
    Some(operators + "ET")
}

fn wrap(text: &str, columns: usize) -> Vec<String> {
    let mut lines = Vec::new();
    for paragraph in text.replace("\r\n", "\n").split(['\r', '\n']) {
        let mut line = String::new();
        for word in paragraph.split_inclusive(' ') {
            if !line.is_empty() && line.chars().chain(word.trim_end().chars()).count() > columns {
                lines.push(std::mem::take(&mut line));
            }
            line += word;
        }
        lines.push(line);
    }
    lines
}

/// A text string is UTF-16 or UTF-8 behind a byte order mark, or else close to Windows-1252.
fn text(string: object::String) -> String {
    encoding_rs::WINDOWS_1252
        .decode(string.as_bytes())
        .0
        .into_owned()
}
