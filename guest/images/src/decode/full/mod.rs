//! The heavy decoders, which only `images-full` holds.

use super::Opened;
use crate::format::Format;
use crate::problem::{Problem, Result};

/// Opens the page at `_index`, counted from 0.
pub fn open(format: Format, _bytes: &[u8], _index: u32) -> Result<Opened<'_>> {
    Err(Problem::unsupported(&format.to_string()))
}
