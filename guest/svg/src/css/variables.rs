//! Fills in `var()` and `light-dark()`.

use super::syntax;

/// These bound variables that refer to each other, or that double at each step.
const MAX_DEPTH: u32 = 32;
const MAX_WORK_BYTES: usize = 64 << 10;

/// `None` if a variable has neither a value nor a default.
pub fn substitute<'a>(value: &str, look_up: &dyn Fn(&str) -> Option<&'a str>) -> Option<String> {
    let mut value = fill(value, look_up, 0, &mut { MAX_WORK_BYTES })?;
    for _ in 0..MAX_DEPTH {
        let Some((before, arguments, after)) = syntax::call(&value, "light-dark") else {
            break;
        };
        let is_dark = look_up("color-scheme")
            .is_some_and(|scheme| scheme.contains("dark") && !scheme.contains("light"));
        let chosen = syntax::split(arguments, &[',']).nth(is_dark.into())?;
        value = [before, chosen, after].concat();
    }
    Some(value)
}

fn fill<'a>(
    mut text: &str,
    look_up: &dyn Fn(&str) -> Option<&'a str>,
    depth: u32,
    budget: &mut usize,
) -> Option<String> {
    let mut filled = String::new();
    while let Some((before, arguments, after)) = syntax::call(text, "var") {
        let (name, default) = arguments.split_once(',').unzip();
        let choices = [look_up(name.unwrap_or(arguments).trim()), default];
        let value = choices.into_iter().flatten().find_map(|choice| {
            *budget = budget
                .checked_sub(choice.len() + 1)
                .filter(|_| depth < MAX_DEPTH)?;
            fill(choice, look_up, depth + 1, budget)
        })?;
        filled.extend([before, value.trim()]);
        text = after;
    }
    Some(filled + text)
}
