use ::png::BitDepth;
use image::ExtendedColorType;
use image::codecs::ico::{IcoEncoder, IcoFrame};
use view_image_tests::fixtures::scene::{self, card};
use view_image_tests::fixtures::tiff::{Page, tag};

use super::*;

fn rgba(image: &RgbImage) -> image::RgbaImage {
    DynamicImage::from(image.clone()).into_rgba8()
}

#[test]
fn every_format_shows_whole_and_scaled_under_its_true_name() {
    let image = card(webp::LOSSY_SIZE.0, webp::LOSSY_SIZE.1);
    let mut files = in_every_format(&image);
    files.push(("webp", webp::lossy_card(None, &Metadata::default())));
    files.push(("gif", fixtures::save(rgba(&image), ImageFormat::Gif)));
    files.push(("ico", fixtures::save(rgba(&image), ImageFormat::Ico)));
    files.push(("tiff", Page::planar(&image).encode()));
    files.push(("tiff", fixtures::save(image.clone(), ImageFormat::Tiff)));
    for (format, file) in files {
        for options in [Options::default(), max_side(120)] {
            let shown = show_with(&file, &options);
            shown.assert_shows(&image, format);
            assert_eq!((&*shown.source.format, shown.source.pages), (format, 1));
            assert!(
                shown.says(format) && !shown.admits_damage(),
                "{}",
                shown.text
            );
            assert!(!shown.says("transparen"), "{}", shown.text);
        }
    }
}

#[test]
fn the_name_never_decides_the_format() {
    let directory = tempfile::tempdir().unwrap();
    let sandbox = engine().sandbox().root(directory.path()).build().unwrap();
    for (format, file) in in_every_format(&card(64, 48)) {
        for name in ["a.png", "a.PNG", "a.jpg", "a.tga", "a.txt", "a"] {
            std::fs::write(directory.path().join(name), &file).unwrap();
            let view = sandbox.view_blocking(name, &Options::default()).unwrap();
            assert_eq!(view.source.format, format, "{name}");
            accepted::decode(&view.pictures[0]);
        }
    }
}

#[test]
fn text_in_a_lossless_file_that_fits_keeps_every_pixel() {
    let image = scene::text(301, 203, [200, 0, 0], [255, 255, 250]);
    let mut files = in_every_format(&image);
    files.push(("gif", fixtures::save(rgba(&image), ImageFormat::Gif)));
    for (format, file) in files.into_iter().filter(|(format, _)| *format != "jpeg") {
        assert!(show(&file).pixels == image, "{format}");
    }
}

/// Stripes one pixel wide that count through the levels of `bits`, in rows that end mid-byte.
fn stripes(bits: u32) -> (Vec<u8>, impl Fn(u32) -> u32) {
    let level = move |x: u32| x % (1 << bits);
    let mut row = vec![0; (37 * bits).div_ceil(8) as usize];
    for x in 0..37 {
        row[(x * bits / 8) as usize] |= (level(x) << (8 - bits - x * bits % 8)) as u8;
    }
    (row.repeat(33), level)
}

#[test]
fn packed_samples_and_palettes_unpack_at_every_depth() {
    use BitDepth::{Eight, Four, One, Two};
    for (bits, depth) in [(1, One), (2, Two), (4, Four), (8, Eight)] {
        let (rows, level) = stripes(bits);
        let grey = |index: u32| [(index * 255 / ((1 << bits) - 1)) as u8; 3];
        let colour = |index: u32| [index * 7, 255 - index, index * 31].map(|level| level as u8);
        let palette: Vec<_> = (0..1 << bits)
            .map(colour)
            .map(|[r, g, b]| [r, g, b, 255])
            .collect();
        let channel = |at: usize| palette.iter().map(move |entry| u16::from(entry[at]) * 257);
        let map: Vec<u16> = (0..3).flat_map(channel).collect();
        let mut info = ::png::Info::with_size(37, 33);
        info.bit_depth = depth;
        let page = Page::new((37, 33), 1, bits as u16, &rows);
        let mapped = page
            .clone()
            .set(tag::PHOTOMETRIC, &[3])
            .set(tag::COLOUR_MAP, &map);
        for (kind, file, expected) in [
            (
                "grey PNG",
                png::from_info(info, &rows),
                &grey as &dyn Fn(u32) -> [u8; 3],
            ),
            (
                "palette PNG",
                png::indexed((37, 33), depth, &palette, &rows),
                &colour,
            ),
            ("grey TIFF", page.encode(), &grey),
            ("palette TIFF", mapped.encode(), &colour),
        ] {
            for (x, _, pixel) in show(&file).pixels.enumerate_pixels() {
                assert_eq!(pixel.0, expected(level(x)), "{kind}, {bits} bits, x = {x}");
            }
        }
    }
}

/// Fax machines and scanners put a byte's first pixel in its lowest bit.
#[test]
fn a_tiff_with_reversed_bits_shows() {
    let rows = [0b1110_0100_u8; 5 * 40];
    let reversed = Page::new((40, 40), 1, 1, &rows.map(u8::reverse_bits));
    let plain = show(&Page::new((40, 40), 1, 1, &rows).encode());
    assert!(show(&reversed.set(tag::FILL_ORDER, &[2]).encode()).pixels == plain.pixels);
}

#[test]
fn an_interlaced_png_shows_at_sizes_that_leave_passes_empty() {
    for (width, height) in [(1, 1), (2, 1), (1, 5), (4, 4), (5, 3), (9, 9)] {
        let image = card(width, height);
        assert!(show(&png::interlaced(&image)).pixels == show(&png::plain(image)).pixels);
    }
}

#[test]
fn an_icon_shows_its_largest_size() {
    let frame = |side| {
        IcoFrame::as_png(
            &rgba(&card(side, side)),
            side,
            side,
            ExtendedColorType::Rgba8,
        )
    };
    let mut file = Vec::new();
    IcoEncoder::new(&mut file)
        .encode_images(&[16, 256, 48].map(|side| frame(side).unwrap()))
        .unwrap();
    show(&file).assert_shows(&card(256, 256), "three sizes");
}

#[test]
fn plain_text_pnm_files_show() {
    for (file, left, right) in [
        ("P1\n# c\n2 1\n1 0\n", [0; 3], [255; 3]),
        ("P2\r\n2 1\r\n15\r\n5 15\r\n", [85; 3], [255; 3]),
        ("P3 2 1 255 255 0 0 0 0 255", [255, 0, 0], [0, 0, 255]),
    ] {
        let shown = show(file.as_bytes());
        assert_eq!(
            (shown.at(0.0, 0.0), shown.at(1.0, 1.0)),
            (left, right),
            "{file}"
        );
    }
}
