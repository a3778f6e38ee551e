//! The benchmark. It prints Markdown tables, with each target beside its figure.

mod batch;
mod cache;
mod compare;
mod contenders;
#[path = "../../../tests/all/edge/runtime.rs"]
#[allow(dead_code, reason = "the tests use the rest")]
mod edge;
mod features;
mod heavy;
mod history;
mod inputs;
mod interfaces;
mod job;
mod memory;
mod ours;
mod process;
mod report;
mod scaling;
mod table;
mod timing;

use std::process::ExitCode;
use std::time::Instant;

use anyhow::Result;
use clap::{Parser, ValueEnum};

/// Measures view-image against its targets. Real files come from VIEW_IMAGE_CORPUS, and the rest
/// are drawn once and kept in target/bench-inputs.
#[derive(Parser)]
struct Arguments {
    /// In `corpus`, `drawn` and `heavy`, only files whose name holds one of these.
    filters: Vec<String>,
    /// The sections to run, with commas between [default: all, or `corpus` if there are filters]
    #[arg(long, value_name = "SECTIONS", value_delimiter = ',')]
    only: Vec<Section>,
    /// Leave out the peers in `corpus` and `drawn`.
    #[arg(long)]
    ours_only: bool,
    /// Leave out the comparison with the Lanczos reference.
    #[arg(long)]
    no_psnr: bool,
    /// The most timed runs of each thing. The best counts.
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
}

impl Arguments {
    fn wants(&self, name: &str) -> bool {
        self.filters.is_empty() || self.filters.iter().any(|filter| name.contains(filter))
    }
}

#[derive(Clone, Copy, ValueEnum)]
enum Section {
    /// Real files, beside sharp, Pillow, the image crate and photon
    Corpus,
    /// Drawn files from an icon to 100 MP, beside the same peers
    Drawn,
    /// A batch on two cores
    Batch,
    /// A repeated view
    Cache,
    /// The whole command
    Process,
    /// Guest memory
    Memory,
    /// Ten times the pixels or frames
    Scaling,
    /// `prepare` on a history, and on ten times that history
    History,
    /// Each feature through the crate, the command, MCP and HTTP
    Features,
    /// Each heavy format, beside its native library
    Heavy,
}

impl Section {
    fn run(self, arguments: &Arguments) -> Result<()> {
        match self {
            Self::Corpus => compare::corpus(arguments),
            Self::Drawn => compare::drawn(arguments),
            Self::Batch => batch::run(arguments),
            Self::Cache => cache::run(arguments),
            Self::Process => process::run(arguments),
            Self::Memory => memory::run(),
            Self::Scaling => scaling::run(arguments),
            Self::History => history::run(arguments),
            Self::Features => features::run(arguments),
            Self::Heavy => heavy::run(arguments),
        }
    }
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let sections = match (&arguments.only[..], &arguments.filters[..]) {
        ([], []) => Section::value_variants(),
        ([], _) => &[Section::Corpus],
        (chosen, _) => chosen,
    };
    let mut code = ExitCode::SUCCESS;
    for section in sections {
        let value = section.to_possible_value().expect("none is skipped");
        println!("\n## {}", value.get_help().expect("each has a comment"));
        let start = Instant::now();
        // One failure must not cost the other sections' figures.
        if let Err(error) = section.run(&arguments) {
            eprintln!("`{}` failed: {error:#}", value.get_name());
            code = ExitCode::FAILURE;
        }
        eprintln!("\n`{}` took {:.0?}", value.get_name(), start.elapsed());
    }
    code
}
