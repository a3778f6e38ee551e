//! Drawings are compared with plainer ones that must look the same.

mod labels;
mod reading;
mod styles;

use shared::types::Region;
use svg::Drawing;

fn document(content: &str) -> String {
    format!(r#"<svg xmlns="http://www.w3.org/2000/svg" width="600" height="200">{content}</svg>"#)
}

fn open(content: &str) -> Drawing {
    Drawing::open(document(content).as_bytes()).unwrap()
}

/// At 600x200, whatever the source resolution.
fn pixels(drawing: &Drawing) -> Vec<u8> {
    let whole = Region {
        x: 0,
        y: 0,
        width: drawing.size.width,
        height: drawing.size.height,
    };
    drawing
        .draw(
            whole,
            shared::types::Size {
                width: 600,
                height: 200,
            },
        )
        .unwrap()
        .0
}

/// The left, top, right and bottom of what `content` draws.
#[track_caller]
fn ink(content: &str) -> [usize; 4] {
    let pixels = pixels(&open(content));
    let inked = pixels
        .chunks(4)
        .enumerate()
        .filter(|(_, pixel)| pixel[3] > 64);
    inked
        .map(|(at, _)| [at % 600, at / 600, at % 600 + 1, at / 600 + 1])
        .reduce(|a, b| {
            [
                a[0].min(b[0]),
                a[1].min(b[1]),
                a[2].max(b[2]),
                a[3].max(b[3]),
            ]
        })
        .expect("something is drawn")
}

#[track_caller]
fn assert_same(content: &str, plain: &str) {
    ink(plain);
    assert!(pixels(&open(content)) == pixels(&open(plain)), "{content}");
}

#[track_caller]
fn assert_near(content: &str, plain: &str) {
    let (actual, expected) = (ink(content), ink(plain));
    let is_near = actual.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= 2);
    assert!(is_near, "{actual:?} should be {expected:?}: {content}");
}
