//! Users' own profiles.

use profiles::{Profile, Sizing};

use crate::{profile, size};

#[test]
fn a_file_overrides_only_the_fields_that_it_gives() {
    let own = profile(r#"{"version": 1, "name": "own", "extends": "gpt-4o", "max_images": 4}"#);
    let mut expected = profile("gpt-4o");
    (expected.name, expected.max_images) = ("own".to_owned(), 4);
    assert_eq!(own, expected);
}

#[test]
fn a_file_extends_portable_unless_it_says_otherwise() {
    let own = profile(r#"{"max_side": 1000}"#);
    assert_eq!(own, profile(r#"{"extends": "portable", "max_side": 1000}"#));
    assert_eq!(
        own.fit(size((4000, 2000)), &Sizing::default()).canvas,
        size((1000, 500))
    );
}

#[test]
fn a_file_as_notepad_saves_it_is_the_same_profile() {
    assert_eq!(
        profile("\u{feff}\r\n{\r\n\"max_side\": 900\r\n}\r\n"),
        profile(r#"{"max_side":900}"#)
    );
}

#[test]
fn the_documented_example_is_valid() {
    let docs = include_str!("../../../../docs/profiles.md");
    let example = docs
        .split("```json")
        .nth(1)
        .unwrap()
        .split("```")
        .next()
        .unwrap();
    assert_eq!(profile(example).max_images, 4);
}

#[test]
fn a_mistake_is_named() {
    for (json, words) in [
        (r#"{"max_side": 100"#, &["JSON", "line 1"][..]),
        ("[]", &["object"]),
        ("profiles/mine.JSON", &["file's name"]),
        (r#"{"maxSide": 100}"#, &["maxSide", "max_side"]),
        (r#"{"version": 2, "a_new_field": 1}"#, &["version", "1"]),
        (r#"{"extends": "portible"}"#, &["portible", "portable"]),
        (r#"{"max_side": 0}"#, &["max_side", "65500"]),
        (r#"{"max_side": "big"}"#, &["max_side", "big"]),
        (r#"{"max_bytes": -1}"#, &["max_bytes", "-1"]),
        (r#"{"patch": 0}"#, &["patch"]),
        (r#"{"max_aspect": 0}"#, &["max_aspect"]),
        (r#"{"max_side": 20}"#, &["min_side", "32", "20"]),
        (r#"{"high": {"max_patches": 0}}"#, &["high"]),
        (r#"{"high": {"side": 5}}"#, &["high", "`side`"]),
        (r#"{"formats": ["webp"]}"#, &["formats", "png or jpeg"]),
        (r#"{"formats": ["jpg"]}"#, &["jpg", "jpeg"]),
        (r#"{"nests_in": ["chat"]}"#, &["chat", "openai-chat"]),
        (r#"{"sizing": "smart"}"#, &["smart", "largest"]),
        (
            r#"{"tokens": {"patches": {"multiplier": -1}}}"#,
            &["tokens", "multiplier"],
        ),
        (r#"{"tokens": {"tiles": {"base": 1}}}"#, &["tokens", "tile"]),
    ] {
        let message = Profile::resolve(Some(json)).unwrap_err().to_string();
        assert!(
            words.iter().all(|word| message.contains(word)),
            "{json}: {message}"
        );
    }
}

#[test]
fn text_from_a_file_stays_on_one_line_of_the_error() {
    let hostile = r#""a\n\u001b[2J\u2028""#;
    for json in [
        format!("{{{hostile}: 1}}"),
        format!(r#"{{"name": {hostile}}}"#),
        format!(r#"{{"extends": {hostile}}}"#),
        format!(r#"{{"sizing": {hostile}}}"#),
        format!(r#"{{"low": {{{hostile}: 1}}}}"#),
        format!(r#"{{"formats": [{hostile}]}}"#),
    ] {
        let message = Profile::resolve(Some(&json)).unwrap_err().to_string();
        assert!(!message.contains(['\n', '\u{1b}', '\u{2028}']), "{message}");
    }
}
