//! Sound inputs are changed at random, from fixed seeds, and go through the real components.
//!
//! `MUTATIONS` sets how many are made of each sample. An input that fails is saved.

mod conversation;
mod images;
mod mutate;

use std::collections::BTreeMap;
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;

use fastrand::Rng;

/// Counts what came of each input, and goes on after a failure so that one run finds them all.
#[derive(Default)]
struct Tally {
    outcomes: BTreeMap<&'static str, usize>,
    failures: Vec<String>,
}

impl Tally {
    /// `check` panics, or names the outcome.
    fn add(&mut self, case: &str, input: &[u8], check: impl FnOnce() -> &'static str) {
        match panic::catch_unwind(AssertUnwindSafe(check)) {
            Ok(outcome) => *self.outcomes.entry(outcome).or_default() += 1,
            Err(_) => {
                let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(case);
                std::fs::write(&path, input).unwrap();
                self.failures.push(path.display().to_string());
            }
        }
    }

    /// Mutations that never gave one of the `expected` outcomes would prove little.
    #[track_caller]
    fn finish(self, what: &str, expected: [&str; 2]) {
        let count: usize = self.outcomes.values().sum();
        println!("{count} {what}: {:?}", self.outcomes);
        assert!(self.failures.is_empty(), "{:#?}", self.failures);
        for outcome in expected {
            assert!(self.outcomes[outcome] > count / 20, "{outcome}");
        }
    }
}

/// Each round has its own seed, so that a longer run begins with the shorter one.
fn rounds(sample: usize, default: u64) -> impl Iterator<Item = (u64, Rng)> {
    let count = std::env::var("MUTATIONS").map_or(default, |count| count.parse().unwrap());
    (0..count).map(move |round| (round, Rng::with_seed((sample as u64) << 32 | round)))
}
