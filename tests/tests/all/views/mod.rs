//! Views that show more than one fitted picture would: zooms, slices, frames and stretched data.

mod data;
mod frames;
mod guard;
mod slices;
mod zoom;

use image::RgbImage;
use view_image::{Options, Region, View};
use view_image_tests::accepted;

use crate::support::engine;

/// The view, and the pixels of each of its pictures.
#[track_caller]
pub fn view(file: &[u8], options: &Options) -> (View, Vec<RgbImage>) {
    let sandbox = engine().sandbox().build().unwrap();
    let view = sandbox
        .view_bytes_blocking(Some("a.png"), file, options)
        .unwrap();
    if options.profile.is_none() {
        view.pictures.iter().for_each(accepted::assert_portable);
    }
    let pixels = view
        .pictures
        .iter()
        .map(|picture| accepted::decode(picture).1)
        .collect();
    (view, pixels)
}

pub fn region(x: u32, y: u32, width: u32, height: u32) -> Options {
    Options {
        region: Some(Region {
            x,
            y,
            width,
            height,
        }),
        ..Options::default()
    }
}

#[track_caller]
pub fn assert_says(view: &View, words: &str) {
    assert!(
        view.text.contains(words),
        "{words:?} is not in: {}",
        view.text
    );
}

/// The arguments of the call that the text names for what was left out.
fn call_for_the_rest(view: &View) -> Option<serde_json::Value> {
    let (_, call) = view.text.split_once("To see the rest, view ")?;
    serde_json::Deserializer::from_str(call)
        .into_iter()
        .next()?
        .ok()
}
