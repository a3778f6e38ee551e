//! Why an image cannot be shown, and what to do about it.

use std::fmt::Display;

use shared::types::{Error, Excess, Fault, Region, Size};

use crate::geometry::Area;

/// An error that does not yet name its file.
#[derive(Debug)]
pub struct Problem {
    kind: Fault,
    explanation: String,
}

pub type Result<T, E = Problem> = std::result::Result<T, E>;

impl Display for Problem {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.explanation)
    }
}

impl Problem {
    fn new(kind: Fault, explanation: impl Into<String>) -> Self {
        let explanation = explanation.into();
        Self { kind, explanation }
    }

    pub fn about(self, name: Option<&str>) -> Error {
        Error::about(name, self.kind, self.explanation)
    }

    pub fn empty() -> Self {
        Self::new(
            Fault::Empty,
            "the file is empty (0 bytes). Whatever wrote it failed or has not finished; \
             create it again.",
        )
    }

    pub fn not_an_image(what: &str, advice: &str) -> Self {
        Self::new(
            Fault::NotAnImage(what.to_owned()),
            format!("this is {what}, not an image. {advice}"),
        )
    }

    pub fn invalid_base64() -> Self {
        Self::not_an_image("text that is not valid base64", "Encode the image again.")
    }

    /// `what` names a format, or a variant of one.
    pub fn unsupported(what: &str) -> Self {
        Self::new(
            Fault::UnsupportedFormat(what.to_owned()),
            format!("{what} is not supported. Convert it to PNG or JPEG and view that."),
        )
    }

    pub fn needs_full_decoders(format: impl Display) -> Self {
        Self::new(
            Fault::NeedsFullDecoders(format.to_string()),
            format!(
                "{format} is not supported by this lite build of the tool. \
                 Convert it to PNG or JPEG and view that."
            ),
        )
    }

    /// `cause` is our own wording: a decoder's message may quote the file.
    pub fn corrupt(format: impl Display, cause: &str) -> Self {
        Self::new(
            Fault::Corrupt,
            format!(
                "the {format} file is damaged: {cause}. Save or download it again, \
                 or wait if it is still being written."
            ),
        )
    }

    pub fn bad_header(format: impl Display) -> Self {
        Self::corrupt(format, "its header is invalid or cut short")
    }

    pub fn no_pixels(format: impl Display) -> Self {
        Self::corrupt(format, "none of its pixels decode")
    }

    pub fn file_too_large(actual: u64, limit: u64) -> Self {
        let (kind, explanation) = shared::limits::too_many_bytes(actual, limit);
        Self::new(kind, explanation)
    }

    pub fn picture_too_large(actual: u64, limit: u64) -> Self {
        Self::new(
            Fault::TooManyBytes(Excess { actual, limit }),
            format!(
                "its smallest picture takes {actual} bytes, over the limit of {limit}. \
                 Allow more bytes."
            ),
        )
    }

    pub fn too_many_pixels(size: Size, limit: u64) -> Self {
        let (Size { width, height }, actual) = (size, size.area());
        Self::new(
            Fault::TooManyPixels(Excess { actual, limit }),
            format!(
                "the image is {width}x{height}, {actual} pixels, over the limit of {limit}. \
                 Save a smaller copy or a part of it and view that."
            ),
        )
    }

    pub fn out_of_memory(actual: u64, limit: u64) -> Self {
        Self::new(
            Fault::OutOfMemory(Excess { actual, limit }),
            format!(
                "showing it needs about {actual} bytes of memory, over the limit of {limit}. \
                 Save a smaller copy and view that."
            ),
        )
    }

    /// `what` names the things that `limit` counts.
    pub fn too_complex(limit: usize, what: &str) -> Self {
        Self::new(
            Fault::TooComplex(limit as u64),
            format!(
                "the file has more than {limit} {what}. Simplify it, or export it as PNG and view that."
            ),
        )
    }

    #[cfg(feature = "full")]
    pub fn needs_password(format: impl Display) -> Self {
        Self::new(
            Fault::NeedsPassword,
            format!(
                "the {format} file is encrypted and needs a password. Save a decrypted copy and view that."
            ),
        )
    }

    pub fn bad_region(region: Region, source: Size) -> Self {
        let Size { width, height } = source;
        let fault = match region.area() {
            0 => "is empty".to_owned(),
            _ => format!("is outside the {width}x{height} image"),
        };
        Self::new(
            Fault::BadRegion(source),
            format!(
                "the region {} {fault}. Give a width and a height of at least 1, \
                 with x below {width} and y below {height}.",
                crate::describe::region(region)
            ),
        )
    }

    pub fn no_such_page(page: u32, pages: u32) -> Self {
        Self::new(
            Fault::NoSuchPage(pages),
            format!("there is no page {page}: the file has {pages}. Ask for page 1 to {pages}."),
        )
    }

    pub fn invalid_options(explanation: impl Display) -> Self {
        Self::new(Fault::InvalidOptions, explanation.to_string())
    }
}
