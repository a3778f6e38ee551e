//! What a picture's viewer could not tell by looking.

use std::fmt;

use shared::types::{Region, Size};

use crate::describe::{dimensions, region};
use crate::pixels::{Background, Rgb};

#[derive(Clone, Debug, PartialEq)]
pub enum Note {
    /// Only this share of the rows decoded.
    MissingRows {
        decoded: u32,
        total: u32,
    },
    /// The data is damaged in a way that does not come down to missing rows.
    Damaged,
    /// Frames or pages after the counted ones do not decode.
    DamagedTail,
    Flattened(Background),
    FullyTransparent,
    /// Sample values were mapped from this range onto black to white.
    Levels {
        black: f32,
        white: f32,
    },
    UnusableColourProfile,
    ToneMapped,
    /// In stops.
    #[cfg(feature = "full")]
    Exposure(i32),
    #[cfg(feature = "full")]
    Layer(String),
    /// Of a raw file, with the size of its sensor data.
    #[cfg(feature = "full")]
    Preview(Option<Size>),
    /// With the number of its frames.
    #[cfg(feature = "full")]
    CoverOfSequence(usize),
    IconSizes(usize),
    ExtraChannels {
        shown: usize,
        total: usize,
    },
    Clamped(Region, Size),
    Blank(Rgb),
    /// Each with its share in percent.
    MainColours(Vec<(Rgb, u32)>),
    /// The resolution at which a page's source pixels are counted.
    #[cfg(feature = "full")]
    Dpi(f32),
    /// Source pixels for each of a drawing's own.
    #[cfg(feature = "full")]
    Rescaled(f32),
    /// A sentence that names what could not be drawn.
    #[cfg(feature = "full")]
    Omitted(String),
    SameFrames,
    Shrunk,
    /// Even the smallest picture costs more than this budget.
    OverTokens(u32),
    CannotSee,
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::MissingRows { decoded, total } => write!(
                f,
                "The file is truncated or damaged: only {}% of it decodes, and the rest is grey.",
                (u64::from(*decoded) * 100 / u64::from(*total)).max(1)
            ),
            Self::Damaged => f.write_str(
                "The file is truncated or damaged: parts may be missing, blurred or discoloured.",
            ),
            Self::DamagedTail => {
                f.write_str("The file is truncated or damaged: more may have followed.")
            }
            Self::Flattened(background) => write!(f, "Transparent areas are shown {background}."),
            Self::FullyTransparent => f.write_str("It is blank: every pixel is transparent."),
            Self::Levels { black, white } => {
                write!(
                    f,
                    "Values are stretched: {black} is shown black and {white} white."
                )
            }
            Self::UnusableColourProfile => {
                f.write_str("Its colour profile could not be applied, so colours may be off.")
            }
            Self::ToneMapped => f.write_str("Its high dynamic range is tone-mapped."),
            #[cfg(feature = "full")]
            Self::Exposure(stops) => write!(f, "The exposure is changed by {stops:+} stops."),
            #[cfg(feature = "full")]
            Self::Layer(name) => write!(f, "This is its layer {}.", shared::wording::quote(name)),
            #[cfg(feature = "full")]
            Self::Preview(None) => f.write_str("This is its embedded preview, not the raw data."),
            #[cfg(feature = "full")]
            Self::Preview(Some(sensor)) => write!(
                f,
                "This is its embedded preview, not the {} raw data.",
                dimensions(*sensor)
            ),
            #[cfg(feature = "full")]
            Self::CoverOfSequence(frames) => write!(
                f,
                "It also holds a sequence of {frames} frames, which is not shown."
            ),
            Self::IconSizes(count) => write!(f, "This is the largest of the icon's {count} sizes."),
            Self::ExtraChannels { shown, total } => write!(
                f,
                "Only the first {shown} of its {total} channels can be seen."
            ),
            Self::Clamped(asked, source) => {
                write!(
                    f,
                    "The region {} was clamped to the {} image.",
                    region(*asked),
                    dimensions(*source)
                )
            }
            Self::Shrunk => {
                f.write_str("It was shrunk further to fit the limit on bytes or tokens.")
            }
            Self::OverTokens(budget) => write!(
                f,
                "No picture for this model costs as little as the budget of {budget} tokens."
            ),
            Self::Blank(colour) => write!(f, "It is blank: every pixel shown is {colour}."),
            Self::MainColours(colours) => {
                let colours: Vec<_> = colours
                    .iter()
                    .map(|(colour, share)| format!("{colour} ({share}%)"))
                    .collect();
                write!(f, "Main colours: {}.", colours.join(", "))
            }
            #[cfg(feature = "full")]
            Self::Dpi(dpi) => write!(f, "Source pixels are at {dpi} dpi."),
            #[cfg(feature = "full")]
            Self::Rescaled(scale) => write!(f, "The source size is {scale} times the file's own."),
            #[cfg(feature = "full")]
            Self::Omitted(sentence) => f.write_str(sentence),
            Self::SameFrames => f.write_str("All of its frames are the same, as far as is shown."),
            Self::CannotSee => {
                f.write_str("It is not shown, because this model cannot see images.")
            }
        }
    }
}
