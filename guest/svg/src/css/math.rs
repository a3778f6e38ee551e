//! Evaluates `calc()` and its relatives over plain numbers and pixels.

use super::syntax;

const MAX_DEPTH: u32 = 32;

/// The value of `text`, in which each of `names` stands for its number.
pub fn evaluate(text: &str, names: &[(&str, f32)]) -> Option<f32> {
    sum(text, names, 0).filter(|value| value.is_finite())
}

/// CSS wants spaces around `+` and `-`, so they are words of their own.
fn sum(text: &str, names: &[(&str, f32)], depth: u32) -> Option<f32> {
    let words: Vec<_> = syntax::words(text).collect();
    let terms = words.chunk_by(|_, next| !matches!(*next, "+" | "-"));
    terms
        .map(|words| match words {
            ["-", rest @ ..] => product(&rest.concat(), names, depth).map(|value| -value),
            ["+", rest @ ..] | rest => product(&rest.concat(), names, depth),
        })
        .sum()
}

fn product(text: &str, names: &[(&str, f32)], depth: u32) -> Option<f32> {
    let quotient = |text| {
        let mut factors = syntax::split(text, &['/']).map(|text| factor(text, names, depth));
        let first = factors.next()??;
        factors.try_fold(first, |value, divisor| Some(value / divisor?))
    };
    syntax::split(text, &['*']).map(quotient).product()
}

fn factor(text: &str, names: &[(&str, f32)], depth: u32) -> Option<f32> {
    let Some((function, arguments)) = syntax::function(text) else {
        let named = names
            .iter()
            .find(|(name, _)| *name == text)
            .map(|(_, value)| *value);
        return named.or_else(|| {
            text.trim_end_matches("px")
                .trim_end_matches("deg")
                .parse()
                .ok()
        });
    };
    (depth < MAX_DEPTH).then_some(())?;
    let arguments = syntax::split(arguments, &[',']).map(|text| sum(text, names, depth + 1));
    match (function, &arguments.collect::<Option<Vec<_>>>()?[..]) {
        ("" | "calc", [value]) => Some(*value),
        ("clamp", [least, value, most]) => Some(value.min(*most).max(*least)),
        ("min", values) => values.iter().copied().reduce(f32::min),
        ("max", values) => values.iter().copied().reduce(f32::max),
        _ => None,
    }
}
