//! Runs the jobs of a plan one at a time, and joins the pieces of the answer.

use std::io::{self, Write};
use std::mem;

use base64_simd::STANDARD;
use shared::types::{Error, Fault, View};

use crate::memory::Room;
use crate::refusal::Refusal;
use crate::view;
use crate::view_image::tool::conversation::{Failure, Job, Origin, Outcome, Piece, Span, Viewed};
use crate::view_image::tool::images::{self, Image};

/// The picture that is being made, as base64.
const PICTURE_BYTES: u64 = 8 << 20;
/// The most that earlier pictures may take. Those that find no room are made again to be sent.
const KEPT_BYTES: u64 = 8 << 20;
/// The decoders come before those pictures, up to what a phone's photo needs.
const PHOTO_BYTES: u64 = 56 << 20;

pub struct Jobs {
    request: String,
    plan: Vec<Job>,
    /// One buffer for every file, so that no picture that is kept splits its room.
    file: Vec<u8>,
    /// Each job's pictures, unless there was no room for them.
    kept: Vec<Option<Vec<String>>>,
    kept_bytes: u64,
}

impl Jobs {
    pub fn new(request: String, mut plan: Vec<Job>, mut room: Room) -> Result<Self, Refusal> {
        let lengths = plan.iter().map(|job| base64(&request, job).len() / 4 * 3);
        let largest = lengths.max().unwrap_or(0);
        room.keep(largest as u64 + PICTURE_BYTES);
        let kept_bytes = room.rest().saturating_sub(PHOTO_BYTES).min(KEPT_BYTES);
        room.keep(kept_bytes);
        let limits = room.for_decoders(largest)?;
        for job in &mut plan {
            job.options.limits = Some(limits);
        }
        Ok(Self {
            request,
            plan,
            file: Vec::with_capacity(largest),
            kept: Vec::new(),
            kept_bytes,
        })
    }

    pub fn request(&self) -> &str {
        &self.request
    }

    pub fn run(&mut self) -> Result<Vec<Outcome>, Refusal> {
        if let Some(first) = self.plan.first() {
            view::check_options(&first.options)?;
        }
        let mut outcomes = Vec::with_capacity(self.plan.len());
        let mut made = 0;
        for index in 0..self.plan.len() {
            let mut view = match self.render(index) {
                Ok(view) => view,
                // A note in its place would come and go with the size of the rest of the request.
                Err(error) if matches!(error.kind, Fault::OutOfMemory(_)) => {
                    return Err(error.into());
                }
                Err(error) => {
                    let Refusal { kind, message, .. } = error.into();
                    let kind = kind.to_owned();
                    outcomes.push(Err(Failure { kind, message }));
                    self.kept.push(None);
                    continue;
                }
            };
            let data = take_data(&mut view);
            outcomes.push(Ok(Viewed {
                view,
                lengths: data.iter().map(|data| data.len() as u32).collect(),
                digest: None,
            }));
            made += data.iter().map(|data| data.len() as u64).sum::<u64>();
            self.kept.push((made <= self.kept_bytes).then_some(data));
        }
        Ok(outcomes)
    }

    pub fn join(&mut self, pieces: &[Piece], out: &mut dyn Write) -> io::Result<()> {
        for piece in pieces {
            match piece {
                Piece::Text(text) => out.write_all(text.as_bytes())?,
                Piece::Span(span) => out.write_all(slice(&self.request, *span).as_bytes())?,
                Piece::Data(index) => {
                    let (job, picture) = (index.job as usize, index.picture as usize);
                    match &self.kept[job] {
                        Some(data) => out.write_all(data[picture].as_bytes())?,
                        None => {
                            let view = self.render(job).map_err(|_| io::ErrorKind::Other)?;
                            out.write_all(view.pictures[picture].data.as_bytes())?;
                        }
                    }
                }
            }
        }
        Ok(())
    }

    fn render(&mut self, index: usize) -> Result<View, Error> {
        let job = &self.plan[index];
        // As base64 it would be copied here too, and the decoders would hold it twice.
        self.file.clear();
        STANDARD
            .decode_append(base64(&self.request, job), &mut self.file)
            .expect("a job's base64 is standard");
        let image = Image::Bytes(mem::take(&mut self.file));
        let view = images::render(None, &image, Some(&job.options));
        if let Image::Bytes(file) = image {
            self.file = file;
        }
        view
    }
}

fn take_data(view: &mut View) -> Vec<String> {
    let pictures = view.pictures.iter_mut();
    pictures
        .map(|picture| mem::take(&mut picture.data))
        .collect()
}

fn base64<'a>(request: &'a str, job: &'a Job) -> &'a str {
    match &job.origin {
        Origin::Span(span) => slice(request, *span),
        Origin::Base64(text) => text,
        Origin::Path(_) => unreachable!("the guard was told that no file is read"),
    }
}

fn slice(request: &str, span: Span) -> &str {
    &request[span.start as usize..span.end as usize]
}
