//! CSS selectors, for a document that nobody hovers over or clicks.

use super::syntax;
use crate::dom::Node;

/// Bounds both the steps of a selector and its nesting.
const MAX_STEPS: usize = 16;
const COMBINATORS: [char; 6] = [' ', '\t', '\n', '>', '+', '~'];

/// From the subject outwards, each with the combinator that leads to the next.
pub struct Selector<'a>(Vec<(Vec<Test<'a>>, char)>);

enum Test<'a> {
    Name(&'a str),
    Id(&'a str),
    /// A name, the sign before `=`, and a value.
    Attribute(&'a str, char, &'a str),
    Root,
    LastChild,
    /// A step and an offset.
    NthChild(usize, usize),
    Any {
        of: Vec<Selector<'a>>,
        is_negated: bool,
        counts: bool,
    },
}

impl<'a> Selector<'a> {
    /// Those of a list that can match.
    pub fn list(text: &'a str) -> Vec<Self> {
        Self::nested_list(text, 0)
    }

    fn nested_list(text: &'a str, depth: usize) -> Vec<Self> {
        syntax::split(text, &[','])
            .filter_map(|text| Self::parse(text, depth))
            .collect()
    }

    fn parse(mut text: &'a str, depth: usize) -> Option<Self> {
        let (mut steps, mut combinator) = (Vec::new(), ' ');
        while !text.is_empty() {
            (steps.len() + depth < MAX_STEPS).then_some(())?;
            let (compound, rest) =
                text.split_at(syntax::find(text, &COMBINATORS).unwrap_or(text.len()));
            steps.push((tests(compound, depth)?, combinator));
            text = rest.trim_start_matches(COMBINATORS);
            combinator = rest[..rest.len() - text.len()]
                .trim()
                .chars()
                .next()
                .unwrap_or(' ');
        }
        steps.reverse();
        Some(Self(steps))
    }

    pub fn specificity(&self) -> u32 {
        let weight = |test: &Test<'a>| match test {
            Test::Name(_) => 1,
            Test::Id(_) => 1 << 20,
            Test::Any { of, counts, .. } => of
                .iter()
                .filter(|_| *counts)
                .map(Self::specificity)
                .max()
                .unwrap_or(0),
            _ => 1 << 10,
        };
        self.0
            .iter()
            .flat_map(|(tests, _)| tests)
            .map(weight)
            .fold(0, u32::saturating_add)
    }

    pub fn matches(&self, node: Node) -> bool {
        matches(&self.0, node)
    }
}

fn matches(steps: &[(Vec<Test>, char)], node: Node) -> bool {
    let [(tests, combinator), rest @ ..] = steps else {
        return true;
    };
    let next = |node| matches(rest, node);
    tests.iter().all(|test| test.passes(node))
        && match combinator {
            _ if rest.is_empty() => true,
            '>' => node.parent().is_some_and(next),
            '+' => node.previous().is_some_and(next),
            '~' => node.predecessors().any(next),
            // If the rest fails from the nearest ancestor, it would from all the others too.
            _ if rest[0].1 == ' ' => {
                let nearest = node
                    .ancestors()
                    .skip(1)
                    .find(|node| matches(&rest[..1], *node));
                nearest.is_some_and(next)
            }
            _ => node.ancestors().skip(1).any(next),
        }
}

fn tests(mut text: &str, depth: usize) -> Option<Vec<Test<'_>>> {
    let mut tests = Vec::new();
    while let Some(first) = text.chars().next() {
        let start = match first {
            '[' => syntax::find(text, &[']'])?,
            _ => first.len_utf8(),
        };
        let end = syntax::find(&text[start..], &['.', '#', '[', ':'])
            .map_or(text.len(), |end| start + end);
        let rest = &text[first.len_utf8()..end];
        tests.extend(match first {
            '*' => None,
            '.' => Some(Test::Attribute("class", '~', rest)),
            '#' => Some(Test::Id(rest)),
            '[' => Some(attribute(rest.strip_suffix(']')?)),
            ':' => Some(pseudo_class(rest, depth)?),
            _ => Some(Test::Name(&text[..end])),
        });
        text = &text[end..];
    }
    Some(tests)
}

fn attribute(text: &str) -> Test<'_> {
    let Some((name, value)) = text.split_once('=') else {
        return Test::Attribute(text.trim(), '*', "");
    };
    let bare = name.trim_end_matches(['~', '|', '^', '$', '*']);
    Test::Attribute(
        bare.trim(),
        name[bare.len()..].chars().next().unwrap_or('='),
        syntax::unquote(value),
    )
}

fn pseudo_class(text: &str, depth: usize) -> Option<Test<'_>> {
    Some(match syntax::function(text).unwrap_or((text, "")) {
        ("root", _) => Test::Root,
        ("first-child", _) => Test::NthChild(0, 1),
        ("last-child", _) => Test::LastChild,
        ("nth-child", "odd") => Test::NthChild(2, 1),
        ("nth-child", "even") => Test::NthChild(2, 0),
        ("nth-child", formula) => {
            let (step, offset) = formula.split_once('n').unwrap_or(("0", formula));
            let number = |text: &str, default| match text.trim_matches([' ', '+']) {
                "" => Some(default),
                digits => digits.parse().ok(),
            };
            Test::NthChild(number(step, 1)?, number(offset, 0)?)
        }
        (name @ ("not" | "is" | "where"), list) => Test::Any {
            of: Selector::nested_list(list, depth + 1),
            is_negated: name == "not",
            counts: name != "where",
        },
        _ => return None,
    })
}

impl Test<'_> {
    fn passes(&self, node: Node) -> bool {
        match *self {
            Self::Name(name) => node.name == name,
            Self::Id(id) => node.attribute("id") == Some(id),
            Self::Attribute(name, operator, wanted) => {
                node.attribute(name).is_some_and(|value| match operator {
                    '~' => value.split_ascii_whitespace().any(|word| word == wanted),
                    '|' => value.split('-').next() == Some(wanted),
                    '^' => value.starts_with(wanted),
                    '$' => value.ends_with(wanted),
                    '*' => value.contains(wanted),
                    _ => value == wanted,
                })
            }
            Self::Root => node.parent().is_none(),
            Self::LastChild => node
                .parent()
                .and_then(|parent| parent.elements().next_back())
                .is_some_and(|last| last.index == node.index),
            Self::NthChild(step, offset) => node
                .ordinal
                .checked_sub(offset)
                .is_some_and(|past| past.is_multiple_of(step)),
            Self::Any {
                ref of, is_negated, ..
            } => of.iter().any(|selector| selector.matches(node)) != is_negated,
        }
    }
}
