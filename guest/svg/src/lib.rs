//! Draws an SVG file as a browser shows it, with no access to anything but its bytes.
//!
//! resvg draws static, well-formed SVG 1.1. So the file is first read leniently ([`parse`]), styled
//! ([`css`]) and written again in that subset ([`simplify`]), with its HTML labels laid out
//! ([`html`]).

mod css;
mod dom;
mod fonts;
mod html;
mod ink;
mod markup;
mod omission;
mod parse;
mod pictures;
mod simplify;
mod source;
mod strokes;
mod viewport;

use resvg::{tiny_skia, usvg};
use shared::types::{Region, Size};

use fonts::Fonts;
pub use omission::Omission;
use omission::Omissions;

/// The most text that a file may hold, once it is inflated and its entities are expanded.
pub const MAX_TEXT_BYTES: usize = 64 << 20;
/// The deepest that elements may nest.
pub const MAX_DEPTH: usize = 200;
/// The most elements, counting each copy that `use` makes. This is resvg's own limit.
pub const MAX_ELEMENTS: usize = 1_000_000;
/// The widest stroke, in the picture's pixels. Past it, a 32-bit float cannot place an edge.
pub const MAX_STROKE_PIXELS: usize = 1 << 24;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Error {
    /// There is no complete `<svg>` start tag.
    NoRoot,
    Malformed,
    /// The width or the height is 0.
    NoSize,
    TooLong,
    TooDeep,
    TooManyElements,
    StrokeTooWide,
}

pub struct Drawing {
    tree: usvg::Tree,
    background: Option<tiny_skia::Color>,
    /// The source resolution, which regions refer to.
    pub size: Size,
    /// Source pixels for each of the file's own.
    pub scale: f32,
    /// Whether the file stops early, or leaves an element open so that it swallows others.
    pub is_damaged: bool,
    pub omissions: Vec<Omission>,
}

impl Drawing {
    pub fn open(file: &[u8]) -> Result<Self, Error> {
        Self::nested(file, 0)
    }

    /// `level` counts the files that this one is embedded in.
    fn nested(file: &[u8], level: u32) -> Result<Self, Error> {
        let mut document = parse::parse(&source::text(file)?)?;
        let omissions = Omissions::default();
        let fonts = Fonts::new(css::apply(&mut document, &omissions));
        let background = (level == 0)
            .then(|| document.elements[0].style.remove("background-color"))
            .flatten()
            .and_then(|colour| css::colour(&colour))
            .map(|[r, g, b, a]| tiny_skia::Color::from_rgba8(r, g, b, a));

        let resolvers = usvg::Resolvers {
            image_href: pictures::resolver(level, &omissions),
            font: &fonts,
        };
        let options = usvg::Options {
            font_size: dom::DEFAULT_FONT_SIZE,
            font_family: fonts::DEFAULT_FAMILY.to_owned(),
            // Labels and copies nest deeper than the file does.
            max_depth: 2 * MAX_DEPTH as u32,
            ..Default::default()
        };
        let tree = viewport::fit(document.root(), |viewport| {
            let text = simplify::simplify(document.root(), viewport, &fonts, &omissions);
            usvg::Tree::from_str(&text, &options, &resolvers).map_err(|error| match error {
                usvg::Error::InvalidSize => Error::NoSize,
                usvg::Error::ParsingFailed(usvg::roxmltree::Error::NodesLimitReached) => {
                    Error::TooManyElements
                }
                _ => Error::Malformed,
            })
        })?;
        drop(resolvers);
        let (size, scale) = viewport::resolution(&tree);
        Ok(Self {
            tree,
            background,
            size,
            scale,
            is_damaged: document.is_damaged,
            omissions: omissions.into_vec(),
        })
    }

    /// Whether its lines and text are mostly dark, so that it belongs on a light page.
    pub fn has_dark_ink(&self) -> bool {
        ink::is_dark(self.tree.root())
    }

    /// Draws `window` of the source at `size`, as premultiplied RGBA, and says what only drawing
    /// shows to be missing.
    pub fn draw(&self, window: Region, size: Size) -> Result<(Vec<u8>, Option<Omission>), Error> {
        let mut pixmap = tiny_skia::Pixmap::new(size.width, size.height).ok_or(Error::NoSize)?;
        if let Some(colour) = self.background {
            pixmap.fill(colour);
        }
        let own = self.tree.size();
        let transform = tiny_skia::Transform::from_scale(
            self.size.width as f32 / own.width(),
            self.size.height as f32 / own.height(),
        )
        .post_translate(-(window.x as f32), -(window.y as f32))
        .post_scale(
            size.width as f32 / window.width as f32,
            size.height as f32 / window.height as f32,
        );
        let widest = strokes::widest(self.tree.root()) * transform.sx.max(transform.sy);
        if widest > MAX_STROKE_PIXELS as f32 {
            return Err(Error::StrokeTooWide);
        }
        let omission =
            pictures::watch(|| resvg::render(&self.tree, transform, &mut pixmap.as_mut()));
        Ok((pixmap.take(), omission))
    }
}
