//! What a browser would show and we do not.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

#[derive(Clone, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub enum Omission {
    /// The address of a picture, a font, a style sheet or a shape in another file.
    Link(String),
    /// Text with characters that no font has.
    Label(String),
    /// An element that only a browser or an editor can draw.
    Element(&'static str),
    /// An embedded picture that is damaged, too large or in another format.
    Picture,
    Animation,
    Script,
}

/// Gathers omissions, each once. It is locked because resvg wants callbacks that are `Sync`.
#[derive(Default)]
pub struct Omissions(Mutex<(Vec<Omission>, BTreeSet<Omission>)>);

impl Omissions {
    pub fn add(&self, omission: Omission) {
        let (in_order, seen) = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if seen.insert(omission.clone()) {
            in_order.push(omission);
        }
    }

    /// Adds `address` if it leads out of the file, and says whether it does.
    pub fn add_if_external(&self, address: &str) -> bool {
        let address = address.trim();
        let is_data = address
            .get(..5)
            .is_some_and(|scheme| scheme.eq_ignore_ascii_case("data:"));
        let is_external = !(address.is_empty() || address.starts_with('#') || is_data);
        if is_external {
            self.add(Omission::Link(address.to_owned()));
        }
        is_external
    }

    pub fn into_vec(self) -> Vec<Omission> {
        self.0
            .into_inner()
            .unwrap_or_else(PoisonError::into_inner)
            .0
    }
}
