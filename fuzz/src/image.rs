//! The decoders.

use images::{Component, Guest, Image};
use shared::types::{Error, Limits, Options, Purpose, Region, View};

use crate::assert_one_line;

/// A larger image costs time and reaches no other code.
const LIMITS: Limits = Limits {
    file_bytes: None,
    pixels: Some(1 << 16),
    memory_bytes: Some(256 << 20),
};

/// Renders `image`, within small limits.
pub fn render(image: Image, options: Options) -> Result<View, Error> {
    let options = Options {
        limits: Some(LIMITS),
        ..options
    };
    let view = Component::render(None, image, Some(options))
        .inspect_err(|error| assert_one_line(&error.message))?;
    assert_one_line(&view.text);
    for picture in &view.pictures {
        let Region {
            x,
            y,
            width,
            height,
        } = picture.region;
        assert!(width > 0 && height > 0, "{}", view.text);
        // Each page of a range has its own size.
        if picture.page == view.pictures[0].page {
            let source = &view.source;
            assert!(x + width <= source.width && y + height <= source.height);
        }
        assert_eq!(picture.data.is_empty(), view.unchanged);
    }
    Ok(view)
}

/// The options with which the guard asks.
pub fn guarded() -> Options {
    Options {
        purpose: Some(Purpose::Guard),
        ..Options::default()
    }
}

/// Takes `file` down each path of its decoder: whole, reduced, and a window of each page.
pub fn render_every_way(file: &[u8]) {
    let render = |options| render(Image::Bytes(file.to_vec()), options);
    let Ok(View { source, .. }) = render(guarded()) else {
        return;
    };
    let reduced = Options {
        max_side: Some(source.width.max(source.height) >> (1 + file.len() % 3) | 1),
        ..Options::default()
    };
    let window = Options {
        region: Some(Region {
            x: source.width / 3,
            y: source.height / 3,
            width: source.width / 2 + 1,
            height: source.height / 2 + 1,
        }),
        max_side: Some(64),
        last_page: Some(3),
        ..Options::default()
    };
    for options in [reduced, window] {
        // A refusal is as good as a picture.
        let _ = render(options);
    }
}
