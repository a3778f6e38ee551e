//! Lists the images of a request, wherever they are, and the job for each.

use std::collections::BTreeMap;
use std::ops::Range;

use shared::types::{Budget, Detail, Size};

use super::retention;
use crate::dialect::{Holder, ImagePart, Layout, Owner, Part, Role, Turn};
use crate::jobs::job;
use crate::json::Json;
use crate::lift;
use crate::payload::{Base64, Payload};
use crate::setup::{MCP_PICTURE_BYTES, NO_BUDGET, Setup};
use crate::tool::reference::Reference;
use crate::wit::{Dialect, Guard, Job, Origin};
use crate::wording::TOOL_IMAGE;

/// A grey 32x32 PNG, for the one place where a note cannot stand in for an image.
pub const BLANK: &str = "iVBORw0KGgoAAAANSUhEUgAAACAAAAAgCAAAAABWESUoAAAAFklEQVR42mNoIAAYRhWMKhhVMFIVAABCAAAfN5c2AAAAAABJRU5ErkJggg==";

pub struct Survey<'a> {
    pub setup: &'a Setup,
    pub guard: Guard,
    pub turns: &'a [Turn<'a>],
    /// Each turn's step. A step is what the model wrote and all that follows, until it writes again,
    /// so a request was sent at the end of each.
    pub steps: Vec<usize>,
    /// In the order of their turns and holders.
    pub images: Vec<Image<'a>>,
    pub request_bytes: usize,
}

pub struct Image<'a> {
    pub source: Source<'a>,
    pub holder: &'a Holder<'a>,
    /// What it takes up in the request.
    pub range: Range<usize>,
    pub step: usize,
    pub is_from_tool: bool,
    /// What its part says, or will say.
    pub detail: Option<Detail>,
    /// The step in which it stops being sent whatever the limits, and why.
    pub retired: Option<(usize, &'static str)>,
    pub job: Option<usize>,
}

