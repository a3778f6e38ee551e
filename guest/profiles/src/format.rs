//! Reads and checks the JSON form of a profile.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::RangeInclusive;

use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use shared::wording::quote;

use crate::{Profile, table};

const VERSION: u32 = 1;
/// The longest side that libjpeg reads or writes.
const LONGEST_SIDE: u32 = 65_500;
/// Room for the headers of a JPEG and a few blocks.
const FEWEST_BYTES: u64 = 1024;
const FORMATS: [&str; 4] = ["png", "jpeg", "webp", "gif"];
const DIALECTS: [&str; 6] = [
    "openai-chat",
    "openai-responses",
    "anthropic",
    "gemini",
    "bedrock",
    "ollama",
];
const FIELDS: &str = "version, name, extends, vision, formats, max_bytes, min_side, max_side, \
    max_aspect, max_images, max_request_bytes, nests_in, assistant_turn_before_images, \
    binds_reasoning, patch, sizing, low, high, original, tokens";

/// Why the text of a profile was refused.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ProfileError(pub(crate) String);

impl fmt::Display for ProfileError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "the profile is not valid: {}", self.0)
    }
}

impl std::error::Error for ProfileError {}

pub(crate) type Fields<'a> = BTreeMap<String, &'a RawValue>;

/// A user's profile.
pub(crate) fn parse(text: &str) -> Result<Profile, ProfileError> {
    let fields = serde_json::from_str(text).map_err(|error| {
        let reason = quote(&error.to_string());
        ProfileError(format!("it must be one JSON object ({reason})."))
    })?;
    build("custom", &fields, table::portable)
}

/// Lays `fields` over the profile that they extend, or else over `base`.
pub(crate) fn build(
    name: &str,
    fields: &Fields,
    base: fn() -> Profile,
) -> Result<Profile, ProfileError> {
    let blame = |key: &str, problem: String| ProfileError(format!("{} {problem}.", quote(key)));
    // First, since a later version's fields would otherwise be reported as unknown.
    if let Some(version) = fields.get("version")
        && value(version) != Ok(VERSION)
    {
        let problem = format!("must be {VERSION}, the only version that this release reads");
        return Err(blame("version", problem));
    }
    let mut profile = match fields.get("extends") {
        Some(parent) => extended(parent).map_err(|problem| blame("extends", problem))?,
        None => base(),
    };
    profile.name = name.to_owned();
    for (key, json) in fields {
        set(&mut profile, key, json).map_err(|problem| blame(key, problem))?;
    }
    for (key, level) in [
        ("low", Some(profile.low)),
        ("high", Some(profile.high)),
        ("original", profile.original),
    ] {
        if level.is_some_and(|level| !profile.has_room(level)) {
            let problem = format!(
                "leaves no size between \"min_side\" ({}) and the limits at {key} detail \
                 (\"max_side\" is {})",
                profile.min_side, profile.max_side
            );
            return Err(ProfileError(format!("it {problem}.")));
        }
    }
    Ok(profile)
}

fn extended(parent: &RawValue) -> Result<Profile, String> {
    let parent: String = value(parent)?;
    table::find(&parent).ok_or_else(|| {
        let names = table::names().collect::<Vec<_>>().join(", ");
        format!(
            "names {}, which is no known model or profile. The profiles are {names}",
            quote(&parent)
        )
    })
}

fn set(profile: &mut Profile, key: &str, json: &RawValue) -> Result<(), String> {
    match key {
        "version" | "extends" => {}
        "name" => profile.name = name(json)?,
        "vision" => profile.vision = value(json)?,
        "formats" => profile.formats = formats(json)?,
        "max_bytes" => profile.max_bytes = number(json, FEWEST_BYTES..=u32::MAX.into())?,
        "min_side" => profile.min_side = number(json, 1..=LONGEST_SIDE)?,
        "max_side" => profile.max_side = number(json, 1..=LONGEST_SIDE)?,
        "max_aspect" => profile.max_aspect = number(json, 1..=LONGEST_SIDE)?,
        "max_images" => profile.max_images = number(json, 1..=u32::MAX)?,
        "max_request_bytes" => profile.max_request_bytes = number(json, FEWEST_BYTES..=u64::MAX)?,
        "nests_in" => profile.nests_in = choices(json, &DIALECTS)?,
        "assistant_turn_before_images" => profile.assistant_turn_before_images = value(json)?,
        "binds_reasoning" => profile.binds_reasoning = value(json)?,
        "patch" => profile.patch = number(json, 1..=1024)?,
        "sizing" => profile.sizing = value(json)?,
        "low" => profile.low = value(json)?,
        "high" => profile.high = value(json)?,
        "original" => profile.original = value(json)?,
        "tokens" => {
            profile.tokens = value(json)?;
            profile.tokens.check()?;
        }
        _ => return Err(format!("is not a field. The fields are {FIELDS}")),
    }
    Ok(())
}

fn value<T: DeserializeOwned>(json: &RawValue) -> Result<T, String> {
    serde_json::from_str(json.get()).map_err(|error| {
        // The position counts from the start of the value, so it would mislead.
        let reason = error.to_string();
        let reason = reason
            .rsplit_once(" at line ")
            .map_or(&*reason, |(reason, _)| reason);
        format!("has a wrong value ({})", quote(reason))
    })
}

fn number<T>(json: &RawValue, range: RangeInclusive<T>) -> Result<T, String>
where
    T: DeserializeOwned + PartialOrd + fmt::Display,
{
    value(json)
        .ok()
        .filter(|number| range.contains(number))
        .ok_or_else(|| {
            let (start, end, found) = (range.start(), range.end(), quote(json.get()));
            format!("must be a whole number from {start} to {end}, not {found}")
        })
}

fn choices(json: &RawValue, allowed: &[&str]) -> Result<Vec<String>, String> {
    let chosen: Vec<String> = value(json)?;
    match chosen
        .iter()
        .find(|choice| !allowed.contains(&choice.as_str()))
    {
        Some(wrong) => Err(format!(
            "may hold {}, not {}",
            allowed.join(", "),
            quote(wrong)
        )),
        None => Ok(chosen),
    }
}

fn formats(json: &RawValue) -> Result<Vec<String>, String> {
    let formats = choices(json, &FORMATS)?;
    if !formats
        .iter()
        .any(|format| format == "png" || format == "jpeg")
    {
        return Err("must hold png or jpeg, the formats that pictures are written in".to_owned());
    }
    Ok(formats)
}

/// Restricted so that messages can use it unquoted.
fn name(json: &RawValue) -> Result<String, String> {
    let name: String = value(json)?;
    let is_plain = |char: char| char.is_alphanumeric() || " -_.:/".contains(char);
    if !(1..=64).contains(&name.chars().count()) || !name.chars().all(is_plain) {
        return Err("must be 1 to 64 letters, digits, spaces or marks from -_.:/".to_owned());
    }
    Ok(name)
}
