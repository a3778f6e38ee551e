//! Times the warm host API beside other libraries: path in, base64 out, fitted to 1568 px.

mod contenders;
mod history;
mod job;
mod report;

use std::path::Path;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use view_image_tests::corpus;
use view_image_tests::reference::{Candidate, Reference};

use contenders::{Contender, Run};
use job::Job;
use report::{Outcome, Row};

/// A contender that has had this long on a file runs no more rounds on it.
const BUDGET_MS: f64 = 1000.0;

/// Times view-image beside sharp, Pillow, the image crate and photon, on the files in
/// VIEW_IMAGE_CORPUS, or in its `work` directory if it has one. Then, unless there are filters,
/// it times `prepare` and the result cache.
#[derive(Parser)]
struct Arguments {
    /// Only files whose name holds one of these.
    filters: Vec<String>,
    /// Leave out the peers.
    #[arg(long)]
    ours_only: bool,
    /// Leave out the comparison with the Lanczos reference.
    #[arg(long)]
    no_psnr: bool,
    /// Time only `prepare` and the result cache, which need no files.
    #[arg(long)]
    history_only: bool,
    /// Timed runs for each file, after one to warm up. The best counts.
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    if !arguments.history_only {
        compare_files(&arguments)?;
    }
    if arguments.filters.is_empty() {
        history::run(arguments.rounds)?;
    }
    Ok(())
}

fn compare_files(arguments: &Arguments) -> Result<()> {
    let corpus = corpus::directory().context("set VIEW_IMAGE_CORPUS to a directory of images")?;
    let work = corpus.join("work");
    let directory = if work.is_dir() { work } else { corpus };
    let mut files =
        corpus::images(&directory).with_context(|| format!("cannot list {directory:?}"))?;
    let filters = &arguments.filters;
    files.retain(|path| {
        filters.is_empty()
            || filters
                .iter()
                .any(|filter| job::name(path).contains(filter))
    });
    ensure!(!files.is_empty(), "no image in {directory:?} matches");

    let mut contenders = vec![Contender::ours(&directory)?];
    if !arguments.ours_only {
        contenders.extend(Contender::peers()?);
    }
    let mut reference = (!arguments.no_psnr).then(Reference::start).transpose()?;
    let names: Vec<_> = contenders.iter().map(|contender| contender.name).collect();

    report::print_heading(&names);
    let mut rows = Vec::new();
    let mut failures = 0;
    for path in &files {
        let job = match Job::plan(path) {
            Ok(job) => job,
            Err(error) => {
                eprintln!("{:?} is left out: {error:#}", job::name(path));
                continue;
            }
        };
        match measure(&job, &mut contenders, reference.as_mut(), arguments.rounds) {
            Ok(row) => {
                report::print_file(&row);
                rows.push(row);
            }
            Err(error) => {
                eprintln!("{:?} failed: {error:#}", job::name(path));
                failures += 1;
            }
        }
    }
    report::print_summary(&names, &rows);
    ensure!(
        failures == 0,
        "{failures} files failed and are missing from the figures"
    );
    Ok(())
}

/// Contenders take turns, so a slow spell of the machine falls on all of them.
fn measure(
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
