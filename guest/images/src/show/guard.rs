//! Decides whether an image that is already in a conversation may keep its bytes.

use shared::types::Picture;
use shared::wording;

use super::page::Page;
use crate::note::Note;
use crate::request::Request;

/// Describes the image as it is, if the provider accepts it and the model sees it rightly.
pub fn unchanged(page: &Page, file_bytes: usize) -> Option<Picture> {
    let Request {
        profile, sizing, ..
    } = page.request;
    let (header, size, format) = (&page.header, page.header.size, page.format.id());
    let (fit, tokens) = (
        profile.fit(size, sizing),
        profile.tokens(size, sizing.detail),
    );
    let is_accepted = profile.accepts_format(&format)
        && file_bytes as u64 <= profile.max_bytes
        && [fit.content, fit.canvas] == [size; 2]
        && tokens <= page.request.max_tokens
        && page.request.region.is_none()
        && header.pages == 1
        && header.orientation.is_upright()
        && !header.has_location
        && !header.notes.contains(&Note::DamagedTail)
        && page.afford(page.region, size).is_ok()
        && page.decoder.is_sound();
    is_accepted.then(|| Picture {
        label: wording::label(page.request.name),
        mime: format!("image/{format}"),
        width: size.width,
        height: size.height,
        tokens,
        page: Some(1),
        region: page.region,
        content: size,
        data: String::new(),
    })
}
