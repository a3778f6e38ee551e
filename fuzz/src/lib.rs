//! Calls the guests as a host does, and checks what holds for every answer.

pub mod conversation;
pub mod image;
#[path = "../../tests/src/fixtures/png_checksums.rs"]
pub mod png_checksums;

use shared::types::Options;

/// Every field at its default.
pub const DEFAULTS: Options = Options {
    profile: None,
    max_side: None,
    scale_percent: None,
    region: None,
    page: None,
    last_page: None,
    detail: None,
    budget: None,
    purpose: None,
    limits: None,
    home: None,
    working_directory: None,
    aliases: None,
};

/// A host takes any other text for the work of a decoder that was taken over.
#[track_caller]
pub fn assert_one_line(text: &str) {
    assert!(
        !text.is_empty() && !text.contains(char::is_control),
        "{text:?}"
    );
}
