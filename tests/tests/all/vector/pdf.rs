//! PDF through the real component.

use image::RgbImage;
use view_image::Options;
use view_image_tests::fixtures::pdf::{page, pages, stream};
use view_image_tests::fixtures::{fax, jpeg, scene};

use super::{ink, refusal};
use crate::views::{assert_says, region, view};

const RED: [u8; 3] = [255, 0, 0];
/// One inch, in the bottom left corner.
const SQUARE: &str = "1 0 0 rg 0 0 72 72 re f";
const WORDS: &str = "BT /F 24 Tf 100 100 Td (Hello) Tj ET";

fn shown(file: &[u8]) -> RgbImage {
    view(file, &Options::default()).1.remove(0)
}

#[test]
fn a_page_is_white_paper_at_a_stated_resolution_with_its_standard_fonts() {
    let file = pages(&[("", SQUARE), ("", WORDS)], b"null");
    let (first, pictures) = view(&file, &Options::default());
    assert_eq!(
        first.text,
        r#""a.png": PDF 900x600, page 1 of 2 (`page` picks another), shown at 900x600 (scale 1). Source pixels are at 150 dpi."#
    );
    assert_eq!(
        [pictures[0][(149, 450)].0, pictures[0][(150, 449)].0],
        [RED, [255; 3]]
    );

    let numbered = |page| Options {
        page: Some(page),
        ..Options::default()
    };
    assert!(ink(&view(&file, &numbered(2)).1[0]) > 500);
    assert_eq!(refusal(&file, &numbered(3)).kind(), "no-such-page");
}

#[test]
fn rotation_the_crop_box_and_the_user_unit_are_applied() {
    let picture = shown(&page("/Rotate 90/CropBox[36 0 252 144]/UserUnit 2", SQUARE));
    assert_eq!(picture.dimensions(), (600, 900));
    assert_eq!(
        [picture[(295, 145)].0, picture[(295, 155)].0],
        [RED, [255; 3]]
    );
}

#[test]
fn a_small_page_and_a_poster_get_their_own_resolutions() {
    for (side, words) in [(72, "at 800 dpi"), (14400, "at 50 dpi")] {
        let file = page(&format!("/MediaBox[0 0 {side} {side}]"), SQUARE);
        assert_says(&view(&file, &Options::default()).0, words);
    }
}

#[test]
fn a_region_is_drawn_again() {
    let picture = &view(&page("", SQUARE), &region(145, 445, 10, 10)).1[0];
    let middle = picture.width() / 2;
    assert!(middle > 500);
    assert_eq!(
        [
            picture[(middle - 2, middle + 2)].0,
            picture[(middle + 2, middle + 2)].0
        ],
        [RED, [255; 3]]
    );
}

#[test]
fn a_scanned_page_is_shown_and_a_damaged_one_is_named() {
    let scan = |data: &[u8]| {
        let entries = "/Subtype/Image/Width 16/Height 16/BitsPerComponent 8/ColorSpace/DeviceRGB/Filter/DCTDecode";
        pages(&[("", "432 0 0 288 0 0 cm /I Do")], &stream(entries, data))
    };
    let black = jpeg::Jpeg::default().encode(&scene::flat(16, 16, [0; 3]));
    assert_eq!(ink(&shown(&scan(&black))), 900 * 600);
    assert_says(
        &view(&scan(b"junk"), &Options::default()).0,
        "A picture on the page could not be drawn.",
    );
}

#[test]
fn a_scan_is_shown_in_each_coding_that_scanners_use() {
    let drawing = fax::drawing();
    for (filter, bits, data) in [
        (
            "CCITTFaxDecode/DecodeParms<</K -1/Columns 40>>",
            1,
            fax::group_4(),
        ),
        ("JBIG2Decode", 1, fax::jbig2()),
        // The same drawing, as Pillow saves it in grey.
        ("JPXDecode", 8, include_bytes!("scan.jp2").to_vec()),
    ] {
        let entries = format!(
            "/Subtype/Image/Width 40/Height 40/BitsPerComponent {bits}/ColorSpace/DeviceGray/Filter/{filter}"
        );
        let content = [("", "432 0 0 288 0 0 cm /I Do")];
        let picture = shown(&pages(&content, &stream(&entries, &data)));
        for (x, y) in [(4, 10), (12, 10), (32, 10), (12, 30), (32, 30)] {
            let got = picture[(x * 900 / 40, y * 600 / 40)];
            assert_eq!(got, drawing[(x, y)], "{filter} at {x}, {y}");
        }
    }
}

#[test]
fn values_and_marks_with_no_stored_appearance_are_drawn() {
    let annotated =
        |entries: &str| page(&format!("/Annots[<</Rect[98 90 300 126]{entries}>>]"), "");
    let field = "/Subtype/Widget/FT/Tx/DA(/Helv 24 Tf)/V(Hello)";
    let (typed, printed) = (
        ink(&shown(&annotated(field))),
        ink(&shown(&page("", WORDS))),
    );
    assert!(
        typed.abs_diff(printed) < printed / 10,
        "{typed} should be {printed}"
    );
    assert_eq!(ink(&shown(&annotated(&format!("{field}/F 2")))), 0);

    let (marked, pictures) = view(
        &annotated("/Subtype/Highlight/C[1 0 0]/Contents(Why?)"),
        &Options::default(),
    );
    assert_eq!(pictures[0][(400, 380)].0, RED);
    assert_says(&marked, r#"Comments, which are not drawn: "Why?"."#);
}

#[test]
fn text_in_a_font_that_is_not_embedded_is_quoted() {
    let font = "/Resources<</Font<</F<</Type/Font/Subtype/Type0/BaseFont/STSong-Light/Encoding/UniGB-UCS2-H\
                /DescendantFonts[<</Type/Font/Subtype/CIDFontType0/BaseFont/STSong-Light\
                /FontDescriptor<</Type/FontDescriptor/FontName/STSong-Light/Flags 6>>\
                /CIDSystemInfo<</Registry(Adobe)/Ordering(GB1)/Supplement 0>>>>]>>>>>>";
    let file = page(font, "BT /F 24 Tf 100 100 Td <4e2d6587> Tj ET");
    assert_says(&view(&file, &Options::default()).0, "\"中文\"");
}

#[test]
fn an_empty_password_opens_a_file_and_another_is_asked_for() {
    // A red page, encrypted by `qpdf --encrypt USER_PASSWORD owner 256`.
    assert_eq!(shown(include_bytes!("empty-password.pdf"))[(9, 9)].0, RED);
    let error = refusal(include_bytes!("password.pdf"), &Options::default());
    assert_eq!(error.kind(), "needs-password");
    assert!(error.to_string().contains("needs a password"));
}

#[test]
fn junk_before_the_header_changes_nothing_and_a_lost_end_is_reported() {
    let file = page("", WORDS);
    assert_eq!(
        shown(&[b"\xef\xbb\xbf\r\n", &file[..]].concat()),
        shown(&file)
    );

    let (cut, pictures) = view(&file[..file.len() - 150], &Options::default());
    assert_says(&cut, "truncated");
    assert_eq!(pictures[0], shown(&file));
    assert_eq!(refusal(&file[..30], &Options::default()).kind(), "corrupt");
}
