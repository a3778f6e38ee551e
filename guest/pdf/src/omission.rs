//! What a page has that could not be drawn.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use hayro::hayro_interpret::{InterpreterSettings, InterpreterWarning};

#[derive(Clone, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub enum Omission {
    /// A picture that does not decode.
    Picture,
    /// A font that does not load.
    DamagedFont,
    /// Text in a font that the file does not embed, where not even its characters are known.
    UnknownText,
    /// An annotation or a form field with no usable appearance.
    Annotation,
    /// The text of a comment, which readers show only on a click.
    Comment(String),
    /// Text with characters that no font has.
    Label(String),
    /// Drawing instructions that are missing or do not decode.
    Content,
}

/// Each omission once, with the order in which it was met.
#[derive(Clone, Default)]
pub struct Omissions(Arc<Mutex<BTreeMap<Omission, usize>>>);

impl Omissions {
    fn set(&self) -> MutexGuard<'_, BTreeMap<Omission, usize>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn add(&self, omission: Omission) {
        let mut set = self.set();
        let rank = set.len();
        set.entry(omission).or_insert(rank);
    }

    pub fn to_vec(&self) -> Vec<Omission> {
        let set = self.set();
        let mut omissions: Vec<_> = set.keys().cloned().collect();
        omissions.sort_by_key(|omission| set[omission]);
        omissions
    }

    /// Settings under which the interpreter reports here.
    pub fn watching_settings(&self) -> InterpreterSettings {
        let warnings = self.clone();
        InterpreterSettings {
            warning_sink: Arc::new(move |warning| {
                warnings.add(match warning {
                    InterpreterWarning::UnsupportedFont => Omission::DamagedFont,
                    InterpreterWarning::ImageDecodeFailure => Omission::Picture,
                    InterpreterWarning::UnresolvedAnnotationAppearance => Omission::Annotation,
                    _ => Omission::Content,
                });
            }),
            ..Default::default()
        }
    }
}
