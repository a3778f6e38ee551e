//! What an image part really holds.

use std::collections::HashMap;
use std::io::Cursor;
use std::sync::{LazyLock, Mutex};

use anyhow::{Context, Result, ensure};
use image::codecs::gif::GifDecoder;
use image::metadata::Orientation;
use image::{AnimationDecoder, DynamicImage, ImageDecoder, ImageFormat, ImageReader};

#[derive(Clone, Copy)]
pub(super) struct Facts {
    pub(super) mime: &'static str,
    pub(super) bytes: usize,
    pub(super) width: u32,
    pub(super) height: u32,
}

/// Fails unless `data` is a whole, still, upright and opaque image in standard base64.
pub(super) fn examine(data: &str) -> Result<Facts> {
    // A history is checked again at each step.
    static SEEN: LazyLock<Mutex<HashMap<String, Facts>>> = LazyLock::new(Mutex::default);
    if let Some(facts) = SEEN.lock().unwrap().get(data) {
        return Ok(*facts);
    }
    let facts = decode(data)?;
    SEEN.lock().unwrap().insert(data.to_owned(), facts);
    Ok(facts)
}

fn decode(data: &str) -> Result<Facts> {
    let file = base64_simd::STANDARD
        .decode_to_vec(data)
        .context("an image is not base64")?;
    let format = image::guess_format(&file).context("an image does not decode")?;
    let reader = ImageReader::with_format(Cursor::new(&file), format);
    let mut decoder = reader.into_decoder().context("an image does not decode")?;
    ensure!(
        decoder.orientation()? == Orientation::NoTransforms,
        "an image is not upright"
    );
    let image = DynamicImage::from_decoder(decoder).context("an image does not decode")?;
    ensure!(
        image.to_rgba8().pixels().all(|pixel| pixel[3] == 255),
        "an image is not opaque"
    );
    if format == ImageFormat::Gif {
        let frames = GifDecoder::new(Cursor::new(&file))?.into_frames().count();
        ensure!(frames == 1, "an image is animated");
    }
    Ok(Facts {
        mime: format.to_mime_type(),
        bytes: file.len(),
        width: image.width(),
        height: image.height(),
    })
}
