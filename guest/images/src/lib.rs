//! Turns the bytes of an image file into pictures that a model accepts.
//!
//! [`format`] names the bytes, [`decode`] turns a window of them into pixels at the size that is
//! wanted, [`pixels`] makes those upright, opaque and sRGB, [`encode`] fits them to the profile's
//! bytes, and [`describe`] says what was done. [`show`] chooses the pictures and
//! runs those steps.

mod decode;
mod describe;
mod encode;
mod format;
mod geometry;
mod impostor;
mod lanes;
mod note;
mod pixels;
mod problem;
mod request;
mod show;

pub use bindings::exports::view_image::tool::images::{Guest, Image};
use problem::Problem;
use shared::types::{Error, Options, View};

mod bindings {
    wit_bindgen::generate!({
        path: "../../wit",
        world: "decoders",
        with: { "view-image:tool/types@0.1.0": shared::types },
    });
}

/// Public for the fuzz targets.
pub struct Component;

impl Guest for Component {
    fn render(name: Option<String>, image: Image, options: Option<Options>) -> Result<View, Error> {
        let name = name.as_deref();
        request::Request::new(name, options.as_ref())
            .and_then(|request| show::show(&bytes_of(image)?, &request))
            .map_err(|problem| problem.about(name))
    }
}

fn bytes_of(image: Image) -> Result<Vec<u8>, Problem> {
    match image {
        Image::Bytes(bytes) => Ok(bytes),
        Image::Base64(text) => {
            let mut bytes = text.into_bytes();
            let length = base64_simd::forgiving_decode_inplace(&mut bytes)
                .map_err(|_| Problem::invalid_base64())?
                .len();
            bytes.truncate(length);
            bytes.shrink_to_fit();
            Ok(bytes)
        }
    }
}

bindings::export!(Component with_types_in bindings);
