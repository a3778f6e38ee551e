//! What a page has that could not be drawn.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use hayro::hayro_interpret::font::FontQuery;
use hayro::hayro_interpret::{InterpreterSettings, InterpreterWarning};

#[derive(Clone, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub enum Omission {
    /// A picture that does not decode.
    Picture,
    /// A font that does not load.
    DamagedFont,
    /// The name of a font that the file does not embed, and that no standard font can replace.
    AbsentFont(String),
    /// An annotation or a form field with no usable appearance.
    Annotation,
    /// The text of a comment, which readers show only on a click.
    Comment(String),
    /// A field's value that the standard fonts cannot spell.
    Label(String),
    /// Drawing instructions that are missing or do not decode.
    Content,
}

#[derive(Clone, Default)]
pub struct Omissions(Arc<Mutex<BTreeSet<Omission>>>);

impl Omissions {
    fn set(&self) -> MutexGuard<'_, BTreeSet<Omission>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn add(&self, omission: Omission) {
        self.set().insert(omission);
    }

    pub fn to_vec(&self) -> Vec<Omission> {
        self.set().iter().cloned().collect()
    }

    /// Settings under which the interpreter reports here.
    pub fn watching_settings(&self) -> InterpreterSettings {
        let defaults = InterpreterSettings::default();
        let (standard_font, fonts, warnings) =
            (defaults.font_resolver.clone(), self.clone(), self.clone());
        InterpreterSettings {
            font_resolver: Arc::new(move |query| {
                // Only composite fonts have a collection, and their codes mean nothing in another font.
                if let FontQuery::Fallback(font) = query
                    && font.character_collection.is_some()
                {
                    fonts.add(Omission::AbsentFont(
                        font.post_script_name.clone().unwrap_or_default(),
                    ));
                }
                standard_font(query)
            }),
            warning_sink: Arc::new(move |warning| {
                warnings.add(match warning {
                    InterpreterWarning::UnsupportedFont => Omission::DamagedFont,
                    InterpreterWarning::ImageDecodeFailure => Omission::Picture,
                    InterpreterWarning::UnresolvedAnnotationAppearance => Omission::Annotation,
                    _ => Omission::Content,
                });
            }),
            ..defaults
        }
    }
}
