//! The ways in which people and models write a path.

use std::fmt;

use percent_encoding::percent_decode_str;

/// One reading of a path's text.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Spelling {
    pub(crate) start: Start,
    /// What follows the start, split at each `/`.
    pub(crate) segments: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Start {
    Relative,
    Absolute,
    Home,
    /// A Windows drive letter.
    Drive(char),
}

/// Each undoes one wrapping, from the outermost in.
const UNWRAPPINGS: &[fn(&str) -> Option<String>] = &[
    trim,
    strip_mention,
    decode_json,
    unquote,
    trim,
    strip_mention,
    decode_percents,
    decode_file_url,
    unescape,
    from_windows,
];

/// Every reading of `path`, the literal one first.
pub(crate) fn spellings(path: &str) -> Vec<Spelling> {
    let mut texts = vec![path.to_owned()];
    for unwrap in UNWRAPPINGS {
        for index in 0..texts.len() {
            if let Some(text) = unwrap(&texts[index])
                && !text.is_empty()
                && !text.contains('\0')
                && !texts.contains(&text)
            {
                texts.push(text);
            }
        }
    }
    texts
        .iter()
        .flat_map(|text| [Some(Spelling::literal(text)), Spelling::abbreviated(text)])
        .flatten()
        .collect()
}

impl Spelling {
    fn new(start: Start, rest: &str) -> Self {
        let segments = rest.split('/').map(String::from).collect();
        Self { start, segments }
    }

    fn literal(text: &str) -> Self {
        match text.strip_prefix('/') {
            Some(rest) => Self::new(Start::Absolute, rest),
            None => Self::new(Start::Relative, text),
        }
    }

    /// `text` if its first segment stands for another directory.
    fn abbreviated(text: &str) -> Option<Self> {
        let (first, rest) = text.split_once('/').unwrap_or((text, ""));
        let start = match first {
            "~" | "$HOME" | "${HOME}" => Start::Home,
            _ if first.len() == 2 => Start::Drive(drive(first)?),
            _ => return None,
        };
        Some(Self::new(start, rest))
    }

    /// The path of `name` in the directory that this spells.
    pub(crate) fn child(&self, name: &str) -> Self {
        let mut child = self.clone();
        child
            .segments
            .retain(|segment| !matches!(segment.as_str(), "" | "."));
        child.segments.push(name.to_owned());
        child
    }
}

impl fmt::Display for Spelling {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.start {
            Start::Relative => {}
            Start::Absolute => formatter.write_str("/")?,
            Start::Home => formatter.write_str("~/")?,
            Start::Drive(letter) => write!(formatter, "{letter}:/")?,
        }
        formatter.write_str(&self.segments.join("/"))
    }
}

/// The drive letter that `text` opens with, as in `E:`.
fn drive(text: &str) -> Option<char> {
    match text.as_bytes() {
        [letter, b':', ..] if letter.is_ascii_alphabetic() => Some(char::from(*letter)),
        _ => None,
    }
}

pub(crate) fn strip_prefix_in_any_case<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let (head, rest) = text.split_at_checked(prefix.len())?;
    head.eq_ignore_ascii_case(prefix).then_some(rest)
}

fn trim(text: &str) -> Option<String> {
    // Windows puts a direction mark before a path that is copied from a file's properties.
    let is_padding = |char: char| char.is_whitespace() || crate::likeness::is_invisible(char);
    Some(text.trim_matches(is_padding).to_owned())
}

/// Chat interfaces mark a file with `@`.
fn strip_mention(text: &str) -> Option<String> {
    text.strip_prefix('@').map(String::from)
}

/// Our own messages quote names as JSON strings.
fn decode_json(text: &str) -> Option<String> {
    serde_json::from_str(text).ok()
}

fn unquote(text: &str) -> Option<String> {
    const QUOTES: [(char, char); 6] = [
        ('\'', '\''),
        ('"', '"'),
        ('`', '`'),
        ('“', '”'),
        ('‘', '’'),
        ('<', '>'),
    ];
    QUOTES.iter().find_map(|&(open, close)| {
        // A shell expands `~` only outside the quotes.
        let (before, quoted) = text.split_at(if text.starts_with("~/") { 2 } else { 0 });
        let inner = quoted.strip_prefix(open)?.strip_suffix(close)?;
        // These are how shells write an apostrophe between single quotes.
        let inner = inner.replace(r"'\''", "'").replace(r#"'"'"'"#, "'");
        Some(format!("{before}{inner}"))
    })
}

/// As in the target of a Markdown link.
fn decode_percents(text: &str) -> Option<String> {
    // A URL is decoded once, below.
    if strip_prefix_in_any_case(text, "file:").is_some() {
        return None;
    }
    Some(percent_decode_str(text).decode_utf8().ok()?.into_owned())
}

fn decode_file_url(text: &str) -> Option<String> {
    let rest = decode_percents(strip_prefix_in_any_case(text, "file:")?)?;
    let rest = rest.strip_prefix("//").unwrap_or(&rest);
    let rest = strip_prefix_in_any_case(rest, "localhost")
        .filter(|path| path.starts_with('/'))
        .or_else(|| strip_wsl_share(rest))
        .unwrap_or(rest);
    let path = rest
        .strip_prefix('/')
        .filter(|path| drive(path).is_some())
        .unwrap_or(rest);
    Some(path.to_owned())
}

/// Terminals put a backslash before spaces and punctuation when a file is dropped on them.
fn unescape(text: &str) -> Option<String> {
    let mut plain = String::new();
    let mut chars = text.chars();
    while let Some(char) = chars.next() {
        plain.push(match char {
            // Any other backslash is a separator or part of the name.
            '\\' => chars.next().filter(|&next| is_escaped_by_shells(next))?,
            _ => char,
        });
    }
    Some(plain)
}

fn is_escaped_by_shells(char: char) -> bool {
    !char.is_alphanumeric() && !matches!(char, '.' | '/' | '_' | '-')
}

fn from_windows(text: &str) -> Option<String> {
    if !text.contains('\\') {
        return None;
    }
    let slashed = text.replace('\\', "/");
    if let Some(share) = slashed.strip_prefix("//") {
        let path = share.strip_prefix("?/").or_else(|| strip_wsl_share(share));
        return Some(path.unwrap_or(&slashed).to_owned());
    }
    let opens_with_escape = text
        .strip_prefix('\\')
        .is_some_and(|rest| rest.starts_with(is_escaped_by_shells));
    (!opens_with_escape).then_some(slashed)
}

/// Windows shows WSL's `/home` as `\\wsl$\Ubuntu\home`.
fn strip_wsl_share(text: &str) -> Option<&str> {
    let rest = ["wsl$/", "wsl.localhost/"]
        .iter()
        .find_map(|server| strip_prefix_in_any_case(text, server))?;
    Some(&rest[rest.find('/')?..])
}
