//! One image at a time, beside other libraries: path in, base64 out, fitted to 1568 px.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use view_image_tests::reference::{Candidate, Reference};

use crate::contenders::{Contender, Run};
use crate::job::{self, Job};
use crate::report::{self, Outcome, Row};
use crate::timing::BUDGET_MS;
use crate::{Arguments, inputs};

/// Us, sharp and Pillow. The others take many seconds on 100 MP.
const FAST_CONTENDERS: usize = 3;

pub fn corpus(arguments: &Arguments) -> Result<()> {
    let Some(mut files) = inputs::real()? else {
        println!("\nNot measured: set VIEW_IMAGE_CORPUS to a directory of images.");
        return Ok(());
    };
    files.retain(|path| arguments.wants(&job::name(path)));
    ensure!(!files.is_empty(), "no image in the corpus matches");
    compare(&files, &mut contenders(arguments)?, arguments)
}

pub fn drawn(arguments: &Arguments) -> Result<()> {
    let wanted = |names: &[&str]| {
        let names = names.iter().filter(|name| arguments.wants(name));
        names
            .map(|name| inputs::drawn(name))
            .collect::<Result<Vec<_>>>()
    };
    let (everyday, huge) = (wanted(&inputs::EVERYDAY)?, wanted(&inputs::HUGE)?);
    ensure!(everyday.len() + huge.len() > 0, "no drawn image matches");
    let mut contenders = contenders(arguments)?;
    compare(&everyday, &mut contenders, arguments)?;

    contenders.truncate(FAST_CONTENDERS);
    let rows = huge
        .iter()
        .map(|path| measure(&Job::plan(path)?, &mut contenders, None, 0));
    let rows = rows.collect::<Result<Vec<_>>>()?;
    report::files(&names(&contenders), &rows)
        .print("100 MP, in one run. These are not in the means.");
    Ok(())
}

fn contenders(arguments: &Arguments) -> Result<Vec<Contender>> {
    let mut contenders = vec![Contender::ours()?];
    if !arguments.ours_only {
        contenders.extend(Contender::peers()?);
    }
    Ok(contenders)
}

fn names(contenders: &[Contender]) -> Vec<&'static str> {
    contenders.iter().map(|contender| contender.name).collect()
}

fn compare(files: &[PathBuf], contenders: &mut [Contender], arguments: &Arguments) -> Result<()> {
    let mut reference = (!arguments.no_psnr).then(Reference::start).transpose()?;
    let mut rows = Vec::new();
    let mut failures = 0;
    for path in files {
        let job = match Job::plan(path) {
            Ok(job) => job,
            Err(error) => {
                eprintln!("{:?} is left out: {error:#}", job::name(path));
                continue;
            }
        };
        match measure(&job, contenders, reference.as_mut(), arguments.rounds) {
            Ok(row) => rows.push(row),
            Err(error) => {
                eprintln!("{:?} failed: {error:#}", job::name(path));
                failures += 1;
            }
        }
    }
    report::print(&names(contenders), &rows);
    ensure!(
        failures == 0,
        "{failures} files failed and are missing from the figures"
    );
    Ok(())
}

/// Contenders take turns, so a slow spell of the machine falls on all of them. With no rounds, the
/// run that warms up counts.
pub fn measure(
    job: &Job,
    contenders: &mut [Contender],
    reference: Option<&mut Reference>,
    rounds: u32,
) -> Result<Row> {
    let warm_ups = contenders.iter_mut().map(|contender| contender.run(job));
    let mut best: Vec<Run> = warm_ups.collect::<Result<_>>()?;
    let mut spent = vec![0.0; contenders.len()];
    for round in 0..rounds {
        for ((contender, best), spent) in contenders.iter_mut().zip(&mut best).zip(&mut spent) {
            if *spent < BUDGET_MS {
                let run = contender.run(job)?;
                *spent += run.ms;
                if round == 0 || run.ms < best.ms {
                    *best = run;
                }
            }
        }
    }
    let psnrs = match reference {
        Some(reference) => psnrs(reference, &job.path, contenders, &best)?,
        None => vec![f64::NAN; best.len()],
    };
    let outcomes = best.iter().zip(psnrs).map(|(run, psnr)| {
        let bytes = base64_simd::STANDARD.decoded_length(run.data.as_bytes())?;
        Ok(Outcome {
            ms: run.ms,
            bytes,
            psnr,
        })
    });
    Ok(Row {
        name: job::name(&job.path),
        class: job.class,
        is_jpeg_or_png: job.is_jpeg_or_png,
        outcomes: outcomes.collect::<Result<_>>()?,
    })
}

fn psnrs(
    reference: &mut Reference,
    path: &Path,
    contenders: &[Contender],
    runs: &[Run],
) -> Result<Vec<f64>> {
    let candidates = contenders
        .iter()
        .zip(runs)
        .map(|(contender, run)| Candidate {
            data: &run.data,
            place: None,
            is_stretched: false,
            is_upright: contender.applies_orientation,
        });
    let verdict = reference.judge(path, 1, &candidates.collect::<Vec<_>>())?;
    Ok(verdict.scores.iter().map(|score| score.psnr).collect())
}
