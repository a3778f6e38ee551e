//! Text that is made of pieces, so that neither the request nor a picture is copied here.

use std::ops::Range;

use crate::json::{self, Json};
use crate::wit::{Piece, Span};

#[derive(Clone, Default)]
pub struct Rope(pub Vec<Piece>);

/// Joins texts, pieces and ropes.
macro_rules! rope {
    ($($part:expr),* $(,)?) => {{
        let mut rope = $crate::rope::Rope::default();
        $(rope.push($part);)*
        rope
    }};
}
pub(crate) use rope;

impl Rope {
    pub fn push(&mut self, more: impl Into<Self>) {
        for piece in more.into().0 {
            match (self.0.last_mut(), piece) {
                (Some(Piece::Text(last)), Piece::Text(text)) => last.push_str(&text),
                (_, piece) => self.0.push(piece),
            }
        }
    }

    pub fn with_commas(items: impl IntoIterator<Item = Self>) -> Self {
        let mut list = Self::default();
        for item in items {
            if !list.0.is_empty() {
                list.push(",");
            }
            list.push(item);
        }
        list
    }

    pub fn array(items: impl IntoIterator<Item = Self>) -> Self {
        rope!["[", Self::with_commas(items), "]"]
    }
}

impl From<Piece> for Rope {
    fn from(piece: Piece) -> Self {
        Self(vec![piece])
    }
}

impl From<String> for Rope {
    fn from(text: String) -> Self {
        Piece::Text(text).into()
    }
}

impl From<&str> for Rope {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl From<Range<usize>> for Rope {
    fn from(range: Range<usize>) -> Self {
        Piece::Span(span(range)).into()
    }
}

pub fn span(range: Range<usize>) -> Span {
    Span {
        start: range.start as u32,
        end: range.end as u32,
    }
}

/// Changes to the request, none of which overlaps another.
#[derive(Default)]
pub struct Edits(Vec<(Range<usize>, Rope)>);

impl Edits {
    pub fn replace(&mut self, range: Range<usize>, with: impl Into<Rope>) {
        self.0.push((range, with.into()));
    }

    pub fn insert(&mut self, at: usize, text: impl Into<Rope>) {
        self.replace(at..at, text);
    }

    /// Adds elements after one of an array's own.
    pub fn follow(&mut self, item: Json, more: impl IntoIterator<Item = Rope>) {
        for next in more {
            self.insert(item.range().end, rope![",", next]);
        }
    }

    /// Adds a line to a string.
    pub fn add_line(&mut self, string: Json, line: &str) {
        let gap = if string.inside().is_empty() {
            ""
        } else {
            "\\n"
        };
        self.insert(string.inside().end, rope![gap, json::escape(line)]);
    }

    /// Replaces or adds a member. An empty object takes one such edit at most.
    pub fn set(&mut self, object: Json, key: &str, value: impl Into<Rope>) {
        if let Some(old) = object.member(key) {
            return self.replace(old.range(), value);
        }
        let comma = object.members().next().map_or("", |_| ",");
        let member = rope![comma, json::string(key), ":", value];
        self.insert(object.inside().end, member);
    }

    pub fn unset(&mut self, object: Json, key: &str) {
        let members = object.members().map(|(found, value)| {
            let is_removed = found.string().is_some_and(|found| found == key);
            (found.range().start..value.range().end, is_removed)
        });
        self.remove(&members.collect::<Vec<_>>());
    }

    /// Takes `removed`, which are in order, out of an array, and puts `added` at its end.
    pub fn splice(&mut self, array: Json, removed: &[Json], added: Vec<Rope>) {
        let mut rest = removed.iter().peekable();
        let items: Vec<_> = array
            .items()
            .map(|item| {
                let is_removed = rest.next_if(|next| next.range() == item.range()).is_some();
                (item.range(), is_removed)
            })
            .collect();
        self.remove(&items);
        if !added.is_empty() {
            let comma = if items.len() > removed.len() { "," } else { "" };
            self.insert(array.inside().end, rope![comma, Rope::with_commas(added)]);
        }
    }

    /// Removes the marked entries of a list, each with one comma.
    fn remove(&mut self, entries: &[(Range<usize>, bool)]) {
        let first_kept = entries.iter().position(|(_, is_removed)| !is_removed);
        for (index, (entry, is_removed)) in entries.iter().enumerate() {
            let range = match entries.get(index + 1) {
                _ if !is_removed => continue,
                _ if first_kept.is_some_and(|kept| kept < index) => {
                    entries[index - 1].0.end..entry.end
                }
                Some((next, _)) => entry.start..next.start,
                None => entry.clone(),
            };
            self.replace(range, Rope::default());
        }
    }

    /// The edited text of `range`, which holds every edit.
    pub fn apply(mut self, range: Range<usize>) -> Rope {
        self.0.sort_by_key(|(range, _)| (range.start, range.end));
        let (mut text, mut at) = (Rope::default(), range.start);
        for (edited, with) in self.0 {
            if at < edited.start {
                text.push(at..edited.start);
            }
            text.push(with);
            at = edited.end;
        }
        text.push(at..range.end);
        text
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::json::Document;

    #[test]
    fn any_choice_of_elements_can_be_removed() {
        let text = r#"[ "a" , "b","c" ]"#;
        let document = Document::parse(text).unwrap();
        let array = document.root();
        for choice in 0..8 {
            let (removed, kept): (Vec<_>, Vec<_>) = array
                .items()
                .enumerate()
                .partition(|(index, _)| choice >> index & 1 == 1);
            let removed: Vec<_> = removed.into_iter().map(|(_, item)| item).collect();
            let mut edits = Edits::default();
            edits.splice(array, &removed, vec!["\"z\"".into()]);
            let edited: String = (edits.apply(array.range()).0.iter())
                .map(|piece| match piece {
                    Piece::Text(text) => text,
                    Piece::Span(span) => &text[span.start as usize..span.end as usize],
                    Piece::Data(_) => unreachable!(),
                })
                .collect();
            let kept = kept.iter().map(|(_, item)| item.escaped());
            let expected: Vec<_> = kept.chain(["z"]).collect();
            assert_eq!(
                serde_json::from_str::<Vec<&str>>(&edited).unwrap(),
                expected
            );
        }
    }
}
