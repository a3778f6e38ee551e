//! `prepare` on histories of screenshots, with the result cache on.

use anyhow::{Result, ensure};
use image::{Rgb, RgbImage};
use serde_json::Value;
use view_image::{Engine, PrepareOptions, Tool, ToolSettings};
use view_image_tests::fixtures::{png, scene};
use view_image_tests::provider::{ANTHROPIC, Item, Role, Turn, script, write};

use crate::table::{Table, figures};
use crate::timing::{best_ms, once};
use crate::{Arguments, scaling};

/// The first size passes as it is, and the second must be scaled.
pub const SIZES: [(u32, u32); 2] = [(1440, 900), (2560, 1440)];

pub fn run(arguments: &Arguments) -> Result<()> {
    let mut table = Table::new([
        "Screenshots",
        "Request, MB",
        "Cold",
        "With the cache",
        "Parse and print",
    ]);
    let mut growth = scaling::table();
    for size @ (width, height) in SIZES {
        let screens = screenshots(size, 100);
        let mut times = Vec::new();
        for length in [10, 100] {
            let request = with_images(&screens[..length]);
            let (cold, warm) = cold_and_warm(&request, length, arguments.rounds)?;
            let native = best_ms(arguments.rounds, || {
                Ok(serde_json::from_str::<Value>(&request)?.to_string())
            })?;
            let label = format!("{length} of {width}x{height}");
            table.row(figures(
                label,
                [request.len() as f64 / 1e6, cold, warm, native],
            ));
            times.push([cold, warm]);
        }
        for (index, state) in ["cold", "with the cache"].into_iter().enumerate() {
            let what = format!("10 to 100 of {width}x{height}, {state}");
            growth.row(scaling::row(what, times[0][index], times[1][index]));
        }
    }
    table.print(&format!(
        "For {}, beside `serde_json`, in ms.",
        ANTHROPIC.model
    ));
    growth.print("Ten times the history.");
    Ok(())
}

/// Each cold run has an empty cache, in an engine that has loaded its components.
fn cold_and_warm(request: &str, images: usize, rounds: u32) -> Result<(f64, f64)> {
    let (mut cold, mut warm) = (f64::INFINITY, f64::INFINITY);
    for _ in 0..rounds.min(3) {
        let sandbox = Engine::new()?.sandbox().build()?;
        let tool = Tool::new(&sandbox, ANTHROPIC.dialect, ToolSettings::default())?;
        let prepare = || Ok(tool.prepare_blocking(request, &PrepareOptions::default())?);
        let (ms, prepared) = once(prepare)?;
        ensure!(prepared.report.images as usize == images, "images were cut");
        cold = cold.min(ms);
        warm = warm.min(best_ms(rounds, prepare)?);
    }
    Ok((cold, warm))
}

/// PNGs of a column of text that scrolls with each step, beside a sidebar.
pub fn screenshots((width, height): (u32, u32), count: u32) -> Vec<Vec<u8>> {
    let screenshot = |step: u32| {
        png::plain(RgbImage::from_fn(width, height, |x, y| match (x, y) {
            (0..200, _) => Rgb([30, 40, step as u8]),
            (300..800, 100..400) if scene::is_ink(x, y + 5 * step, 2) => Rgb([20; 3]),
            _ => Rgb([250; 3]),
        }))
    };
    (0..count).map(screenshot).collect()
}

/// A request in which a tool returned each PNG as an image.
pub fn with_images(screens: &[Vec<u8>]) -> String {
    request(screens.iter().map(|screen| {
        vec![
            Item::Text("Clicked.".into()),
            Item::Image(script::image("png", screen)),
        ]
    }))
}

/// A request in which a tool returned each PNG as a data URL in its text.
pub fn with_data_urls(screens: &[Vec<u8>]) -> String {
    request(screens.iter().map(|screen| {
        let data = script::image("png", screen).data;
        vec![Item::Text(format!("Clicked: data:image/png;base64,{data}"))]
    }))
}

fn request(results: impl Iterator<Item = Vec<Item>>) -> String {
    let mut turns = vec![Turn {
        role: Role::User,
        items: vec![Item::Text("Book a table.".into())],
    }];
    for (step, items) in results.enumerate() {
        let id = format!("call_{step}");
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
