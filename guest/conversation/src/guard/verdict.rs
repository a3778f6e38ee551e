//! What becomes of one image, before any limit on the whole request.

use shared::types::{Detail, Size};

use super::cuts::Cost;
use super::survey::{Image, Source};
use crate::dialect::{Layout, Owner};
use crate::jobs::{self, Ready};
use crate::setup::Setup;
use crate::wit::{Outcome, Viewed};
use crate::wording;

/// More than the JSON, label and marker that come with one edited image.
pub const WRAPPING: u64 = 1024;

pub struct Verdict<'a> {
    pub fate: Fate<'a>,
    /// Whether its place may hold images.
    pub stays: bool,
    /// While it is sent. The bytes are exact for an untouched part and else an upper bound, so a
    /// second pass never finds more than the first did.
    pub cost: Cost,
    /// Earlier requests may have shown what this one cannot, and nothing says when that changed.
    pub is_lost: bool,
}

pub enum Fate<'a> {
    /// A part that needs no edit.
    Kept,
    Shown(&'a Viewed, Vec<Ready<'a>>),
    Note(String),
    /// Text that turned out to be no image.
    Text,
    /// A reference that has gone, and so was not viewed.
    Retired,
}

impl<'a> Verdict<'a> {
    pub fn new(setup: &Setup, image: &Image, outcomes: &'a [Outcome], earlier: &[Self]) -> Self {
        let outcome = image.job.map(|job| (job, &outcomes[job]));
        let fate = fate(setup, image, outcome, earlier);
        let stays = match &image.holder.owner {
            Owner::Message => true,
            Owner::TextOnly { .. } => false,
            Owner::Tool(call) => {
                matches!(image.holder.layout, Layout::Screenshot) || setup.nests(call.is_error)
            }
        };
        let failure = outcome.and_then(|(_, outcome)| outcome.as_ref().err());
        let is_lost = match &image.source {
            Source::Reference(_) => matches!(fate, Fate::Note(_)) && setup.profile.vision,
            Source::Saved(..) => failure.is_some_and(|failure| failure.kind == "not-found"),
            _ => failure.is_some_and(|failure| ["timeout", "stalled"].contains(&&*failure.kind)),
        };
        let viewed = outcome.and_then(|(_, outcome)| outcome.as_ref().ok());
        Self {
            cost: cost(setup, image, &fate, viewed, stays),
            fate,
            stays,
            is_lost,
        }
    }
}

fn fate<'a>(
    setup: &Setup,
    image: &Image,
    outcome: Option<(usize, &'a Outcome)>,
    earlier: &[Verdict],
) -> Fate<'a> {
    let note = |text: &str| Fate::Note(text.to_owned());
    match (&image.source, outcome) {
        (Source::Repeat(original), _) => match earlier[*original].fate {
            Fate::Text => Fate::Text,
            _ => note(wording::REPEATED),
        },
        (Source::Text(_) | Source::Saved(..), None | Some((_, Err(_)))) => Fate::Text,
        _ if !setup.profile.vision => note(wording::CANNOT_SEE),
        (Source::Part(part, _), None) if part.data.is_none() => Fate::Kept,
        (Source::Part(..), None) => note(wording::NOT_BASE64),
        (Source::Part(..), Some((_, Err(failure)))) => {
            Fate::Note(wording::unusable(&failure.message))
        }
        (Source::Reference(_), None) if image.retired.is_some() => Fate::Retired,
        (Source::Reference(reference), None | Some((_, Err(_)))) => {
            Fate::Note(reference.note("the file cannot be read now."))
        }
        (Source::Reference(reference), Some((_, Ok(viewed))))
            if viewed.digest.as_ref() != Some(&reference.digest) =>
        {
            Fate::Note(reference.note("the file has changed since this call."))
        }
        (source, Some((job, Ok(viewed)))) => match (source, viewed.view.pictures.first()) {
            (_, None) => note(wording::CANNOT_SEE),
            (Source::Part(part, Some(payload)), Some(picture))
                if viewed.view.unchanged
                    && part.is_right(setup.dialect, payload, &picture.mime, image.detail) =>
            {
                Fate::Kept
            }
            _ => Fate::Shown(viewed, jobs::pictures(job, viewed, source.base64())),
        },
    }
}

fn cost(setup: &Setup, image: &Image, fate: &Fate, viewed: Option<&Viewed>, stays: bool) -> Cost {
    let profile = &setup.profile;
    // A part that does not say gets the most detail from OpenAI, and the usual from the others.
    let detail = match setup.dialect.has_detail() {
        true => image.detail.unwrap_or(Detail::Original),
        false => Detail::High,
    };
    let price = |width, height| u64::from(profile.tokens(Size { width, height }, detail));
    let pictures = viewed.iter().flat_map(|viewed| &viewed.view.pictures);
    let tokens = pictures
        .map(|picture| price(picture.width, picture.height))
        .sum();
    let written = image.range.len() as u64;
    let words = |text: &str| crate::json::string(text).len() as u64;
    let label = match &image.holder.owner {
        Owner::Tool(call) => words(&wording::moved_label(0, &call.name, &call.id, "")),
        _ => 0,
    };
    let of_reference = |images: u64, tokens, length: u64, path: &str| Cost {
        images,
        tokens,
        bytes: length + (images + 1) * (WRAPPING + label + 2 * words(path)),
    };
    let text = |bytes| Cost {
        bytes,
        ..Cost::default()
    };

    match (fate, &image.source) {
        (Fate::Retired, Source::Reference(reference)) => of_reference(
            reference.pictures.into(),
            reference.tokens.into(),
            reference.length.into(),
            &reference.path,
        ),
        (Fate::Text | Fate::Retired, _) => text(written),
        (Fate::Note(note), _) => text(words(note) + WRAPPING + label),
        (Fate::Kept, _) => Cost {
            images: 1,
            tokens: viewed.map_or_else(|| largest_price(setup), |_| tokens),
            bytes: written + if stays { 0 } else { WRAPPING + label },
        },
        (Fate::Shown(viewed, pictures), source) => {
            let (images, length) = (
                pictures.len() as u64,
                pictures.iter().map(|ready| ready.length).sum(),
            );
            let other_fields = match source {
                Source::Reference(reference) => {
                    return of_reference(images, tokens, length, &reference.path);
                }
                Source::Part(part, _) => {
                    written - part.data.map_or(0, |data| data.range().len() as u64)
                }
                _ => 0,
            };
            let bytes = length + other_fields + words(&viewed.view.text) + WRAPPING + label;
            Cost {
                images,
                tokens,
                bytes,
            }
        }
    }
}

/// The guess for an image that is never fetched.
fn largest_price(setup: &Setup) -> u64 {
    let square = Size {
        width: 4096,
        height: 4096,
    };
    let fit = setup.profile.fit(square, &profiles::Sizing::default());
    setup.profile.tokens(fit.canvas, Detail::High).into()
}
