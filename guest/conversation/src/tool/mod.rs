//! The tool: what the model is told of it, and the answers to its calls.

mod arguments;
mod definition;
mod plan;
pub mod reference;
mod reply;

use profiles::Sizing;
use shared::types::{Detail, Size};

use crate::dialect::Call;
use crate::dialect::write::{self, Content};
use crate::rope::Rope;
use crate::setup::Setup;
use crate::wit::{Answer, Dialect, Fitted, Job, Outcome, Part, ToolCall};
use crate::{Result, jobs, wording};
pub use definition::define;
use plan::Plan;
use reply::Draft;

pub fn fit(setup: &Setup, source: Size) -> Result<Fitted> {
    if source.width == 0 || source.height == 0 {
        return Err("the source must be at least 1 pixel each way".to_owned());
    }
    let sizing = Sizing {
        detail: setup.options.detail.unwrap_or(Detail::High),
        max_side: setup.options.max_side,
        scale_percent: setup.options.scale_percent,
    };
    let fit = setup.profile.fit(source, &sizing);
    Ok(Fitted {
        canvas: fit.canvas,
        content: fit.content,
        tokens: setup.profile.tokens(fit.canvas, sizing.detail),
    })
}

pub fn plan(setup: &Setup, calls: &[ToolCall]) -> Vec<Job> {
    Plan::new(setup, calls).jobs
}

pub fn answer(setup: &Setup, calls: &[ToolCall], outcomes: &[Outcome]) -> Result<Answer> {
    let plan = Plan::new(setup, calls);
    jobs::check(plan.jobs.len(), outcomes)?;
    let (mut results, mut moved, mut replies) = (Vec::new(), Vec::new(), Vec::new());
    for (call, task) in calls.iter().zip(&plan.tasks) {
        let draft = Draft::new(setup, task, &plan.jobs, outcomes);
        results.push(result(setup, call, &draft, &mut moved));
        replies.push(draft.reply);
    }
    Ok(Answer {
        messages: Rope::array(messages(setup, results, moved)).0,
        replies,
    })
}

/// Writes one result, and adds the pictures that it cannot hold to `moved`.
fn result(setup: &Setup, call: &ToolCall, draft: &Draft, moved: &mut Vec<Content>) -> Rope {
    let call = Call {
        id: call.id.as_str().into(),
        name: match call.name.as_str() {
            "" => setup.name.as_str(),
            name => name,
        }
        .into(),
        is_error: draft.reply.is_error,
    };
    let nests = setup.nests(call.is_error);
    let (mut contents, mut count) = (Vec::new(), 0);
    for part in &draft.reply.parts {
        let attachment = match part {
            Part::Text(text) => {
                contents.push(Content::Text(text.clone()));
                continue;
            }
            Part::Picture(attachment) => attachment,
        };
        let (picture, data) = (&attachment.picture, attachment.data.clone());
        let image = Content::Image(write::image(
            setup.dialect,
            &picture.mime,
            data,
            draft.detail,
        ));
        count += 1;
        if nests {
            contents.push(image);
        } else {
            let is_nameless = picture.label == shared::wording::label(None);
            let words = if is_nameless { "" } else { &picture.label };
            let label = wording::moved_label(count, &call.name, &call.id, words);
            moved.extend([Content::Text(label), image]);
        }
    }
    if count > 0 && !nests {
        contents.push(Content::Text(
            "[The pictures follow the tool results.]".to_owned(),
        ));
    }
    // Bedrock takes a status only for the models that also take images in a result.
    write::result(setup.dialect, &call, contents, setup.nests(false))
}

fn messages(setup: &Setup, mut results: Vec<Rope>, mut moved: Vec<Content>) -> Vec<Rope> {
    let dialect = setup.dialect;
    let needs_bridge = setup.profile.assistant_turn_before_images;
    if dialect.results_are_blocks() && !needs_bridge {
        results.extend(write::parts(dialect, std::mem::take(&mut moved)));
    }
    let shares_a_message = dialect.results_are_blocks() || dialect == Dialect::Gemini;
    let mut messages = match shares_a_message && !results.is_empty() {
        true => vec![write::blocks_message(dialect, results)],
        false => results,
    };
    if !moved.is_empty() {
        messages.extend(needs_bridge.then(|| write::bridge(dialect)));
        messages.push(write::user_message(dialect, moved));
    }
    messages
}
