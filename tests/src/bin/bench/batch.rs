//! Files given all at once to two workers, against the same files one at a time.

use std::path::PathBuf;

use anyhow::Result;
use futures::executor::block_on;
use futures::future::try_join_all;
use view_image::Engine;

use crate::contenders::with_image_crate;
use crate::job::Job;
use crate::table::{Table, Target, figures};
use crate::timing::once;
use crate::{Arguments, inputs, ours};

const TARGET: Target = Target::AtLeast(1.8);

pub fn run(arguments: &Arguments) -> Result<()> {
    let rounds = arguments.rounds.min(3);
    let mut table = Table::new([
        "Files",
        "One at a time",
        "As a batch",
        "Ratio",
        "Target",
        "Result",
    ]);
    let mut add = |label: String, [alone, together]: [f64; 2], target: Target| {
        let mut cells = figures(label, [alone, together, alone / together]);
        cells.extend(target.judge(alone / together, ""));
        table.row(cells);
    };
    let drawn = Some(inputs::all_drawn(&inputs::EVERYDAY)?);
    let photos = Some(vec![inputs::drawn(inputs::PHOTO)?; 8]);
    for (kind, files) in [
        ("real files", inputs::real()?),
        ("drawn files", drawn),
        ("12 MP photos", photos),
    ] {
        if let Some(files) = files {
            add(
                format!("{} {kind}", files.len()),
                views(&files, rounds)?,
                TARGET,
            );
        }
    }
    add(
        "The machine: the `image` crate on two threads".into(),
        native(rounds)?,
        Target::None,
    );
    table.print("In ms. Where one image already uses both cores, a batch has less to gain.");
    Ok(())
}

fn views(files: &[PathBuf], rounds: u32) -> Result<[f64; 2]> {
    let engine = Engine::builder()
        .result_cache_bytes(0)
        .concurrency(2)
        .build()?;
    let (sandbox, options) = (
        ours::fitting_sandbox(&engine)?.build()?,
        ours::one_picture(),
    );
    let view = async |path: &PathBuf| anyhow::Ok(sandbox.view(ours::text(path)?, &options).await?);
    in_turns(
        rounds,
        || {
            files
                .iter()
                .try_for_each(|path| block_on(view(path)).map(drop))
        },
        || block_on(try_join_all(files.iter().map(view))).map(drop),
    )
}

/// Two virtual cores may share one real core, and then nothing reaches the target.
fn native(rounds: u32) -> Result<[f64; 2]> {
    let job = Job::plan(&inputs::drawn(inputs::PHOTO)?)?;
    let convert = || with_image_crate(&job).map(drop);
    in_turns(
        rounds,
        || convert().and_then(|()| convert()),
        || {
            std::thread::scope(|scope| {
                let other = scope.spawn(convert);
                convert().and(other.join().expect("it does not panic"))
            })
        },
    )
}

fn in_turns(
    rounds: u32,
    alone: impl Fn() -> Result<()>,
    together: impl Fn() -> Result<()>,
) -> Result<[f64; 2]> {
    together()?;
    (0..rounds).try_fold([f64::INFINITY; 2], |best, _| {
        Ok([
            best[0].min(once(&alone)?.0),
            best[1].min(once(&together)?.0),
        ])
    })
}
