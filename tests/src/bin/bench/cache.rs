//! A repeated view, with the result cache on.

use anyhow::Result;
use view_image::{Engine, Options};

use crate::table::{Table, Target, figures};
use crate::timing::best_ms;
use crate::{Arguments, inputs, ours};

pub fn run(arguments: &Arguments) -> Result<()> {
    let mut table = Table::new([
        "File",
        "MB",
        "First",
        "Again",
        "Reading",
        "Beyond reading",
        "Target",
        "Result",
    ]);
    let sandbox = ours::sandbox(&Engine::new()?)?.build()?;
    for name in [
        inputs::ICON,
        inputs::SCREEN_4K,
        inputs::TALL_PAGE,
        inputs::PHOTO,
    ] {
        let path = inputs::drawn(name)?;
        let view = || Ok(sandbox.view_blocking(name, &Options::default())?);
        let (first, again) = (best_ms(1, view)?, best_ms(arguments.rounds, view)?);
        let reading = best_ms(arguments.rounds, || Ok(std::fs::read(&path)?))?;
        let megabytes = path.metadata()?.len() as f64 / 1e6;
        let mut cells = figures(name, [megabytes, first, again, reading, again - reading]);
        cells.extend(Target::AtMost(2.0).judge(again - reading, ""));
        table.row(cells);
    }
    table.print("Under the default profile, in ms.");
    Ok(())
}
