//! Small random changes to files, text and JSON.

use fastrand::Rng;
use serde_json::{Value, json};

/// Where sums and products of sizes overflow.
const EDGES: [u32; 10] = [
    0,
    1,
    0x7f,
    0xff,
    0x7fff,
    0xffff,
    0x1_0000,
    0x7fff_ffff,
    0x8000_0000,
    u32::MAX,
];
const NUMBERS: [&str; 8] = [
    "0",
    "-1",
    "0.001",
    "255",
    "65536",
    "4294967296",
    "1e38",
    "1e-38",
];
const TOKENS: [&str; 14] = [
    "\"", "\\", "\\u0000", "\\ud83d", "\n", "é", "=", ",", "[", "}", "/", "..", "%", "base64,",
];

/// One to three changes, half of them in the header.
pub fn bytes(file: &[u8], random: &mut Rng) -> Vec<u8> {
    let mut file = file.to_vec();
    for _ in 0..random.u8(1..=3) {
        let reach = if random.bool() { 256 } else { usize::MAX };
        let at = random.usize(..file.len().min(reach));
        let end = file.len().min(at + random.usize(1..40));
        match random.u8(..10) {
            0 => drop(file.splice(at..at, file[at..end].to_vec())),
            1 if at > 0 => drop(file.drain(at..end)),
            2 if random.bool() => file.truncate(at + 1),
            3 | 4 => {
                let edge = EDGES[random.usize(..EDGES.len())].to_le_bytes();
                let mut number = edge[..if random.bool() { 2 } else { 4 }].to_vec();
                if random.bool() {
                    number.reverse();
                }
                file.iter_mut()
                    .skip(at)
                    .zip(number)
                    .for_each(|(to, from)| *to = from);
            }
            5 | 6 => file[at] ^= 1 << random.u8(..8),
            _ => file[at] = random.u8(..),
        }
    }
    file
}

/// `file` with one of its decimal numbers replaced.
pub fn number(file: &[u8], random: &mut Rng) -> Vec<u8> {
    let is_start = |at: &usize| file[*at].is_ascii_digit() && !file[at - 1].is_ascii_alphanumeric();
    let Some(start) = random.choice(Vec::from_iter((1..file.len()).filter(is_start))) else {
        return file.to_vec();
    };
    let digits = file[start..].iter().take_while(|it| it.is_ascii_digit());
    let number = NUMBERS[random.usize(..NUMBERS.len())].as_bytes();
    [&file[..start], number, &file[start + digits.count()..]].concat()
}

/// Other bytes, another number, or one more token that means something to a parser.
pub fn text(text: &str, random: &mut Rng) -> String {
    match random.u8(..3) {
        _ if text.is_empty() => String::new(),
        0 => String::from_utf8_lossy(&bytes(text.as_bytes(), random)).into(),
        1 => String::from_utf8_lossy(&number(text.as_bytes(), random)).into(),
        _ => {
            let at = text.floor_char_boundary(random.usize(..=text.len()));
            [
                &text[..at],
                TOKENS[random.usize(..TOKENS.len())],
                &text[at..],
            ]
            .concat()
        }
    }
}

/// Changes one value, at any depth, and keeps the whole JSON.
pub fn json(value: &mut Value, random: &mut Rng) {
    let descends = random.u8(..8) > 0;
    match value {
        Value::Array(items) if !items.is_empty() => {
            let at = random.usize(..items.len());
            match random.u8(..3) {
                _ if descends => json(&mut items[at], random),
                0 => drop(items.remove(at)),
                1 => items.insert(random.usize(..=items.len()), items[at].clone()),
                _ => *value = items[at].take(),
            }
        }
        Value::Object(fields) if !fields.is_empty() => {
            let key = random.choice(fields.keys()).unwrap().clone();
            match random.bool() {
                _ if descends => json(&mut fields[&key], random),
                true => drop(fields.remove(&key)),
                false => *value = fields[&key].take(),
            }
        }
        Value::String(string) if random.bool() => *string = text(string, random),
        _ => {
            let others = json!([
                null,
                true,
                -1,
                1e300,
                "",
                "user",
                "image",
                [],
                {},
                [value.clone()]
            ]);
            *value = random.choice(others.as_array().unwrap()).unwrap().clone();
        }
    }
}
