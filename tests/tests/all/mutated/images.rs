//! A damaged file gives pictures that a provider accepts, or a typed error. It never crashes.

use std::time::Duration;

use view_image::{Cause, Limits, Options, Sandbox};
use view_image_tests::accepted;
use view_image_tests::fixtures::png_checksums;
use view_image_tests::samples::{self, File};

use super::{Rng, Tally, mutate, rounds};
use crate::support::engine;
use crate::views::region;

fn view(sandbox: &Sandbox, case: &str, file: &[u8], options: &Options) -> &'static str {
    match sandbox.view_bytes_blocking(Some(case), file, options) {
        Ok(view) => {
            assert!(!view.pictures.is_empty(), "{}", view.text);
            for picture in &view.pictures {
                accepted::decode(picture);
                accepted::assert_portable(picture);
            }
            "shown"
        }
        Err(error) => {
            let cause = error.cause();
            assert!(!matches!(cause, Cause::Crashed(_)), "{case}: {cause:?}");
            error.kind()
        }
    }
}

fn mutated(format: &str, file: &[u8], random: &mut Rng) -> Vec<u8> {
    let mut file = match format {
        "svg" | "pdf" | "pnm" | "hdr" if random.bool() => mutate::number(file, random),
        _ => mutate::bytes(file, random),
    };
    if format == "png" && random.u8(..4) > 0 {
        png_checksums::mend(&mut file);
    }
    file
}

fn check(what: &str, files: &[File], count: u64) {
    // A file that now claims to be huge must not take the time of a thousand others.
    let limits = Limits {
        pixels: Some(4_000_000),
        timeout: Duration::from_secs(5),
        ..Limits::default()
    };
    let sandbox = engine().sandbox().limits(limits).build().unwrap();
    let within = |side, options| Options {
        max_side: Some(side),
        ..options
    };
    let range = Options {
        last_page: Some(3),
        ..region(5, 3, 30, 20)
    };
    let ways = [
        within(256, Options::default()),
        within(32, Options::default()),
        within(64, range),
    ];

    let mut tally = Tally::default();
    for (index, (format, whole)) in files.iter().enumerate() {
        let case = format!("{index}.{format}");
        assert_eq!(view(&sandbox, &case, whole, &ways[0]), "shown", "{case}");
        for (round, mut random) in rounds(index, count) {
            let (case, file) = (
                format!("{round}-{case}"),
                mutated(format, whole, &mut random),
            );
            let options = &ways[round as usize % ways.len()];
            tally.add(&case, &file, || view(&sandbox, &case, &file, options));
        }
    }
    tally.finish(what, ["shown", "corrupt"]);
}

#[test]
fn a_file_in_a_common_format_gives_a_picture_or_a_typed_error() {
    check("common images", &samples::common_images(), 300);
}

#[test]
fn a_file_in_a_heavy_format_gives_a_picture_or_a_typed_error() {
    check("heavy images", &samples::heavy_images(), 150);
}
