use view_image_tests::fixtures::jpeg::{self, SCAN};
use view_image_tests::fixtures::scene::{noise, photo};

use super::*;

fn samples() -> (RgbImage, Vec<(&'static str, Vec<u8>)>) {
    let image = photo(240, 200);
    let rgba = DynamicImage::from(image.clone()).into_rgba8();
    let mut files = in_every_format(&image);
    files.push(("gif", fixtures::save(rgba.clone(), ImageFormat::Gif)));
    files.push(("ico", fixtures::save(rgba, ImageFormat::Ico)));
    files.push((
        "jpeg",
        Jpeg {
            restart: 4,
            ..Jpeg::default()
        }
        .encode(&image),
    ));
    files.push(("webp", webp::lossy_card(None, &Metadata::default())));
    (image, files)
}

#[test]
fn a_file_cut_anywhere_either_says_so_or_is_refused() {
    for (index, (format, file)) in samples().1.into_iter().enumerate() {
        let in_pixels = (1..20).map(|step| file.len() * step / 20);
        for length in (1..64).chain(in_pixels) {
            for options in [Options::default(), max_side(100)] {
                let case = (format, index, length, options.max_side);
                match try_show(&file[..length], &options) {
                    Ok(shown) => assert!(shown.admits_damage(), "{case:?}: {}", shown.text),
                    // A few bytes cannot say what they were.
                    Err(error) if length < 32 => {
                        assert!(error.fault().is_some(), "{case:?}: {error}")
                    }
                    Err(error) => assert_eq!(error.kind(), "corrupt", "{case:?}: {error}"),
                }
            }
        }
    }
}

#[test]
fn two_thirds_of_a_file_show_the_rows_that_they_hold() {
    let mut missing = Vec::new();
    for (index, (format, file)) in samples().1.into_iter().enumerate() {
        let whole = show(&file).pixels;
        let Ok(cut) = try_show(&file[..file.len() * 2 / 3], &Options::default()) else {
            missing.push((format, index));
            continue;
        };
        assert_eq!(cut.pixels.dimensions(), whole.dimensions());
        // Some formats store the bottom row first, and progressive ones only lose sharpness.
        let (width, rows) = (whole.width(), whole.height() / 4);
        let band = |image, top| imageops::crop_imm(image, 0, top, width, rows).to_image();
        let best = [0, rows * 3].map(|top| psnr(&band(&whole, top), &band(&cut.pixels, top)));
        if best[0].max(best[1]) < 26.0 {
            missing.push((format, index));
        }
    }
    assert_eq!(missing, []);
}

#[test]
fn a_file_that_lacks_only_its_end_marker_shows_every_pixel() {
    let (image, _) = samples();
    for (file, marker) in [
        (png::plain(image.clone()), 12),
        (Jpeg::default().encode(&image), 2),
    ] {
        for options in [Options::default(), max_side(100)] {
            show_with(&file[..file.len() - marker], &options).assert_shows(&image, marker);
        }
    }
}

#[test]
fn a_download_whose_second_half_is_still_zeros_says_so() {
    let (image, _) = samples();
    let progressive = Jpeg {
        progressive: true,
        ..Jpeg::default()
    }
    .encode(&image);
    for mut file in [
        png::plain(image.clone()),
        Jpeg::default().encode(&image),
        progressive,
    ] {
        let half = file.len() / 2;
        file[half..].fill(0);
        for options in [Options::default(), max_side(100)] {
            let shown = show_with(&file, &options);
            assert!(shown.admits_damage(), "{}", shown.text);
        }
    }
}

#[test]
fn a_signature_before_noise_is_corrupt() {
    let noise = noise(26, 26).into_raw();
    for signature in [
        png::SIGNATURE,
        b"\xff\xd8\xff\xe0",
        b"RIFF\0\x08\0\0WEBPVP8 ",
        b"II*\0",
    ] {
        let error = refusal(&[signature, &noise[..]].concat(), &Options::default());
        assert_eq!(error.kind(), "corrupt", "{signature:?}: {error}");
    }
}

#[test]
fn headers_without_pixels_are_corrupt() {
    let (image, _) = samples();
    let jpeg = Jpeg::default().encode(&image);
    let scan_header_end = jpeg::find(&jpeg, SCAN).start + 14;
    for file in [
        &png::plain(image)[..png::AFTER_HEADER + 8],
        &jpeg[..scan_header_end],
        &png::assemble((9, 9), false, b""),
    ] {
        assert_eq!(refusal(file, &Options::default()).kind(), "corrupt");
    }
}

#[test]
fn a_changed_byte_in_the_pixels_of_a_png_is_never_passed_off_as_whole() {
    let plain = png::plain(noise(100, 100));
    for at in (100..plain.len() - 100).step_by(2999) {
        let mut file = plain.clone();
        file[at] ^= 0x10;
        for options in [Options::default(), max_side(50)] {
            match try_show(&file, &options) {
                Ok(shown) => assert!(shown.admits_damage(), "byte {at}: {}", shown.text),
                Err(error) => assert_eq!(error.kind(), "corrupt"),
            }
        }
    }
}
