//! The bounds on input, with their defaults.

use crate::types::{Excess, Fault, Options};

/// Above a 200 MP phone photo and an uncompressed 8K frame.
const FILE_BYTES: u64 = 256 << 20;
const PIXELS: u64 = 300_000_000;
/// All that a component can address. Decoders count their largest buffer twice, so this also keeps
/// them from asking for the 2 GiB at once that Rust answers with a panic.
const MEMORY_BYTES: u64 = 4 << 30;

/// The most pages or frames in a file: nearly an hour at 30 frames a second.
pub const PAGES: u32 = 100_000;
/// The largest request that the guard reads, which is more than any provider takes.
pub const REQUEST_BYTES: usize = 256 << 20;

/// The default budget of a call: enough for a page 10,000 pixels tall at full size, and well
/// inside a request's limits.
pub const CALL_PICTURES: u32 = 12;
/// The same budget's bytes, before base64.
pub const CALL_BYTES: u64 = 8_000_000;

/// The largest file that may be read.
pub fn file_bytes(options: Option<&Options>) -> u64 {
    options
        .and_then(|options| options.limits?.file_bytes)
        .unwrap_or(FILE_BYTES)
}

/// The most pixels that one frame or page may have.
pub fn pixels(options: Option<&Options>) -> u64 {
    options
        .and_then(|options| options.limits?.pixels)
        .unwrap_or(PIXELS)
}

/// The most memory that the decoders may hold.
pub fn memory_bytes(options: Option<&Options>) -> u64 {
    options
        .and_then(|options| options.limits?.memory_bytes)
        .map_or(MEMORY_BYTES, |bytes| bytes.min(MEMORY_BYTES))
}

/// The fault and the explanation for a file of `actual` bytes that is over `limit`.
pub fn too_many_bytes(actual: u64, limit: u64) -> (Fault, String) {
    (
        Fault::TooManyBytes(Excess { actual, limit }),
        format!(
            "the file has {actual} bytes, over the limit of {limit}. \
             Save a smaller copy and view that."
        ),
    )
}
