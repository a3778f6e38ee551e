//! Prints the figures. A ratio is a peer's time over ours, so above 1 we are faster.

use crate::job::CLASSES;

/// A file that a peer finishes this soon measures overhead, and is left out of the ratios.
const TRIVIAL_MS: f64 = 2.0;
/// Above this no difference shows, and a lossless result would swamp a mean.
const PSNR_CAP: f64 = 40.0;
const LABEL_WIDTH: usize = 44;

pub struct Outcome {
    pub ms: f64,
    pub bytes: usize,
    /// Not a number if it was not measured.
    pub psnr: f64,
}

pub struct Row {
    pub name: String,
    pub class: &'static str,
    pub is_jpeg_or_png: bool,
    /// Ours, then each peer's.
    pub outcomes: Vec<Outcome>,
}

impl Row {
    fn fastest_peer_ms(&self) -> Option<f64> {
        self.outcomes[1..]
            .iter()
            .map(|outcome| outcome.ms)
            .reduce(f64::min)
    }

    fn is_trivial(&self) -> bool {
        self.fastest_peer_ms().is_some_and(|ms| ms <= TRIVIAL_MS)
    }

    fn ratio_to(&self, ms: f64) -> f64 {
        ms / self.outcomes[0].ms
    }
}

pub fn print_heading(names: &[&str]) {
    let columns = names.iter().enumerate().map(|(index, name)| {
        let ratio = if index == 0 { "best" } else { "ratio" };
        format!(
            "{:>9} {ratio:>6} {:>6} {:>4}",
            format!("{name} ms"),
            "kB",
            "dB"
        )
    });
    print_line("", columns);
}

pub fn print_file(row: &Row) {
    let mark = if row.is_trivial() { " *" } else { "" };
    print_figures(
        &format!("{}{mark}", row.name.escape_debug()),
        &[row],
        &[row],
        f64::INFINITY,
    );
}

pub fn print_summary(names: &[&str], rows: &[Row]) {
    println!(
        "\nRatios are a peer's time over ours; \"best\" is against the fastest peer on each file.\n\
         Below: geometric means of times and ratios, total bytes, mean PSNR capped at {PSNR_CAP} dB.\n"
    );
    print_heading(names);
    let print_group = |label: &str, belongs: &dyn Fn(&Row) -> bool| {
        let all: Vec<_> = rows.iter().filter(|row| belongs(row)).collect();
        let timed: Vec<_> = all
            .iter()
            .copied()
            .filter(|row| !row.is_trivial())
            .collect();
        if !all.is_empty() {
            let label = format!("{label} ({} files, {} timed)", all.len(), timed.len());
            print_figures(&label, &all, &timed, PSNR_CAP);
        }
    };
    for class in CLASSES {
        print_group(class, &|row| row.class == class);
    }
    print_group("JPEG and PNG", &|row| row.is_jpeg_or_png);
    print_group("all", &|_| true);

    let trivial = rows.iter().filter(|row| row.is_trivial());
    let lags = trivial.filter_map(|row| Some(row.outcomes[0].ms - row.fastest_peer_ms()?));
    if let Some(lag) = lags.reduce(f64::max) {
        println!(
            "\n* A peer takes at most {TRIVIAL_MS} ms, so the file is left out of times and ratios. \
             Our time less the fastest peer's is at most {lag:+.2} ms."
        );
    }
}

fn print_figures(label: &str, all: &[&Row], timed: &[&Row], psnr_cap: f64) {
    let columns = (0..all[0].outcomes.len()).map(|index| {
        let ms = geometric_mean(timed.iter().map(|row| row.outcomes[index].ms));
        let ratio = geometric_mean(timed.iter().filter_map(|row| match index {
            0 => row.fastest_peer_ms().map(|ms| row.ratio_to(ms)),
            _ => Some(row.ratio_to(row.outcomes[index].ms)),
        }));
        let outcomes = all.iter().map(|row| &row.outcomes[index]);
        let bytes: usize = outcomes.clone().map(|outcome| outcome.bytes).sum();
        let psnr = mean(outcomes.map(|outcome| outcome.psnr.clamp(0.0, psnr_cap)));
        let [ms, ratio, psnr] = [(ms, 1), (ratio, 2), (psnr, 1)].map(|(number, decimals)| {
            if number.is_nan() {
                "-".to_owned()
            } else {
                format!("{number:.decimals$}")
            }
        });
        format!("{ms:>9} {ratio:>6} {:>6} {psnr:>4}", bytes.div_ceil(1000))
    });
    print_line(label, columns);
}

fn print_line(label: &str, columns: impl Iterator<Item = String>) {
    println!(
        "{label:LABEL_WIDTH$}{}",
        columns.collect::<Vec<_>>().join(" |")
    );
}

fn mean(numbers: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = numbers.fold((0.0, 0.0), |(sum, count), next| (sum + next, count + 1.0));
    sum / count
}

fn geometric_mean(numbers: impl Iterator<Item = f64>) -> f64 {
    mean(numbers.map(f64::ln)).exp()
}
