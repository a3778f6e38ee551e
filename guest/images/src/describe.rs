//! The line of text that goes with a picture.

use std::fmt::{self, Write};

use shared::types::{Picture, Region, Size};
use shared::wording;

use crate::decode::{Header, Paging};
use crate::format::Format;
use crate::geometry::{Area, size, whole};
use crate::pixels::Background;

/// Something about a picture that its viewer could not tell by looking.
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
    IconSizes(usize),
    ExtraChannels {
        shown: usize,
        total: usize,
    },
    Clamped(Region),
    ShrunkForBytes,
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
                    "Values from {black} (black) to {white} (white) fill the range."
                )
            }
            Self::UnusableColourProfile => {
                f.write_str("Its colour profile could not be applied, so colours may be off.")
            }
            Self::IconSizes(count) => write!(f, "This is the largest of the icon's {count} sizes."),
            Self::ExtraChannels { shown, total } => write!(
                f,
                "Only the first {shown} of its {total} channels can be seen."
            ),
            Self::Clamped(asked) => {
                write!(f, "The region {} was clamped to the image.", region(*asked))
            }
            Self::ShrunkForBytes => f.write_str("It was shrunk further to fit the limit on bytes."),
            Self::CannotSee => {
                f.write_str("It is not shown, because this model cannot see images.")
            }
        }
    }
}

pub fn region(
    Region {
        x,
        y,
        width,
        height,
    }: Region,
) -> String {
    format!("x={x} y={y} width={width} height={height}")
}

/// What a view is of.
pub struct Subject<'a> {
    pub name: Option<&'a str>,
    pub format: Format,
    pub header: &'a Header,
    pub page: u32,
}

pub fn describe(subject: &Subject, picture: Option<&Picture>, notes: &[Note]) -> String {
    let Subject {
        name,
        format,
        header,
        page,
    } = *subject;
    let source = header.upright_size();
    let mut text = format!("{}: {format} {}", wording::label(name), dimensions(source));
    if header.pages > 1 {
        let unit = match header.paging {
            Paging::Pages => "page",
            Paging::Frames => "frame",
        };
        let _ = write!(
            text,
            ", {unit} {page} of {} (`page` picks another)",
            header.pages
        );
    }
    match picture {
        Some(picture) => describe_picture(&mut text, picture, source),
        None => text.push('.'),
    }
    for note in notes {
        let _ = write!(text, " {note}");
    }
    text
}

fn describe_picture(text: &mut String, picture: &Picture, source: Size) {
    let (part, content) = (picture.region, picture.content);
    if part != whole(source) {
        let _ = write!(text, ", region {}", region(part));
    }
    let _ = write!(text, ", shown at {}", dimensions(content));
    let canvas = size(picture.width, picture.height);
    if canvas != content {
        let _ = write!(text, " in the top left of a padded {}", dimensions(canvas));
    }

    let across = factor(part.width, content.width);
    let down = factor(part.height, content.height);
    // Rounding a thin image's short side can leave the two axes with different factors.
    let drift = f64::from(content.height) * f64::from(part.width) / f64::from(content.width)
        - f64::from(part.height);
    let one_factor = drift.abs() <= (f64::from(part.height) * 0.002).max(1.0);
    let offset = match (part.x, part.y) {
        (0, 0) => String::new(),
        (x, y) => format!(" and add ({x}, {y})"),
    };
    let _ = if part.size() == content && offset.is_empty() {
        write!(text, " (scale 1).")
    } else if one_factor {
        write!(
            text,
            ". Multiply shown coordinates by {across}{offset} for source coordinates."
        )
    } else {
        write!(
            text,
            ". Multiply shown x by {across} and y by {down}{offset} for source coordinates."
        )
    };
}

fn dimensions(Size { width, height }: Size) -> String {
    format!("{width}x{height}")
}

/// Four decimals keep the error under a pixel across the largest picture.
fn factor(source: u32, shown: u32) -> String {
    let digits = format!("{:.4}", f64::from(source) / f64::from(shown));
    digits
        .trim_end_matches('0')
        .trim_end_matches('.')
        .to_owned()
}
