//! Makes decoded pixels small, upright, opaque, 8-bit and sRGB.

mod alpha;
mod bitmap;
mod colour;
mod content;
mod finish;
mod flatten;
mod levels;
mod palette;
mod planes;
mod rows;
mod scale;

pub use alpha::is_opaque;
pub use bitmap::{Bitmap, Layout, interleave, whole_factor};
pub use colour::{Colour, ToSrgb};
pub use content::Content;
pub use finish::{Finish, Finished, Image};
pub use flatten::Background;
pub use levels::Levels;
pub use palette::Palette;
pub use planes::{Plane, PlaneModel, Planes};
pub use rows::{Model, RowFormat, RowScaler, Sample, scale_frame};

/// The grey that stands in for pixels that a damaged file has lost.
pub const MISSING: u8 = 128;

/// What a decoder hands over.
pub enum Pixels {
    /// Already at the wanted size.
    Packed(Bitmap),
    /// From a lossy codec, and still to be scaled.
    Planar(Planes),
}
