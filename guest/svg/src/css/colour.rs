//! Colours, including the mixed and relative ones from which Mermaid derives its label colours.

use color::{ColorSpaceTag, DynamicColor, HueDirection, Srgb};

use super::{math, syntax};

const MAX_DEPTH: u32 = 8;

/// Straight sRGB and alpha.
pub fn colour(text: &str) -> Option<[u8; 4]> {
    Some(
        parse(text.trim(), 0)?
            .to_alpha_color::<Srgb>()
            .to_rgba8()
            .to_u8_array(),
    )
}

fn parse(text: &str, depth: u32) -> Option<DynamicColor> {
    match syntax::function(text).filter(|_| depth < MAX_DEPTH) {
        Some(("color-mix", arguments)) => mix(arguments, depth + 1),
        Some((function, arguments)) if arguments.trim_start().starts_with("from ") => {
            relative(function, arguments, depth + 1)
        }
        _ => color::parse_color(text).ok(),
    }
}

fn percentage(text: &str) -> Option<f32> {
    Some(text.strip_suffix('%')?.parse::<f32>().ok()? / 100.0)
}

fn mix(arguments: &str, depth: u32) -> Option<DynamicColor> {
    let [method, first, second] = syntax::split(arguments, &[',']).collect::<Vec<_>>()[..] else {
        return None;
    };
    let space = syntax::words(method).nth(1)?.parse().ok()?;
    let [(first, a), (second, b)] = [first, second].map(|text| {
        (
            syntax::words(text).find_map(|word| parse(word, depth)),
            syntax::words(text).find_map(percentage),
        )
    });
    let a = a.or(b.map(|b| 1.0 - b)).unwrap_or(0.5);
    let b = b.unwrap_or(1.0 - a);
    let mixed = first?
        .interpolate(second?, space, HueDirection::Shorter)
        .eval(b / (a + b));
    Some(mixed.multiply_alpha((a + b).min(1.0)))
}

fn relative(function: &str, arguments: &str, depth: u32) -> Option<DynamicColor> {
    let mut words = syntax::split(arguments, &[' ', '\n', '/']).skip(1);
    let origin = parse(words.next()?, depth)?;
    let (space, [a, b, c], unit) = match function {
        "color" => (words.next()?.parse().ok()?, ["r", "g", "b"], 1.0),
        "rgb" | "rgba" => (ColorSpaceTag::Srgb, ["r", "g", "b"], 255.0),
        "hsl" | "hsla" => (ColorSpaceTag::Hsl, ["h", "s", "l"], 1.0),
        "lab" | "oklab" => (function.parse().ok()?, ["l", "a", "b"], 1.0),
        "lch" | "oklch" => (function.parse().ok()?, ["l", "c", "h"], 1.0),
        _ => return None,
    };
    let [x, y, z, alpha] = origin.convert(space).components;
    let names = [
        (a, x * unit),
        (b, y * unit),
        (c, z * unit),
        ("alpha", alpha),
    ];
    // The channels go back to the library as plain numbers, so that it applies their ranges.
    let mut number = || {
        let word = words.next()?;
        Some(math::evaluate(word, &names).map_or(word.to_owned(), |value| value.to_string()))
    };
    let (x, y, z, alpha) = (
        number()?,
        number()?,
        number()?,
        number().unwrap_or(alpha.to_string()),
    );
    let space = if function == "color" {
        syntax::words(arguments).nth(2)?
    } else {
        ""
    };
    color::parse_color(&format!("{function}({space} {x} {y} {z} / {alpha})")).ok()
}
