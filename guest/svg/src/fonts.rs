//! Chooses a face for every character, from the file's own fonts and then from the bundled ones.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use resvg::usvg;
use skrifa::instance::{LocationRef, Size};
use skrifa::{FontRef, MetadataProvider};
use svgtypes::FontFamily;

use crate::dom::Node;

/// What browsers use for text that names no family.
pub const DEFAULT_FAMILY: &str = "Times New Roman";

macro_rules! liberation {
    ($($name:literal)*) => {
        [$(include_bytes!(concat!("../fonts/Liberation", $name, ".woff2"))),*]
    };
}

/// Each family is regular, bold, italic and bold italic.
const LIBERATION: [&[u8]; 12] = liberation!(
    "Sans-Regular" "Sans-Bold" "Sans-Italic" "Sans-BoldItalic"
    "Serif-Regular" "Serif-Bold" "Serif-Italic" "Serif-BoldItalic"
    "Mono-Regular" "Mono-Bold" "Mono-Italic" "Mono-BoldItalic"
);
const SANS: usize = 0;
const SERIF: usize = 4;
const MONO: usize = 8;
const DEJAVU: usize = 12;
const EMOJI: usize = 13;

/// Parts of family names, and the bundled family that stands in. The first match wins.
const STAND_INS: &[(&[&str], usize)] = &[
    (
        &[
            "mono", "courier", "consol", "menlo", "monaco", "code", "cascadia", "cousine",
        ],
        MONO,
    ),
    (&["dejavu sans", "vera sans", "verdana"], DEJAVU),
    (
        &[
            "sans",
            "arial",
            "helvetica",
            "trebuchet",
            "system",
            "segoe",
            "roboto",
            "calibri",
        ],
        SANS,
    ),
    (
        &[
            "serif", "times", "georgia", "garamond", "cambria", "palatino", "roman", "tinos",
        ],
        SERIF,
    ),
];

/// A family name that only we write. It is followed by the number of a face.
const FACE_PREFIX: &str = "view-image-face-";

pub struct Face {
    /// In lower case, and empty for a bundled face.
    family: String,
    is_bold: bool,
    is_italic: bool,
    packed: Cow<'static, [u8]>,
    unpacked: OnceLock<Option<Arc<Cow<'static, [u8]>>>>,
}

impl Face {
    pub fn new(family: &str, weight: &str, style: &str, packed: Cow<'static, [u8]>) -> Self {
        Self {
            family: family.to_lowercase(),
            is_bold: is_bold(weight),
            is_italic: is_italic(style),
            packed,
            unpacked: OnceLock::new(),
        }
    }

    fn data(&self) -> Option<&Arc<Cow<'static, [u8]>>> {
        let unpack = || match self.packed.first_chunk()? {
            b"wOF2" => wuff::decompress_woff2(&self.packed).ok().map(Cow::Owned),
            b"wOFF" => wuff::decompress_woff1(&self.packed).ok().map(Cow::Owned),
            _ => Some(self.packed.clone()),
        };
        self.unpacked
            .get_or_init(|| unpack().map(Arc::new))
            .as_ref()
    }

    fn font(&self) -> Option<FontRef<'_>> {
        FontRef::new(self.data()?).ok()
    }

    fn has(&self, c: char) -> bool {
        self.font()
            .and_then(|font| font.charmap().map(c))
            .is_some_and(|glyph| glyph.to_u32() != 0)
    }
}

fn is_bold(weight: &str) -> bool {
    weight.starts_with("bold") || weight.parse().is_ok_and(|weight: f32| weight >= 600.0)
}

fn is_italic(style: &str) -> bool {
    style.starts_with("italic") || style.starts_with("oblique")
}

pub struct Fonts {
    faces: Vec<Face>,
}

impl Fonts {
    pub fn new(embedded: Vec<Face>) -> Self {
        let fallbacks = [
            dejavu::sans::regular(),
            epaint_default_fonts::NOTO_EMOJI_REGULAR,
        ];
        let bundled = LIBERATION.into_iter().chain(fallbacks);
        let faces = bundled.map(|data| Face::new("", "", "", data.into()));
        Self {
            faces: faces.chain(embedded).collect(),
        }
    }

