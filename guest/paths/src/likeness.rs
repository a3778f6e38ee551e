//! Tells when two names look the same, or nearly.

use unicode_normalization::UnicodeNormalization;

/// `name` with the differences that a reader cannot see taken out.
pub(crate) fn appearance(name: &str) -> String {
    if name.is_ascii() {
        return name.to_owned();
    }
    name.nfd()
        .filter(|&char| !is_invisible(char))
        .map(|char| match char {
            '‘' | '’' | 'ʼ' | '′' => '\'',
            '“' | '”' | '″' => '"',
            '\u{2010}'..='\u{2015}' | '\u{2212}' => '-',
            _ if char.is_whitespace() => ' ',
            _ => char,
        })
        .collect()
}

/// Like [`appearance`], and without case.
pub(crate) fn caseless(name: &str) -> String {
    appearance(name).to_lowercase()
}

/// Soft hyphens, joiners, direction marks, variation selectors and the byte order mark.
pub(crate) fn is_invisible(char: char) -> bool {
    matches!(
        char,
        '\u{ad}'
            | '\u{200b}'..='\u{200f}'
            | '\u{202a}'..='\u{202e}'
            | '\u{2060}'..='\u{2069}'
            | '\u{fe00}'..='\u{fe0f}'
            | '\u{feff}'
    )
}

/// The different `names` that are the same as `wanted` under `key`.
pub(crate) fn alike<'a>(
    wanted: &str,
    names: impl Iterator<Item = &'a str>,
    key: fn(&str) -> String,
) -> Vec<&'a str> {
    let wanted = key(wanted);
    let mut alike: Vec<_> = names.filter(|name| key(name) == wanted).collect();
    alike.sort_unstable();
    alike.dedup();
    alike
}

/// How far one [`caseless`] name is from another, if it is near enough to have been meant.
pub(crate) fn distance(wanted: &str, name: &str) -> Option<usize> {
    /// Keeps the quadratic comparison short in a directory of many long names.
    const COMPARED: usize = 32;

    let (wanted_stem, wanted_extension) = split_extension(wanted);
    let (stem, extension) = split_extension(name);
    let allowed = (wanted_stem.len() / 3).clamp(1, 6);
    let gap = wanted_stem.len().abs_diff(stem.len());
    let one_holds_the_other = wanted_stem.len().min(stem.len()) >= 3
        && (stem.contains(wanted_stem) || wanted_stem.contains(stem));
    let edits = if one_holds_the_other {
        gap
    } else if gap <= allowed {
        let (a, b) = differing_parts(wanted_stem, stem);
        if a.len().max(b.len()) > COMPARED {
            return None;
        }
        Some(strsim::osa_distance(a, b)).filter(|&edits| edits <= allowed)?
    } else {
        return None;
    };
    Some(2 * edits + usize::from(extension != wanted_extension))
}

/// `a` and `b` without the start and the end that they share.
fn differing_parts<'a>(a: &'a str, b: &'a str) -> (&'a str, &'a str) {
    fn shared(a: impl Iterator<Item = char>, b: impl Iterator<Item = char>) -> usize {
        let pairs = a.zip(b).take_while(|(a, b)| a == b);
        pairs.map(|(char, _)| char.len_utf8()).sum()
    }
    let start = shared(a.chars(), b.chars());
    let (a, b) = (&a[start..], &b[start..]);
    let end = shared(a.chars().rev(), b.chars().rev());
    (&a[..a.len() - end], &b[..b.len() - end])
}

pub(crate) fn split_extension(name: &str) -> (&str, &str) {
    name.rsplit_once('.')
        .filter(|(stem, _)| !stem.is_empty())
        .unwrap_or((name, ""))
}
