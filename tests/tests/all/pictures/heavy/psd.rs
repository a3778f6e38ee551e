//! Photoshop files.

use super::*;
use crate::pictures::refusal;

/// An uncompressed file with one plane for each of the `channels` of the four quarters.
fn psd(mode: u16, bits: u16, channels: &[[f32; 4]], resources: &[u8], layers: i16) -> Vec<u8> {
    let (width, height) = SIZE;
    let mut file = b"8BPS\0\x01\0\0\0\0\0\0".to_vec();
    file.extend((channels.len() as u16).to_be_bytes());
    file.extend([height, width].map(u32::to_be_bytes).concat());
    file.extend([bits, mode].map(u16::to_be_bytes).concat());
    file.extend([0, resources.len() as u32].map(u32::to_be_bytes).concat());
    file.extend(resources);
    file.extend([6, 2].map(u32::to_be_bytes).concat());
    file.extend([layers, 0].map(i16::to_be_bytes).concat());
    for quarters in channels {
        for at in (0..width * height).step_by(if bits == 1 { 8 } else { 1 }) {
            let value = quarters[(at / width / 66 * 2 + at % width / 80) as usize];
            match bits {
                32 => file.extend(value.to_be_bytes()),
                16 => file.extend(((value * 65535.0) as u16).to_be_bytes()),
                _ => file.push((value * 255.0).round() as u8),
            }
        }
    }
    file
}

fn planes(colours: [[u8; 3]; 4]) -> Vec<[f32; 4]> {
    let plane = |channel: usize| colours.map(|colour| f32::from(colour[channel]) / 255.0);
    (0..3).map(plane).collect()
}

#[test]
fn every_depth_and_mode_is_read() {
    for name in ["indexed.psd", "cmyk.psd"] {
        assert_quarters(&show(&fixture(name)), QUARTERS, name);
    }
    assert_quarters(
        &show(&psd(3, 16, &planes(QUARTERS), &[], 0)),
        QUARTERS,
        "16",
    );
    let greys = |values: [u8; 4]| values.map(|grey| [grey; 3]);
    let floats = psd(1, 32, &[[0.0, 0.05, 0.216, 0.5]], &[], 0);
    assert_quarters(&show(&floats), greys([0, 63, 128, 188]), "32");
    let bitmap = psd(0, 1, &[[1.0, 0.0, 0.0, 1.0]], &[], 0);
    assert_quarters(&show(&bitmap), greys([0, 255, 255, 0]), "1");
}

#[test]
fn a_fourth_channel_is_transparency_only_if_the_file_says_so() {
    let with_alpha = |colours| [planes(colours), vec![[1.0, 0.5, 1.0, 0.0]]].concat();
    let matted = show(&psd(3, 8, &with_alpha(FLATTENED), &[], -1));
    assert_quarters(&matted, FLATTENED, "transparency");
    let straight = show(&psd(3, 8, &with_alpha(QUARTERS), &[], -1));
    assert_quarters(&straight, FLATTENED, "as ImageMagick writes it");
    assert!(matted.says("transparent"), "{}", matted.text);
    assert_quarters(
        &show(&psd(3, 8, &with_alpha(QUARTERS), &[], 1)),
        QUARTERS,
        "selection",
    );
}

#[test]
fn a_file_without_a_composite_says_how_it_was_saved() {
    let version_info = b"8BIM\x04\x21\0\0\0\0\0\x06\0\0\0\x01\0\0";
    let error = refusal(
        &psd(3, 8, &[[1.0; 4]; 3], version_info, 2),
        &Options::default(),
    );
    assert!(
        error.to_string().contains("Maximize Compatibility"),
        "{error}"
    );
}
