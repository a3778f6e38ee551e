//! Reads the tool's arguments as models really send them.

use std::collections::BTreeSet;

use serde_json::{Map, Value};
use shared::types::{Detail, Region};
use shared::wording::quote;

use crate::dialect::write;

const EXAMPLE: &str = r#"{"path":"a.png"} or {"paths":["a.png","b.png"]}"#;
/// The first two are ours. Models bring the rest from other tools.
const PATH_KEYS: [&str; 5] = ["path", "paths", "file_path", "image_path", "file"];

#[derive(Debug, Default, PartialEq)]
pub struct Arguments {
    pub paths: Vec<String>,
    pub region: Option<Region>,
    pub page: Option<u32>,
    pub last_page: Option<u32>,
    pub detail: Option<Detail>,
    /// The keys that mean nothing here.
    pub ignored: Vec<String>,
}

/// An error is for the model.
pub fn parse(json: &str) -> Result<Arguments, String> {
    let json = if json.trim().is_empty() { "{}" } else { json };
    let value = serde_json::from_str(json).map_err(|error| {
        format!("The arguments are not valid JSON ({error}). Call again with {EXAMPLE}.")
    })?;
    let mut fields = match unwrapped(value) {
        Value::Object(fields) => fields,
        bare => Map::from_iter([("path".to_owned(), bare)]),
    };
    fields.retain(|_, value| !is_blank(value));

    let mut paths = Vec::new();
    for value in PATH_KEYS.iter().filter_map(|key| fields.remove(*key)) {
        add_paths(value, &mut paths)?;
    }
    let mut seen = BTreeSet::new();
    paths.retain(|path| seen.insert(path.clone()));
    if paths.is_empty() {
        return Err(format!("No path was given. Call again with {EXAMPLE}."));
    }
    let pages = field(
        &mut fields,
        "page",
        pages,
        "a number from 1, or a range like \"2-5\"",
    )?;
    let rectangle = r#"{"x":0,"y":0,"width":400,"height":300}, in source pixels and not empty"#;
    Ok(Arguments {
        paths,
        region: field(&mut fields, "region", region, rectangle)?,
        page: pages.map(|(first, _)| first),
        last_page: pages.and_then(|(_, last)| last),
        detail: field(&mut fields, "detail", detail, "low, high or original")?.flatten(),
        ignored: fields.into_iter().map(|(key, _)| key).collect(),
    })
}

fn field<T>(
    fields: &mut Map<String, Value>,
    key: &str,
    read: fn(&Value) -> Option<T>,
    expected: &str,
) -> Result<Option<T>, String> {
    let Some(value) = fields.remove(key).map(unwrapped) else {
        return Ok(None);
    };
    let found = || {
        value
            .as_str()
            .map_or_else(|| quote(&value.to_string()), quote)
    };
    let wrong = || {
        format!(
            "`{key}` must be {expected}, not {}. Correct it or leave it out.",
            found()
        )
    };
    read(&value).map(Some).ok_or_else(wrong)
}

/// The array or object that a string encodes, or else the value itself.
fn unwrapped(value: Value) -> Value {
    match value.as_str().map(serde_json::from_str) {
        Some(Ok(inner @ (Value::Array(_) | Value::Object(_)))) => inner,
        _ => value,
    }
}

/// Whether a model filled a field only because it was there.
fn is_blank(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::String(text) => matches!(text.trim(), "" | "null" | "None"),
        Value::Array(items) => items.is_empty(),
        Value::Object(fields) => fields.values().all(|value| value.is_null() || *value == 0),
        _ => false,
    }
}

fn add_paths(value: Value, paths: &mut Vec<String>) -> Result<(), String> {
    match unwrapped(value) {
        value if is_blank(&value) => {}
        Value::String(path) => paths.push(path),
        Value::Array(items) => items
            .into_iter()
            .try_for_each(|item| add_paths(item, paths))?,
        other => {
            let found = quote(&other.to_string());
            return Err(format!(
                "A path must be a string, not {found}. Call again with {EXAMPLE}."
            ));
        }
    }
    Ok(())
}

fn number(value: &Value) -> Option<f64> {
    let written = || value.as_str()?.trim().trim_end_matches("px").parse().ok();
    value
        .as_f64()
        .or_else(written)
        .filter(|number| number.is_finite())
}

