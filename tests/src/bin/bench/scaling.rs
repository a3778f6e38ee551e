//! How time grows with ten times the input.

use anyhow::Result;
use view_image::Options;

use crate::table::{Table, Target, figures};
use crate::timing::best_ms;
use crate::{Arguments, inputs, ours};

pub fn run(arguments: &Arguments) -> Result<()> {
    let sandbox = ours::fitting_sandbox(ours::engine())?.build()?;
    let time = |name: &str, options: &Options| {
        inputs::drawn(name)?;
        best_ms(arguments.rounds, || {
            Ok(sandbox.view_blocking(name, options)?)
        })
    };
    let mut table = table();
    for (format, small, large) in [
        ("JPEG", "photo-3652x2738.jpg", inputs::HUGE[0]),
        ("PNG", "screen-3652x2738.png", inputs::HUGE[1]),
    ] {
        let options = ours::one_picture();
        let what = format!("10 to 100 MP, {format}");
        table.row(row(what, time(small, &options)?, time(large, &options)?));
    }
    for (format, extension) in [("GIF", "gif"), ("APNG", "png")] {
        for (shown, is_sheet) in [("a contact sheet", true), ("the last frame", false)] {
            let [few, many] = [20, 200].map(|frames| {
                let options = Options {
                    page: (!is_sheet).then_some(frames),
                    ..Options::default()
                };
                time(&format!("recording-800x600-{frames}.{extension}"), &options)
            });
            table.row(row(
                format!("20 to 200 frames, {format}, {shown}"),
                few?,
                many?,
            ));
        }
    }
    table.print("Fitted to 1568 px.");
    Ok(())
}

pub fn table() -> Table {
    Table::new([
        "What",
        "Before, ms",
        "After, ms",
        "Ratio",
        "Target",
        "Result",
    ])
}

pub fn row(what: String, before: f64, after: f64) -> Vec<String> {
    let mut cells = figures(what, [before, after, after / before]);
    cells.extend(Target::AtMost(12.0).judge(after / before, ""));
    cells
}
