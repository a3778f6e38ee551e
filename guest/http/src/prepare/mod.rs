//! `POST /prepare`: the body is a request for a model, and the answer is one that its provider accepts.

mod jobs;
mod settings;

use serde_json::{Value, json};

use crate::query::Query;
use crate::refusal::Refusal;
use crate::response::Response;
use crate::view_image::tool::conversation::{self as wit, Action, Report};
use crate::wasi::http::types::IncomingRequest;
use crate::{body, memory};
use jobs::Jobs;

pub fn serve(request: &IncomingRequest, mut query: Query) -> Result<Response, Refusal> {
    let (settings, guard) = settings::read(&mut query)?;
    let wants_report = query.flag("report")?;
    query.finish()?;
    wit::define(&settings).map_err(Refusal::invalid_options)?;

    let (bytes, mut room) = body::read(request)?;
    let text = String::from_utf8(bytes)
        .map_err(|error| Refusal::invalid_request(format!("the request is not UTF-8: {error}")))?;
    room.lend(memory::for_conversation(text.as_bytes()))?;

    let plan = wit::plan_request(&settings, guard, &text).map_err(Refusal::invalid_request)?;
    let mut jobs = Jobs::new(text, plan, room)?;
    let outcomes = jobs.run()?;
    let prepared = wit::prepare_request(&settings, guard, jobs.request(), &outcomes)
        .map_err(Refusal::invalid_request)?;

    Ok(Response::new(200, move |out| {
        if !wants_report {
            return jobs.join(&prepared.body, out);
        }
        write!(out, r#"{{"report":{},"body":"#, report(&prepared.report))?;
        jobs.join(&prepared.body, out)?;
        write!(out, "}}")
    }))
}

fn report(report: &Report) -> Value {
    let changes = report.changes.iter().map(|change| {
        let action = match change.action {
            Action::Lifted => "lifted",
            Action::Resolved => "resolved",
            Action::Moved => "moved",
            Action::Relabelled => "relabelled",
            Action::Converted => "converted",
            Action::Replaced => "replaced",
            Action::Removed => "removed",
            Action::ReasoningRemoved => "reasoning-removed",
            Action::TurnAdded => "turn-added",
            Action::OverLimit => "over-limit",
        };
        json!({"place": change.place, "action": action, "reason": change.reason})
    });
    let mut value = json!({
        "profile": report.profile, "images": report.images, "image_tokens": report.image_tokens,
    });
    value["changes"] = changes.collect();
    value
}
