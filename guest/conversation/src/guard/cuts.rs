//! Finds the images that must go, by replaying each request that the history has been.
//!
//! A cut therefore depends only on what came before it, and stays put as turns are added.

use std::collections::BTreeSet;
use std::ops::{AddAssign, SubAssign};

use super::survey::Survey;
use super::verdict::{Verdict, WRAPPING};

/// What lies outside the turns is counted in steps of this share of the limit, so that a small
/// change to the system prompt moves no cut.
const OVERHEAD_STEPS: u64 = 128;

#[derive(Clone, Copy, Default)]
pub struct Cost {
    pub images: u64,
    pub tokens: u64,
    pub bytes: u64,
}

#[derive(Clone, Copy)]
pub struct Cut {
    /// The step whose request was the first without the image.
    pub step: usize,
    pub reason: &'static str,
}

pub struct Replay {
    /// One for each image.
    pub cuts: Vec<Option<Cut>>,
    /// The images that are left.
    pub sent: Cost,
    /// The request's size without them, or a little more.
    pub text_bytes: u64,
}

struct State<'a> {
    survey: &'a Survey<'a>,
    verdicts: &'a [Verdict<'a>],
    replay: Replay,
    /// The images that are sent: first the tools', then the others.
    live: [BTreeSet<usize>; 2],
}

pub fn replay(survey: &Survey, verdicts: &[Verdict]) -> Replay {
    let last_step = survey.steps.last().copied().unwrap_or_default();
    let (overhead, step_bytes) = measure(survey, last_step);
    let mut retirements = vec![Vec::new(); last_step + 1];
    for (index, image) in survey.images.iter().enumerate() {
        if let Some((step, reason)) = image.retired {
            retirements[step].push((index, Cut { step, reason }));
        }
    }
    let mut state = State {
        survey,
        verdicts,
        replay: Replay {
            cuts: vec![None; verdicts.len()],
            sent: Cost::default(),
            text_bytes: overhead,
        },
        live: Default::default(),
    };
    let mut images = survey.images.iter().enumerate().peekable();
    for (step, (bytes, retirements)) in step_bytes.into_iter().zip(retirements).enumerate() {
        state.replay.text_bytes += bytes;
        while let Some((index, _)) = images.next_if(|(_, image)| image.step == step) {
            state.add(index);
        }
        for (index, cut) in retirements {
            state.cut(index, cut);
        }
        state.keep_to_limits(step);
    }
    state.replay
}

/// The bytes outside the turns, and those of each step.
fn measure(survey: &Survey, last_step: usize) -> (u64, Vec<u64>) {
    let mut step_bytes = vec![0; last_step + 1];
    let mut last_end = None;
    for (turn, step) in survey.turns.iter().zip(&survey.steps) {
        let range = turn.json.range();
        step_bytes[*step] += (range.end - last_end.unwrap_or(range.start)) as u64;
        last_end = turn.index.map(|_| range.end);
    }
    // A system prompt is a turn of its own, so that its images are counted.
    let in_turns: u64 = step_bytes.iter().sum();
    let mut overhead = survey.request_bytes as u64 - in_turns;
    if let [system, _, ..] = survey.turns
        && system.index.is_none()
        && survey
            .images
            .first()
            .is_none_or(|image| !system.json.range().contains(&image.range.start))
    {
        let bytes = system.json.range().len() as u64;
        (overhead, step_bytes[0]) = (overhead + bytes, step_bytes[0] - bytes);
    }
    let quantum = survey.setup.profile.max_request_bytes / OVERHEAD_STEPS;
    (overhead.next_multiple_of(quantum), step_bytes)
}

impl State<'_> {
    fn class(&self, index: usize) -> usize {
        usize::from(!self.survey.images[index].is_from_tool)
    }

    fn add(&mut self, index: usize) {
        let cost = self.verdicts[index].cost;
        self.replay.text_bytes -= self.survey.images[index].range.len() as u64;
        if cost.images == 0 {
            self.replay.text_bytes += cost.bytes;
        } else {
            self.replay.sent += cost;
            self.live[self.class(index)].insert(index);
        }
    }

    fn cut(&mut self, index: usize, cut: Cut) {
        if self.live[self.class(index)].remove(&index) {
            self.replay.sent -= self.verdicts[index].cost;
            self.replay.text_bytes += WRAPPING / 2;
            self.replay.cuts[index] = Some(cut);
        }
    }

    /// For each limit: its reason, how much is used, and how much may be.
    fn usage(&self) -> [(&'static str, u64, u64); 3] {
        let (profile, sent) = (&self.survey.setup.profile, self.replay.sent);
        let room = profile
            .max_request_bytes
            .saturating_sub(self.replay.text_bytes);
        let tokens = self.survey.guard.image_tokens.map_or(u64::MAX, u64::from);
        [
            (
                "the request had too many images",
                sent.images,
                profile.max_images.into(),
            ),
            ("the request had too many bytes", sent.bytes, room),
            ("the images cost too many tokens", sent.tokens, tokens),
        ]
    }

    fn keep_to_limits(&mut self, step: usize) {
        // Each cut breaks the prefix, so it frees half of the limit and the next is far off. The
        // images that the model has yet to see go last, and only as many as must.
        for (is_seen, class) in [(true, 0), (true, 1), (false, 0), (false, 1)] {
            let broken = self.usage().map(|(_, used, limit)| used > limit);
            let excess = |state: &Self| {
                let mut usage = state.usage().into_iter().zip(broken);
                usage.find_map(|((reason, used, limit), is_broken)| {
                    let goal = if is_broken && is_seen {
                        limit.div_ceil(2)
                    } else {
                        limit
                    };
                    (used > goal).then_some(reason)
                })
            };
            while let Some(reason) = excess(self)
                && let Some(&oldest) = self.live[class].first()
                && (self.survey.images[oldest].step < step || !is_seen)
            {
                self.cut(oldest, Cut { step, reason });
            }
        }
    }
}

impl AddAssign for Cost {
    fn add_assign(&mut self, other: Self) {
        self.images += other.images;
        self.tokens += other.tokens;
        self.bytes += other.bytes;
    }
}

impl SubAssign for Cost {
    fn sub_assign(&mut self, other: Self) {
        self.images -= other.images;
        self.tokens -= other.tokens;
        self.bytes -= other.bytes;
    }
}
