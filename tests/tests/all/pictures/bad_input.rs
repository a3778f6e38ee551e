use view_image::{Excess, Fault, Limits};
use view_image_tests::fixtures::jpeg;
use view_image_tests::fixtures::scene::{card, noise};
use view_image_tests::fixtures::tiff::Page;

use super::*;

#[test]
fn an_empty_file_is_called_empty() {
    let error = refusal(b"", &Options::default());
    assert_eq!(error.kind(), "empty");
    assert!(
        error.to_string().contains("empty") && error.to_string().contains("a.png"),
        "{error}"
    );
}

#[test]
fn a_file_that_is_no_image_is_named_for_what_it_is_and_never_echoed() {
    let lfs = "version https://git-lfs.github.com/spec/v1\noid sha256:hunter2\nsize 12345\n";
    for (content, word) in [
        (
            "<!DOCTYPE html><html><body>hunter2<svg></svg></body></html>",
            "HTML",
        ),
        ("\u{feff}\r\n  <HTML><title>hunter2</title>", "HTML"),
        (
            "<?xml version=\"1.0\"?><Error><Code>hunter2</Code></Error>",
            "XML",
        ),
        (r#"{"error": "hunter2"}"#, "JSON"),
        (lfs, "git lfs pull"),
        (&lfs.replace('\n', "\r\n"), "LFS"),
        ("PASSWORD=hunter2\n", "text"),
        // These open with the signatures of BMP, PNM and GIF.
        (
            "BMW service history, account hunter2, from 2019 to this year\n",
            "text",
        ),
        (
            "P1 incident report: the password hunter2 was leaked\n",
            "text",
        ),
        ("GIFs that hunter2 likes\n", "text"),
    ] {
        let error = refusal(content.as_bytes(), &Options::default());
        assert_eq!(error.kind(), "not-an-image", "{content}: {error}");
        assert!(error.to_string().contains(word), "{content}: {error}");
        assert!(!format!("{error:?}").contains("hunter2"), "{error:?}");
    }
}

#[test]
fn other_binary_files_are_not_taken_for_images() {
    let zip = [b"PK\x03\x04\x14\0\0\0\x08\0", &[7; 200][..]].concat();
    let mp4 = [b"\0\0\0\x18ftypmp42\0\0\0\0mp42isom", &[0; 200][..]].concat();
    let wave = [b"RIFF\xd0\0\0\0WAVEfmt ", &[1; 200][..]].concat();
    for file in [zip, mp4, wave, vec![0; 4096], noise(40, 40).into_raw()] {
        let error = refusal(&file, &Options::default());
        assert_eq!(error.kind(), "not-an-image", "{error}");
    }
}

#[test]
fn an_image_format_that_is_not_read_is_refused_by_name() {
    for (signature, name) in [
        (
            &b"\0\0\0\x0cjP  \r\n\x87\n\0\0\0\x14ftypjp2 "[..],
            "JPEG 2000",
        ),
        (b"gimp xcf v011\0", "XCF"),
        (b"DDS \x7c\0\0\0", "DDS"),
    ] {
        let error = refusal(&[signature, &[0; 200]].concat(), &Options::default());
        assert_eq!(error.kind(), "unsupported-format");
        assert!(
            error.to_string().contains(name) && error.to_string().contains("PNG"),
            "{error}"
        );
    }
}

/// Small files whose headers claim a square of this side.
pub fn claiming(side: u16) -> Vec<(&'static str, Vec<u8>)> {
    let (image, wide) = (card(64, 48), u32::from(side));
    let patched = |mut file: Vec<u8>, at: usize, number: &[u8]| {
        file.splice(at..at + 2 * number.len(), number.repeat(2));
        file
    };
    let save = |format| fixtures::save(image.clone(), format);
    let jpeg = |progressive, frame| {
        let file = Jpeg {
            progressive,
            ..Jpeg::default()
        }
        .encode(&image);
        let at = jpeg::find(&file, frame).start + 5;
        patched(file, at, &side.to_be_bytes())
    };
    let png = |is_interlaced| {
        png::assemble(
            (wide, wide),
            is_interlaced,
            &fdeflate::compress_to_vec(&[0; 999]),
        )
    };
    let frame = (DynamicImage::from(image.clone()).into_rgba8(), (0, 0));
    let one_strip =
        Page::new((wide, wide), 3, 8, &[0; 999]).set(tiff::tag::ROWS_PER_STRIP, &[side]);
    vec![
        ("PNG", png(false)),
        ("interlaced PNG", png(true)),
        ("JPEG", jpeg(false, 0xc0)),
        ("progressive JPEG", jpeg(true, 0xc2)),
        (
            "WebP",
            patched(webp::animated(&[frame]), 24, &(wide - 1).to_le_bytes()[..3]),
        ),
        (
            "GIF",
            patched(save(ImageFormat::Gif), 6, &side.to_le_bytes()),
        ),
        (
            "BMP",
            patched(save(ImageFormat::Bmp), 18, &wide.to_le_bytes()),
        ),
        ("TIFF", one_strip.encode()),
        (
            "TGA",
            patched(save(ImageFormat::Tga), 12, &side.to_le_bytes()),
        ),
        (
            "QOI",
            patched(save(ImageFormat::Qoi), 4, &wide.to_be_bytes()),
        ),
        (
            "PNM",
            format!("P6 {side} {side} 255\n{}", "\0".repeat(999)).into_bytes(),
        ),
    ]
}

#[test]
fn a_header_that_claims_too_many_pixels_is_refused_with_the_numbers_and_little_memory() {
    let limits = Limits {
        memory_bytes: 32 << 20,
        ..Limits::default()
    };
    let sandbox = engine().sandbox().limits(limits).build().unwrap();
    let mut wrong = Vec::new();
    for side in [20_000, 65_000] {
        for (format, file) in claiming(side) {
            let error = sandbox
                .view_bytes_blocking(None, &file[..], &Options::default())
                .unwrap_err();
            let excess = Excess {
                actual: u64::from(side).pow(2),
                limit: 300_000_000,
            };
            let has_numbers = numbers(&error.to_string()).contains(&side.into());
            if error.fault() != Some(&Fault::TooManyPixels(excess)) || !has_numbers {
                wrong.push(format!("{format} at {side}: {error}"));
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_header_that_claims_a_size_just_under_the_limit_does_not_crash_the_decoder() {
    let mut wrong = Vec::new();
    for (format, file) in claiming(17_000) {
        if let Err(error) = try_show(&file, &Options::default())
            && !matches!(error.kind(), "corrupt" | "out-of-memory")
        {
            wrong.push(format!("{format}: {:?}", error.cause()));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_header_that_claims_no_pixels_is_a_fault_of_the_file() {
    let pnm = b"P6 0 0 255\n".to_vec();
    for file in [
        png::assemble((0, 9), false, b""),
        Page::new((9, 0), 3, 8, b"").encode(),
        pnm,
    ] {
        assert_eq!(refusal(&file, &Options::default()).kind(), "corrupt");
    }
}

#[test]
fn the_largest_png_header_does_not_overflow() {
    let side = i32::MAX as u32;
    for size in [(side, side), (side, 1), (1, side), (65_536, 65_536)] {
        let error = refusal(&png::assemble(size, false, &[0; 99]), &Options::default());
        assert_eq!(error.kind(), "too-many-pixels", "{size:?}: {error}");
    }
}

#[test]
fn the_sandboxs_limits_admit_a_file_that_is_exactly_at_them() {
    for (format, file) in in_every_format(&card(64, 48)) {
        let (bytes, pixels) = (file.len() as u64, 64 * 48);
        let fault = |bytes, pixels| {
            let limits = Limits {
                file_bytes: Some(bytes),
                pixels: Some(pixels),
                ..Limits::default()
            };
            let sandbox = engine().sandbox().limits(limits).build().unwrap();
            let error = sandbox
                .view_bytes_blocking(None, &file[..], &Options::default())
                .err();
            error.map(|error| error.fault().unwrap().clone())
        };
        let over = |actual| Excess {
            actual,
            limit: actual - 1,
        };
        assert_eq!(fault(bytes, pixels), None, "{format}");
        assert_eq!(
            fault(bytes - 1, pixels),
            Some(Fault::TooManyBytes(over(bytes)))
        );
        assert_eq!(
            fault(bytes, pixels - 1),
            Some(Fault::TooManyPixels(over(pixels)))
        );
    }
}
