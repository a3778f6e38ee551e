//! The line that stands for a view in stored history, until the guard resolves it.

use std::ops::Range;

use memchr::memmem;
use serde::{Deserialize, Serialize};
use shared::types::{Budget, Detail, Options, Region};
use shared::wording::quote;

use crate::dialect::write;
use crate::json;
use crate::setup::Setup;
use crate::wit::{Job, Origin, Viewed};

/// No other line of the tool's starts with this, since each name in them is quoted.
const OPENING: &str = "[view-image reference ";

#[derive(Serialize, Deserialize)]
pub struct Reference {
    pub path: String,
    pub digest: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    region: Option<[u32; 4]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    page: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    last_page: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    detail: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_side: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    scale_percent: Option<u32>,
    budget: (Option<u32>, Option<u32>, Option<u64>),
    /// What the view cost, so that history can be replayed without making it again.
    pub pictures: u32,
    pub tokens: u32,
    pub length: u32,
}

impl Reference {
    pub fn new(job: &Job, viewed: &Viewed) -> Option<Self> {
        let (Origin::Path(path), [_, ..]) = (&job.origin, &viewed.lengths[..]) else {
            return None;
        };
        let (options, budget) = (&job.options, job.options.budget?);
        Some(Self {
            path: path.clone(),
            digest: viewed.digest.clone()?,
            region: options
                .region
                .map(|part| [part.x, part.y, part.width, part.height]),
            page: options.page,
            last_page: options.last_page,
            detail: options
                .detail
                .map(|detail| write::detail_name(detail).to_owned()),
            max_side: options.max_side,
            scale_percent: options.scale_percent,
            budget: (budget.pictures, budget.tokens, budget.bytes),
            pictures: viewed.lengths.len() as u32,
            tokens: viewed
                .view
                .pictures
                .iter()
                .map(|picture| picture.tokens)
                .sum(),
            length: viewed.lengths.iter().sum(),
        })
    }

    pub fn line(&self) -> String {
        let fields = serde_json::to_string(self).expect("a reference is plain data");
        format!("{OPENING}{fields}]")
    }

    /// The references in the inside of a JSON string.
    pub fn find(text: &str) -> impl Iterator<Item = (Range<usize>, Self)> {
        memmem::find_iter(text.as_bytes(), OPENING).filter_map(move |start| {
            if start > 0 && !(start >= 2 && is_line_break(text, start - 2)) {
                return None;
            }
            let mut breaks =
                memmem::find_iter(&text.as_bytes()[start..], "\\n").map(|at| start + at);
            let end = breaks
                .find(|at| is_line_break(text, *at))
                .unwrap_or(text.len());
            let line = json::unescape(&text[start + OPENING.len()..end])?;
            let reference = serde_json::from_str(line.trim_end().strip_suffix(']')?).ok()?;
            Some((start..end, reference))
        })
    }

    pub fn detail(&self) -> Option<Detail> {
        write::detail_named(self.detail.as_deref()?)
    }

    pub fn job(&self, setup: &Setup) -> Job {
        let (pictures, tokens, bytes) = self.budget;
        let options = Options {
            region: self.region.map(|[x, y, width, height]| Region {
                x,
                y,
                width,
                height,
            }),
            page: self.page,
            last_page: self.last_page,
            detail: self.detail(),
            max_side: self
                .max_side
                .into_iter()
                .chain(setup.options.max_side)
                .min(),
            scale_percent: self.scale_percent,
            budget: Some(Budget {
                pictures,
                tokens,
                bytes,
            }),
            ..setup.options.clone()
        };
        Job {
            origin: Origin::Path(self.path.clone()),
            options,
            digest: Some(self.digest.clone()),
        }
    }

    /// Says that the view is not shown, and `why`.
    pub fn note(&self, why: &str) -> String {
        format!(
            "[{}: {why} View it again if you need it.]",
            quote(&self.path)
        )
    }
}

/// Whether the escape for a line break is at `at`, and not an escaped backslash and an `n`.
fn is_line_break(text: &str, at: usize) -> bool {
    let (before, rest) = text.as_bytes().split_at(at);
    let slashes = before
        .iter()
        .rev()
        .take_while(|byte| **byte == b'\\')
        .count();
    rest.starts_with(b"\\n") && slashes % 2 == 0
}
