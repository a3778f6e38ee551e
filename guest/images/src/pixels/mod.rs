//! Makes decoded pixels small, upright, opaque, 8-bit and sRGB.

mod alpha;
mod bitmap;
pub mod channels;
mod colour;
mod content;
mod finish;
mod flatten;
mod levels;
mod orient;
mod outline;
pub mod paeth;
mod palette;
mod planes;
mod rows;
mod scale;
mod swatch;
mod tone;
pub mod ycc;

#[cfg(feature = "full")]
pub use alpha::composite;
pub use alpha::is_opaque;
#[cfg(feature = "full")]
pub use alpha::unpremultiply;
pub use bitmap::{Bitmap, Layout, whole_factor};
pub use colour::{Colour, ToSrgb};
pub use content::Content;
pub use finish::{Finish, Finished, Image};
pub use flatten::Background;
pub use levels::Range;
pub use palette::Palette;
pub use planes::{Plane, PlaneModel, Planes};
pub use rows::{Model, RowFormat, RowScaler, Sample, scale_frame};
pub use scale::Scaler;
pub use swatch::{Rgb, differ, is_uniform, main_colours};
#[cfg(feature = "full")]
pub use tone::{ToneCurve, positive};

/// The grey that stands in for pixels that a damaged file has lost.
pub const MISSING: u8 = 128;

/// What a decoder hands over.
pub enum Pixels {
    /// Already at the wanted size.
    Packed(Bitmap),
    /// From a lossy codec, and still to be scaled.
    Planar(Planes),
}

impl Pixels {
    pub fn is_opaque(&self) -> bool {
        !matches!(self, Self::Packed(bitmap) if bitmap.layout == Layout::Rgba && !is_opaque(&bitmap.data))
    }

    pub fn is_blank(&self) -> bool {
        match self {
            Self::Packed(bitmap) => is_uniform(&bitmap.data, bitmap.layout.channels()),
            Self::Planar(planes) => planes.planes.iter().all(Plane::is_uniform),
        }
    }

    pub fn into_bitmap(self) -> Bitmap {
        match self {
            Self::Packed(bitmap) => bitmap,
            Self::Planar(planes) => planes.into_bitmap(),
        }
    }
}
