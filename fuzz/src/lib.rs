//! Calls the guests as a host does, and checks what holds for every answer.

pub mod conversation;
pub mod image;
#[path = "../../tests/src/fixtures/png_checksums.rs"]
pub mod png_checksums;

/// A host takes any other text for the work of a decoder that was taken over.
#[track_caller]
pub fn assert_one_line(text: &str) {
    assert!(
        !text.is_empty() && !text.contains(char::is_control),
        "{text:?}"
    );
}
