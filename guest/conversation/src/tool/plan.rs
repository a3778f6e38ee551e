//! Turns a round of calls into jobs, and shares the budget among them.

use std::ops::Range;

use shared::limits::{CALL_BYTES, CALL_PICTURES};
use shared::types::{Budget, Detail, Options};

use super::arguments::{self, Arguments};
use crate::jobs::job;
use crate::payload::Base64;
use crate::setup::{MCP_PICTURE_BYTES, NO_BUDGET, Setup};
use crate::wit::{CallState, Dialect, Job, Origin, ToolCall};
use crate::{json, lift};

/// Claude Code cuts a result off at 25,000 tokens.
const MCP_TOKENS: u32 = 22_000;

pub struct Plan {
    /// One for each call.
    pub tasks: Vec<Task>,
    pub jobs: Vec<Job>,
}

pub struct Task {
    pub work: Work,
    pub jobs: Range<usize>,
}

pub enum Work {
    /// With the message for the model.
    Refuse(String),
    /// The first paths have a job each, and the rest are not shown.
    View(Arguments),
    Lift {
        /// As the inside of a JSON string.
        text: String,
        is_error: bool,
        /// Each with a job.
        images: Vec<Lifted>,
        /// The file that a text without images names. It has a job too.
        saved: Option<String>,
    },
}

pub struct Lifted {
    pub base64: Base64<'static>,
    /// Every place where the text has it.
    pub ranges: Vec<Range<usize>>,
}

impl Plan {
    pub fn new(setup: &Setup, calls: &[ToolCall]) -> Self {
        let max_images = setup.profile.max_images as usize;
        let works: Vec<Work> = calls.iter().map(|call| Work::of(setup, call)).collect();
        let mut room = max_images;
        let counts: Vec<usize> = (works.iter())
            .map(|work| {
                let count = match work {
                    Work::Refuse(_) => 0,
                    Work::View(arguments) => arguments.paths.len().min(setup.max_paths).min(room),
                    Work::Lift { images, saved, .. } => images.len() + saved.iter().len(),
                };
                // Each MCP result stands alone.
                if setup.dialect != Dialect::Mcp {
                    room = room.saturating_sub(count);
                }
                count
            })
            .collect();
        let in_round = counts.iter().sum();

        let (mut tasks, mut jobs) = (Vec::new(), Vec::new());
        for (work, count) in works.into_iter().zip(counts) {
            let first = jobs.len();
            let budget = share(setup, count, in_round);
            match &work {
                Work::Refuse(_) => {}
                Work::View(arguments) => jobs.extend(arguments.paths[..count].iter().map(|path| {
                    let options = Options {
                        region: arguments.region,
                        page: arguments.page,
                        last_page: arguments.last_page,
                        detail: arguments.detail.or(setup.options.detail),
                        budget: Some(budget),
                        ..setup.options.clone()
                    };
                    job(Origin::Path(path.clone()), options)
                })),
                Work::Lift { images, saved, .. } => {
                    let options = setup.guard_options(Some(Detail::High), budget);
                    jobs.extend(
                        images
                            .iter()
                            .map(|image| job(image.base64.origin(), options.clone())),
                    );
                    let saved = saved.clone().map(Origin::Path);
                    jobs.extend(saved.map(|origin| job(origin, setup.saved_options(budget))));
                }
            }
            tasks.push(Task {
                work,
                jobs: first..jobs.len(),
            });
        }
        Self { tasks, jobs }
    }
}

impl Work {
    fn of(setup: &Setup, call: &ToolCall) -> Self {
        let text = match &call.state {
            CallState::Arguments(json) => {
                return arguments::parse(json).map_or_else(Self::Refuse, Self::View);
            }
            CallState::Output(text) | CallState::Failed(text) => json::escape(text),
        };
        let mut images: Vec<Lifted> = Vec::new();
        let scanned = if setup.lifts_from(&call.name) {
            &text
        } else {
            ""
        };
        for found in lift::find(scanned, None) {
            match images
                .iter_mut()
                .find(|image| image.base64.text == found.base64.text)
            {
                Some(image) => image.ranges.push(found.range),
                None => images.push(Lifted {
                    base64: found.base64.into_owned(),
                    ranges: vec![found.range],
                }),
            }
        }
        Self::Lift {
            saved: lift::saved_path(scanned).filter(|_| images.is_empty()),
            text,
            is_error: matches!(call.state, CallState::Failed(_)),
            images,
        }
    }
}

/// One image's part of what its call, and its round, may cost.
fn share(setup: &Setup, in_call: usize, in_round: usize) -> Budget {
    let given = setup.options.budget.unwrap_or(NO_BUDGET);
    let in_call = in_call.max(1) as u32;
    let is_mcp = setup.dialect == Dialect::Mcp;
    let in_round = if is_mcp {
        in_call
    } else {
        in_round.max(1) as u32
    };
    // Two thirds leaves room for base64 and some text.
    let (round_bytes, tokens) = match is_mcp {
        true => (MCP_PICTURE_BYTES, given.tokens.or(Some(MCP_TOKENS))),
        false => (setup.profile.max_request_bytes / 3 * 2, given.tokens),
    };
    let pictures = given.pictures.unwrap_or(CALL_PICTURES) / in_call;
    let bytes = given
        .bytes
        .map_or(CALL_BYTES, |bytes| bytes / u64::from(in_call));
    Budget {
        pictures: Some(pictures.min(setup.profile.max_images / in_round).max(1)),
        tokens: tokens.map(|tokens| tokens / in_call),
        bytes: Some(bytes.min(round_bytes / u64::from(in_round))),
    }
}
