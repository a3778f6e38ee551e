//! Small, sound inputs of every kind, from which the mutation tests and the fuzzers start.

use std::fs;

use image::{DynamicImage, ImageFormat, Rgba, RgbaImage};
use jpeg_encoder::ColorType;
use serde_json::json;
use view_image::Dialect;

use crate::fixtures::jpeg::{Jpeg, SamplingFactor};
use crate::fixtures::scene::{card, photo, text_on_clear};
use crate::fixtures::tiff::{Order, Page, tag};
use crate::fixtures::{Metadata, fax, gif, in_every_format, pdf, png, save, tiff, webp};
use crate::provider::{self, Item, Role, Turn, script, write};

/// A file's format, and the file.
pub type File = (&'static str, Vec<u8>);

/// A path, then on each further line the target of a link.
pub const PATHS: [&str; 9] = [
    "d/../a.png",
    "'/r/a b.png'",
    "a\\ b.png",
    "file:///r/a%20b.png",
    "~/é 1 PM.png",
    "E:\\t\\a.png",
    "https://example.com/a.png",
    "m/l\n../a.png\n/r2/a.png\n/r/d",
    "l/\nl\nm\nl",
];

/// What models send as the tool's arguments.
pub const ARGUMENTS: [&str; 6] = [
    r#"{"path":"a.png"}"#,
    r#"{"paths":["a.png","b.png"],"detail":"low","page":"1-3"}"#,
    r#"{"path":"a.png","region":{"x":1,"y":0,"width":20,"height":30},"page":1}"#,
    r#"{"file_path":"a.png","region":"-1, 0.5, 2e1, 30px","page":"all","why":null}"#,
    r#""{\"paths\":\"[\\\"a.png\\\"]\",\"region\":[0,0,9,9],\"detail\":\"original\"}""#,
    r#"["'a.png'","~/\u00e9\ud83d\ude00.png"]"#,
];

/// Files for each decoder of `images`, and for each of its branches.
pub fn common_images() -> Vec<File> {
    let (image, clear) = (photo(44, 36), text_on_clear(44, 36, 1, &[0, 255]));
    let tagged = Metadata {
        icc: Some(moxcms::ColorProfile::new_display_p3().encode().unwrap()),
        ..Metadata::oriented(6)
    };
    let patch = RgbaImage::from_pixel(10, 8, Rgba([200, 0, 0, 128]));
    let frames = [(clear.clone(), (0, 0)), (patch, (4, 6))];
    let jpeg = |sampling, progressive, restart| Jpeg {
        sampling,
        progressive,
        restart,
        ..Jpeg::default()
    };
    let plain = Jpeg::default();
    let palette = [[9, 90, 200, 255], [255, 255, 0, 128]];
    let alpha = [128; (webp::LOSSY_SIZE.0 * webp::LOSSY_SIZE.1) as usize];
    let pages = [Page::rgb(&card(20, 16)), Page::planar(&image)];
    let floats: Vec<_> = (0..64_u8)
        .flat_map(|n| f32::from(n).to_le_bytes())
        .collect();
    let mapped = Page::new((16, 8), 1, 2, &[0x1b; 32]).set(tag::PHOTOMETRIC, &[3]);

    let jpegs = [
        Jpeg::with(tagged.clone()).encode(&image),
        jpeg(SamplingFactor::F_1_1, false, 2).encode(&image),
        jpeg(SamplingFactor::F_2_1, true, 3).encode(&image),
        plain.encode_samples(&image.as_raw()[..44 * 36], (44, 36), ColorType::Luma),
        plain.encode_samples(&clear, (44, 36), ColorType::CmykAsYcck),
    ];
    let pngs = [
        png::plain(card(44, 36)),
        png::encode(clear.clone(), &tagged),
        png::plain(DynamicImage::from(card(20, 16)).into_luma_alpha16()),
        png::indexed((16, 8), ::png::BitDepth::One, &palette, &[0x5a; 16]),
        png::animated(&frames),
    ];
    let webps = [
        webp::lossy_card(None, &Metadata::default()),
        webp::lossy_card(Some(&alpha), &tagged),
        webp::animated(&frames),
    ];
    let tiffs = [
        tiff::encode(&pages, Order::Big),
        Page::planar_tiles(&card(20, 18), 16).encode(),
        (Page::planar_tiles(&card(20, 18), 16).in_jpeg(16, ColorType::Luma)).encode(),
        mapped.set(tag::COLOUR_MAP, &[40_000; 12]).encode(),
        Page::new((8, 8), 1, 32, &floats)
            .set(tag::SAMPLE_FORMAT, &[3])
            .encode(),
    ];

    let mut files = in_every_format(&image);
    files.extend(jpegs.map(|file| ("jpeg", file)));
    files.extend(pngs.map(|file| ("png", file)));
    files.extend(webps.map(|file| ("webp", file)));
    files.extend(tiffs.map(|file| ("tiff", file)));
    files.extend((fax::pages().into_iter()).map(|(_, page)| ("tiff", page.encode())));
    files.push(("gif", gif::animated(&frames)));
    files.push(("ico", save(clear, ImageFormat::Ico)));
    files.push(("pnm", b"P2\n# c\n2 1\n15\n5 15\n".to_vec()));
    files
}

/// Files for each decoder that only `images-full` has.
pub fn heavy_images() -> Vec<File> {
    const SVG: &str = r##"<svg xmlns="http://www.w3.org/2000/svg" width="90" height="60" viewBox="0 0 45 30">
<style>:root{--ink:hsl(200 80% 30%)} g>.a{fill:var(--ink);stroke-width:calc(1px + 2px)}</style>
<linearGradient id="g"><stop offset="0.5" stop-color="#f00"/></linearGradient>
<g transform="rotate(5)"><path id="p" class="a" d="M1 1L20 3Q9 9 4 20z" stroke="url(#g)"/></g>
<use href="#p" x="9" opacity="0.5"/><text x="2" y="25" font-size="8">Hi</text>
<foreignObject x="20" y="2" width="24" height="26"><div xmlns="http://www.w3.org/1999/xhtml"
style="display:flex;padding:1px 2px;font:4px/1.5 serif"><b>a b</b><table><tr><td colspan="2">c</td>
</tr></table></div></foreignObject></svg>"##;
    const QUARTERS: [(&str, &str); 12] = [
        ("avif", "grid-alpha"),
        ("avif", "three"),
        ("exr", "alpha"),
        ("exr", "lossy"),
        ("hdr", "plain"),
        ("heic", "alpha"),
        ("heic", "grid"),
        ("jxl", "lossy"),
        ("jxl", "three"),
        ("psd", "cmyk"),
        ("psd", "indexed"),
        ("psd", "rgb"),
    ];
    const DNG_VERSION: u16 = 50706;

    let (image, preview) = (card(20, 16), Jpeg::default().encode(&card(44, 36)));
    let picture = pdf::stream(
        "/Subtype/Image/Width 20/Height 16/ColorSpace/DeviceRGB/BitsPerComponent 8",
        &image,
    );
    let page = (
        "/MediaBox[0 0 90 60]/Rotate 90/Annots[<</Subtype/Square/Rect[5 5 30 30]/C[1 0 0]>>]",
        "0 0 1 rg 5 5 20 9 re f BT/F 12 Tf 9 40 Td(Hi)Tj ET 20 0 0 16 50 9 cm/I Do",
    );
    let listed = Page::rgb(&card(44, 36)).compressed(7, preview.clone());
    let first = Page::rgb(&image).set(DNG_VERSION, &[1, 4]);
    let mut files = vec![
        ("svg", SVG.into()),
        ("pdf", pdf::pages(&[page, page], &picture)),
        ("dng", tiff::encode_family(first, &[listed], Order::Little)),
        ("raw", [&b"FUJIFILMCCD-RAW "[..], &preview].concat()),
    ];
    files.extend(QUARTERS.map(|(format, name)| {
        let path = crate::in_repository(format!("tests/src/fixtures/quarters/{name}.{format}"));
        (format, fs::read(path).unwrap())
    }));
    files
}

fn tiny_png() -> provider::Image {
    script::image("png", &png::plain(card(8, 6)))
}

/// What other tools return, with an image in it.
pub fn outputs() -> Vec<String> {
    let data = tiny_png().data;
    let lines: Vec<_> = (data.as_bytes().chunks(76).map(String::from_utf8_lossy)).collect();
    let block = json!({"content": [{"type": "image", "data": data, "mimeType": "image/png"}]});
    vec![
        format!("Écran: ![a](data:image/png;base64,{data}) done"),
        format!("{{'ok': True, 'png': b'{}'}}", data.replace('/', "_")),
        json!({"text": block.to_string().replace('/', "\\/")}).to_string(),
        lines.join("\r\n"),
        "Screenshot saved to: a.png".to_owned(),
    ]
}

/// For each dialect and each way of placing images, a request that the guard must change.
pub fn requests() -> Vec<(Dialect, String)> {
    let (image, text) = (Item::Image(tiny_png()), |it: &str| Item::Text(it.into()));
    let result = |id: &str, items| Item::Result {
        id: id.to_owned(),
        is_error: id == "b",
        items,
    };
    let calls = ["a", "b"].map(|id| Item::Call(id.to_owned()));
    let reasoning = [Item::Reasoning("s".to_owned()), text("Hm.")];
    let link = Item::Link("https://example.com/a.png".to_owned());
    let results = vec![
        result("a", vec![text("A"), image.clone()]),
        result("b", vec![text(&outputs()[0])]),
    ];
    let turns = [
        (Role::User, vec![image, text("Go."), link]),
        (Role::Assistant, [reasoning, calls].concat()),
        (Role::Tool, results),
    ]
    .map(|(role, items)| Turn { role, items });

    let of_providers = provider::ALL.map(|provider| {
        let messages = (turns.iter()).flat_map(|turn| write::messages(provider.dialect, turn));
        let request = provider.request(&messages.collect::<Vec<_>>(), &[]);
        (provider.dialect, request.to_string())
    });
    let data = tiny_png().data;
    let mcp = json!({"structuredContent": {"png": data}, "content": [
        {"type": "image", "mimeType": "image/jpeg", "data": data},
        {"type": "text", "text": outputs()[1]},
    ]});
    [&of_providers[..], &[(Dialect::Mcp, mcp.to_string())]].concat()
}
