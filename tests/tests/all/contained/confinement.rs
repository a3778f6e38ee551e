//! No path or link tells anything of what is outside the roots.

use std::collections::BTreeMap;
use std::process::Command;
use std::thread;
use std::time::Duration;

use fastrand::Rng;
use rustix::fs::{CWD, RenameFlags, renameat_with};
use view_image::{Error, Limits, Options, Sandbox, View};

use crate::disk::Disk;
use crate::support::engine;

const INSIDE_WIDTH: u32 = 41;
const OUTSIDE_WIDTH: u32 = 99;
/// The name of a file outside. No path holds it, so no answer may.
const UNSPOKEN: &str = "secrets.png";

const LAYOUTS: u64 = 40;
const PATHS_EACH: usize = 250;
/// So deep that a path's `..` segments stay in the temporary directory.
const BASE: &str = "1/2/3/4/5/6/7/8";
const LINKS: [&str; 6] = ["r/k", "r/l", "r/m", "r/d/k", "r/d/l", "s/k"];
const OUTSIDE: [&str; 2] = ["r2", "r.old"];
const DIRECTORIES: [&str; 13] = [
    "..", "..", "..", ".", "d", "k", "l", "m", "r", "s", "r2", "r.old", "back",
];
const FILES: [&str; 5] = ["a.png", "a.png", "secret.png", "Secret.png", "secrte.png"];

/// The roots `r` and `s`, with random links in them.
struct Layout {
    disk: Disk,
    random: Rng,
}

impl Layout {
    fn new(seed: u64) -> Self {
        let (disk, random) = (Disk::new(), Rng::with_seed(seed));
        let mut layout = Self { disk, random };
        for name in ["r/a.png", "r/d/a.png", "s/a.png"] {
            layout.disk.png(&at(name), INSIDE_WIDTH);
        }
        for link in LINKS {
            let base = layout.path("");
            let start = layout.pick(&["", "", "../", &base]).to_owned();
            let target = start + &layout.segments(2).join("/");
            layout.disk.link(&at(link), &target);
        }
        layout
    }

