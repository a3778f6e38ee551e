//! Quotes a file's own words in a note, within bounds.

use shared::wording::quote;

use crate::note::Note;

const MAX_ITEMS: usize = 40;
const MAX_ITEM_CHARS: usize = 160;
const MAX_BYTES: usize = 3000;

pub const LABELS: &str =
    "No font has all the characters of this text, so it is drawn with gaps or boxes";

/// `lead`, and as many of `items` as fit. `None` if there are none.
pub fn listing(lead: &str, items: &[String]) -> Option<Note> {
    let mut bytes = 0;
    let quoted: Vec<_> = items
        .iter()
        .take(MAX_ITEMS)
        .map(|item| match item.char_indices().nth(MAX_ITEM_CHARS) {
            Some((end, _)) => quote(&format!("{}…", &item[..end])),
            None => quote(item),
        })
        .take_while(|item| {
            bytes += item.len();
            bytes <= MAX_BYTES
        })
        .collect();
    let rest = match items.len() - quoted.len() {
        0 => String::new(),
        count => format!(" and {count} more"),
    };
    (!items.is_empty()).then(|| Note::Omitted(format!("{lead}: {}{rest}.", quoted.join(", "))))
}
