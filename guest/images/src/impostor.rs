//! Says what a file is when it is no image that we read, without echoing any of it.

use infer::MatcherType;

use crate::problem::Problem;

/// Enough to get past the comments and the doctype that open a markup file.
const HEAD_BYTES: usize = 4096;

/// Image formats that `infer` does not know.
const SIGNATURES: &[(&[u8], &str)] = &[
    (b"DDS \x7c", "DDS"),
    (b"icns", "ICNS"),
    (b"gimp xcf", "XCF"),
    (b"\xff\x4f\xff\x51", "JPEG 2000"),
    (b"\xc5\xd0\xd3\xc6", "EPS"),
    (b"%!PS", "PostScript"),
    (b"\xd7\xcd\xc6\x9a", "WMF"),
    (b"SIMPLE  =", "FITS"),
    (b"\xabKTX", "KTX"),
    (b"/* XPM */", "XPM"),
];

pub fn identify(bytes: &[u8]) -> Problem {
    let head = &bytes[..bytes.len().min(HEAD_BYTES)];
    if let Some((_, name)) = SIGNATURES.iter().find(|(magic, _)| head.starts_with(magic)) {
        return Problem::unsupported(name);
    }
    let text = String::from_utf8_lossy(head);
    if !head.contains(&0) && is_text(&text) {
        return identify_text(text.trim_start_matches('\u{feff}').trim_start());
    }
    let Some(kind) = infer::get(bytes) else {
        return identify_unknown(head);
    };
    let name = kind.extension().to_uppercase();
    match kind.matcher_type() {
        MatcherType::Image => Problem::unsupported(match name.as_str() {
            "JP2" => "JPEG 2000",
            other => other,
        }),
        MatcherType::Video => Problem::not_an_image(
            &format!("a video ({name})"),
            "Extract a frame as PNG and view that.",
        ),
        _ => Problem::not_an_image(
            &format!("a {name} file"),
            "Extract or export a PNG or JPEG from it and view that.",
        ),
    }
}

fn is_text(text: &str) -> bool {
    let is_odd = |c: &char| *c == '\u{fffd}' || c.is_control() && !c.is_whitespace();
    text.chars().filter(is_odd).count() * 20 <= text.chars().count()
}

fn identify_text(text: &str) -> Problem {
    const FAILED_DOWNLOAD: &str = "A download probably returned an error or a login page; \
                                   read the file as text to check, then fetch the image again.";
    let lower = text.to_ascii_lowercase();
    let is_markup = lower.starts_with('<');
    let has_tag = |tags: &[&str]| is_markup && tags.iter().any(|tag| lower.contains(tag));
    let (what, advice) = if lower.starts_with("version https://git-lfs") {
        (
            "a Git LFS pointer",
            "Run `git lfs pull` to fetch the image itself.",
        )
    } else if has_tag(&["<!doctype html", "<html", "<head", "<body"]) {
        ("an HTML page", FAILED_DOWNLOAD)
    } else if is_markup {
        ("an XML or HTML document", FAILED_DOWNLOAD)
    } else if lower.starts_with(['{', '[']) {
        ("JSON", FAILED_DOWNLOAD)
    } else if ["data:image/", "iVBORw0KGg", "/9j/", "R0lGOD", "UklGR"]
        .iter()
        .any(|start| text.starts_with(start))
    {
        ("base64 text", "Decode it into a binary file and view that.")
    } else {
        ("plain text", "Read it as text instead.")
    };
    Problem::not_an_image(what, advice)
}

fn identify_unknown(head: &[u8]) -> Problem {
    const AS_TEXT: &str = "Write it again in binary mode, without a shell redirect or a text \
                           encoding in between.";
    let (what, advice) = match head {
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => (
            "UTF-16 text",
            "If a PowerShell redirect wrote it, write the image again in binary mode.",
        ),
        [0xef, 0xbf, 0xbd, ..] | [0xc2, 0x89, b'P', b'N', b'G', ..] => (
            "binary data that was mangled by being saved as text",
            AS_TEXT,
        ),
        _ => (
            "data in no known format",
            "Check what wrote the file, and save it as PNG or JPEG.",
        ),
    };
    Problem::not_an_image(what, advice)
}
