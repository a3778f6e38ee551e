//! Takes a file from bytes to a finished view.

use profiles::{Fit, Sizing};
use shared::types::{Picture, Region, Source, View};

use crate::decode::{self, Opened};
use crate::describe::{self, Note, Subject};
use crate::encode::{self, Codec, Encoded};
use crate::format::Format;
use crate::geometry::{self, Area, whole};
use crate::pixels::{self, ToSrgb};
use crate::problem::{Problem, Result};
use crate::request::Request;

pub fn render(bytes: &[u8], request: &Request) -> Result<View> {
    if bytes.len() as u64 > request.max_file_bytes {
        return Err(Problem::file_too_large(
            bytes.len() as u64,
            request.max_file_bytes,
        ));
    }
    let format = Format::of(bytes)?;
    let page = request.page.unwrap_or(1);
    let opened = decode::open(format, bytes, page)?;
    let header = &opened.header;
    let source = header.upright_size();
    request.check_pixels(source)?;

    let mut notes = header.notes.clone();
    let asked = request.region.unwrap_or(whole(source));
    let region =
        geometry::clamp(asked, source).ok_or_else(|| Problem::bad_region(asked, source))?;
    if region != asked {
        notes.push(Note::Clamped(asked));
    }
    let picture = if request.profile.vision {
        Some(picture(&opened, region, request, &mut notes)?)
    } else {
        notes.push(Note::CannotSee);
        None
    };

    let subject = Subject {
        name: request.name,
        format,
        header,
        page,
    };
    Ok(View {
        text: describe::describe(&subject, picture.as_ref(), &notes),
        source: Source {
            format: format.id(),
            width: source.width,
            height: source.height,
            pages: header.pages,
        },
        pictures: picture.into_iter().collect(),
    })
}

/// Draws `region` as large as the profile's limits on size and bytes allow.
fn picture(
    opened: &Opened,
    region: Region,
    request: &Request,
    notes: &mut Vec<Note>,
) -> Result<Picture> {
    let Request {
        profile, sizing, ..
    } = request;
    let mut fit = profile.fit(region.size(), sizing);
    let mut shrunk = false;
    let encoded = loop {
        let mut drawing_notes = Vec::new();
        let encoded = draw(opened, region, &fit, request, &mut drawing_notes)?;
        let bytes = encoded.bytes.len() as u64;
        if bytes <= profile.max_bytes {
            notes.append(&mut drawing_notes);
            break encoded;
        }
        let long_side = f64::from(fit.content.width.max(fit.content.height));
        let share = (profile.max_bytes as f64 / bytes as f64).sqrt() * 0.95;
        let smaller = Sizing {
            max_side: Some(((long_side * share.min(0.9)) as u32).max(1)),
            scale_percent: None,
            detail: sizing.detail,
        };
        let next = profile.fit(region.size(), &smaller);
        if next.canvas.area() >= fit.canvas.area() {
            return Err(Problem::picture_too_large(bytes, profile.max_bytes));
        }
        (fit, shrunk) = (next, true);
    };
    notes.extend(shrunk.then_some(Note::ShrunkForBytes));
    Ok(Picture {
        mime: encoded.codec.mime().to_owned(),
        width: fit.canvas.width,
        height: fit.canvas.height,
        tokens: profile.tokens(fit.canvas, sizing.detail),
        region,
        content: fit.content,
        data: base64_simd::STANDARD.encode_to_string(&encoded.bytes),
    })
}

fn draw(
    opened: &Opened,
    region: Region,
    fit: &Fit,
    request: &Request,
    notes: &mut Vec<Note>,
) -> Result<Encoded> {
    let Opened { header, decoder } = opened;
    let (stored, orientation) = (header.size, header.orientation);
    let to_srgb = ToSrgb::new(header.colour.as_ref(), notes);

    let needs_no_change = orientation.is_upright()
        && to_srgb.is_none()
        && header.pages == 1
        && [region.size(), fit.content, fit.canvas] == [stored; 3];
    if needs_no_change
        && let Some(kept) =
            decoder.without_metadata(encode::worthwhile_bytes(stored, &request.profile))
        && kept.codec.is_accepted_by(&request.profile)
    {
        return Ok(kept);
    }

    // A whole factor is applied last, by repeating pixels, so that they stay crisp.
    let repeat = pixels::whole_factor(region.size(), fit.content).unwrap_or(1);
    let scaled = geometry::size(fit.content.width / repeat, fit.content.height / repeat);
    let decoded = decoder.decode(
        orientation.locate(region, stored),
        orientation.turn(scaled),
        notes,
    )?;
    let finish = pixels::Finish {
        to_srgb,
        orientation,
        repeat,
        canvas: fit.canvas,
        keep_planes: Codec::Jpeg.is_accepted_by(&request.profile),
    };
    Ok(encode::encode(
        finish.apply(decoded, notes),
        &request.profile,
    ))
}
