//! Finds the text that has no glyphs, because its font is not embedded and no standard one has them.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use hayro::hayro_interpret::font::{Glyph, GlyphRun};
use hayro::hayro_interpret::hayro_cmap::BfString;
use hayro::hayro_interpret::{
    BlendMode, ClipPath, Context, Device, DrawMode, DrawProps, Image, ImageDrawProps,
    InterpreterCache, InterpreterSettings, SoftMask, interpret_page,
};
use hayro::hayro_syntax::page::Page;
use hayro::kurbo::{Affine, BezPath, Rect};
use shared::types::Size;

use crate::omission::{Omission, Omissions};

pub fn report_missing(page: &Page, transform: Affine, size: Size, omissions: &Omissions) {
    let defaults = InterpreterSettings::default();
    let has_stand_ins = Arc::new(AtomicBool::new(false));
    let (standard_font, flag) = (defaults.font_resolver.clone(), has_stand_ins.clone());
    let settings = InterpreterSettings {
        font_resolver: Arc::new(move |query| {
            flag.store(true, Ordering::Relaxed);
            standard_font(query)
        }),
        ..defaults
    };
    let target = Rect::new(0.0, 0.0, size.width.into(), size.height.into());
    let cache = InterpreterCache::new();
    let mut context = Context::new(transform, target, &cache, page.xref(), settings);
    interpret_page(
        page,
        &mut context,
        &mut Reader {
            has_stand_ins: &has_stand_ins,
            omissions,
        },
    );
}

/// A device that draws nothing.
struct Reader<'a> {
    /// An embedded font may leave a glyph empty on purpose, so it counts only once this is set.
    has_stand_ins: &'a AtomicBool,
    omissions: &'a Omissions,
}

impl<'a> Device<'a> for Reader<'_> {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, 'a>, _: DrawProps<'a>, mode: &DrawMode) {
        if !self.has_stand_ins.load(Ordering::Relaxed) || matches!(mode, DrawMode::Invisible) {
            return;
        }
        let (mut label, mut is_legible) = (String::new(), true);
        for glyph in run.glyphs() {
            let Glyph::Outline(outline) = &**glyph else {
                continue;
            };
            let text = match glyph.as_unicode() {
                Some(BfString::Char(c)) => c.to_string(),
                Some(BfString::String(text)) => text,
                None => char::REPLACEMENT_CHARACTER.to_string(),
            };
            let is_printed = text.chars().any(|c| !c.is_whitespace() && !c.is_control());
            let is_blank_letter =
                text.chars().any(char::is_alphanumeric) && outline.outline().is_empty();
            is_legible &= !(is_blank_letter || is_printed && outline.glyph_id().to_u32() == 0);
            label += &text;
        }
        if !is_legible {
            let is_known = label.chars().any(|c| c != char::REPLACEMENT_CHARACTER);
            self.omissions.add(if is_known {
                Omission::Label(label)
            } else {
                Omission::UnknownText
            });
        }
    }

    fn draw_path(&mut self, _: &BezPath, _: DrawProps<'a>, _: &DrawMode) {}
    fn draw_image(&mut self, _: Image<'a, '_>, _: ImageDrawProps<'a>) {}
    fn push_clip_path(&mut self, _: &ClipPath) {}
    fn pop_clip(&mut self) {}
    fn push_transparency_group(
        &mut self,
        _: f32,
        _: Option<SoftMask<'a>>,
        _: BlendMode,
        _: bool,
        _: bool,
    ) {
    }
    fn pop_transparency_group(&mut self) {}
}
