//! Writes other people's text into our messages so that it stays data.

use std::fmt::Write;

use unicode_properties::{GeneralCategory, UnicodeGeneralCategory};

/// Longer than any real path, and short enough that a runaway argument cannot flood a message.
const MAX_QUOTED_CHARS: usize = 1024;

/// `text` as a JSON string that is also safe on a terminal and on one line.
///
/// JSON alone would let through line separators, C1 controls, direction overrides and invisible
/// tag characters. A model can copy the result into its next call as it stands.
pub fn quote(text: &str) -> String {
    let mut quoted = String::from('"');
    let mut chars = text.chars();
    for char in chars.by_ref().take(MAX_QUOTED_CHARS) {
        match char {
            '"' | '\\' => quoted.extend(['\\', char]),
            '\n' => quoted.push_str("\\n"),
            _ if is_invisible(char) => {
                for unit in char.encode_utf16(&mut [0; 2]) {
                    let _ = write!(quoted, "\\u{unit:04x}");
                }
            }
            _ => quoted.push(char),
        }
    }
    if chars.next().is_some() {
        quoted.push('…');
    }
    quoted.push('"');
    quoted
}

/// How a message refers to an image that may have no name.
pub fn label(name: Option<&str>) -> String {
    name.map_or_else(|| "Image".to_owned(), quote)
}

fn is_invisible(char: char) -> bool {
    use GeneralCategory::{Control, Format, LineSeparator, ParagraphSeparator};
    matches!(
        char.general_category(),
        Control | Format | LineSeparator | ParagraphSeparator
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_cannot_leave_its_quotes_or_its_line() {
        assert_eq!(
            quote("a\"\n\r\u{1b}[2J\u{85}\u{2028}\u{202e}\u{e0041}\\.png"),
            r#""a\"\n\u000d\u001b[2J\u0085\u2028\u202e\udb40\udc41\\.png""#
        );
    }

    #[test]
    fn ordinary_names_stay_readable() {
        let name = "Écran 9.41\u{202f}PM – 写真 e\u{301}.png";
        assert_eq!(quote(name), format!("\"{name}\""));
    }

    #[test]
    fn a_runaway_name_is_cut() {
        assert_eq!(
            quote(&"a".repeat(100_000)).chars().count(),
            MAX_QUOTED_CHARS + 3
        );
    }
}
