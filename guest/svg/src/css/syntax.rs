//! Splits CSS into rules and declarations. A part that is invalid costs only itself.

#[derive(Clone)]
pub struct Declaration {
    pub name: String,
    pub value: String,
    pub is_important: bool,
}

/// Each character that is outside quotes, with its offset and the number of brackets around it.
fn unquoted(text: &str) -> impl Iterator<Item = (usize, char, u32)> {
    let (mut quote, mut is_escaped, mut depth) = (None, false, 0u32);
    text.char_indices().filter_map(move |(offset, c)| {
        match (quote, c) {
            _ if is_escaped => is_escaped = false,
            (_, '\\') => is_escaped = true,
            (Some(open), _) => quote = (c != open && c != '\n').then_some(open),
            (None, '"' | '\'') => quote = Some(c),
            (None, '(' | '[' | '{') => {
                depth += 1;
                return Some((offset, c, depth - 1));
            }
            (None, _) => {
                depth = depth.saturating_sub(matches!(c, ')' | ']' | '}').into());
                return Some((offset, c, depth));
            }
        }
        None
    })
}

/// The offset of the first of `marks` that is outside quotes and brackets.
pub fn find(text: &str, marks: &[char]) -> Option<usize> {
    unquoted(text)
        .find(|(_, c, depth)| *depth == 0 && marks.contains(c))
        .map(|(offset, ..)| offset)
}

/// The trimmed parts between such marks, less the empty ones.
pub fn split<'a>(text: &'a str, marks: &[char]) -> impl Iterator<Item = &'a str> {
    let mut rest = Some(text);
    let parts = std::iter::from_fn(move || {
        let text = rest?;
        let end = find(text, marks);
        rest = end.map(|end| &text[end + 1..]);
        Some(text[..end.unwrap_or(text.len())].trim())
    });
    parts.filter(|part| !part.is_empty())
}

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    split(text, &[' ', '\t', '\n'])
}

pub fn without_comments(text: &str) -> String {
    let (mut kept, mut rest) = (String::new(), text);
    loop {
        let opens = |&(offset, ..): &(usize, char, u32)| rest[offset..].starts_with("/*");
        let Some((start, ..)) = unquoted(rest).find(opens) else {
            return kept + rest;
        };
        kept += &rest[..start];
        rest = rest[start + 2..]
            .split_once("*/")
            .map_or("", |(_, rest)| rest);
    }
}

/// Each rule's prelude and block. A statement such as `@import` has an empty block.
pub fn rules(mut text: &str) -> impl Iterator<Item = (&str, &str)> {
    std::iter::from_fn(move || {
        let (prelude, rest) = text.split_at(find(text, &['{', ';'])?);
        let end = find(rest, &['}', ';']).unwrap_or(rest.len());
        text = rest.get(end + 1..).unwrap_or_default();
        Some((prelude.trim(), rest.get(1..end).unwrap_or_default()))
    })
}

pub fn declarations(block: &str) -> Vec<Declaration> {
    let declaration = |text: &str| {
        let (name, value) = text.split_once(':')?;
        let plain = value
            .strip_suffix("important")
            .and_then(|value| value.trim_end().strip_suffix('!'));
        let name = name.trim();
        Some(Declaration {
            name: if name.starts_with("--") {
                name.to_owned()
            } else {
                name.to_ascii_lowercase()
            },
            value: plain.unwrap_or(value).trim().to_owned(),
            is_important: plain.is_some(),
        })
    };
    split(block, &[';']).filter_map(declaration).collect()
}

/// The text before the first call of `function`, its arguments, and the text after it.
pub fn call<'a>(text: &'a str, function: &str) -> Option<(&'a str, &'a str, &'a str)> {
    let (start, _) = text
        .match_indices(function)
        .find(|(start, _)| text[start + function.len()..].starts_with('('))?;
    let rest = &text[start + function.len()..];
    let end = find(rest, &[')'])?;
    Some((&text[..start], &rest[1..end], &rest[end + 1..]))
}

/// The name and the arguments of a value that is one call.
pub fn function(text: &str) -> Option<(&str, &str)> {
    text.strip_suffix(')')?.split_once('(')
}

pub fn unquote(text: &str) -> &str {
    text.trim().trim_matches(['"', '\''])
}

/// The address in each `url()`.
pub fn urls(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let (_, address, rest) = call(text, "url")?;
        text = rest;
        Some(unquote(address))
    })
}
