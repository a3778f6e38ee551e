//! Files as they are really saved, their sizes, and their limits.

use std::io::Write;

use svg::{Drawing, Error, Omission};

use crate::{assert_same, document, ink, open, pixels};

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn text(words: &str) -> String {
    format!(r#"<text x="10" y="50">{words}</text>"#)
}

#[test]
fn every_way_of_saving_a_file_gives_the_same_pixels() {
    let clean = document(&text("Größe"));
    let declared =
        |encoding: &str| format!("<?xml version='1.0' encoding='{encoding}'?>\r\n{clean}");
    let utf16 = format!("\u{feff}{}", declared("UTF-8"));
    let files: [Vec<u8>; 11] = [
        format!("\u{feff}{clean}").into(),
        format!("\n\n{}", declared("UTF-8")).into(),
        declared("UTF-16").into(),
        declared("ISO-8859-1").chars().map(|c| c as u8).collect(),
        utf16.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        utf16.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        gzip(clean.as_bytes()),
        format!(
            "<!DOCTYPE svg [<!ENTITY a 'ß'><!ENTITY b \"ö&a;\">]>{}",
            clean.replace("öß", "&b;")
        )
        .into(),
        clean.replace("xmlns=", "data-was=").into(),
        clean
            .replace('<', "<ns0:")
            .replace("<ns0:/", "</ns0:")
            .into(),
        format!("<!-- a -- b < c -->{clean}\n```\n").into(),
    ];
    let expected = pixels(&open(&text("Größe")));
    for (index, file) in files.iter().enumerate() {
        let drawing = Drawing::open(file).unwrap();
        assert!(
            pixels(&drawing) == expected && !drawing.is_damaged,
            "file {index}"
        );
    }
}

#[test]
fn html_habits_are_forgiven() {
    assert_same(
        &text("R&D&nbsp;&rarr; a < b<br>c"),
        &text("R&amp;D\u{a0}→ a &lt; b c"),
    );
    assert_same(
        "<defs><rect id=r width=9 height='9'/></defs><use xlink:href='#r'/>",
        "<rect width='9' height='9'/>",
    );
}

#[test]
fn a_truncated_file_shows_what_it_has() {
    let file = document(&(text("kept") + "<rect width='600' height='200'/>"));
    let drawing = Drawing::open(&file.as_bytes()[..file.len() - 12]).unwrap();
    assert!(drawing.is_damaged && pixels(&drawing) == pixels(&open(&text("kept"))));
}

#[test]
fn a_shape_that_is_left_open_counts_as_damage() {
    assert!(open("<rect width='9' height='9'><circle r='9'/>").is_damaged);
}

#[test]
fn the_source_size_is_the_files_own_where_that_can_be_read() {
    let shape = "<rect x='10' y='10' width='690' height='90'/>";
    for (attributes, content, expected) in [
        ("width='800' height='600'", "", (800, 600, 1.0)),
        ("width='600pt' height='3in'", "", (800, 288, 1.0)),
        ("width='100%' viewBox='-5 -5 640 480'", "", (640, 480, 1.0)),
        ("width='1280' viewBox='0 0 64 48'", "", (1280, 960, 1.0)),
        ("viewBox='0 0 24 24'", "", (528, 528, 22.0)),
        (
            "width='600' height='400'",
            "<text y='9' font-size='8'>a</text>",
            (1200, 800, 2.0),
        ),
        ("viewBox='0 0 500000 200000'", "", (5000, 2000, 0.01)),
        ("", shape, (710, 110, 1.0)),
        (
            "width='100%' height='100%'",
            "<rect width='100%' height='100%'/>",
            (800, 600, 1.0),
        ),
    ] {
        let Drawing { size, scale, .. } =
            Drawing::open(format!("<svg {attributes}>{content}</svg>").as_bytes()).unwrap();
        assert_eq!((size.width, size.height, scale), expected, "{attributes}");
    }
}

#[test]
fn input_past_a_limit_is_refused() {
    let tenfold = |item: &dyn Fn(u32) -> String| (1..8).map(item).collect::<String>();
    let entities = tenfold(&|n| format!("<!ENTITY e{n} '{}'>", format!("&e{};", n - 1).repeat(10)));
    let copies = tenfold(&|n| {
        format!(
            "<g id='g{n}'>{}</g>",
            format!("<use href='#g{}'/>", n - 1).repeat(10)
        )
    });
    for (file, error) in [
        (
            document(&"<g>".repeat(svg::MAX_DEPTH)).into_bytes(),
            Error::TooDeep,
        ),
        (
            format!(
                "<!DOCTYPE svg [<!ENTITY e0 '{}'>{entities}]>{}",
                "a".repeat(999),
                document("&e7;")
            )
            .into(),
            Error::TooLong,
        ),
        (
            format!("<!DOCTYPE svg [<!ENTITY e '&e;'>]>{}", document("&e;")).into(),
            Error::TooLong,
        ),
        (
            gzip(document(&" ".repeat(svg::MAX_TEXT_BYTES)).as_bytes()),
            Error::TooLong,
        ),
        (
            document(&format!("<g id='g0'/>{copies}")).into(),
            Error::TooManyElements,
        ),
        (b"<svg width='0' height='9'/>".into(), Error::NoSize),
        (b"<svg width=".into(), Error::NoRoot),
    ] {
        assert_eq!(Drawing::open(&file).err(), Some(error));
    }
}

#[test]
fn every_link_is_named() {
    let drawing = open(
        "<style>@import 'a.css'; @font-face { font-family: f; src: url(b.woff2) }</style>
         <image href='c.png' width='9' height='9'/><use href='d.svg#x'/><rect fill='url(e.svg#y)'/>
         <foreignObject width='9' height='9'><img src='f.png'></foreignObject><a href='page.html'/>",
    );
    let links = ["a.css", "b.woff2", "c.png", "d.svg#x", "e.svg#y", "f.png"];
    assert_eq!(
        drawing.omissions,
        links.map(|link| Omission::Link(link.into()))
    );
}

#[test]
fn an_embedded_drawing_has_its_text_and_reports_its_omissions() {
    let inner = document(&text("inner 字"))
        .replace('<', "%3C")
        .replace('"', "%22");
    let outer = format!("<image width='600' height='200' href='data:image/svg+xml,{inner}'/>");
    assert_eq!(ink(&outer), ink(&text("inner 字")));
    assert_eq!(open(&outer).omissions, [Omission::Label("inner 字".into())]);
}
