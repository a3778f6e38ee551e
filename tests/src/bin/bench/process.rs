//! The whole command, from its start to its exit.

use std::path::Path;
use std::process::Command;

use anyhow::Result;
use view_image_tests::in_repository;

use crate::table::{Table, Target};
use crate::timing::{best_ms, median_ms};
use crate::{Arguments, inputs, ours};

const RUNS: usize = 15;

pub fn run(arguments: &Arguments) -> Result<()> {
    let icon = inputs::drawn(inputs::ICON)?;
    let heavy = inputs::drawn("icon-64x64.heic")?;
    let view = |path: &Path, cache: &Path| {
        let mut command = ours::command()?;
        command.env("VIEW_IMAGE_CACHE_DIR", cache);
        ours::output(command.args(["view", "--json"]).arg(path))
    };
    let mut caches = Vec::new();
    let first = median_ms(arguments.rounds.min(3) as usize, || {
        let cache = tempfile::tempdir()?;
        let printed = view(&icon, cache.path());
        caches.push(cache);
        printed
    })?;
    let cache = caches[0].path();
    let cached = median_ms(RUNS, || view(&icon, cache))?;
    let sharp = median_ms(RUNS, || {
        let script = in_repository("target/peers/sharp-once.js");
        ours::output(Command::new("node").arg(script).arg(&icon))
    })?;
    let first_heavy = best_ms(1, || view(&heavy, cache))?;
    let cached_heavy = median_ms(RUNS, || view(&heavy, cache))?;

    let mut table = Table::of_targets();
    table.check(
        "A 64 px PNG, compiled code cached",
        cached,
        " ms",
        Target::AtMost(15.0),
    );
    table.check(
        "A Node process with sharp on that file",
        sharp,
        " ms",
        Target::None,
    );
    table.check(
        "Its time over ours",
        sharp / cached,
        "x",
        Target::AtLeast(10.0),
    );
    table.check(
        "The very first run, nothing cached",
        first / 1000.0,
        " s",
        Target::AtMost(2.5),
    );
    table.check(
        "The first file that needs `images-full` (one run)",
        first_heavy / 1000.0,
        " s",
        Target::None,
    );
    table.check(
        "A 64 px HEIC, compiled code cached",
        cached_heavy,
        " ms",
        Target::None,
    );
    table.print("Median wall time of `view-image view --json FILE`.");
    Ok(())
}
