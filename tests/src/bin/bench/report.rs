//! Prints a comparison with the peers. A ratio is a peer's time over ours, so above 1 we are faster.

use crate::job::CLASSES;
use crate::table::Target::{AtLeast, AtMost};
use crate::table::{Table, figures, number};
use crate::timing::{geometric_mean, mean};

/// A file that a peer finishes this soon measures overhead, and is left out of the ratios.
const TRIVIAL_MS: f64 = 2.0;
/// Above this no difference shows, and a lossless result would swamp a mean.
const PSNR_CAP: f64 = 40.0;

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
    /// Not a number if there are no peers.
    fn fastest_peer_ms(&self) -> f64 {
        let peers = self.outcomes[1..].iter();
        peers.map(|outcome| outcome.ms).fold(f64::NAN, f64::min)
    }

    fn is_trivial(&self) -> bool {
        self.fastest_peer_ms() <= TRIVIAL_MS
    }

    fn label(&self) -> String {
        self.name.escape_debug().to_string()
    }
}

/// Some files. Contenders are given by their index, and ours is 0.
struct Group<'a> {
    label: &'static str,
    rows: Vec<&'a Row>,
}

impl<'a> Group<'a> {
    fn of(label: &'static str, rows: &'a [Row], belongs: impl Fn(&Row) -> bool) -> Option<Self> {
        let rows: Vec<_> = rows.iter().filter(|row| belongs(row)).collect();
        (!rows.is_empty()).then_some(Self { label, rows })
    }

    fn timed(&self) -> impl Iterator<Item = &&'a Row> {
        self.rows.iter().filter(|row| !row.is_trivial())
    }

    fn ratio(&self, peer_ms: impl Fn(&Row) -> f64) -> f64 {
        geometric_mean(self.timed().map(|row| peer_ms(row) / row.outcomes[0].ms))
    }

    fn ratio_to(&self, peer: usize) -> f64 {
        self.ratio(|row| row.outcomes[peer].ms)
    }

    fn kilobytes(&self, index: usize) -> f64 {
        let bytes = self.rows.iter().map(|row| row.outcomes[index].bytes);
        bytes.sum::<usize>() as f64 / 1000.0
    }

    fn psnr(&self, index: usize) -> f64 {
        let psnrs = self.rows.iter().map(|row| row.outcomes[index].psnr);
        mean(psnrs.map(|psnr| psnr.clamp(0.0, PSNR_CAP)))
    }
}

pub fn print(names: &[&str], rows: &[Row]) {
    let Some(all) = Group::of("all", rows, |_| true) else {
        return;
    };
    let class = |class| Group::of(class, rows, |row| row.class == class);
    let classes: Vec<_> = CLASSES.into_iter().filter_map(class).collect();
    let common = Group::of("JPEG and PNG", rows, |row| row.is_jpeg_or_png);
    let groups: Vec<_> = classes.iter().chain(&common).chain([&all]).collect();

    files(names, rows).print("Each file. The ratio is the fastest peer's time over ours.");
    speed(names, &groups).print(&format!(
        "A peer's time over ours, as geometric means, without the files that a peer finishes \
         within {TRIVIAL_MS} ms."
    ));
    quality(names, &groups).print(&format!(
        "Total size, and mean PSNR against a Lanczos reference, each capped at {PSNR_CAP} dB."
    ));
    small_files(rows).print(&format!(
        "Files that a peer finishes within {TRIVIAL_MS} ms, in ms."
    ));
    if names.len() > 1 {
        targets(names, &classes, &all).print("Against the targets.");
    }
}

pub fn files(names: &[&str], rows: &[Row]) -> Table {
    let mut columns = vec!["File".to_owned(), "Ratio".to_owned()];
    columns.extend(headings(names, &["ms", "kB", "dB"]));
    let mut table = Table::new(columns);
    for row in rows {
        let ratio = row.fastest_peer_ms() / row.outcomes[0].ms;
        let outcomes = row.outcomes.iter();
        let each = outcomes.flat_map(|it| [it.ms, it.bytes as f64 / 1000.0, it.psnr]);
        table.row(figures(row.label(), [ratio].into_iter().chain(each)));
    }
    table
}

/// The units for each contender, with its name on the first.
fn headings(names: &[&str], units: &[&str]) -> Vec<String> {
    let of_one = |name| {
        let rest = units[1..].iter().map(ToString::to_string);
        [format!("{name} {}", units[0])].into_iter().chain(rest)
    };
    names.iter().flat_map(of_one).collect()
}

fn speed(names: &[&str], groups: &[&Group]) -> Table {
    let columns = ["Files", "Count", "Ours, ms", "Fastest peer on each"];
    let mut table = Table::new(columns.iter().chain(&names[1..]));
    for group in groups {
        let ours = geometric_mean(group.timed().map(|row| row.outcomes[0].ms));
        let mut cells = figures(group.label, [ours, group.ratio(Row::fastest_peer_ms)]);
        cells.insert(1, group.timed().count().to_string());
        cells.extend((1..names.len()).map(|peer| number(group.ratio_to(peer))));
        table.row(cells);
    }
    table
}

fn quality(names: &[&str], groups: &[&Group]) -> Table {
    let columns = headings(names, &["kB", "dB"]);
    let mut table = Table::new(["Files".to_owned()].into_iter().chain(columns));
    for group in groups {
        let each = (0..names.len()).flat_map(|index| [group.kilobytes(index), group.psnr(index)]);
        table.row(figures(group.label, each));
    }
    table
}

fn small_files(rows: &[Row]) -> Table {
    let mut table = Table::new([
        "File",
        "Ours",
        "Fastest peer",
        "Slower by",
        "Target",
        "Result",
    ]);
    for row in rows.iter().filter(|row| row.is_trivial()) {
        let (ours, peer) = (row.outcomes[0].ms, row.fastest_peer_ms());
        let mut cells = figures(row.label(), [ours, peer, ours - peer]);
        cells.extend(AtMost(1.0).judge(ours - peer, ""));
        table.row(cells);
    }
    table
}

fn targets(names: &[&str], classes: &[Group], all: &Group) -> Table {
    let mut table = Table::of_targets();
    let fastest = |group: &Group| group.ratio(Row::fastest_peer_ms);
    table.check(
        "Against the fastest peer on each file",
        fastest(all),
        "x",
        AtLeast(2.0),
    );
    for class in classes.iter().filter(|class| class.timed().count() > 0) {
        table.check(
            format!("The same, class {}", class.label),
            fastest(class),
            "x",
            AtLeast(1.0),
        );
    }
    for (peer, name) in names.iter().enumerate().skip(1) {
        table.check(
            format!("Against {name}"),
            all.ratio_to(peer),
            "x",
            AtLeast(3.0),
        );
    }
    if let Some(sharp) = names.iter().position(|name| *name == "sharp") {
        let (loss, size) = (
            all.psnr(sharp) - all.psnr(0),
            all.kilobytes(0) / all.kilobytes(sharp),
        );
        table.check("Mean PSNR under sharp's", loss, " dB", AtMost(1.0));
        table.check("Total bytes against sharp's", size, "x", AtMost(1.25));
    }
    table
}
