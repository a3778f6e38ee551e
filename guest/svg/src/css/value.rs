//! Reads CSS values, and respells those that resvg does not know.

use svgtypes::LengthUnit;

use super::{colour, math, syntax};
use crate::dom::DEFAULT_FONT_SIZE;

/// In pixels. Percentages refer to `whole`, and have no value without it.
pub fn length(text: &str, font_size: f32, whole: Option<f32>) -> Option<f32> {
    let text = text.trim();
    if let Some(number) = text.strip_suffix("rem") {
        return Some(number.parse::<f32>().ok()? * DEFAULT_FONT_SIZE);
    }
    let length: svgtypes::Length = text.parse().ok()?;
    let unit = match length.unit {
        LengthUnit::None | LengthUnit::Px => 1.0,
        LengthUnit::Em => font_size,
        LengthUnit::Ex => font_size / 2.0,
        LengthUnit::In => 96.0,
        LengthUnit::Cm => 96.0 / 2.54,
        LengthUnit::Mm => 96.0 / 25.4,
        LengthUnit::Pt => 96.0 / 72.0,
        LengthUnit::Pc => 16.0,
        LengthUnit::Percent => whole? / 100.0,
    };
    Some(length.number as f32 * unit).filter(|pixels| pixels.is_finite())
}

pub fn font_size(text: &str, inherited: f32) -> Option<f32> {
    Some(match text {
        "xx-small" => 9.0,
        "x-small" => 10.0,
        "small" => 13.0,
        "medium" => 16.0,
        "large" => 18.0,
        "x-large" => 24.0,
        "xx-large" => 32.0,
        "xxx-large" => 48.0,
        "smaller" => inherited / 1.2,
        "larger" => inherited * 1.2,
        _ => length(text, inherited, Some(inherited)).filter(|size| *size >= 0.0)?,
    })
}

/// `value` as resvg reads it, or `None` if a browser would ignore it.
pub fn respell(name: &str, value: &str) -> Option<String> {
    match name {
        _ if matches!(value, "" | "initial" | "revert") => None,
        _ if value == "unset" => Some("inherit".to_owned()),
        _ if matches!(name, "fill" | "stroke") || name.ends_with("color") => paint(value),
        "transform" => transform(value),
        "font-family" => Some(families(value)),
        _ if value.starts_with("calc(") => {
            math::evaluate(value, &[]).map(|number| number.to_string())
        }
        _ => Some(value.to_owned()),
    }
}

fn paint(value: &str) -> Option<String> {
    if let Some([r, g, b, a]) = colour(value) {
        return Some(format!("#{r:02x}{g:02x}{b:02x}{a:02x}"));
    }
    if value.eq_ignore_ascii_case("currentcolor") {
        return Some("currentColor".to_owned());
    }
    (value.starts_with("url(") || svgtypes::Paint::from_str(value).is_ok())
        .then(|| value.to_owned())
}

/// Quotes every name, since resvg drops a whole list for one such as `-apple-system`.
fn families(value: &str) -> String {
    if value == "inherit" {
        return value.to_owned();
    }
    let names = syntax::split(value, &[','])
        .map(|name| format!("'{}'", name.replace(['"', '\'', '\\'], "")));
    names.collect::<Vec<_>>().join(",")
}

/// From the syntax of CSS to that of SVG.
fn transform(value: &str) -> Option<String> {
    if value == "none" {
        return Some("scale(1)".to_owned());
    }
    let mut text = value.replace("px", "").replace("deg", "");
    for (function, general, before, after) in [
        ("translateX", "translate", "", " 0"),
        ("translateY", "translate", "0 ", ""),
        ("scaleX", "scale", "", " 1"),
        ("scaleY", "scale", "1 ", ""),
    ] {
        if let Some((start, argument, end)) = syntax::call(&text, function) {
            text = format!("{start}{general}({before}{argument}{after}){end}");
        }
    }
    text.parse::<svgtypes::Transform>().is_ok().then_some(text)
}
