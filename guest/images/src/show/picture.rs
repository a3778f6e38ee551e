//! Makes one picture, as large as the limits on bytes and tokens allow.

use profiles::{Fit, Sizing};
use shared::types::{Picture, Region, Size};
use shared::wording;

use crate::encode::{self, Encoded};
use crate::geometry::Area;
use crate::note::Note;
use crate::pixels::{Bitmap, Finished, MISSING};
use crate::problem::{Problem, Result};
use crate::request::Request;

/// Calls `draw` with `fit`, then with smaller ones until the result is within the limits.
pub fn within_limits(
    request: &Request,
    region: Region,
    page: Option<u32>,
    mut fit: Fit,
    notes: &mut Vec<Note>,
    mut draw: impl FnMut(&Fit, &mut Vec<Note>) -> Result<Encoded>,
) -> Result<Picture> {
    let Request {
        profile,
        sizing,
        max_tokens,
        ..
    } = request;
    let (first, earlier_notes) = (fit, notes.len());
    let tokens = |fit: &Fit| profile.tokens(fit.canvas, sizing.detail);
    let shrunk = |fit: &Fit, share: f64| {
        let long_side = f64::from(fit.content.width.max(fit.content.height));
        let max_side = Some(((long_side * share) as u32).max(1));
        let next = profile.fit(
            first.content,
            &Sizing {
                max_side,
                scale_percent: None,
                ..*sizing
            },
        );
        Some(next).filter(|next| next.content.area() < fit.content.area())
    };
    // Some models charge a flat rate or have a floor, and then shrinking would only lose detail.
    let mut smaller = std::iter::successors(Some(fit), |fit| shrunk(fit, 0.97));
    fit = smaller
        .find(|fit| tokens(fit) <= *max_tokens)
        .unwrap_or(fit);

    let encoded = loop {
        notes.truncate(earlier_notes);
        let encoded = draw(&fit, notes)?;
        let bytes = encoded.bytes.len() as u64;
        if bytes <= profile.max_bytes {
            break encoded;
        }
        let share = (profile.max_bytes as f64 / bytes as f64).sqrt() * 0.95;
        fit = shrunk(&fit, share.clamp(0.25, 0.9))
            .ok_or_else(|| Problem::picture_too_large(bytes, profile.max_bytes))?;
    };
    notes.extend((fit != first).then_some(Note::Shrunk));
    notes.extend((tokens(&fit) > *max_tokens).then_some(Note::OverTokens(*max_tokens)));
    Ok(Picture {
        label: wording::label(request.name),
        mime: encoded.codec.mime().to_owned(),
        width: fit.canvas.width,
        height: fit.canvas.height,
        tokens: tokens(&fit),
        page,
        region,
        content: fit.content,
        data: base64_simd::STANDARD.encode_to_string(&encoded.bytes),
    })
}

/// The same for a finished `bitmap` whose size the profile admits.
pub fn of_bitmap(
    request: &Request,
    region: Region,
    page: Option<u32>,
    bitmap: &Bitmap,
    was_lossy: bool,
    notes: &mut Vec<Note>,
) -> Result<Picture> {
    within_limits(
        request,
        region,
        page,
        padded(request, bitmap.size),
        notes,
        |fit, _| {
            let bitmap = bitmap.scaled(fit.content).padded(fit.canvas, MISSING);
            Ok(encode::encode(
                Finished::of(bitmap, was_lossy),
                &request.profile,
            ))
        },
    )
}

pub fn padded(request: &Request, content: Size) -> Fit {
    Fit {
        content,
        canvas: request.profile.pad(content),
    }
}
