//! Scales rows as they arrive, so that a large source is never held whole.

use fast_image_resize::images::{TypedImage, TypedImageRef};
use fast_image_resize::pixels::{U8, U8x3, U8x4};
use fast_image_resize::{FilterType, PixelTrait, ResizeAlg, ResizeOptions, Resizer};
use shared::types::Size;

use super::{Bitmap, Layout};
use crate::geometry::Area;

/// How far the filter reaches on each side, in pixels of the smaller image.
const SUPPORT: f64 = 2.0;
/// Small enough to stay in the cache.
const BAND_BYTES: usize = 512 << 10;

/// A rectangle that may start and end inside a pixel.
#[derive(Clone, Copy)]
pub struct Window {
    pub left: f64,
    pub top: f64,
    pub width: f64,
    pub height: f64,
}

pub fn scale(
    resizer: &mut Resizer,
    layout: Layout,
    from: &[u8],
    from_width: usize,
    window: Window,
    to: &mut [u8],
    to_width: usize,
) {
    fn typed<P: PixelTrait>(
        resizer: &mut Resizer,
        from: &[u8],
        from_width: usize,
        window: Window,
        to: &mut [u8],
        to_width: usize,
    ) {
        let height = |bytes: usize, width: usize| (bytes / size_of::<P>() / width) as u32;
        let (from_height, to_height) = (height(from.len(), from_width), height(to.len(), to_width));
        let from = TypedImageRef::<P>::from_buffer(from_width as u32, from_height, from);
        let to = TypedImage::<P>::from_buffer(to_width as u32, to_height, to);
        let options = ResizeOptions::new()
            .resize_alg(ResizeAlg::Convolution(FilterType::CatmullRom))
            .use_alpha(false)
            .crop(
                window.left,
                window.top,
                window.width.min(from_width as f64 - window.left),
                window.height.min(f64::from(from_height) - window.top),
            );
        resizer
            .resize_typed(
                &from.expect("whole rows"),
                &mut to.expect("whole rows"),
                &options,
            )
            .expect("the window is inside the source");
    }
    match layout.channels() {
        1 => typed::<U8>(resizer, from, from_width, window, to, to_width),
        3 => typed::<U8x3>(resizer, from, from_width, window, to, to_width),
        _ => typed::<U8x4>(resizer, from, from_width, window, to, to_width),
    }
}

pub struct Scaler {
    source: Size,
    target: Bitmap,
    resizer: Resizer,
    /// The source rows from `first_held` on.
    held: Vec<u8>,
    first_held: usize,
    rows_done: usize,
}

impl Scaler {
    pub fn new(layout: Layout, source: Size, size: Size) -> Self {
        let data = Vec::with_capacity(size.area() as usize * layout.channels());
        Self {
            source,
            target: Bitmap { size, layout, data },
            resizer: Resizer::new(),
            held: Vec::new(),
            first_held: 0,
            rows_done: 0,
        }
    }

    pub fn push(&mut self, row: &[u8]) {
        if self.source == self.target.size {
            return self.target.data.extend_from_slice(row);
        }
        self.held.extend_from_slice(row);
        let ratio = f64::from(self.source.height) / f64::from(self.target.size.height);
        let reach = SUPPORT * ratio.max(1.0) + 1.0;
        let held_rows = self.held.len() / row.len();
        let received = self.first_held + held_rows;
        let ready = if received == self.source.height as usize {
            self.target.size.height as usize
        } else if self.held.len() >= BAND_BYTES && held_rows as f64 >= 12.0 * reach {
            ((received as f64 - reach) / ratio) as usize
        } else {
            return;
        };

        let window = Window {
            left: 0.0,
            top: self.rows_done as f64 * ratio - self.first_held as f64,
            width: self.source.width.into(),
            height: (ready - self.rows_done) as f64 * ratio,
        };
        let stride = self.target.stride();
        self.target.data.resize(ready * stride, 0);
        let to = &mut self.target.data[self.rows_done * stride..];
        scale(
            &mut self.resizer,
            self.target.layout,
            &self.held,
            self.source.width as usize,
            window,
            to,
            self.target.size.width as usize,
        );
        self.rows_done = ready;
        let still_needed = ((ready as f64 * ratio - reach) as usize).max(self.first_held);
        self.held
            .drain(..(still_needed - self.first_held) * row.len());
        self.first_held = still_needed;
    }

    pub fn finish(self) -> Bitmap {
        self.target
    }
}
