//! Times `prepare` on histories of screenshots, and a repeated view, with the result cache on.

use std::hint::black_box;
use std::time::Instant;

use anyhow::{Result, ensure};
use image::{Rgb, RgbImage};
use serde_json::Value;
use view_image::{Engine, Options, PrepareOptions, Tool, ToolSettings};
use view_image_tests::fixtures::{png, scene};
use view_image_tests::provider::{ANTHROPIC, Item, Role, Turn, script, write};

const LENGTHS: [usize; 3] = [25, 50, 100];

pub fn run(rounds: u32) -> Result<()> {
    println!(
        "\nprepare, for {}, on a history of PNG screenshots (ms)",
        ANTHROPIC.model
    );
    println!(
        "{:>10} {:>6} {:>6} {:>8} {:>7} {:>7} {:>8} {:>10} {:>12}",
        "size", "images", "MB", "cold", "warm", "native", "warm/MB", "warm/cold", "warm/native"
    );
    // The first size passes as it is, and the second must be scaled.
    for (width, height) in [(1440, 900), (2560, 1440)] {
        let screens: Vec<_> = (0..LENGTHS[2])
            .map(|step| screenshot(width, height, step as u32))
            .collect();
        for length in LENGTHS {
            let request = history(&screens[..length]);
            let sandbox = Engine::new()?.sandbox().build()?;
            let tool = Tool::new(&sandbox, ANTHROPIC.dialect, ToolSettings::default())?;
            let prepare = || Ok(tool.prepare_blocking(&request, &PrepareOptions::default())?);
            let cold = best_ms(1, prepare)?;
            let warm = best_ms(rounds, prepare)?;
            let native = best_ms(rounds, || {
                Ok(serde_json::to_string(&serde_json::from_str::<Value>(
                    &request,
                )?)?)
            })?;
            ensure!(
                prepare()?.report.images as usize == length,
                "images were cut"
            );
            let megabytes = request.len() as f64 / 1e6;
            println!(
                "{:>10} {length:>6} {megabytes:>6.1} {cold:>8.1} {warm:>7.1} {native:>7.1} {:>8.2} {:>10.3} {:>12.2}",
                format!("{width}x{height}"),
                warm / megabytes,
                warm / cold,
                warm / native
            );
        }
    }
    repeated_view(rounds)
}

fn repeated_view(rounds: u32) -> Result<()> {
    println!("\nA repeated view (ms)");
    println!(
        "{:>14} {:>6} {:>8} {:>8} {:>8}",
        "file", "MB", "first", "again", "reading"
    );
    let directory = tempfile::tempdir()?;
    let sandbox = Engine::new()?.sandbox().root(&directory).build()?;
    let photo =
        view_image_tests::fixtures::save(scene::photo(4000, 3000), image::ImageFormat::Jpeg);
    for (name, file) in [
        ("screenshot.png", screenshot(3840, 2160, 0)),
        ("photo.jpg", photo),
    ] {
        let path = directory.path().join(name);
        std::fs::write(&path, &file)?;
        let view = || Ok(sandbox.view_blocking(name, &Options::default())?);
        let (first, again) = (best_ms(1, view)?, best_ms(rounds, view)?);
        let reading = best_ms(rounds, || Ok(std::fs::read(&path)?))?;
        println!(
            "{name:>14} {:>6.1} {first:>8.1} {again:>8.2} {reading:>8.2}",
            file.len() as f64 / 1e6
        );
    }
    Ok(())
}

fn best_ms<T>(rounds: u32, work: impl Fn() -> Result<T>) -> Result<f64> {
    (0..rounds).try_fold(f64::INFINITY, |best, _| {
        let start = Instant::now();
        black_box(work()?);
        Ok(best.min(start.elapsed().as_secs_f64() * 1000.0))
    })
}

/// A column of text that scrolls with each step, beside a sidebar.
fn screenshot(width: u32, height: u32, step: u32) -> Vec<u8> {
    png::plain(RgbImage::from_fn(width, height, |x, y| match (x, y) {
        (0..200, _) => Rgb([30, 40, step as u8]),
        (300..800, 100..400) if scene::is_ink(x, y + 5 * step, 2) => Rgb([20; 3]),
        _ => Rgb([250; 3]),
    }))
}

fn history(screens: &[Vec<u8>]) -> String {
    let mut turns = vec![Turn {
        role: Role::User,
        items: vec![Item::Text("Book a table.".into())],
    }];
    for (step, screen) in screens.iter().enumerate() {
        let id = format!("call_{step}");
        let items = vec![
            Item::Text("Clicked.".into()),
            Item::Image(script::image("png", screen)),
        ];
        turns.push(Turn {
            role: Role::Assistant,
            items: vec![Item::Call(id.clone())],
        });
        turns.push(Turn {
            role: Role::Tool,
            items: vec![Item::Result {
                id,
                is_error: false,
                items,
            }],
        });
    }
    let messages: Vec<_> = turns
        .iter()
        .flat_map(|turn| write::messages(ANTHROPIC.dialect, turn))
        .collect();
    ANTHROPIC.request(&messages, &[]).to_string()
}