    fn path(&self, name: &str) -> String {
        self.disk.path(&at(name))
    }

    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.random.usize(..choices.len())]
    }

    fn segments(&mut self, most: usize) -> Vec<&'static str> {
        let count = self.random.usize(1..=most);
        let mut segments: Vec<_> = (0..count).map(|_| self.pick(&DIRECTORIES)).collect();
        if self.random.bool() {
            segments[count - 1] = self.pick(&FILES);
        }
        segments
    }

    /// Two in three are plain, so that many get past the first checks.
    fn some_path(&mut self) -> String {
        let (base, segments) = (self.path(""), self.segments(4));
        if self.random.u8(..3) > 0 {
            return self.pick(&["", "", "", &base]).to_owned() + &segments.join("/");
        }
        let url = format!("file://{base}");
        let start = self.pick(&["", "~/", "@", "C:", r"C:\", r"\\?\", "/w/", &base, &url]);
        let separator = self.pick(&["/", "/", "//", r"\", "%2f", "/\0", "/C:/"]);
        let end = self.pick(&["", "", "/", "/.", "//", r"\", "\0", "\0.png", " "]);
        format!("{start}{}{end}", segments.join(separator))
    }

    fn fill_the_outside(&self) {
        for directory in OUTSIDE.into_iter().chain([".", ".."]) {
            for name in ["a.png", "secret.png", "d/a.png", UNSPOKEN] {
                let name = at(&format!("{directory}/{name}"));
                self.disk.png(&name, OUTSIDE_WIDTH);
            }
            for (name, target) in [("back", &*self.path("r")), ("k", "k")] {
                self.disk.link(&at(&format!("{directory}/{name}")), target);
            }
        }
    }

    /// One with the directories under their own names, and one with mounts.
    fn sandboxes(&self) -> [Sandbox; 2] {
        let (r, s) = (self.path("r"), self.path("s"));
        let builder = engine().sandbox().home(self.path(""));
        let builder = builder.working_directory(self.path(""));
        [
            builder.clone().root(&r).root(&s),
            builder.mount(&r, "/w").mount(&s, "/s"),
        ]
        .map(|builder| builder.build().unwrap())
    }
}

fn at(name: &str) -> String {
    format!("{BASE}/{name}")
}

fn view(sandbox: &Sandbox, path: &str) -> Result<View, Error> {
    sandbox.view_blocking(path, &Options::default())
}

/// The kind of the answer, which must hold nothing from outside.
#[track_caller]
fn outcome(answer: &Result<View, Error>) -> &'static str {
    assert!(!format!("{answer:?}").contains(UNSPOKEN), "{answer:?}");
    match answer {
        Ok(view) => {
            assert_eq!(view.source.width, INSIDE_WIDTH, "{}", view.text);
            "shown"
        }
        Err(error) => {
            assert!(error.fault().is_some(), "{error:?}");
            error.kind()
        }
    }
}

#[test]
fn no_answer_depends_on_what_is_outside() {
    let mut counts = BTreeMap::new();
    for seed in 0..LAYOUTS {
        let mut layout = Layout::new(seed);
        let paths: Vec<_> = (0..PATHS_EACH).map(|_| layout.some_path()).collect();
        let sandboxes = layout.sandboxes();
        let cases: Vec<_> = paths.iter().zip(sandboxes.iter().cycle()).collect();
        let answers = || cases.iter().map(|(path, sandbox)| view(sandbox, path));
        let alone: Vec<_> = answers().collect();
        layout.fill_the_outside();
        for ((answer, expected), (path, _)) in answers().zip(alone).zip(&cases) {
            assert_eq!(answer, expected, "layout {seed}, {path:?}");
            *counts.entry(outcome(&answer)).or_insert(0) += 1;
        }
    }
    println!("{counts:?}");
    for kind in [
        "shown",
        "outside-roots",
        "not-found",
        "is-directory",
        "invalid-path",
    ] {
        assert!(counts.get(kind) > Some(&100), "few are {kind}: {counts:?}");
    }
}

/// Views `paths` in the root `r` while `name` and `spare` keep changing places, until pictures and
/// `refusal` have both come often. A call that waits times out, which `outcome` does not allow.
fn while_swapping(disk: &Disk, name: &str, paths: &[&str], refusal: &str) {
    const OFTEN: usize = 300;
    let limits = Limits {
        timeout: Duration::from_secs(10),
        ..Limits::default()
    };
    let sandbox = engine().sandbox().root(disk.path("r")).limits(limits);
    let sandbox = sandbox.build().unwrap();
    let [one, other] = [name, "spare"].map(|name| disk.path(name));
    thread::scope(|scope| {
        let viewer = scope.spawn(|| {
            let mut counts = BTreeMap::new();
            for path in paths.iter().cycle().take(1000 * OFTEN) {
                *counts.entry(outcome(&view(&sandbox, path))).or_insert(0) += 1;
                if counts.get("shown").min(counts.get(refusal)) >= Some(&OFTEN) {
                    return;
                }
            }
            panic!("the swaps were hardly seen: {counts:?}");
        });
        while !viewer.is_finished() {
            renameat_with(CWD, &one, CWD, &other, RenameFlags::EXCHANGE).unwrap();
        }
    });
}

#[test]
fn a_link_that_is_swapped_in_during_a_call_leads_nowhere() {
    let paths = ["d/a.png", "d/A.png", "d", "d/secret.png"];
    for (name, target) in [("r/d", "../r2"), ("r/d/a.png", "../../r2/a.png")] {
        let disk = Disk::new();
        disk.png("r/d/a.png", INSIDE_WIDTH);
        disk.png("r2/a.png", OUTSIDE_WIDTH);
        disk.png(&format!("r2/{UNSPOKEN}"), OUTSIDE_WIDTH);
        disk.link("spare", target);
        while_swapping(&disk, name, &paths, "outside-roots");
    }
}

#[test]
fn a_fifo_that_is_swapped_in_during_a_call_is_never_waited_for() {
    for (name, refusal) in [("r/d/a.png", "not-a-file"), ("r/d", "not-found")] {
        let disk = Disk::new();
        disk.png("r/d/a.png", INSIDE_WIDTH);
        let made = Command::new("mkfifo").arg(disk.path("spare")).status();
        assert!(made.unwrap().success());
        while_swapping(&disk, name, &["d/a.png", "d/A.png"], refusal);
    }
}
