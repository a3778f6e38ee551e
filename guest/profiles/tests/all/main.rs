//! The profiles, through their public API.

mod files;
mod models;
mod properties;
mod vectors;

use profiles::Profile;
use shared::types::Size;

fn profile(spec: &str) -> Profile {
    Profile::resolve(Some(spec)).unwrap()
}

fn size((width, height): (u32, u32)) -> Size {
    Size { width, height }
}