fn region(value: &Value) -> Option<Region> {
    let numbers: Option<Vec<f64>> = match value {
        Value::Object(fields) => [["x", "left"], ["y", "top"], ["width", "w"], ["height", "h"]]
            .iter()
            .map(|keys| number(keys.iter().find_map(|key| fields.get(*key))?))
            .collect(),
        Value::Array(items) => items.iter().map(number).collect(),
        Value::String(text) => text.split(',').map(|part| number(&part.into())).collect(),
        _ => None,
    };
    let [x, y, width, height] = numbers?.try_into().ok()?;
    // The part above or left of the image is dropped. Less than a pixel is a share, not a size.
    let side = |start: f64, length: f64| {
        let length = length + start.min(0.0);
        (length >= 1.0).then_some((start.round() as u32, length.round() as u32))
    };
    let ((x, width), (y, height)) = (side(x, width)?, side(y, height)?);
    Some(Region {
        x,
        y,
        width,
        height,
    })
}

fn pages(value: &Value) -> Option<(u32, Option<u32>)> {
    let page = |value: &Value| {
        let number = number(value).filter(|number| *number >= 1.0 && number.fract() == 0.0);
        number.map(|number| number as u32)
    };
    let (first, last) = match value.as_str().map(str::trim) {
        Some("all") => (1, u32::MAX),
        Some(text) if let Some((first, last)) = text.split_once(['-', '–']) => match last {
            "" => (page(&first.into())?, u32::MAX),
            _ => (page(&first.into())?, page(&last.into())?),
        },
        _ => return Some((page(value)?, None)),
    };
    (first <= last).then_some((first, Some(last)))
}

fn detail(value: &Value) -> Option<Option<Detail>> {
    match value.as_str()?.trim().to_ascii_lowercase().as_str() {
        "auto" => Some(None),
        name => write::detail_named(name).map(Some),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_are_read_however_they_are_sent() {
        for json in [
            r#"{"paths":["a.png","b.png"]}"#,
            r#"{"path":["a.png","b.png"],"paths":null,"region":null,"page":"","detail":"auto"}"#,
            r#"{"paths":"[\"a.png\", \"\", \"b.png\"]"}"#,
            r#"{"paths":["b.png","a.png",null],"path":"a.png"}"#,
            r#"{"paths":["[\"a.png\"]","b.png"],"region":{"x":0,"y":0,"width":0,"height":0}}"#,
            r#""{\"file_path\":\"b.png\",\"path\":\"a.png\"}""#,
            r#"["a.png","b.png"]"#,
        ] {
            let expected = Arguments {
                paths: vec!["a.png".into(), "b.png".into()],
                ..Arguments::default()
            };
            assert_eq!(parse(json), Ok(expected), "{json}");
        }
        assert_eq!(parse(r#"{"path":"[id].png"}"#).unwrap().paths, ["[id].png"]);
    }

    #[test]
    fn numbers_may_be_strings_or_fractions() {
        for region in [
            r#"{"x":"0","y":20.2,"width":"30","height":40.0}"#,
            r#"{"x":-5,"y":20,"w":35,"h":40}"#,
            "[0,20,30,40]",
            r#""0, 20, 30, 40""#,
            r#""{\"x\":0,\"y\":20,\"width\":30,\"height\":40}""#,
        ] {
            let read = parse(&format!(r#"{{"path":"a","region":{region}}}"#)).unwrap();
            let Region {
                x,
                y,
                width,
                height,
            } = read.region.unwrap();
            assert_eq!([x, y, width, height], [0, 20, 30, 40], "{region}");
        }
        for (page, expected) in [
            ("2", (2, None)),
            ("\"2\"", (2, None)),
            ("\"2 - 5\"", (2, Some(5))),
        ] {
            let read = parse(&format!(r#"{{"path":"a","page":{page}}}"#)).unwrap();
            assert_eq!((read.page.unwrap(), read.last_page), expected);
        }
    }

    #[test]
    fn a_wrong_argument_is_named() {
        for (json, complaint) in [
            ("", "No path"),
            (r#"{"path":"a"#, "not valid JSON"),
            (r#"{"path":3}"#, "must be a string"),
            (r#"{"path":"a","page":0}"#, "`page`"),
            (r#"{"path":"a","page":"5-2"}"#, "`page`"),
            (r#"{"path":"a","region":[0.1,0.1,0.5,0.5]}"#, "`region`"),
            (r#"{"path":"a","region":{"x":1}}"#, "`region`"),
            (r#"{"path":"a","detail":"max\n"}"#, r#"not "max\n""#),
            (&"[".repeat(100_000), "not valid JSON"),
        ] {
            let error = parse(json).unwrap_err();
            assert!(error.contains(complaint), "{error}");
        }
    }
}
