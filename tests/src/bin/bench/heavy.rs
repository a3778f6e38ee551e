//! Each heavy format beside its native library, which is told the size and type of our picture.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use view_image::Sandbox;
use view_image_tests::corpus;
use view_image_tests::worker::Worker;

use crate::compare::measure;
use crate::contenders::Contender;
use crate::job::{self, Job, Output};
use crate::table::{Table, figures};
use crate::timing::geometric_mean;
use crate::{Arguments, inputs, ours};

/// Each extension, its library, and whether a 3 MP photo is drawn in it.
const FORMATS: [(&str, &str, bool); 8] = [
    ("heic", "libheif", true),
    ("avif", "libavif", true),
    ("jxl", "libjxl", true),
    ("psd", "Pillow", true),
    ("exr", "OpenEXR", true),
    ("hdr", "imagecodecs", true),
    ("pdf", "PDFium", false),
    ("svg", "librsvg in sharp", false),
];

pub fn run(arguments: &Arguments) -> Result<()> {
    let sandbox = ours::fitting_sandbox(ours::engine())?.build()?;
    let python = Contender::script("native", Worker::python("heavy_peer.py")?);
    let mut with_python = [Contender::ours()?, python];
    let mut with_sharp = [Contender::ours()?, Contender::sharp()?];
    let mut each = Table::new(["File", "Ours, ms", "Native, ms", "Ratio"]);
    let mut summary = Table::new([
        "Format",
        "Library",
        "Files",
        "Ours, ms",
        "Native, ms",
        "Ratio",
    ]);
    for (extension, library, is_drawn) in FORMATS {
        let contenders = if extension == "svg" {
            &mut with_sharp
        } else {
            &mut with_python
        };
        let mut times = Vec::new();
        for path in files(extension, is_drawn, arguments)? {
            let Some(job) = plan(&sandbox, &path)? else {
                continue;
            };
            let row = measure(&job, contenders, None, arguments.rounds.min(3))
                .with_context(|| format!("{path:?}"))?;
            let (ours, native) = (row.outcomes[0].ms, row.outcomes[1].ms);
            each.row(figures(
                row.name.escape_debug(),
                [ours, native, native / ours],
            ));
            times.push([ours, native, native / ours]);
        }
        let means = (0..3).map(|index| geometric_mean(times.iter().map(|it| it[index])));
        let labels = [extension.to_uppercase(), library.to_owned()];
        summary.row(labels.into_iter().chain(figures(times.len(), means)));
    }
    each.print("The first page, fitted to 1568 px. The ratio is the library's time over ours.");
    summary.print("Geometric means. PDF and SVG files come only from the corpus.");
    Ok(())
}

fn files(extension: &str, is_drawn: bool, arguments: &Arguments) -> Result<Vec<PathBuf>> {
    let real = corpus::directory().map(|directory| corpus::named(&directory, &[extension]));
    let mut files = real.transpose()?.unwrap_or_default();
    files.retain(|path| arguments.wants(&job::name(path)));
    let name = format!("photo-2000x1500.{extension}");
    if is_drawn && arguments.wants(&name) {
        files.push(inputs::drawn(&name)?);
    }
    Ok(files)
}

/// There is no job for a file that needs a password.
fn plan(sandbox: &Sandbox, path: &Path) -> Result<Option<Job>> {
    let view = match sandbox.view_blocking(ours::text(path)?, &ours::one_picture()) {
        Err(error) if error.kind() == "needs-password" => return Ok(None),
        view => view?,
    };
    let picture = view.pictures.first().context("there is no picture")?;
    Ok(Some(Job {
        path: path.to_owned(),
        output: if picture.mime == "image/jpeg" {
            Output::Jpeg
        } else {
            Output::Png
        },
        width: picture.content.width,
        height: picture.content.height,
        orientation: 1,
        class: "heavy",
        is_jpeg_or_png: false,
    }))
}
