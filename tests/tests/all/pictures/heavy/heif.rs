//! HEIC and AVIF.

use super::*;

#[test]
fn each_depth_sampling_matrix_and_range_gives_the_same_colours() {
    for name in ["limited-709.heic", "deep.avif", "lossless.avif"] {
        assert_quarters(&show(&fixture(name)), QUARTERS, name);
    }
    let greys = QUARTERS.map(|[_, green, _]| [green; 3]);
    assert_quarters(&show(&fixture("grey.heic")), greys, "grey");
}

#[test]
fn crops_rotations_and_mirrorings_are_applied_once() {
    let turned = [2, 5, 6, 7, 8].map(|tag| format!("turned-{tag}.heic"));
    for name in turned.iter().map(String::as_str).chain(["cropped.avif"]) {
        assert_quarters(&show(&fixture(name)), QUARTERS, name);
        let corner = show_with(&fixture(name), &region(91, 3, 60, 50));
        assert_near(corner.at(0.5, 0.5), GREEN, 6, name);
    }
}

#[test]
fn images_are_pages_and_thumbnails_are_not() {
    let last = show_with(&fixture("three.heic"), &page(3));
    assert_eq!(last.source.pages, 3);
    assert_quarters(&last, [GREEN, RED, YELLOW, BLUE], "page 3");
}

#[test]
fn a_lost_tile_is_grey_and_a_region_without_it_is_sound() {
    let file = fixture("grid.heic");
    let cut = &file[..file.len() - 10];
    let shown = show(cut);
    assert!(shown.admits_damage(), "{}", shown.text);
    assert_near(shown.at(1.0, 1.0), [128; 3], 40, "the last tile");
    assert!(!show_with(cut, &region(0, 0, 100, 100)).admits_damage());
}

#[test]
fn a_trailer_that_is_no_box_is_ignored() {
    for trailer in [&b"\n"[..], b"a phone's own data follows the last box"] {
        let file = [&fixture("grid.heic"), trailer].concat();
        assert_quarters(&show(&file), QUARTERS, "trailer");
    }
}

#[test]
fn damage_inside_an_av1_frame_is_never_called_a_crash() {
    let file = fixture("plain.avif");
    let start = file.windows(4).position(|kind| kind == b"mdat").unwrap() + 4;
    let mut refusals = 0;
    for at in start..file.len() {
        let mut damaged = file.clone();
        damaged[at] ^= 0x55;
        if let Err(error) = try_show(&damaged, &Options::default()) {
            assert_eq!(error.kind(), "corrupt", "byte {at}: {error:?}");
            refusals += 1;
        }
    }
    assert!(refusals > 10, "{refusals}");
}
