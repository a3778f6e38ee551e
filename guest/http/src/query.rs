//! The options in a request's query, under the names of the command's.

use std::str::FromStr;

use shared::types::Options;
use shared::wording::quote;

use crate::refusal::Refusal;

/// The parameters that nobody has asked for yet.
pub struct Query {
    pairs: Vec<(String, String)>,
    known: Vec<&'static str>,
}

impl Query {
    pub fn parse(query: &str) -> Self {
        Self {
            pairs: form_urlencoded::parse(query.as_bytes())
                .into_owned()
                .collect(),
            known: Vec::new(),
        }
    }

    /// Each value of a parameter that may repeat.
    pub fn all(&mut self, name: &'static str) -> Vec<String> {
        self.known.push(name);
        let found = self.pairs.extract_if(.., |(key, _)| key == name);
        found.map(|(_, value)| value).collect()
    }

    /// `wanted` says what `parse` takes.
    pub fn get<T>(
        &mut self,
        name: &'static str,
        wanted: &str,
        parse: impl Fn(&str) -> Option<T>,
    ) -> Result<Option<T>, Refusal> {
        let problem = match self.all(name).as_slice() {
            [] => return Ok(None),
            [value] => match parse(value) {
                Some(parsed) => return Ok(Some(parsed)),
                None => format!("{name} must be {wanted}, not {}", quote(value)),
            },
            _ => format!("{name} is given more than once"),
        };
        Err(Refusal::invalid_options(problem))
    }

    pub fn text(&mut self, name: &'static str) -> Result<Option<String>, Refusal> {
        self.get(name, "text", |value| Some(value.to_owned()))
    }

    pub fn number<T: FromStr>(&mut self, name: &'static str) -> Result<Option<T>, Refusal> {
        self.get(name, "a whole number", |value| value.trim().parse().ok())
    }

    pub fn flag(&mut self, name: &'static str) -> Result<bool, Refusal> {
        let parse = |value: &str| match value {
            "" | "true" | "1" => Some(true),
            "false" | "0" => Some(false),
            _ => None,
        };
        Ok(self.get(name, "true or false", parse)?.unwrap_or(false))
    }

    /// The options that both routes take.
    pub fn options(&mut self) -> Result<Options, Refusal> {
        Ok(Options {
            profile: self.text("profile")?,
            max_side: self.number("max-side")?,
            ..Options::default()
        })
    }

    /// Refuses what is left, since a misspelt option would silently have no effect.
    pub fn finish(self) -> Result<(), Refusal> {
        match self.pairs.first() {
            None => Ok(()),
            Some((name, _)) => Err(Refusal::invalid_options(format!(
                "there is no option {}. The options are {}",
                quote(name),
                self.known.join(", ")
            ))),
        }
    }
}
