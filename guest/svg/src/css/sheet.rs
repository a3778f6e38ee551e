//! The rules, fonts and animations of a file's style sheets.

use std::collections::BTreeMap;

use super::selector::Selector;
use super::syntax::{self, Declaration};

use crate::fonts::Face;
use crate::omission::Omissions;

const MAX_NESTING: u32 = 8;

#[derive(Default)]
pub struct Sheet {
    rules: Vec<(String, Vec<Declaration>)>,
    pub faces: Vec<Face>,
    /// The last keyframe of each animation.
    pub endings: BTreeMap<String, Vec<Declaration>>,
}

impl Sheet {
    pub fn add(&mut self, text: &str, omissions: &Omissions) {
        self.add_rules(&syntax::without_comments(text), 0, omissions);
    }

    fn add_rules(&mut self, text: &str, depth: u32, omissions: &Omissions) {
        for (prelude, block) in syntax::rules(text) {
            let Some(at_rule) = prelude.strip_prefix('@') else {
                self.rules
                    .push((prelude.to_owned(), syntax::declarations(block)));
                continue;
            };
            let name_end = at_rule.find(|c: char| !c.is_alphabetic() && c != '-');
            let (name, condition) = at_rule.split_at(name_end.unwrap_or(at_rule.len()));
            match name {
                "font-face" => self
                    .faces
                    .extend(face(&syntax::declarations(block), omissions)),
                "import" => {
                    let address = syntax::urls(condition).next();
                    omissions.add_if_external(address.unwrap_or(syntax::unquote(condition)));
                }
                "keyframes" => {
                    let last = syntax::rules(block).filter(|(offsets, _)| {
                        syntax::split(offsets, &[',']).any(|offset| matches!(offset, "to" | "100%"))
                    });
                    let last = last.flat_map(|(_, block)| syntax::declarations(block));
                    self.endings
                        .insert(condition.trim().to_owned(), last.collect());
                }
                _ if depth < MAX_NESTING && holds(name, condition) => {
                    self.add_rules(block, depth + 1, omissions)
                }
                _ => {}
            }
        }
    }

    /// The rules from the weakest to the strongest.
    pub fn ranked(&self) -> Vec<(Selector<'_>, &[Declaration])> {
        let mut ranked = Vec::new();
        for (selectors, declarations) in &self.rules {
            let selectors = Selector::list(selectors).into_iter();
            ranked.extend(selectors.map(|selector| (selector, &declarations[..])));
        }
        ranked.sort_by_cached_key(|(selector, _)| selector.specificity());
        ranked
    }
}

/// Whether a group of rules applies on a screen with a light theme.
fn holds(at_rule: &str, condition: &str) -> bool {
    let condition: String = condition.split_whitespace().collect();
    match at_rule {
        "layer" => true,
        "supports" => !condition.starts_with("not"),
        "media" => {
            matches!(&*condition, "all" | "screen")
                || condition.ends_with("(prefers-color-scheme:light)")
        }
        _ => false,
    }
}

fn face(declarations: &[Declaration], omissions: &Omissions) -> Option<Face> {
    let get = |name: &str| {
        let found = declarations
            .iter()
            .rfind(|declaration| declaration.name == name);
        found.map_or("", |declaration| &declaration.value)
    };
    let data = syntax::urls(get("src")).find_map(|address| {
        data_url::DataUrl::process(address)
            .ok()?
            .decode_to_vec()
            .ok()
    });
    let Some((data, _)) = data else {
        omissions.add_if_external(syntax::urls(get("src")).next()?);
        return None;
    };
    Some(Face::new(
        syntax::unquote(get("font-family")),
        get("font-weight"),
        get("font-style"),
        data.into(),
    ))
}
