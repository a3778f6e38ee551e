use image::{ImageBuffer, ImageFormat, Luma, Rgb};
use view_image::Options;
use view_image_tests::fixtures::jpeg::Jpeg;
use view_image_tests::fixtures::{self, png, scene};

use super::{assert_says, view};

fn ramp(low: u16, high: u16) -> ImageBuffer<Luma<u16>, Vec<u16>> {
    ImageBuffer::from_fn(64, 101, |_, y| {
        Luma([low + (u32::from(high - low) * y / 100) as u16])
    })
}

#[test]
fn a_sliver_of_the_range_is_stretched_and_its_ends_are_given() {
    for (low, high) in [(300, 700), (0, 4095), (50_000, 51_000)] {
        for file in [
            png::plain(ramp(low, high)),
            fixtures::save(ramp(low, high), ImageFormat::Tiff),
        ] {
            let (view, pixels) = view(&file, &Options::default());
            assert_eq!([0, 20, 100].map(|y| pixels[0][(0, y)][0]), [0, 51, 255]);
            assert_says(&view, &format!("{low} is shown black and {high} white"));
        }
    }
}

#[test]
fn an_ordinary_16_bit_image_keeps_its_tones() {
    let (view, pixels) = view(&png::plain(ramp(257 * 40, 257 * 140)), &Options::default());
    assert_eq!([0, 100].map(|y| pixels[0][(0, y)][0]), [40, 140]);
    assert!(!view.text.contains("stretched"));
}

#[test]
fn one_flat_colour_is_reported_as_blank() {
    let deep = ImageBuffer::from_pixel(300, 200, Rgb([0x1010_u16, 0x2020, 0x3030]));
    for (file, colour) in [
        (png::plain(scene::flat(800, 600, [255; 3])), "#ffffff"),
        (png::plain(scene::flat(4000, 3000, [1, 2, 3])), "#010203"),
        (png::plain(deep), "#102030"),
        (
            Jpeg::default().encode(&scene::flat(803, 601, [255; 3])),
            "#ffffff",
        ),
        (
            Jpeg::default().encode(&scene::flat(4003, 3001, [0; 3])),
            "#000000",
        ),
    ] {
        assert_says(
            &view(&file, &Options::default()).0,
            &format!("blank: every pixel shown is {colour}"),
        );
    }
}

#[test]
fn one_speck_is_not_blank() {
    for (width, height) in [(800, 600), (4000, 3000)] {
        let mut source = scene::flat(width, height, [255; 3]);
        source[(width - 9, height - 9)] = Rgb([0; 3]);
        for file in [Jpeg::default().encode(&source), png::plain(source)] {
            let (view, _) = view(&file, &Options::default());
            assert!(!view.text.contains("blank"), "{}", view.text);
        }
    }
}
