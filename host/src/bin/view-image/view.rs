//! `view-image view`.

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::value_parser;
use futures::StreamExt;
use view_image::{Detail, Options, Region};

use crate::Failure;
use crate::arguments::{self, SandboxArguments};
use crate::output::{self, Printer};
use crate::save::OutDirectory;

/// How far viewing may run ahead of printing: enough to keep the cores busy behind a slow file.
const LOOKAHEAD: usize = 32;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    sandbox: SandboxArguments,
    /// Cap each side of a picture, on top of the profile's cap
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    max_side: Option<u32>,
    /// Shrink each side to this share of its fitted size
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=100))]
    scale_percent: Option<u32>,
    /// Show only this part, in upright source pixels
    #[arg(long, value_name = "X,Y,W,H", value_parser = arguments::region)]
    region: Option<Region>,
    /// The page or frame, counted from 1, or a range such as 2-5
    #[arg(long, value_name = "N", value_parser = arguments::pages)]
    page: Option<(u32, Option<u32>)>,
    /// How many pixels to spend: low, high or original [default: high]
    #[arg(long, value_name = "D", value_parser = arguments::detail)]
    detail: Option<Detail>,
    /// The most pictures for one file; with 1, nothing is sliced [default: 12]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    max_pictures: Option<u32>,
    /// The most tokens for one file [default: 26000 for several pictures]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    max_tokens: Option<u32>,
    /// The most bytes of pictures for one file [default: 8000000 for several pictures]
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    max_bytes: Option<u64>,
    /// Save the pictures in this directory; nothing is overwritten
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Print one JSON array, with the pictures as base64
    #[arg(long)]
    json: bool,
    /// Image files, relative to a root or absolute inside one
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<OsString>,
}

pub(crate) fn run(arguments: Arguments) -> Result<ExitCode, Failure> {
    let options = Options {
        profile: None,
        max_side: arguments.max_side,
        scale_percent: arguments.scale_percent,
        region: arguments.region,
        page: arguments.page.map(|(first, _)| first),
        last_page: arguments.page.and_then(|(_, last)| last),
        max_pictures: arguments.max_pictures,
        max_tokens: arguments.max_tokens,
        max_bytes: arguments.max_bytes,
        detail: arguments.detail,
    };
    let sandbox = arguments.sandbox.open()?;
    let mut out = arguments.out.map(OutDirectory::create).transpose()?;
    let mut printer = Printer::new(arguments.json);

    let views = futures::stream::iter(&arguments.paths).map(async |path| {
        let path = path.to_string_lossy();
        let result = sandbox.view(&path, &options).await;
        (path, result)
    });
    let mut all_shown = true;
    for (index, (path, result)) in
        futures::executor::block_on_stream(views.buffered(LOOKAHEAD)).enumerate()
    {
        // A picture proves the options valid.
        if index == 0 && result.is_err() {
            arguments::check_options(&sandbox, &options)?;
        }
        all_shown &= result.is_ok();
        let mut files = Vec::new();
        if let (Ok(view), Some(out)) = (&result, &mut out) {
            match out.save(&path, &view.pictures) {
                Ok(saved) => files = saved,
                Err(error) => {
                    output::complain(&format!("cannot save the picture of {path:?}: {error}"));
                    all_shown = false;
                }
            }
        }
        if !is_still_read(printer.print(&path, &result, &files))? && out.is_none() {
            break;
        }
    }
    is_still_read(printer.finish())?;
    Ok(if all_shown {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}

/// A reader that has seen enough, such as `head`, is no failure.
fn is_still_read(printed: io::Result<()>) -> Result<bool, Failure> {
    match printed {
        Ok(()) => Ok(true),
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(false),
        Err(error) => Err(Failure::Other(format!("cannot write the output: {error}"))),
    }
}
