//! Writes a short ASCII caption onto an RGB bitmap.

use std::convert::Infallible;

use embedded_graphics::mono_font::MonoTextStyle;
use embedded_graphics::mono_font::ascii::FONT_10X20;
use embedded_graphics::pixelcolor::BinaryColor;
use embedded_graphics::prelude::{DrawTarget, Drawable, OriginDimensions, Pixel, Point, Size};
use embedded_graphics::text::{Baseline, Text};

use crate::pixels::Bitmap;

pub const HEIGHT: u32 = FONT_10X20.character_size.height + 4;
pub const CHARACTER_WIDTH: u32 = FONT_10X20.character_size.width;

/// In white, with the top left corner at `x`, `y`.
pub fn write(bitmap: &mut Bitmap, text: &str, x: u32, y: u32) {
    let style = MonoTextStyle::new(&FONT_10X20, BinaryColor::On);
    let Ok(_) = Text::with_baseline(
        text,
        Point::new(x as i32, y as i32 + 2),
        style,
        Baseline::Top,
    )
    .draw(&mut Paper(bitmap));
}

struct Paper<'a>(&'a mut Bitmap);

impl OriginDimensions for Paper<'_> {
    fn size(&self) -> Size {
        Size::new(self.0.size.width, self.0.size.height)
    }
}

impl DrawTarget for Paper<'_> {
    type Color = BinaryColor;
    type Error = Infallible;

    fn draw_iter<I: IntoIterator<Item = Pixel<BinaryColor>>>(
        &mut self,
        pixels: I,
    ) -> Result<(), Infallible> {
        let Size { width, height } = self.size();
        for Pixel(Point { x, y }, _) in pixels {
            if (x as u32) < width && (y as u32) < height {
                self.0.data[(y as usize * width as usize + x as usize) * 3..][..3].fill(u8::MAX);
            }
        }
        Ok(())
    }
}
