//! One opened page or frame, and the part of it that is wanted.

use profiles::{Fit, Profile};
use shared::types::{Picture, Region, Size};

use super::zoom::{self, Zoom};
use super::{Shown, picture};
use crate::decode::{Decoder, Header, Opened, Paging};
use crate::describe;
use crate::encode::{self, Codec, Encoded};
use crate::format::Format;
use crate::geometry::{self, Area, size, whole};
use crate::note::Note;
use crate::pixels::{self, Finish, Finished, MISSING, Pixels, Scaler, ToSrgb};
use crate::problem::{Problem, Result};
use crate::request::Request;

pub struct Page<'a> {
    pub request: &'a Request<'a>,
    pub format: Format,
    pub number: u32,
    pub header: Header,
    pub decoder: Box<dyn Decoder + 'a>,
    pub finish: Finish,
    pub region: Region,
    file_bytes: u64,
}

impl<'a> Page<'a> {
    pub fn new(
        Opened { header, decoder }: Opened<'a>,
        format: Format,
        bytes: &[u8],
        number: u32,
        request: &'a Request,
        notes: &mut Vec<Note>,
    ) -> Result<Self> {
        let source = header.upright_size();
        request.check_pixels(source)?;
        notes.extend_from_slice(&header.notes);
        let asked = request.region.unwrap_or(whole(source));
        let region =
            geometry::clamp(asked, source).ok_or_else(|| Problem::bad_region(asked, source))?;
        notes.extend((region != asked).then_some(Note::Clamped(asked, source)));
        let finish = Finish {
            to_srgb: ToSrgb::new(header.colour.as_ref(), notes),
            orientation: header.orientation,
        };
        Ok(Self {
            request,
            format,
            number,
            header,
            decoder,
            finish,
            region,
            file_bytes: bytes.len() as u64,
        })
    }

    /// Where an upright `region` and its `size` lie among the stored pixels.
    pub fn stored(&self, region: Region, size: Size) -> (Region, Size) {
        let Header {
            orientation,
            size: stored,
            ..
        } = self.header;
        (orientation.locate(region, stored), orientation.turn(size))
    }

    /// Refuses to show `region` at `size` if that could pass the limit on memory.
    pub fn afford(&self, region: Region, size: Size) -> Result<()> {
        /// As three planes and their RGB, or as RGBA.
        const DECODED_BYTES_PER_PIXEL: u64 = 6;
        /// As RGBA, turned or cropped, encoded, and as base64.
        const PICTURE_BYTES_PER_PIXEL: u64 = 10;
        /// For the decoder's rows, of which there are four, with up to eight bytes a pixel.
        const ROW_BYTES_PER_PIXEL: u64 = 32;
        const FIXED_BYTES: u64 = 4 << 20;

        let (source, limit) = (self.header.size, self.request.max_memory_bytes);
        let (window, stored) = self.stored(region, size);
        let frames = || if self.header.is_vector { size } else { source }.area() * 8;
        let held = self.decoder.held_bytes(window, stored);
        let decoding = held.unwrap_or_else(frames)
            + u64::from(source.width) * ROW_BYTES_PER_PIXEL
            + Scaler::held_bytes(window.size(), stored)
            + size.area() * DECODED_BYTES_PER_PIXEL;
        // What the decoder held is free again by then.
        let finishing = size.area() * PICTURE_BYTES_PER_PIXEL;
        let needed = FIXED_BYTES + self.file_bytes + decoding.max(finishing);
        if needed > limit {
            return Err(Problem::out_of_memory(needed, limit));
        }
        Ok(())
    }

    pub fn decode(&self, region: Region, size: Size, notes: &mut Vec<Note>) -> Result<Pixels> {
        let (window, size) = self.stored(region, size);
        self.decoder.decode(window, size, notes)
    }

    /// The whole region as one picture. `inspect` sees its pixels, if they had to be decoded.
    pub fn picture(
        &self,
        notes: &mut Vec<Note>,
        inspect: impl FnMut(&Finished),
    ) -> Result<Picture> {
        self.picture_for(self.request, notes, inspect)
    }

    /// The same within the limits of another `request`.
    pub fn picture_for(
        &self,
        request: &Request,
        notes: &mut Vec<Note>,
        mut inspect: impl FnMut(&Finished),
    ) -> Result<Picture> {
        let profile = &request.profile;
        let zoom = zoom::zoom(self.region.size(), self.header.is_vector, self.request);
        picture::within_limits(
            request,
            self.region,
            Some(self.number),
            zoom.fit,
            notes,
            |fit, notes| {
                self.afford(self.region, fit.canvas)?;
                if let Some(kept) = self.kept(fit, profile) {
                    return Ok(kept);
                }
                let finished = self.finished(fit, &zoom, notes)?;
                inspect(&finished);
                Ok(encode::encode(finished, profile))
            },
        )
    }

    /// The file's own compressed pixels, if it needs no change.
    fn kept(&self, fit: &Fit, profile: &Profile) -> Option<Encoded> {
        let stored = self.header.size;
        let needs_no_change = self.finish.orientation.is_upright()
            && self.finish.to_srgb.is_none()
            && self.request.region.is_none()
            && [fit.content, fit.canvas] == [stored; 2];
        let kept = needs_no_change.then(|| {
            self.decoder
                .without_metadata(encode::worthwhile_bytes(stored, profile))
        })?;
        kept.filter(|kept| kept.codec.is_accepted_by(profile))
    }

    fn finished(&self, fit: &Fit, zoom: &Zoom, notes: &mut Vec<Note>) -> Result<Finished> {
        let repeat = pixels::whole_factor(self.region.size(), fit.content)
            .filter(|_| zoom.repeats_pixels)
            .unwrap_or(1);
        let scaled = size(fit.content.width / repeat, fit.content.height / repeat);
        let pixels = self.decode(self.region, scaled, notes)?;
        if scaled == fit.canvas
            && !zoom.names_colours
            && Codec::Jpeg.is_accepted_by(&self.request.profile)
            && let Some(finished) = self.finish.planes(&pixels)
        {
            return Ok(finished);
        }
        let was_lossy = matches!(pixels, Pixels::Planar(_));
        let bitmap = self.finish.bitmap(pixels.into_bitmap(), notes);
        if zoom.names_colours {
            // One flat colour is no surprise here.
            notes.retain(|note| !matches!(note, Note::Blank(_)));
            notes.push(Note::MainColours(pixels::main_colours(&bitmap)));
        }
        let bitmap = bitmap.repeated(repeat).padded(fit.canvas, MISSING);
        Ok(if repeat > 1 {
            Finished::exact(bitmap)
        } else {
            Finished::of(bitmap, was_lossy)
        })
    }

    /// Which page and part this is, as far as there is a choice.
    pub fn position(&self) -> String {
        let Header { pages, paging, .. } = self.header;
        let unit = if paging == Paging::Frames {
            "frame"
        } else {
            "page"
        };
        let page = match (pages, self.request.path()) {
            (1, _) => String::new(),
            (_, None) => format!(", {unit} {} of {pages}", self.number),
            (_, Some(_)) => format!(", {unit} {} of {pages} (`page` picks another)", self.number),
        };
        page + &describe::part_of(self.region, self.header.upright_size())
    }

    pub fn shown(&self, picture: Picture) -> Shown {
        let lost = describe::lost_detail(&picture, self.request);
        let words = format!(
            "{}, {}{lost}",
            self.position(),
            describe::shown_at(&picture)
        );
        Shown {
            pictures: vec![picture],
            words,
        }
    }
}
