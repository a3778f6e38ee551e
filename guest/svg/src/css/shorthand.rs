//! Expands the shorthands that labels and shapes use.

use super::{syntax, value};

pub const SIDES: [&str; 4] = ["top", "right", "bottom", "left"];

pub fn expand(name: &str, value: &str, mut set: impl FnMut(&str, &str)) {
    let words = || syntax::words(value);
    let colour = || words().find(|word| super::colour(word).is_some());
    match name {
        "font" => font(value, set),
        "marker" => ["start", "mid", "end"]
            .iter()
            .for_each(|place| set(&format!("marker-{place}"), value)),
        "margin" | "padding" => sides(value, |side, value| set(&format!("{name}-{side}"), value)),
        "border-width" | "border-color" | "border-style" => {
            sides(value, |side, value| {
                set(&name.replace('-', &format!("-{side}-")), value)
            });
        }
        "background" => {
            // A gradient is drawn as its first colour, so that the text on it keeps its contrast.
            let stops = syntax::call(value, "gradient").map_or("", |(_, stops, _)| stops);
            let first =
                syntax::split(stops, &[',', ' ']).find(|word| super::colour(word).is_some());
            set(
                "background-color",
                colour().or(first).unwrap_or("transparent"),
            );
            if value.contains("url(") {
                set("background-image", value);
            }
        }
        "border" | "border-top" | "border-right" | "border-bottom" | "border-left" => {
            let width = words().find(|word| value::length(word, 1.0, None).is_some());
            let style =
                words().find(|word| matches!(*word, "solid" | "dashed" | "dotted" | "double"));
            for side in SIDES
                .iter()
                .filter(|side| name == "border" || name.ends_with(*side))
            {
                set(&format!("border-{side}-width"), width.unwrap_or("3px"));
                set(&format!("border-{side}-style"), style.unwrap_or("none"));
                set(
                    &format!("border-{side}-color"),
                    colour().unwrap_or("currentColor"),
                );
            }
        }
        "text-decoration-line" => set("text-decoration", value),
        _ => set(name, value),
    }
}

fn sides(value: &str, mut set: impl FnMut(&str, &str)) {
    let values = match syntax::words(value).collect::<Vec<_>>()[..] {
        [all] => [all; 4],
        [down, across] => [down, across, down, across],
        [top, across, bottom] => [top, across, bottom, across],
        [top, right, bottom, left] => [top, right, bottom, left],
        _ => return,
    };
    SIDES
        .iter()
        .zip(values)
        .for_each(|(side, value)| set(side, value));
}

fn font(value: &str, mut set: impl FnMut(&str, &str)) {
    let Ok(font) = svgtypes::FontShorthand::from_str(value) else {
        return;
    };
    let line_height = value
        .split_once('/')
        .and_then(|(_, rest)| syntax::words(rest).next());
    set("font-style", font.font_style.unwrap_or("normal"));
    set("font-variant", font.font_variant.unwrap_or("normal"));
    set("font-weight", font.font_weight.unwrap_or("normal"));
    set("font-size", font.font_size);
    set("font-family", font.font_family);
    set("line-height", line_height.unwrap_or("normal"));
}
