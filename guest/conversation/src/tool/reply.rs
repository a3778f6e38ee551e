//! Turns the outcomes of one call into text and pictures.

use shared::types::Detail;
use shared::wording::quote;

use super::arguments::Arguments;
use super::plan::{Lifted, Task, Work};
use super::reference::Reference;
use crate::jobs::{self, Ready};
use crate::setup::Setup;
use crate::wit::{Attachment, Job, Outcome, Part, Reply, Retention};
use crate::{json, wording};

/// A longer list of names is cut short.
const MAX_NAMED: usize = 24;

pub struct Draft {
    pub reply: Reply,
    /// The level at which its pictures were made.
    pub detail: Detail,
}

impl Draft {
    pub fn new(setup: &Setup, task: &Task, jobs: &[Job], outcomes: &[Outcome]) -> Self {
        let mut draft = Self {
            reply: Reply {
                is_error: true,
                parts: Vec::new(),
                shown: 0,
                failed: 0,
            },
            detail: Detail::High,
        };
        let done = task.jobs.clone().map(|index| (index, &outcomes[index]));
        match &task.work {
            Work::Refuse(message) => draft.say(message.clone()),
            Work::View(arguments) => {
                done.for_each(|(index, outcome)| draft.viewed(setup, index, &jobs[index], outcome));
                draft.left_out(setup, arguments, task.jobs.len());
            }
            Work::Lift {
                text,
                is_error,
                images,
                ..
            } => {
                draft.reply.is_error = *is_error;
                draft.lifted(setup, text, images, done);
            }
        }
        draft
    }

    fn say(&mut self, text: String) {
        self.reply.parts.push(Part::Text(text));
    }

    /// The pictures of one view. Several get a label each.
    fn show_all(&mut self, pictures: Vec<Ready>) {
        let is_one = pictures.len() == 1;
        for Ready { picture, data, .. } in pictures {
            if !is_one {
                self.say(picture.label.clone());
            }
            let picture = picture.clone();
            (self.reply.parts).push(Part::Picture(Attachment { picture, data }));
        }
    }

    fn viewed(&mut self, setup: &Setup, index: usize, job: &Job, outcome: &Outcome) {
        let viewed = match outcome {
            Ok(viewed) => viewed,
            Err(failure) => {
                self.reply.failed += 1;
                return self.say(failure.message.clone());
            }
        };
        let pictures = jobs::pictures(index, viewed, None);
        self.reply.is_error = false;
        self.reply.shown += u32::from(!pictures.is_empty());
        self.detail = setup.supported(job.options.detail.unwrap_or(Detail::High));
        if !matches!(setup.retention, Retention::Keep)
            && let Some(reference) = Reference::new(job, viewed)
        {
            return self.say(reference.line());
        }
        self.say(viewed.view.text.clone());
        self.show_all(pictures);
    }

    fn left_out(&mut self, setup: &Setup, arguments: &Arguments, count: usize) {
        let rest = &arguments.paths[count..];
        if !rest.is_empty() {
            self.reply.failed += rest.len() as u32;
            let (limit, next) = match count == setup.max_paths {
                true => (format!("a call shows at most {count}"), "another call"),
                false => (
                    format!(
                        "the model takes at most {} at once",
                        setup.profile.max_images
                    ),
                    "your next turn",
                ),
            };
            self.say(format!(
                "Not shown, since {limit}: {}. View them in {next}.",
                names(rest)
            ));
        }
        if !arguments.ignored.is_empty() {
            self.say(format!(
                "Ignored: {}. The arguments are path, paths, region, page and detail.",
                names(&arguments.ignored)
            ));
        }
    }

    fn lifted<'a>(
        &mut self,
        setup: &Setup,
        text: &str,
        images: &[Lifted],
        done: impl Iterator<Item = (usize, &'a Outcome)>,
    ) {
        let (mut markers, mut count) = (Vec::new(), 0);
        for (nth, (index, outcome)) in done.enumerate() {
            let (Ok(viewed), image) = (outcome, images.get(nth)) else {
                continue;
            };
            let pictures = jobs::pictures(index, viewed, image.map(|image| &image.base64));
            let mut marker = wording::CANNOT_SEE.to_owned();
            if !pictures.is_empty() {
                let numbers = count + 1..=count + pictures.len();
                count += pictures.len();
                self.reply.shown += 1;
                marker = wording::marker(numbers.clone(), setup.nests(self.reply.is_error));
                self.say(wording::nested_label(numbers, &viewed.view.text));
                self.show_all(pictures);
            }
            let ranges = image.iter().flat_map(|image| &image.ranges);
            markers.extend(ranges.map(|range| (range, marker.clone())));
        }
        markers.sort_by_key(|(range, _)| range.start);
        let (mut kept, mut at) = (String::new(), 0);
        for (range, marker) in markers {
            kept.extend([&text[at..range.start], &marker]);
            at = range.end;
        }
        kept += &text[at..];
        let kept = json::unescape(&kept).expect("markers replace whole escapes");
        // Providers refuse an empty text part.
        let kept = if kept.trim().is_empty() {
            "[No output]".to_owned()
        } else {
            kept
        };
        self.reply.parts.insert(0, Part::Text(kept));
    }
}

fn names(names: &[String]) -> String {
    let mut list: Vec<_> = names
        .iter()
        .take(MAX_NAMED)
        .map(|name| quote(name))
        .collect();
    if names.len() > MAX_NAMED {
        list.push(format!("and {} more", names.len() - MAX_NAMED));
    }
    list.join(", ")
}
