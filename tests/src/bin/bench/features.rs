//! Each feature through each interface.

use std::fs;

use anyhow::{Context, Result, ensure};
use view_image::Region;
use view_image_tests::provider::{self, ANTHROPIC};

use crate::interfaces::Interface;
use crate::table::{Table, figures, number};
use crate::timing::best;
use crate::{Arguments, history, inputs};

const ZOOM: Option<Region> = Some(Region {
    x: 1500,
    y: 1000,
    width: 800,
    height: 600,
});
const SCREENSHOTS: usize = 20;

pub fn run(arguments: &Arguments) -> Result<()> {
    let mut interfaces = Interface::all()?;
    // One more, since the first may compile something.
    let rounds = arguments.rounds + 1;
    views(&mut interfaces, rounds)?.print(
        "In ms, with the pictures and their kB in brackets. The command is a whole process. MCP \
         keeps a result under 1 MB. HTTP is the handler in wasmtime, without a socket.",
    );
    requests(&interfaces, rounds)?.print(&format!(
        "Requests with {SCREENSHOTS} screenshots, without the result cache, in ms. MCP has no requests."
    ));
    Ok(())
}

fn table() -> Table {
    Table::new(["What"].into_iter().chain(Interface::NAMES))
}

fn views(interfaces: &mut [Interface], rounds: u32) -> Result<Table> {
    let mut table = table();
    for (what, name, region) in [
        ("A 64 px icon", inputs::ICON, None),
        ("A 12 MP photo", inputs::PHOTO, None),
        ("A 4K screenshot", inputs::SCREEN_4K, None),
        ("Zoom into the photo", inputs::PHOTO, ZOOM),
        ("Zoom into the screenshot", inputs::SCREEN_4K, ZOOM),
        ("Slices of a 1280x8000 page", inputs::TALL_PAGE, None),
        (
            "A contact sheet of 200 frames",
            "recording-800x600-200.gif",
            None,
        ),
    ] {
        inputs::drawn(name)?;
        let mut cells = vec![what.to_owned()];
        for (interface, label) in interfaces.iter_mut().zip(Interface::NAMES) {
            let (ms, pictures) = best(rounds, || interface.view(name, region))
                .with_context(|| format!("{what}, by {label}"))?;
            ensure!(!pictures.is_empty(), "{what}, by {label}: no picture");
            let kilobytes = (pictures.concat().len() * 3 / 4).div_ceil(1000);
            cells.push(format!("{} ({}, {kilobytes})", number(ms), pictures.len()));
        }
        table.row(cells);
    }
    Ok(table)
}

fn requests(interfaces: &[Interface], rounds: u32) -> Result<Table> {
    let mut table = table();
    let [fitting, large] =
        history::SIZES.map(|size| history::screenshots(size, SCREENSHOTS as u32));
    let file = tempfile::NamedTempFile::new()?;
    for (what, request) in [
        ("`prepare`, keeping them", history::with_images(&fitting)),
        ("`prepare`, scaling them", history::with_images(&large)),
        (
            "Lifting them from tools' text",
            history::with_data_urls(&fitting),
        ),
    ] {
        fs::write(&file, request)?;
        let mut times = Vec::new();
        for (interface, label) in interfaces.iter().zip(Interface::NAMES) {
            let (ms, body) = best(rounds, || interface.prepare(file.path()))
                .with_context(|| format!("{what}, by {label}"))?;
            times.push(if body.is_some() { ms } else { f64::NAN });
            if let Some(body) = body {
                let turns = provider::turns(ANTHROPIC.dialect, &serde_json::from_slice(&body)?)?;
                let images = provider::images(&turns).len();
                ensure!(images == SCREENSHOTS, "{what}, by {label}: {images} images");
            }
        }
        table.row(figures(what, times));
    }
    Ok(table)
}
