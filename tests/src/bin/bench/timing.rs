//! Clocks and averages.

use std::hint::black_box;
use std::time::Instant;

use anyhow::Result;

/// What has had this long runs no more rounds.
pub const BUDGET_MS: f64 = 500.0;

pub fn once<T>(work: impl FnOnce() -> Result<T>) -> Result<(f64, T)> {
    let start = Instant::now();
    let output = black_box(work()?);
    Ok((start.elapsed().as_secs_f64() * 1000.0, output))
}

/// The least time of the rounds, and the last output.
pub fn best<T>(rounds: u32, mut work: impl FnMut() -> Result<T>) -> Result<(f64, T)> {
    let (mut least, mut output) = once(&mut work)?;
    let mut spent = 0.0;
    for _ in 1..rounds {
        let ms;
        (ms, output) = once(&mut work)?;
        least = least.min(ms);
        spent += ms;
        if spent > BUDGET_MS {
            break;
        }
    }
    Ok((least, output))
}

pub fn best_ms<T>(rounds: u32, work: impl FnMut() -> Result<T>) -> Result<f64> {
    Ok(best(rounds, work)?.0)
}

pub fn median_ms<T>(runs: usize, mut work: impl FnMut() -> Result<T>) -> Result<f64> {
    let times = (0..runs).map(|_| Ok(once(&mut work)?.0));
    let mut times = times.collect::<Result<Vec<_>>>()?;
    times.sort_by(f64::total_cmp);
    Ok(times[runs / 2])
}

pub fn mean(numbers: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = numbers.fold((0.0, 0.0), |(sum, count), next| (sum + next, count + 1.0));
    sum / count
}

pub fn geometric_mean(numbers: impl Iterator<Item = f64>) -> f64 {
    mean(numbers.map(f64::ln)).exp()
}
