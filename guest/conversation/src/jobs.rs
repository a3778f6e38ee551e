//! Joins outcomes to the jobs that they answer.

use shared::types::{Options, Picture};

use crate::Result;
use crate::payload::Base64;
use crate::wit::{Job, Origin, Outcome, PictureIndex, Piece, Viewed};

pub fn job(origin: Origin, options: Options) -> Job {
    Job {
        origin,
        options,
        digest: None,
    }
}

/// Hosts in other languages get no help from types here.
pub fn check(jobs: usize, outcomes: &[Outcome]) -> Result<()> {
    if outcomes.len() != jobs {
        return Err(format!(
            "the plan has {jobs} jobs, but there are {} outcomes",
            outcomes.len()
        ));
    }
    let is_whole = |viewed: &Viewed| viewed.lengths.len() == viewed.view.pictures.len();
    if !outcomes.iter().flatten().all(is_whole) {
        return Err("an outcome lacks the length of a picture".to_owned());
    }
    Ok(())
}

/// A picture that can be sent.
#[derive(Clone)]
pub struct Ready<'a> {
    pub picture: &'a Picture,
    pub data: Piece,
    pub length: u64,
}

/// The pictures of job number `job`, whose image was `base64` unless it was a file.
pub fn pictures<'a>(job: usize, viewed: &'a Viewed, base64: Option<&Base64>) -> Vec<Ready<'a>> {
    let kept = base64.filter(|_| viewed.view.unchanged);
    (viewed.view.pictures.iter().zip(&viewed.lengths).zip(0..))
        .map(|((picture, &length), index)| match kept {
            Some(base64) => Ready {
                picture,
                data: base64.piece(),
                length: base64.text.len() as u64,
            },
            None => Ready {
                picture,
                data: Piece::Data(PictureIndex {
                    job: job as u32,
                    picture: index,
                }),
                length: length.into(),
            },
        })
        .collect()
}
