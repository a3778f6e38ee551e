//! Real files against independent decoders. Runs when `VIEW_IMAGE_CORPUS` names a directory.
//!
//! Leaves a contact sheet of the pictures in `target/tmp/corpus.png`.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use image::codecs::gif::GifDecoder;
use image::{AnimationDecoder, DynamicImage, ImageFormat, Rgb, RgbImage, imageops};
use tempfile::NamedTempFile;
use view_image::{Options, Picture, Region, Sandbox, View};
use view_image_tests::reference::{Candidate, Reference, Verdict};
use view_image_tests::{accepted, corpus};

use crate::support::engine;

#[test]
fn every_file_gives_the_right_picture_or_the_right_error() {
    let Some(directory) = corpus::directory() else {
        eprintln!("VIEW_IMAGE_CORPUS is not set, so there are no real files to check");
        return;
    };
    let files = corpus::images(&directory).unwrap();
    assert!(!files.is_empty(), "there are no images in {directory:?}");
    let mut checker = Checker {
        sandbox: engine().sandbox().root(&directory).build().unwrap(),
        reference: Reference::start().unwrap(),
        thumbnails: Vec::new(),
    };
    let mut failures = Vec::new();
    for path in &files {
        if let Err(failure) = checker.check_file(path) {
            failures.push(format!(
                "{}: {failure:#}",
                path.strip_prefix(&directory).unwrap().display()
            ));
        }
    }
    contact_sheet(&checker.thumbnails)
        .save(Path::new(env!("CARGO_TARGET_TMPDIR")).join("corpus.png"))
        .unwrap();
    assert!(
        failures.is_empty(),
        "{} of {} files:\n{}",
        failures.len(),
        files.len(),
        failures.join("\n")
    );
}

const THUMBNAIL_SIDE: u32 = 116;
const LOSSLESS: &str = r#"{"formats": ["png"], "max_bytes": 100000000}"#;

struct Checker {
    sandbox: Sandbox,
    reference: Reference,
    thumbnails: Vec<RgbImage>,
}

impl Checker {
    fn check_file(&mut self, path: &Path) -> Result<()> {
        let first = Options {
            page: Some(1),
            ..Options::default()
        };
        let view = self.sandbox.view_blocking(path.to_str().unwrap(), &first);
        let view = match view {
            Ok(view) => view,
            Err(error) => {
                ensure!(
                    self.reference.judge(path, 1, &[]).is_err(),
                    "it was refused: {error}"
                );
                ensure!(
                    matches!(error.kind(), "corrupt" | "not-an-image"),
                    "{error}"
                );
                return Ok(());
            }
        };
        accepted::assert_portable(&view.pictures[0]);
        let canvas = DynamicImage::from(accepted::decode(&view.pictures[0]).1);
        self.thumbnails
            .push(canvas.thumbnail(THUMBNAIL_SIDE, THUMBNAIL_SIDE).into_rgb8());
        let last = view.source.pages;
        self.check_page(path, 1, view)?;
        for page in (2..=last).filter(|&page| page <= 5 || page == last) {
            let options = Options {
                page: Some(page),
                ..Options::default()
            };
            let view = self
                .sandbox
                .view_blocking(path.to_str().unwrap(), &options)?;
            self.check_page(path, page, view)?;
        }
        Ok(())
    }

    /// PNG-only pictures show the decoder's errors without the encoder's, and reduced ones take
    /// a small file through the scaler too.
    fn check_page(&mut self, path: &Path, page: u32, view: View) -> Result<()> {
        ensure!(
            !view.text.contains("damaged"),
            "it seems whole, yet: {}",
            view.text
        );
        let View {
            text,
            source,
            mut pictures,
            ..
        } = view;
        let is_large = source.width.min(source.height) >= 100;
        let variants = [
            (Some(LOSSLESS), None),
            (Some(LOSSLESS), Some(37)),
            (None, Some(37)),
        ];
        for (profile, scale_percent) in variants {
            if is_large || scale_percent.is_none() {
                let profile = profile.map(str::to_owned);
                let options = Options {
                    page: Some(page),
                    profile,
                    scale_percent,
                    max_pictures: Some(1),
                    ..Options::default()
                };
                pictures.extend(
                    self.sandbox
                        .view_blocking(path.to_str().unwrap(), &options)?
                        .pictures,
                );
            }
        }
        let candidates: Vec<_> = pictures
            .iter()
            .map(|picture| Candidate {
                data: &picture.data,
                place: Some(place(picture)),
                is_stretched: text.contains("stretched"),
                is_upright: true,
            })
            .collect();
        let verdict = if source.format == "gif" && page > 1 {
            let frame = gif_frame(path, page)?;
            Verdict {
                pages: source.pages,
                ..self.reference.judge(frame.path(), 1, &candidates)?
            }
        } else {
            self.reference
                .judge(path, page, &candidates)
                .context("we show what the reference refuses")?
        };
        ensure!(
            (source.width, source.height, source.pages)
                == (verdict.width, verdict.height, verdict.pages),
            "{source:?} should be {verdict:?}"
        );
        for (picture, score) in pictures.iter().zip(verdict.scores) {
            accepted::decode(picture);
            let is_reduced = picture.content.width < picture.region.width;
            let (least_psnr, worst_block) = match (&*picture.mime, &*source.format) {
                ("image/jpeg", _) => (26.0, 30.0),
                // Inks that are scaled before they are converted mix differently at an edge.
                _ if is_reduced && verdict.has_inks => (26.0, 30.0),
                // The filter may differ.
                _ if is_reduced => (30.0, 8.0),
                // Decoders may interpolate subsampled chroma as they like.
                (_, "jpeg" | "webp" | "heic" | "avif") => (32.0, 8.5),
                // Rounding and colour management may differ.
                _ => (48.0, 5.0),
            };
            ensure!(
                score.psnr >= least_psnr && score.worst_block <= worst_block,
                "page {page} as {} at {:?}: {score:.1?}",
                picture.mime,
                picture.content
            );
        }
        Ok(())
    }
}

fn place(picture: &Picture) -> ([u32; 4], [u32; 2]) {
    let (
        Region {
            x,
            y,
            width,
            height,
        },
        content,
    ) = (picture.region, picture.content);
    (
        [x, y, x + width, y + height],
        [content.width, content.height],
    )
}

/// Pillow disposes of a frame to the background colour. Browsers clear it, as the `image` crate does.
fn gif_frame(path: &Path, page: u32) -> Result<NamedTempFile> {
    let mut frames = GifDecoder::new(BufReader::new(File::open(path)?))?.into_frames();
    let frame = frames
        .nth(page as usize - 1)
        .context("the frame is missing")??;
    let file = NamedTempFile::new()?;
    frame.buffer().save_with_format(&file, ImageFormat::Png)?;
    Ok(file)
}

fn contact_sheet(thumbnails: &[RgbImage]) -> RgbImage {
    const COLUMNS: u32 = 16;
    const PITCH: u32 = THUMBNAIL_SIDE + 4;
    let rows = (thumbnails.len() as u32).div_ceil(COLUMNS).max(1);
    let mut sheet = RgbImage::from_pixel(COLUMNS * PITCH, rows * PITCH, Rgb([40, 70, 90]));
    for (index, thumbnail) in (0..).zip(thumbnails) {
        let (x, y) = (index % COLUMNS * PITCH + 2, index / COLUMNS * PITCH + 2);
        imageops::replace(&mut sheet, thumbnail, x.into(), y.into());
    }
    sheet
}
