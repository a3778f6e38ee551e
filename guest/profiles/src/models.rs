//! Recognises a model in its id, however the platform spells it.
//!
//! An id is read as words, each a run of letters or of digits, so `Qwen/Qwen2.5-VL` and
//! `qwen2.5vl:7b` both hold `qwen 2 5 vl`. `data/models.json` pairs a profile with its phrases,
//! and the first row with a phrase in the id wins. In a phrase, `*` is an optional word of letters.

/// Bedrock alone joins the maker to the model with a dot.
const BEDROCK_MARKS: [&str; 9] = [
    "bedrock",
    "amazon.",
    "anthropic.",
    "google.",
    "meta.",
    "mistral.",
    "nvidia.",
    "openai.",
    "qwen.",
];

/// The name of the profile for a lower-case model id.
pub(crate) fn profile_name(id: &str) -> Option<&'static str> {
    let rows: Vec<(&str, &str)> =
        serde_json::from_str(include_str!("../data/models.json")).expect("the model list is JSON");
    let words: Vec<&[u8]> = id
        .as_bytes()
        .chunk_by(|a, b| {
            a.is_ascii_digit() && b.is_ascii_digit()
                || a.is_ascii_alphabetic() && b.is_ascii_alphabetic()
        })
        .filter(|word| word[0].is_ascii_alphanumeric())
        .collect();
    let holds = |phrase: &str| (0..words.len()).any(|at| starts_with(&words[at..], phrase));
    rows.into_iter()
        .find(|(_, phrases)| phrases.split(',').map(str::trim).any(holds))
        .map(|(name, _)| name)
}

pub(crate) fn is_bedrock_id(id: &str) -> bool {
    BEDROCK_MARKS.iter().any(|mark| id.contains(mark))
}

fn starts_with(words: &[&[u8]], phrase: &str) -> bool {
    if phrase.is_empty() {
        return true;
    }
    let Some((word, later_words)) = words.split_first() else {
        return false;
    };
    if let Some(rest) = phrase.strip_prefix("* ") {
        return starts_with(words, rest)
            || word[0].is_ascii_alphabetic() && starts_with(later_words, rest);
    }
    match phrase.as_bytes().strip_prefix(*word) {
        Some([]) => true,
        Some([b' ', ..]) => starts_with(later_words, &phrase[word.len() + 1..]),
        _ => false,
    }
}
