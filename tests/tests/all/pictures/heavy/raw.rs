//! Cameras' raw files.

use image::imageops::rotate270;
use view_image_tests::fixtures::Metadata;
use view_image_tests::fixtures::jpeg::Jpeg;
use view_image_tests::fixtures::scene::{card, flat};
use view_image_tests::fixtures::tiff::{self, Order, Page, tag};

use super::*;
use crate::pictures::refusal;

const DNG_VERSION: u16 = 50706;

fn sensor() -> Page {
    Page::new((300, 400), 1, 8, &[7; 120_000]).set(tag::PHOTOMETRIC, &[32803])
}

fn thumbnail() -> Page {
    Page::rgb(&flat(12, 16, RED)).set(tag::ORIENTATION, &[6])
}

#[test]
fn a_dng_shows_its_largest_preview_upright_and_says_so() {
    let stored = rotate270(&card(200, 150));
    let jpeg = Page::rgb(&stored).compressed(7, Jpeg::default().encode(&stored));
    for (preview, order) in [(jpeg, Order::Little), (Page::rgb(&stored), Order::Big)] {
        let first = thumbnail().set(DNG_VERSION, &[1, 4]);
        let shown = show(&tiff::encode_family(first, &[sensor(), preview], order));
        shown.assert_shows(&card(200, 150), order);
        assert_eq!(shown.source.format, "dng");
        assert!(
            shown.says("preview") && shown.says("400x300"),
            "{}",
            shown.text
        );
    }
}

#[test]
fn a_makers_raw_file_shows_its_largest_jpeg_and_not_its_thumbnail() {
    let jpegs = [
        flat(30, 40, RED),
        rotate270(&card(200, 150)),
        flat(60, 80, RED),
    ];
    let mut file = tiff::encode_family(thumbnail(), &[sensor()], Order::Big);
    file.extend(jpegs.iter().flat_map(|image| Jpeg::default().encode(image)));
    let shown = show(&file);
    shown.assert_shows(&card(200, 150), "raw");
    assert!(
        shown.source.format == "raw" && shown.says("preview"),
        "{}",
        shown.text
    );
}

#[test]
fn a_raw_file_without_a_preview_is_refused() {
    let error = refusal(
        &sensor().set(DNG_VERSION, &[1, 4]).encode(),
        &Options::default(),
    );
    assert!(error.to_string().contains("no readable preview"), "{error}");
}

#[test]
fn each_makers_signature_is_known_and_its_preview_comes_upright() {
    let stored = rotate270(&card(200, 150));
    let directory = |order| tiff::exif(6, order);
    let dressed = |signature: &[u8], order| [signature, &directory(order)[4..]].concat();
    // Its signature stands where the first directory would.
    let cr2 = b"II*\0\x10\0\0\0CR\x02\0\0\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\0\0\0\0";
    let cr3 = b"\0\0\0\x18ftypcrx \0\0\0\x01crx isom\0\0\0\x50CMT1";
    let (plain, tagged) = (Jpeg::default(), Jpeg::with(Metadata::oriented(6)));
    for (kind, front, preview) in [
        ("CR2", cr2.to_vec(), &plain),
        ("CR3", [cr3, &directory(Order::Little)[..]].concat(), &plain),
        ("ORF", dressed(b"IIRO", Order::Little), &plain),
        ("ORF of a compact", dressed(b"IIRS", Order::Little), &plain),
        ("big-endian ORF", dressed(b"MMOR", Order::Big), &plain),
        ("RW2", dressed(b"IIU\0", Order::Little), &plain),
        ("RAF", b"FUJIFILMCCD-RAW 0201".to_vec(), &tagged),
    ] {
        let shown = show(&[front, preview.encode(&stored)].concat());
        shown.assert_shows(&card(200, 150), kind);
        assert_eq!(shown.source.format, "raw", "{kind}");
    }
}
