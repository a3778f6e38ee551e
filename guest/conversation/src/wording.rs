//! The notes and labels that the model reads.
//!
//! They become part of cached and signed prefixes, so none may depend on a later turn. Those that
//! stand in for base64 have no quotes, since the text around them is often JSON.

use std::ops::RangeInclusive;

use shared::wording::quote;

/// Opens the label of a tool's image that stands outside its result.
pub const TOOL_IMAGE: &str = "Tool image ";
/// What the assistant says between tool results and a user message, where one must.
pub const BRIDGE: &str = "I have the tool results.";

pub const CANNOT_SEE: &str = "[An image was here. This model cannot see images.]";
pub const NOT_BASE64: &str = "[An image was here, but its data is not valid base64.]";
pub const REPEATED: &str = "[The same image again]";
pub const REASONING_REMOVED: &str = "[Reasoning removed.]";
pub const TOOL_IMAGE_REMOVED: &str =
    "[Image removed to save space. Repeat the tool call to see it again.]";
pub const IMAGE_REMOVED: &str =
    "[Image removed to fit the request's limits. Ask for it again if you need it.]";

/// The name of one image of a result, or of the slices that it became.
fn numbered(numbers: RangeInclusive<usize>) -> String {
    match numbers.into_inner() {
        (first, last) if first == last => format!("Image {first}"),
        (first, last) => format!("Images {first} to {last}"),
    }
}

/// Stands where that image was.
pub fn marker(numbers: RangeInclusive<usize>, is_nested: bool) -> String {
    let name = numbered(numbers);
    match is_nested {
        true => format!("[{name}, attached]"),
        false => format!("[{name}, shown below]"),
    }
}

pub fn unusable(problem: &str) -> String {
    format!(
        "[An image was here, but it cannot be shown: {}]",
        unnamed(problem)
    )
}

/// Names an image of a result, followed by `words` if there are any.
pub fn nested_label(numbers: RangeInclusive<usize>, words: &str) -> String {
    described(numbered(numbers), words)
}

/// The same outside the result.
pub fn moved_label(number: usize, tool: &str, id: &str, words: &str) -> String {
    let mut label = format!("{TOOL_IMAGE}{number}");
    if !tool.is_empty() {
        label += &format!(" from {}", quote(tool));
    }
    if !id.is_empty() {
        label += &format!(" (call {})", quote(id));
    }
    described(label, words)
}

/// The same for an image from a system or assistant message.
pub fn earlier_label(number: usize, words: &str) -> String {
    described(format!("Image {number} of an earlier message"), words)
}

/// Follows an image that was changed where it stands.
pub fn previous_label(words: &str) -> String {
    described("The image above".to_owned(), words)
}

fn described(label: String, words: &str) -> String {
    match unnamed(words) {
        "" => label,
        words => format!("{label}: {words}"),
    }
}

/// What `images` says of a nameless image, without the word that stands for its name.
pub fn unnamed(words: &str) -> &str {
    let opening = shared::wording::label(None) + ": ";
    words.strip_prefix(&opening).unwrap_or(words)
}