pub enum Source<'a> {
    /// With its data, if it has any that can be read.
    Part(&'a ImagePart<'a>, Option<Payload<'a>>),
    Text(Base64<'a>),
    /// Text that repeats the image with this index, from the same result.
    Repeat(usize),
    /// The file that this string says was saved.
    Saved(Json<'a>, String),
    Reference(Reference),
}

impl<'a> Source<'a> {
    pub fn base64(&self) -> Option<&Base64<'a>> {
        match self {
            Self::Part(_, payload) => payload.as_ref().map(|payload| &payload.base64),
            Self::Text(base64) => Some(base64),
            _ => None,
        }
    }
}

impl<'a> Survey<'a> {
    pub fn new(
        setup: &'a Setup,
        guard: Guard,
        turns: &'a [Turn<'a>],
        request_bytes: usize,
    ) -> Self {
        let mut survey = Self {
            setup,
            guard,
            turns,
            steps: Vec::new(),
            images: Vec::new(),
            request_bytes,
        };
        // A model's turn that ends the request is a prefill, which starts no step.
        let last_input = turns.iter().rposition(|turn| turn.role != Role::Model);
        let (mut step, mut last_role) = (0, Role::Other);
        for (index, turn) in turns.iter().enumerate() {
            let is_answered = Some(index) < last_input;
            step +=
                usize::from(turn.role == Role::Model && last_role != Role::Model && is_answered);
            last_role = turn.role;
            survey.steps.push(step);
            for holder in &turn.holders {
                survey.add_parts_and_text(holder, step);
            }
        }
        retention::retire(setup.retention, &mut survey.images, step);

        let mut next_job = 0..;
        for image in &mut survey.images {
            let needs_job = match &image.source {
                Source::Part(_, payload) => payload.is_some() && setup.profile.vision,
                Source::Text(_) | Source::Saved(..) => true,
                Source::Repeat(_) => false,
                Source::Reference(_) => image.retired.is_none() && guard.reads_files == Some(true),
            };
            image.job = needs_job.then(|| next_job.next()).flatten();
        }
        survey
    }

    fn add_parts_and_text(&mut self, holder: &'a Holder<'a>, step: usize) {
        let setup = self.setup;
        let first = self.images.len();
        let tool = match &holder.owner {
            Owner::Tool(call) => Some(&*call.name),
            _ => None,
        };
        let new = |source, range| Image {
            source,
            holder,
            range,
            step,
            is_from_tool: tool.is_some(),
            detail: Some(Detail::High),
            retired: None,
            job: None,
        };

        let mut is_labelled = false;
        for part in &holder.parts {
            let part = match part {
                Part::Image(part) => part,
                Part::Text(text) => {
                    is_labelled = text.escaped().starts_with(TOOL_IMAGE);
                    continue;
                }
            };
            let payload = part
                .data
                .and_then(|data| Payload::read(data.string()?, data.inside().start));
            let is_blank = payload
                .as_ref()
                .is_some_and(|payload| payload.base64.text == BLANK);
            if !(is_blank && matches!(holder.layout, Layout::Screenshot)) {
                self.images.push(Image {
                    is_from_tool: tool.is_some() || is_labelled,
                    detail: part
                        .detail_in(setup.dialect)
                        .map(|detail| setup.supported(detail)),
                    ..new(Source::Part(part, payload), part.json.range())
                });
            }
            is_labelled &= matches!(holder.layout, Layout::Apart(..));
        }

        let Some(tool) = tool else { return };
        for part in &holder.parts {
            let Part::Text(text) = *part else { continue };
            let offset = text.inside().start;
            let placed = |range: Range<usize>| offset + range.start..offset + range.end;
            if tool == setup.name {
                self.images
                    .extend(
                        Reference::find(text.escaped()).map(|(range, reference)| Image {
                            detail: Some(
                                setup.supported(reference.detail().unwrap_or(Detail::High)),
                            ),
                            ..new(Source::Reference(reference), placed(range))
                        }),
                    );
            } else if !setup.lifts_from(tool) {
                return;
            } else if holder.parts.len() == 1
                && self.guard.reads_files == Some(true)
                && let Some(path) = lift::saved_path(text.escaped())
            {
                let end = text.inside().end;
                self.images.push(new(Source::Saved(text, path), end..end));
            } else {
                let found = lift::find(text.escaped(), Some(offset)).into_iter();
                self.images.extend(
                    found.map(|found| new(Source::Text(found.base64), placed(found.range))),
                );
            }
        }
        self.mark_repeats(first);
    }

    /// An MCP result often has one image twice: as a block, and in its structured copy.
    fn mark_repeats(&mut self, first: usize) {
        let (mut originals, mut repeats) = (BTreeMap::new(), Vec::new());
        for (index, image) in self.images.iter().enumerate().skip(first) {
            if let Some(base64) = image.source.base64() {
                let original = *originals.entry(&*base64.text).or_insert(index);
                if original != index && matches!(image.source, Source::Text(_)) {
                    repeats.push((index, original));
                }
            }
        }
        for (index, original) in repeats {
            self.images[index].source = Source::Repeat(original);
        }
    }

    pub fn job(&self, image: &Image) -> Option<Job> {
        let setup = self.setup;
        let mut options = setup.guard_options(image.detail, NO_BUDGET);
        let budget = self.budget(options.detail.unwrap_or(Detail::High));
        options.budget = Some(budget);
        Some(match &image.source {
            Source::Reference(reference) => reference.job(setup),
            Source::Saved(_, path) => job(Origin::Path(path.clone()), setup.saved_options(budget)),
            source => job(source.base64()?.origin(), options),
        })
    }

    /// An image that would break a limit of the request by itself is shrunk, not removed.
    fn budget(&self, detail: Detail) -> Budget {
        let profile = &self.setup.profile;
        let smallest = profile.pad(Size {
            width: 1,
            height: 1,
        });
        let is_over = self.request_bytes as u64 > profile.max_request_bytes;
        let bytes = match self.setup.dialect {
            // A result has no later turns to keep a prefix for, so its images share the room.
            Dialect::Mcp if is_over => {
                let sent = self.images.iter().filter(|image| image.job.is_some());
                MCP_PICTURE_BYTES / sent.count().max(1) as u64
            }
            Dialect::Mcp => MCP_PICTURE_BYTES,
            _ => profile.max_request_bytes / 3 * 2,
        };
        Budget {
            pictures: None,
            // Where even the smallest costs more, shrinking would only lose detail.
            tokens: (self.guard.image_tokens)
                .filter(|tokens| profile.tokens(smallest, detail) <= *tokens),
            bytes: Some(bytes),
        }
    }
}
