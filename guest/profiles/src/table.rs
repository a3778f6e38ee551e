//! The built-in profiles. Every fresh instance looks one up, so only those it needs are parsed.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde_json::value::RawValue;

use crate::format::{self, Fields};
use crate::{Profile, models};

const PORTABLE: &str = "portable";

static TABLE: LazyLock<BTreeMap<&str, &RawValue>> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../data/profiles.json")).expect("the table is JSON")
});

/// The names of the built-in profiles.
pub fn names() -> impl Iterator<Item = &'static str> {
    TABLE.keys().copied()
}

pub(crate) fn portable() -> Profile {
    load(PORTABLE, Profile::default)
}

pub(crate) fn bedrock() -> Profile {
    load("bedrock", portable)
}

/// The profile with this name, or else the one for this model id.
pub(crate) fn find(spec: &str) -> Option<Profile> {
    let spec = spec.to_ascii_lowercase();
    if spec.is_empty() || spec == PORTABLE {
        return Some(portable());
    }
    if TABLE.contains_key(spec.as_str()) {
        return Some(load(&spec, portable));
    }
    if let Some(name) = spec.strip_prefix("bedrock/")
        && TABLE.contains_key(name)
    {
        return find(name).map(Profile::on_bedrock);
    }
    let model = models::profile_name(&spec).map(|name| load(name, portable));
    if models::is_bedrock_id(&spec) {
        return Some(model.map_or_else(bedrock, Profile::on_bedrock));
    }
    model
}

fn load(name: &str, base: fn() -> Profile) -> Profile {
    let fields: Fields = serde_json::from_str(TABLE[name].get()).expect("an entry is an object");
    format::build(name, &fields, base).expect("the built-in profiles are valid")
}
