use image::{GrayImage, ImageBuffer, Luma};
use jpeg_encoder::ColorType;
use moxcms::ColorProfile;
use view_image_tests::fixtures::jpeg::SamplingFactor;
use view_image_tests::fixtures::scene::{card, flat};
use view_image_tests::fixtures::tiff::{Order, Page, tag};

use super::*;

const SIZE: (u32, u32) = (256, 64);
const FLOAT: u16 = 3;

fn in_every_container(image: &RgbImage, icc: &[u8]) -> [(&'static str, Vec<u8>); 5] {
    let metadata = Metadata::with_icc(icc.to_vec());
    [
        ("JPEG", Jpeg::with(metadata.clone()).encode(image)),
        ("PNG", png::encode(image.clone(), &metadata)),
        (
            "RGBA PNG",
            png::encode(DynamicImage::from(image.clone()).into_rgba8(), &metadata),
        ),
        ("WebP", webp::lossless(image.clone(), &metadata)),
        ("TIFF", Page::rgb(image).icc(icc).encode()),
    ]
}

/// A profile in which red and blue have changed places.
fn swapped_profile() -> Vec<u8> {
    let mut profile = ColorProfile::new_srgb();
    std::mem::swap(&mut profile.red_colorant, &mut profile.blue_colorant);
    profile.cicp = None;
    profile.encode().unwrap()
}

fn swapped(mut image: RgbImage) -> RgbImage {
    image.pixels_mut().for_each(|pixel| pixel.0.swap(0, 2));
    image
}

/// Each sample of a picture that runs from 0 on the left to 1 on the right.
fn ramp<const N: usize>(channels: usize, sample: impl Fn(f32) -> [u8; N]) -> Vec<u8> {
    let row = (0..SIZE.0).flat_map(|x| sample(x as f32 / 255.0).repeat(channels));
    row.collect::<Vec<_>>().repeat(SIZE.1 as usize)
}

#[track_caller]
fn assert_full_ramp(file: &[u8], case: impl Debug) {
    let shown = show(file);
    for x in 0..=255 {
        assert_near(
            shown.pixels.get_pixel(x.into(), 32).0,
            [x; 3],
            2,
            (&case, &shown.text),
        );
    }
}

fn sixteen_bits(share: f32) -> u16 {
    (share * 65_535.0).round() as u16
}

#[test]
fn wide_gamut_colours_become_their_srgb_values_in_every_container() {
    // From the standards' primaries and transfer curves.
    for (profile, expected) in [
        (ColorProfile::new_display_p3(), [215, 93, 46]),
        (ColorProfile::new_adobe_rgb(), [227, 100, 54]),
        (ColorProfile::new_srgb(), [200, 100, 60]),
    ] {
        let image = flat(200, 100, [200, 100, 60]);
        for (container, file) in in_every_container(&image, &profile.encode().unwrap()) {
            for options in [Options::default(), max_side(64)] {
                assert_near(
                    show_with(&file, &options).at(0.5, 0.5),
                    expected,
                    3,
                    container,
                );
            }
        }
    }
}

#[test]
fn a_profile_applies_to_lossy_webp() {
    let file = webp::lossy_card(None, &Metadata::with_icc(swapped_profile()));
    let expected = swapped(card(webp::LOSSY_SIZE.0, webp::LOSSY_SIZE.1));
    show(&file).assert_shows(&expected, "whole");
    show_with(&file, &max_side(120)).assert_shows(&expected, "scaled");
}

#[test]
fn a_profile_applies_when_it_spans_several_jpeg_segments() {
    let mut icc = swapped_profile();
    icc.resize(150_000, 0);
    icc[..4].copy_from_slice(&150_000_u32.to_be_bytes());
    let file = Jpeg::with(Metadata::with_icc(icc)).encode(&card(200, 100));
    show(&file).assert_shows(&swapped(card(200, 100)), "three segments");
}

#[test]
fn a_profile_applies_to_a_palette() {
    let mut info = ::png::Info::with_size(64, 64);
    info.color_type = ::png::ColorType::Indexed;
    info.palette = Some(vec![200, 100, 60].into());
    info.icc_profile = Some(swapped_profile().into());
    assert_near(
        show(&png::from_info(info, &[0; 64 * 64])).at(0.5, 0.5),
        [60, 100, 200],
        2,
        "PNG",
    );
}

#[test]
fn a_linear_grey_profile_lightens_the_middle_grey() {
    let icc = ColorProfile::new_gray_with_gamma(1.0).encode().unwrap();
    let (grey, metadata) = (
        GrayImage::from_pixel(64, 64, Luma([128])),
        Metadata::with_icc(icc.clone()),
    );
    for (container, file) in [
        ("PNG", png::encode(grey.clone(), &metadata)),
        (
            "JPEG",
            Jpeg::with(metadata).encode_samples(&grey, (64, 64), ColorType::Luma),
        ),
        ("TIFF", Page::new((64, 64), 1, 8, &grey).icc(&icc).encode()),
    ] {
        assert_near(show(&file).at(0.5, 0.5), [188; 3], 2, container);
    }
}

#[test]
fn a_profile_that_cannot_apply_costs_only_itself() {
    let image = card(200, 100);
    let grey = ColorProfile::new_gray_with_gamma(1.0).encode().unwrap();
    for icc in [
        b"not a profile".to_vec(),
        swapped_profile()[..200].to_vec(),
        grey,
    ] {
        for (container, file) in in_every_container(&image, &icc) {
            show(&file).assert_shows(&image, (container, icc.len()));
        }
    }
}

#[test]
fn a_sixteen_bit_ramp_is_a_full_eight_bit_ramp() {
    let grey = ImageBuffer::from_fn(SIZE.0, SIZE.1, |x, _| Luma([x as u16 * 257]));
    let grey = DynamicImage::from(grey);
    assert_full_ramp(&png::plain(grey.to_luma_alpha16()), "grey and alpha PNG");
    assert_full_ramp(&png::plain(grey.to_rgb16()), "RGB PNG");
    assert_full_ramp(&png::plain(grey.to_rgba16()), "RGBA PNG");
    assert_full_ramp(&png::plain(grey), "grey PNG");
    // Unequal bytes, so that the wrong order shows.
    let level = |share| sixteen_bits(share) & 0xff00 | 0x80;
    for channels in [1, 3] {
        let page = |samples: Vec<u8>| [Page::new(SIZE, channels as u16, 16, &samples)];
        let little = page(ramp(channels, |share| level(share).to_le_bytes()));
        let big = page(ramp(channels, |share| level(share).to_be_bytes()));
        assert_full_ramp(
            &tiff::encode(&little, Order::Little),
            ("little-endian TIFF", channels),
        );
        assert_full_ramp(
            &tiff::encode(&big, Order::Big),
            ("big-endian TIFF", channels),
        );
    }
}

#[test]
fn a_pnm_is_scaled_by_its_own_maximum() {
    for maximum in [1023, 4095, 65_535] {
        let samples = ramp(1, |share| {
            ((share * maximum as f32).round() as u16).to_be_bytes()
        });
        let header = format!("P5\n# a comment\n256 64\n{maximum}\n");
        assert_full_ramp(&[header.as_bytes(), &samples].concat(), maximum);
    }
}

#[test]
fn float_samples_are_scaled_and_never_clipped() {
    for (black, white) in [(0.0, 1.0), (0.0, 255.0), (0.0, 8000.0), (-1.0, 1.0)] {
        for channels in [1, 3] {
            let samples = ramp(channels, |share| {
                (black + share * (white - black)).to_le_bytes()
            });
            let page = Page::new(SIZE, channels as u16, 32, &samples);
            let shown = show(
                &page
                    .set(tag::SAMPLE_FORMAT, &vec![FLOAT; channels])
                    .encode(),
            );
            let levels: Vec<u8> = (0..=8)
                .map(|step| shown.at(f64::from(step) / 8.0, 0.5)[1])
                .collect();
            let case = (black, white, channels, &levels);
            assert!(levels.is_sorted_by(|a, b| a < b), "{case:?}");
            assert!(levels[0] <= 2 && levels[8] >= 253, "{case:?}");
        }
    }
}

#[test]
fn a_few_samples_that_are_not_numbers_do_not_spoil_the_rest() {
    let mut samples = ramp(1, f32::to_le_bytes);
    let odd = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY]
        .map(f32::to_le_bytes)
        .concat();
    samples[..odd.len()].copy_from_slice(&odd);
    let page = Page::new(SIZE, 1, 32, &samples).set(tag::SAMPLE_FORMAT, &[FLOAT]);
    assert_full_ramp(&page.encode(), "NaN and infinities");
}

