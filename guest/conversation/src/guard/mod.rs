//! Makes a whole request one that the provider accepts.
//!
//! [`survey`] lists its images, [`retention`] says when each stops being sent, [`verdict`] reads
//! the outcomes, [`cuts`] replays the history against the limits, and [`rewrite`] makes the edits.

mod cuts;
mod retention;
mod rewrite;
mod survey;
mod verdict;

use crate::json::{Document, Json};
use crate::setup::Setup;
use crate::wit::{Guard, Job, Outcome, Prepared, Report, Settings};
use crate::{Result, dialect, jobs};
use rewrite::Rewriter;
use survey::Survey;
use verdict::Verdict;

pub fn plan(settings: Settings, guard: Guard, request: &str) -> Result<Vec<Job>> {
    let document = Document::parse(request)?;
    let setup = setup(settings, document.root())?;
    let turns = dialect::read(setup.dialect, document.root())?;
    let survey = Survey::new(&setup, guard, &turns, request.len());
    let jobs = survey.images.iter().filter(|image| image.job.is_some());
    Ok(jobs.filter_map(|image| survey.job(image)).collect())
}

pub fn prepare(
    settings: Settings,
    guard: Guard,
    request: &str,
    outcomes: &[Outcome],
) -> Result<Prepared> {
    let document = Document::parse(request)?;
    let setup = setup(settings, document.root())?;
    let turns = dialect::read(setup.dialect, document.root())?;
    let survey = Survey::new(&setup, guard, &turns, request.len());
    let planned = survey.images.iter().filter_map(|image| image.job);
    jobs::check(planned.count(), outcomes)?;

    let mut verdicts: Vec<Verdict> = Vec::new();
    for image in &survey.images {
        verdicts.push(Verdict::new(&setup, image, outcomes, &verdicts));
    }
    let replay = cuts::replay(&survey, &verdicts);
    let (edits, changes) = Rewriter::run(&survey, &verdicts, &replay);
    let start = request.len() - request.trim_start_matches('\u{feff}').len();
    Ok(Prepared {
        body: edits.apply(start..request.len()).0,
        report: Report {
            profile: setup.profile.name.clone(),
            changes,
            images: replay.sent.images as u32,
            image_tokens: replay.sent.tokens,
        },
    })
}

fn setup(settings: Settings, request: Json) -> Result<Setup> {
    let model = request.get("model").or(request.get("modelId"));
    Setup::new(settings, model.and_then(Json::string).as_deref())
}
