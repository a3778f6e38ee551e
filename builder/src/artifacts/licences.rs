//! Gathers the licences of the crates and fonts in some parts, from their own packages.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use spdx::{Expression, LicenseReq, Licensee, ParseMode};
use walkdir::WalkDir;

use crate::Part;
use crate::cargo::{self, TARGET};

/// What may be bundled. Where a package offers a choice, the first is taken.
const ACCEPTED: &[&str] = &[
    "Apache-2.0",
    "MIT",
    "BSD-2-Clause",
    "BSD-3-Clause",
    "Zlib",
    "CC0-1.0",
    "Unicode-3.0",
    "OFL-1.1",
    "Bitstream-Vera",
    "Ubuntu-font-1.0",
];

/// Packages whose manifests leave out the licence of their fonts or data.
const ASSETS: &[(&str, &str)] = &[
    ("dejavu", "Bitstream-Vera"),
    ("hayro-cmap", "BSD-3-Clause"),
    ("hayro-font", "BSD-3-Clause"),
    ("hayro-interpret", "CC0-1.0"),
    ("hayro-jpeg2000", "CC0-1.0"),
    ("svg", "OFL-1.1"),
];

/// A file whose name holds one of these is a licence or a notice.
const MARKS: &[&str] = &["licen", "copying", "copyright", "notice", "ofl.", "ufl."];

const PREFACE: &str = "\
The view-image components hold code, data and fonts from these packages, and from the Rust standard
library (Apache-2.0). They are based in part on the work of the Independent JPEG Group.
";

/// The licences of everything in one file.
pub struct Licences {
    /// As an SPDX expression.
    pub expression: String,
    /// The packages, then each distinct text under the names of those that it covers.
    pub text: String,
}

/// Every package that a guest can depend on.
#[derive(Deserialize)]
pub struct Catalogue {
    packages: Vec<Package>,
}

#[derive(Deserialize)]
struct Package {
    name: String,
    version: String,
    license: Option<String>,
    authors: Vec<String>,
    repository: Option<String>,
    manifest_path: PathBuf,
    /// None for our own.
    source: Option<String>,
}

impl Catalogue {
    /// Asks cargo.
    ///
    /// # Errors
    ///
    /// Fails if cargo does.
    pub fn read() -> Result<Self> {
        let mut cargo = cargo::command()?;
        cargo.args(["metadata", "--locked", "--all-features"]);
        cargo.args(["--format-version", "1", "--filter-platform", TARGET]);
        Ok(serde_json::from_str(&output(&mut cargo)?)?)
    }

    /// The licences of what is linked into `parts`.
    ///
    /// # Errors
    ///
    /// Fails if a package's licence is not one that the project accepts.
    pub fn licences(&self, parts: &[Part]) -> Result<Licences> {
        let mut names = BTreeSet::new();
        let mut list = String::new();
        // By their words, since copies of a licence differ in their spaces.
        let mut texts = BTreeMap::<String, (String, BTreeSet<&str>)>::new();
        for package in self.linked(parts)? {
            let terms = package
                .terms()
                .with_context(|| format!("cannot accept the licence of `{}`", package.name))?;
            names.extend(terms.iter().map(ToString::to_string));
            if package.source.is_some() {
                let home = package.repository.as_deref().unwrap_or_default();
                let line = format!("{} {} {home}", package.name, package.version);
                writeln!(list, "{}: {}", line.trim_end(), joined(&terms))?;
            }
            for text in package.texts(&terms)? {
                let words = text.split_whitespace().collect();
                let (_, covered) = texts.entry(words).or_insert((text, BTreeSet::new()));
                covered.insert(&package.name);
            }
        }

        let mut text = format!("{PREFACE}\n{list}");
        let rule = "=".repeat(80);
        for (licence, covered) in texts.into_values() {
            let covered = Vec::from_iter(covered).join(", ");
            write!(text, "\n{rule}\n{covered}\n{rule}\n\n")?;
            writeln!(text, "{}", licence.trim_end())?;
        }
        Ok(Licences {
            expression: joined(names),
            text,
        })
    }

    fn linked(&self, parts: &[Part]) -> Result<impl Iterator<Item = &Package>> {
        let mut linked = BTreeSet::new();
        for part in parts {
            let mut cargo = part.cargo("tree")?;
            cargo.args(["--edges", "normal,no-proc-macro", "--prefix", "none"]);
            for line in output(&mut cargo)?.lines() {
                linked.insert(Vec::from_iter(line.split(' ').take(2)).join(" "));
            }
        }
        let is_linked =
            move |it: &&Package| linked.contains(&format!("{} v{}", it.name, it.version));
        Ok(self.packages.iter().filter(is_linked))
    }
}

impl Package {
    /// The licences under which we use it.
    fn terms(&self) -> Result<Vec<LicenseReq>> {
        let mut stated = format!("({})", self.license.as_ref().context("it states none")?);
        for (_, licence) in ASSETS.iter().filter(|(name, _)| *name == self.name) {
            write!(stated, " AND {licence}")?;
        }
        let accepted: Result<Vec<_>, _> = ACCEPTED.iter().map(|it| Licensee::parse(it)).collect();
        Ok(Expression::parse_mode(&stated, ParseMode::LAX)?.minimized_requirements(&accepted?)?)
    }

    /// The licence files that it ships. If it ships none for its code, the standard texts too.
    fn texts(&self, terms: &[LicenseReq]) -> Result<Vec<String>> {
        let mut texts = Vec::new();
        let mut covered = self.source.is_none();
        let files = WalkDir::new(self.manifest_path.with_file_name(""))
            .sort_by_file_name()
            .into_iter()
            .filter_entry(|entry| entry.file_name() != "tests");
        for entry in files {
            let entry = entry?;
            let name = entry.file_name().to_string_lossy().to_lowercase();
            let is_licence = MARKS.iter().any(|mark| name.contains(mark)) && !name.ends_with(".rs");
            if is_licence && entry.file_type().is_file() {
                texts.push(String::from_utf8_lossy(&fs::read(entry.path())?).replace('\r', ""));
                covered |= entry.depth() == 1;
            }
        }
        if !covered {
            let holders = match self.authors.as_slice() {
                [] => format!("the authors of {}", self.name),
                authors => authors.join(", "),
            };
            let licences = terms.iter().filter_map(|term| term.license.id());
            texts.extend(licences.map(|licence| {
                (licence.text())
                    .replace("<year> <copyright holders>", &holders)
                    .replace("<year> <owner>", &holders)
            }));
        }
        Ok(texts)
    }
}

fn joined(terms: impl IntoIterator<Item = impl ToString>) -> String {
    Vec::from_iter(terms.into_iter().map(|term| term.to_string())).join(" AND ")
}

fn output(cargo: &mut Command) -> Result<String> {
    let output = cargo.stderr(Stdio::inherit()).output()?;
    ensure!(output.status.success(), "{cargo:?} failed");
    Ok(String::from_utf8(output.stdout)?)
}
