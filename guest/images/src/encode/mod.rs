//! Chooses between PNG and JPEG, and lowers the quality until the picture fits the profile.

mod jpeg;
mod png;

use profiles::Profile;
use shared::types::Size;

use crate::geometry::Area;
use crate::pixels::{Content, Finished, Image};

/// Below the last of these, a smaller picture reads better than a coarser one.
const TEXT_QUALITIES: &[u8] = &[90, 80, 65, 50];
const PHOTO_QUALITIES: &[u8] = &[85, 70, 55];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Codec {
    Png,
    Jpeg,
}

impl Codec {
    pub fn mime(self) -> &'static str {
        match self {
            Self::Png => "image/png",
            Self::Jpeg => "image/jpeg",
        }
    }

    pub fn is_accepted_by(self, profile: &Profile) -> bool {
        profile.accepts_format(self.mime().trim_start_matches("image/"))
    }
}

pub struct Encoded {
    pub codec: Codec,
    pub bytes: Vec<u8>,
}

/// The most that exact pixels may cost. Past it they are a photo's, which JPEG holds in a fraction
/// of the bytes, and every picture is sent again with each later request.
pub fn worthwhile_bytes(size: Size, profile: &Profile) -> u64 {
    const ALWAYS_WORTHWHILE: u64 = 128 << 10;
    (size.area() * 3 / 4)
        .max(ALWAYS_WORTHWHILE)
        .min(profile.max_bytes)
}

/// The result is over the profile's limit only if the lowest quality is.
pub fn encode(
    Finished {
        image,
        content,
        lossless,
    }: Finished,
    profile: &Profile,
) -> Encoded {
    let has_jpeg = Codec::Jpeg.is_accepted_by(profile);
    if let Image::Packed(bitmap) = &image
        && (lossless && Codec::Png.is_accepted_by(profile) || !has_jpeg)
    {
        let bytes = png::encode(bitmap);
        if bytes.len() as u64 <= worthwhile_bytes(bitmap.size, profile) || !has_jpeg {
            return Encoded {
                codec: Codec::Png,
                bytes,
            };
        }
    }
    let is_photo = content == Content::Photo;
    let (planes, mut bytes) = (image.into_planes(is_photo), Vec::new());
    for &quality in if is_photo {
        PHOTO_QUALITIES
    } else {
        TEXT_QUALITIES
    } {
        bytes = jpeg::encode(&planes, quality);
        if bytes.len() as u64 <= profile.max_bytes {
            break;
        }
    }
    Encoded {
        codec: Codec::Jpeg,
        bytes,
    }
}
