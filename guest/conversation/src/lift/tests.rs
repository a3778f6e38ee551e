use base64_simd::{STANDARD, URL_SAFE_NO_PAD};

use super::*;

/// Only its ends are a PNG's. Its base64 has every digit.
fn png(length: usize) -> Vec<u8> {
    let middle = (0..length).map(|index| (index * 37 % 251) as u8);
    let file = b"\x89PNG\r\n\x1a\n".iter().copied().chain(middle);
    file.chain(*b"IEND\xae\x42\x60\x82").collect()
}

/// The text with `#` for each image, and the images.
fn lifted(text: &str) -> (String, Vec<Vec<u8>>) {
    let escaped = json::escape(text);
    let (mut rest, mut files) = (escaped.clone(), Vec::new());
    for found in find(&escaped, None).into_iter().rev() {
        rest.replace_range(found.range, "#");
        files.insert(0, STANDARD.decode_to_vec(&*found.base64.text).unwrap());
    }
    (json::unescape(&rest).unwrap(), files)
}

fn wrapped(text: &str, width: usize, gap: &str) -> String {
    let lines = text.as_bytes().chunks(width);
    let lines: Vec<_> = lines.map(|line| str::from_utf8(line).unwrap()).collect();
    lines.join(gap)
}

#[test]
fn every_spelling_is_found_in_every_setting_and_the_rest_is_kept() {
    // These lengths give each kind of padding, and a last line that is full.
    for file in [600, 601, 602, 57 * 11 - 16].map(png) {
        let plain = STANDARD.encode_to_string(&file);
        let spellings = [
            format!("data:image/png;base64,{plain}"),
            format!(
                "DATA:image\\/png;charset=utf-8;base64,{}",
                plain.replace('/', "\\/")
            ),
            URL_SAFE_NO_PAD.encode_to_string(&file),
            plain.replace('+', "\\u002B").replace('=', "\\u003d"),
            wrapped(&plain, 76, "\n"),
            wrapped(&plain, 64, "\r\n  "),
            wrapped(&plain, 76, "\\n"),
            plain,
        ];
        for spelling in spellings {
            for setting in [
                "#",
                "Écran:\n#\nDone and dusted",
                "It is # as you asked.",
                r##"{"a": "#", "b": ["#"]}"##,
                r##"{"text": "{\"a\": \"#\"}"}"##,
                "Shot(png=b'#', ok=True)",
                "![chart](#)",
            ] {
                let files = vec![file.clone(); setting.matches('#').count()];
                let text = setting.replace('#', &spelling);
                assert_eq!(lifted(&text), (setting.to_owned(), files), "{text}");
            }
        }
    }
}

#[test]
fn source_code_and_other_base64_stay() {
    let plain = STANDARD.encode_to_string(png(300));
    let url = format!("data:image/png;base64,{plain}");
    for text in [
        format!("a {{ background: URL( '{url}' ) }}"),
        format!("<img alt=\"a > b\" src=\"{url}\">"),
        format!("<meta property=og:image content='{url}'>"),
        format!("<img src={{\"{url}\"}} />"),
        format!("const logo = `{url}`;"),
        format!("export default '{url}';"),
        format!("1\texport const icons = {{\r\n2\t  logo: \"{url}\",\r\n3\t}};"),
        format!("icon = base64.b64decode(b\"{plain}\")"),
        STANDARD.encode_to_string([7; 300]),
        plain[..200].to_owned(),
    ] {
        assert_eq!(lifted(&text), (text, Vec::new()));
    }
}

#[test]
fn only_a_whole_result_names_a_saved_image() {
    let path = |text| saved_path(&json::escape(text));
    assert_eq!(
        path("Screenshot SAVED to: ~/a b.PNG\r\n").unwrap(),
        "~/a b.PNG"
    );
    assert_eq!(path("saved to C:\\a.jpg.").unwrap(), "C:\\a.jpg");
    for text in [
        "saved to: a.txt",
        "ok\nsaved to: a.png",
        "Not saved to: a.png",
        "3: saved to: a.png",
    ] {
        assert_eq!(path(text), None, "{text}");
    }
}
