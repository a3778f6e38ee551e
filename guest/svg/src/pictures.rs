//! The pictures that are embedded in a drawing.

use std::cell::Cell;
use std::sync::Arc;

use imagesize::ImageType;
use resvg::usvg::{ImageHrefResolver, ImageKind};

use crate::Drawing;
use crate::omission::{Omission, Omissions};

/// resvg decodes a picture whole, at four bytes a pixel and more.
const MAX_PIXELS: u64 = 64_000_000;
const MAX_LEVEL: u32 = 3;

pub fn resolver(level: u32, omissions: &Omissions) -> ImageHrefResolver<'_> {
    ImageHrefResolver {
        resolve_data: Box::new(move |_, data, _, _| {
            load(data, level, omissions).or_else(|| {
                omissions.add(Omission::Picture);
                None
            })
        }),
        // Links are taken out earlier, so this is a data URL that does not parse.
        resolve_string: Box::new(|_, _, _| {
            omissions.add(Omission::Picture);
            None
        }),
    }
}

/// Goes by the content, since the declared media type is often wrong.
fn load(data: Arc<Vec<u8>>, level: u32, omissions: &Omissions) -> Option<ImageKind> {
    let kind = match imagesize::image_type(&data) {
        Ok(ImageType::Png) => ImageKind::PNG,
        Ok(ImageType::Jpeg) => ImageKind::JPEG,
        Ok(ImageType::Gif) => ImageKind::GIF,
        Ok(ImageType::Webp) => ImageKind::WEBP,
        _ if level < MAX_LEVEL => {
            let drawing = Drawing::nested(&data, level + 1).ok()?;
            drawing
                .omissions
                .into_iter()
                .for_each(|omission| omissions.add(omission));
            return Some(ImageKind::SVG(drawing.tree));
        }
        _ => return None,
    };
    let size = imagesize::blob_size(&data).ok()?;
    (1..=MAX_PIXELS)
        .contains(&(size.width as u64 * size.height as u64))
        .then(|| kind(data))
}

thread_local! {
    static HAS_FAILED: Cell<bool> = const { Cell::new(false) };
}

/// Reports a picture that does not decode during `draw`, which resvg tells only to the log.
pub fn watch(draw: impl FnOnce()) -> Option<Omission> {
    if log::set_logger(&Watcher).is_ok() {
        log::set_max_level(log::LevelFilter::Warn);
    }
    draw();
    HAS_FAILED.take().then_some(Omission::Picture)
}

struct Watcher;

impl log::Log for Watcher {
    fn enabled(&self, metadata: &log::Metadata) -> bool {
        metadata.target().starts_with("resvg::image")
    }

    fn log(&self, record: &log::Record) {
        if self.enabled(record.metadata()) {
            HAS_FAILED.set(true);
        }
    }

    fn flush(&self) {}
}
