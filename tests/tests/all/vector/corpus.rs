//! Real files against Chromium and poppler. Runs when `VIEW_IMAGE_CORPUS` names a directory.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use image::imageops::{self, FilterType};
use image::{DynamicImage, Rgba, RgbaImage};
use view_image::{Options, Sandbox};
use view_image_tests::{accepted, corpus};

use crate::support::engine;

/// Renderers place and smooth glyphs differently, so pictures are compared in cells of this side.
const CELL: u32 = 16;
/// In levels. Mermaid needs the most: we centre a label that Chromium, lacking its font, does not.
const TOLERANCE: u8 = 30;

#[test]
fn every_drawing_and_page_looks_as_in_another_renderer() {
    let Some(directory) = corpus::directory() else {
        eprintln!("VIEW_IMAGE_CORPUS is not set, so there are no real files to check");
        return;
    };
    let sandbox = engine().sandbox().root(&directory).build().unwrap();
    let failures: Vec<_> = corpus::named(&directory, &["pdf", "svg", "svgz"])
        .unwrap()
        .iter()
        .filter_map(|path| Some(format!("{path:?}: {:#}", check(&sandbox, path, 1).err()?)))
        .collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

/// Checks `page` and those after it.
fn check(sandbox: &Sandbox, path: &Path, page: u32) -> Result<()> {
    let options = Options {
        page: Some(page),
        max_pictures: Some(1),
        ..Options::default()
    };
    let view = match sandbox.view_blocking(path.to_str().unwrap(), &options) {
        Err(error) if error.kind() == "needs-password" => {
            ensure!(
                poppler(path, page, (9, 9)).is_err(),
                "it opens without a password"
            );
            return Ok(());
        }
        view => view?,
    };
    accepted::assert_portable(&view.pictures[0]);
    let ours = DynamicImage::from(accepted::decode(&view.pictures[0]).1).into_rgba8();
    let (width, height) = ours.dimensions();
    let theirs = match &*view.source.format {
        "pdf" => poppler(path, page, (width, height))?,
        _ => chromium(path, (width, height))?,
    };
    let level = [("shown black", 0), ("shown grey", 128)]
        .iter()
        .find(|(words, _)| view.text.contains(words));
    let level = level.map_or(255, |(_, level)| *level);
    let mut flattened = RgbaImage::from_pixel(width, height, Rgba([level, level, level, 255]));
    imageops::overlay(&mut flattened, &theirs, 0, 0);

    let [ours, theirs] = [ours, flattened].map(|picture| {
        imageops::resize(
            &picture,
            width.div_ceil(CELL),
            height.div_ceil(CELL),
            FilterType::Triangle,
        )
    });
    let worst = ours
        .iter()
        .zip(&*theirs)
        .map(|(a, b)| a.abs_diff(*b))
        .max()
        .unwrap();
    eprintln!("{path:?}, page {page}: {worst}");
    ensure!(
        worst <= TOLERANCE,
        "a cell of page {page} differs by {worst} levels"
    );
    if page < view.source.pages {
        check(sandbox, path, page + 1)?;
    }
    Ok(())
}

fn run(command: &mut Command) -> Result<Vec<u8>> {
    let output = command
        .output()
        .expect("`make test` installs the renderers");
    ensure!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(output.stdout)
}

fn poppler(path: &Path, page: u32, (width, height): (u32, u32)) -> Result<RgbaImage> {
    let arguments = format!(
        "-cropbox -f {page} -l {page} -scale-dimension-before-rotation -scale-to-x {width} -scale-to-y {height}"
    );
    let picture = run(Command::new("pdftoppm")
        .args(arguments.split(' '))
        .arg(path))?;
    Ok(image::load_from_memory(&picture)?.into_rgba8())
}

fn chromium(path: &Path, (width, height): (u32, u32)) -> Result<RgbaImage> {
    let folder = tempfile::tempdir()?;
    fs::write(
        folder.path().join("a.svg"),
        run(Command::new("gzip").arg("-dcf").arg(path))?,
    )?;
    let page = format!("<body style='margin: 0'><img src='a.svg' width={width} height={height}>");
    fs::write(folder.path().join("a.html"), page)?;
    run(Command::new("chromium")
        .current_dir(&folder)
        // Chromium will not start its sandbox as root.
        .args((folder.path().metadata()?.uid() == 0).then_some("--no-sandbox"))
        .args([
            "--headless",
            "--hide-scrollbars",
            "--disable-background-networking",
        ])
        .args([
            "--user-data-dir=profile",
            "--default-background-color=00000000",
            "--screenshot=a.png",
        ])
        // The window's frame takes some of its height.
        .arg(format!("--window-size={width},{}", height + 200))
        .arg(folder.path().join("a.html")))?;
    Ok(image::open(folder.path().join("a.png"))?.into_rgba8())
}
