//! Draws a page of a PDF file on white paper.

mod annotations;
mod glyphs;
mod omission;

use hayro::hayro_interpret::util::TransformExt;
use hayro::hayro_syntax::{DecryptionError, LoadPdfError, Pdf, page};
use hayro::kurbo::Affine;
use hayro::vello_cpu::color::palette::css::WHITE;
use hayro::vello_cpu::{self, Pixmap, RenderContext};
use hayro::{RenderCache, RenderSettings};
use shared::types::{Region, Size};

pub use omission::Omission;
use omission::Omissions;

/// Sets 10 pt text 21 pixels high, and fits A4 and Letter into one picture.
const DPI: f32 = 150.0;
const POINTS_PER_INCH: f32 = 72.0;
/// A smaller page, such as a figure or a label, is enlarged to this long side.
const MIN_SIDE: f32 = 800.0;
/// A poster or a plan is counted at a lower resolution, to stay within these.
const MAX_SIDE: f32 = 32_000.0;
const MAX_AREA: f32 = 100_000_000.0;
/// The renderer counts pixels in 16 bits.
const MAX_DRAWN_SIDE: u32 = 65_000;
/// How near the end of the file readers look for its end marker.
const TAIL_BYTES: usize = 1024;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Error {
    NeedsPassword,
    UnknownEncryption,
    /// No page can be found.
    Unreadable,
    /// A side of the wanted picture is more than the renderer can draw.
    TooLarge,
}

pub struct Document {
    pdf: Pdf,
    /// Whether the file stops before its end.
    pub is_truncated: bool,
}

impl Document {
    pub fn open(file: &[u8]) -> Result<Self, Error> {
        // Offsets count from the header, so whatever stands before it must go.
        let file = &file[memchr::memmem::find(file, b"%PDF-").unwrap_or(0)..];
        let pdf = Pdf::new(file.to_vec()).map_err(|error| match error {
            LoadPdfError::Decryption(DecryptionError::PasswordProtected) => Error::NeedsPassword,
            LoadPdfError::Decryption(_) => Error::UnknownEncryption,
            LoadPdfError::Invalid => Error::Unreadable,
        })?;
        if pdf.pages().is_empty() {
            return Err(Error::Unreadable);
        }
        let end = file
            .iter()
            .rposition(|&byte| byte != 0)
            .map_or(0, |last| last + 1);
        let tail = &file[end.saturating_sub(TAIL_BYTES)..];
        Ok(Self {
            pdf,
            is_truncated: memchr::memmem::find(tail, b"%%EOF").is_none(),
        })
    }

    pub fn pages(&self) -> u32 {
        self.pdf.pages().len() as u32
    }

    /// Counted from 0.
    pub fn page(&self, index: u32) -> Option<Page<'_>> {
        let page = self.pdf.pages().get(index as usize)?;
        let unit = page
            .raw()
            .get::<f32>(b"UserUnit")
            .filter(|unit| *unit > 0.0)
            .unwrap_or(1.0);
        let (width, height) = page.render_dimensions();
        let [width, height] = [width, height].map(|side| side * unit / POINTS_PER_INCH);
        let long_side = width.max(height);
        let most = (MAX_SIDE / long_side).min((MAX_AREA / width / height).sqrt());
        let dpi = DPI.max((MIN_SIDE / long_side).ceil()).min(if most < 1.0 {
            most
        } else {
            most.floor()
        });
        let [width, height] = [width, height].map(|side| ((side * dpi).round() as u32).max(1));
        Some(Page {
            page,
            size: Size { width, height },
            dpi,
        })
    }
}

pub struct Page<'a> {
    page: &'a page::Page<'a>,
    /// The source resolution, which regions refer to: the crop box, upright, at `dpi`.
    pub size: Size,
    pub dpi: f32,
}

impl Page<'_> {
    /// Draws `window` of the source at `size`, as opaque RGBA.
    pub fn draw(&self, window: Region, size: Size) -> Result<(Vec<u8>, Vec<Omission>), Error> {
        if size.width.max(size.height) > MAX_DRAWN_SIDE {
            return Err(Error::TooLarge);
        }
        let (width, height) = self.page.render_dimensions();
        let ratio = |a: u32, b: f64| f64::from(a) / b;
        let transform = Affine::scale_non_uniform(
            ratio(size.width, window.width.into()),
            ratio(size.height, window.height.into()),
        ) * Affine::translate((-f64::from(window.x), -f64::from(window.y)))
            * Affine::scale_non_uniform(
                ratio(self.size.width, width.into()),
                ratio(self.size.height, height.into()),
            )
            * self.page.initial_transform(true).to_kurbo();

        let omissions = Omissions::default();
        if self.page.raw().contains_key(b"Contents") && self.page.page_stream().is_none() {
            omissions.add(Omission::Content);
        }
        glyphs::report_missing(self.page, transform, size, &omissions);
        let overlay = annotations::overlay(self.page, &omissions);
        let mut context = RenderContext::new(size.width as u16, size.height as u16);
        let overlay_page = overlay.iter().flat_map(|overlay| overlay.pages().iter());
        for page in [self.page].into_iter().chain(overlay_page) {
            let (cache, settings) = (RenderCache::new(), omissions.watching_settings());
            hayro::render_into(
                page,
                &cache,
                &settings,
                &RenderSettings::default(),
                &mut context,
                transform,
            );
        }
        context.flush();
        let mut pixmap = Pixmap::new(context.width(), context.height());
        let settings = vello_cpu::RasterizerSettings {
            target_init: vello_cpu::TargetInit::Clear(WHITE),
            ..Default::default()
        };
        context.render_with(&mut pixmap, &mut vello_cpu::Resources::default(), settings);
        Ok((pixmap.data_as_u8_slice().to_vec(), omissions.to_vec()))
    }
}
