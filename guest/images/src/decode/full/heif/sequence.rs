//! An animated AVIF.

use shared::types::Region;

use super::codec::{self, Av1};
use super::mosaic::{self, Meaning, Mosaic};
use super::signal::Signal;
use super::track::Track;
use crate::decode::animation::{Animation, Frames};
use crate::decode::canvas::Canvas;
use crate::decode::{Opened, Paging};
use crate::format::Format;
use crate::geometry::{Area, whole};
use crate::note::Note;
use crate::pixels::{Planes, unpremultiply};
use crate::problem::Result;

pub fn open<'a>(colour: Track<'a>, alpha: Option<Track<'a>>, index: u32) -> Result<Opened<'a>> {
    let properties: Vec<_> = colour.properties.iter().collect();
    let signal = Signal::of(&properties, codec::av1_signal(colour.samples[0].0));
    let (mut header, framing, meaning) =
        super::describe(colour.size, &properties, &properties, signal)?;
    header.pages = colour.samples.len() as u32;
    header.paging = Paging::Frames;
    header
        .notes
        .extend(colour.is_cut.then_some(Note::DamagedTail));
    let animation = Animation {
        format: Format::Avif,
        size: header.size,
        index,
        rewind: Box::new(move || {
            Some(Box::new(Sequence {
                colour: Stream::new(&colour, meaning)?,
                alpha: alpha
                    .as_ref()
                    .and_then(|alpha| Stream::new(alpha, Meaning::alpha(true))),
                crop: framing.crop,
            }))
        }),
    };
    Ok(Opened::new(animation, header))
}

struct Sequence<'a> {
    colour: Stream<'a>,
    alpha: Option<Stream<'a>>,
    crop: Region,
}

struct Stream<'a> {
    track: Track<'a>,
    meaning: Meaning,
    decoder: Av1,
    played: usize,
}

impl<'a> Stream<'a> {
    fn new(track: &Track<'a>, meaning: Meaning) -> Option<Self> {
        Some(Self {
            track: track.clone(),
            meaning,
            decoder: Av1::new(track.size)?,
            played: 0,
        })
    }

    /// The next frame and its duration.
    fn next(&mut self, crop: Region) -> Option<(Planes, u32)> {
        let &(data, milliseconds) = self.track.samples.get(self.played)?;
        self.played += 1;
        let mut mosaic = Mosaic::new(self.meaning, crop, crop);
        mosaic
            .paste(&self.decoder.frame(data)?, whole(self.track.size))
            .then_some(())?;
        Some((mosaic.into_planes(crop, crop.size())?, milliseconds))
    }
}

impl Frames for Sequence<'_> {
    fn draw_next(&mut self, canvas: &mut Canvas, notes: &mut Vec<Note>) -> bool {
        let Some((planes, milliseconds)) = self.colour.next(self.crop) else {
            return false;
        };
        let alpha = self.alpha.as_mut().and_then(|alpha| alpha.next(self.crop));
        notes.extend((alpha.is_none() && self.alpha.is_some()).then_some(Note::Damaged));
        let colour = mosaic::to_bitmap(planes, self.colour.meaning.matrix);
        let mut frame = mosaic::with_alpha(&colour, alpha.map(|(alpha, _)| alpha));
        let frame = frame.as_chunks_mut().0;
        if self.colour.track.is_premultiplied {
            frame.iter_mut().for_each(|pixel| unpremultiply(pixel));
        }
        canvas.replace(frame, milliseconds);
        true
    }
}