#[test]
fn a_tiff_in_which_zero_is_white_is_not_a_negative() {
    let eight = Page::new(
        SIZE,
        1,
        8,
        &ramp(1, |share| [255 - (share * 255.0).round() as u8]),
    );
    let sixteen = Page::new(
        SIZE,
        1,
        16,
        &ramp(1, |share| sixteen_bits(1.0 - share).to_le_bytes()),
    );
    assert_full_ramp(&eight.set(tag::PHOTOMETRIC, &[0]).encode(), 8);
    assert_full_ramp(&sixteen.set(tag::PHOTOMETRIC, &[0]).encode(), 16);
}

#[test]
fn inks_keep_their_colours_in_cmyk_and_ycck() {
    const SEPARATED: u16 = 5;
    // Wide enough for both the plain formula and a press's duller inks.
    const LEVELS: u8 = 60;
    for (inks, expected) in [
        ([0, 255, 255, 0], [255, 0, 0]),
        ([0, 0, 255, 0], [255, 255, 0]),
        ([0, 0, 0, 0], [255, 255, 255]),
        ([0, 0, 0, 255], [0, 0, 0]),
        ([0, 0, 0, 128], [127, 127, 127]),
    ] {
        let (size, samples) = ((203, 117), inks.repeat(203 * 117));
        let full = Jpeg {
            sampling: SamplingFactor::F_1_1,
            ..Jpeg::default()
        };
        let progressive = Jpeg {
            progressive: true,
            ..Jpeg::default()
        };
        for (kind, file) in [
            ("CMYK", full.encode_samples(&samples, size, ColorType::Cmyk)),
            (
                "subsampled CMYK",
                Jpeg::default().encode_samples(&samples, size, ColorType::Cmyk),
            ),
            (
                "YCCK",
                full.encode_samples(&samples, size, ColorType::CmykAsYcck),
            ),
            (
                "subsampled YCCK",
                progressive.encode_samples(&samples, size, ColorType::CmykAsYcck),
            ),
            (
                "TIFF",
                Page::new(size, 4, 8, &samples)
                    .set(tag::PHOTOMETRIC, &[SEPARATED])
                    .encode(),
            ),
        ] {
            for options in [Options::default(), max_side(64)] {
                assert_near(
                    show_with(&file, &options).at(0.5, 0.5),
                    expected,
                    LEVELS,
                    (kind, inks),
                );
            }
        }
    }
}

#[test]
fn flat_colours_survive_every_format_and_scale_to_the_last_pixel() {
    for colour in [[255, 255, 255], [0, 0, 0], [250, 10, 10], [18, 52, 86]] {
        for (format, file) in in_every_format(&flat(403, 301, colour)) {
            for side in [403, 390, 200, 49] {
                for pixel in show_with(&file, &max_side(side)).pixels.pixels() {
                    assert_near(pixel.0, colour, 2, (format, side));
                }
            }
        }
    }
}