    /// The font of the text directly inside `node`.
    pub fn of(&self, node: Node) -> Font<'_> {
        let families = node.inherited("font-family").unwrap_or(DEFAULT_FAMILY);
        self.choose(
            &svgtypes::parse_font_families(families).unwrap_or_default(),
            node.inherited("font-weight").is_some_and(is_bold),
            node.inherited("font-style").is_some_and(is_italic),
        )
    }

    fn choose(&self, families: &[FontFamily], is_bold: bool, is_italic: bool) -> Font<'_> {
        let variant = usize::from(is_bold) + 2 * usize::from(is_italic);
        let mut faces = Vec::new();
        for family in families {
            let name = match family {
                FontFamily::Named(name) => name.to_lowercase(),
                generic => generic.to_string(),
            };
            if let Some(face) = name.strip_prefix(FACE_PREFIX) {
                faces.extend(
                    face.parse()
                        .ok()
                        .filter(|&face: &usize| face < self.faces.len()),
                );
            }
            let mut own: Vec<_> = (EMOJI + 1..self.faces.len())
                .filter(|&face| {
                    self.faces[face].family == name && self.faces[face].font().is_some()
                })
                .collect();
            own.sort_by_key(|&face| {
                let face = &self.faces[face];
                (face.is_italic != is_italic, face.is_bold != is_bold)
            });
            faces.extend(own);
            let stand_in = STAND_INS
                .iter()
                .find(|(parts, _)| parts.iter().any(|part| name.contains(part)));
            faces.extend(stand_in.map(|&(_, family)| match family {
                DEJAVU if variant == 0 => DEJAVU,
                DEJAVU => SANS + variant,
                _ => family + variant,
            }));
        }
        faces.extend([SANS + variant, DEJAVU, EMOJI]);
        Font { fonts: self, faces }
    }
}

/// Faces in order of preference.
pub struct Font<'a> {
    fonts: &'a Fonts,
    faces: Vec<usize>,
}

/// Characters that share a face.
pub struct Run<'a> {
    pub text: &'a str,
    /// `None` if no face has them.
    pub face: Option<usize>,
}

impl Font<'_> {
    pub fn first(&self) -> usize {
        self.faces[0]
    }

    /// The `font-family` that selects exactly `face`.
    pub fn family(face: usize) -> String {
        format!("{FACE_PREFIX}{face}")
    }

    pub fn runs<'t>(&self, text: &'t str) -> Vec<Run<'t>> {
        let mut starts: Vec<(usize, Option<usize>)> = Vec::new();
        for (start, c) in text.char_indices() {
            let current = starts.last().map(|&(_, face)| face);
            let face = if has_no_shape(c) {
                current.unwrap_or(Some(self.first()))
            } else {
                let c = if c.is_ascii_whitespace() { ' ' } else { c };
                self.faces
                    .iter()
                    .copied()
                    .find(|&face| self.fonts.faces[face].has(c))
            };
            if current != Some(face) {
                starts.push((start, face));
            }
        }
        let ends = starts
            .iter()
            .skip(1)
            .map(|&(start, _)| start)
            .chain([text.len()]);
        starts
            .iter()
            .zip(ends)
            .map(|(&(start, face), end)| Run {
                text: &text[start..end],
                face,
            })
            .collect()
    }

    /// In ems.
    pub fn width(&self, text: &str) -> f32 {
        let width = |run: &Run| {
            let font = self.fonts.faces[run.face.unwrap_or(self.first())].font()?;
            let (glyphs, metrics) = (
                font.charmap(),
                font.glyph_metrics(Size::new(1.0), LocationRef::default()),
            );
            let shaped = run.text.chars().filter(|&c| !has_no_shape(c));
            shaped
                .map(|c| metrics.advance_width(glyphs.map(c).unwrap_or_default()))
                .sum::<Option<f32>>()
        };
        self.runs(text).iter().filter_map(width).sum()
    }

    /// The ascent and the descent, both positive and in ems.
    pub fn extent(&self) -> (f32, f32) {
        self.fonts.faces[self.first()]
            .font()
            .map_or((1.0, 0.0), |font| {
                let metrics = font.metrics(Size::unscaled(), LocationRef::default());
                let em = f32::from(metrics.units_per_em);
                (metrics.ascent / em, -metrics.descent / em)
            })
    }
}

/// Joiners, direction marks, variation selectors and the like.
fn has_no_shape(c: char) -> bool {
    c.is_control() && !c.is_ascii_whitespace()
        || matches!(c, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{206f}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}')
}

impl usvg::FontResolver for Fonts {
    fn select_font(&self, font: &usvg::Font) -> Option<usvg::FontKey> {
        let is_italic = font.style() != usvg::FontStyle::Normal;
        let font = self.choose(font.families(), font.weight() >= 600, is_italic);
        Some(usvg::FontKey(font.first() as u64))
    }

    /// Each run names its face already. resvg's own fallback would reset a whole line in the
    /// wider face for the sake of one symbol.
    fn select_fallback(
        &self,
        _: char,
        _: &usvg::Font,
        _: &[usvg::FontKey],
    ) -> Option<usvg::FontKey> {
        None
    }

    fn load(&self, key: usvg::FontKey) -> Option<usvg::FontData> {
        let data = self.faces.get(key.0 as usize)?.data()?.clone();
        Some(usvg::FontData { data, index: 0 })
    }
}
