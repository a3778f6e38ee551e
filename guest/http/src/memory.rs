//! Shares one request's memory among the three components.
//!
//! Each has a linear memory of its own, which never shrinks and which the others cannot see. So what
//! counts is the sum of their peaks, and each share is set aside before that component is called.

use base64_simd::STANDARD;
use memchr::{memchr, memchr2};
use shared::types::Limits;

use crate::refusal::Refusal;

/// Leaves an edge runtime with 128 MB room for itself.
const TOTAL_BYTES: u64 = 100 << 20;
/// The stacks and static data of all three, and their small allocations.
const FIXED_BYTES: u64 = 5 << 20;
/// The largest body.
pub const BODY_BYTES: usize = 32 << 20;

/// What has been set aside so far.
pub struct Room {
    /// The body's buffer. What the body leaves of it is free for this component again.
    reserved: u64,
    own: u64,
    others: u64,
}

impl Room {
    /// For a body of `length` bytes that was read into a buffer of `reserved`.
    pub fn beside(length: usize, reserved: usize) -> Self {
        Self {
            reserved: reserved as u64,
            own: length as u64,
            others: 0,
        }
    }

    pub fn rest(&self) -> u64 {
        TOTAL_BYTES.saturating_sub(self.taken())
    }

    /// Sets `bytes` aside in this component.
    pub fn keep(&mut self, bytes: u64) {
        self.own += bytes;
    }

    /// Sets `bytes` aside in another component, which is about to be called.
    pub fn lend(&mut self, bytes: u64) -> Result<(), Refusal> {
        self.others += bytes;
        if self.taken() <= TOTAL_BYTES {
            return Ok(());
        }
        let message = format!(
            "the request could need {} bytes of memory, over the limit of {TOTAL_BYTES}. \
             Send fewer or smaller images, or fewer turns.",
            self.taken()
        );
        Err(Refusal::new(413, "out-of-memory", message))
    }

    /// Gives the rest to the decoders, which get a copy of a file of up to `largest_file` bytes
    /// before they can refuse it.
    pub fn for_decoders(mut self, largest_file: usize) -> Result<Limits, Refusal> {
        let rest = self.rest();
        self.lend(largest_file as u64)?;
        Ok(Limits {
            file_bytes: None,
            pixels: None,
            memory_bytes: Some(rest),
        })
    }

    fn taken(&self) -> u64 {
        FIXED_BYTES + self.own.max(self.reserved) + self.others
    }
}

/// An upper bound on what `conversation` holds for `request`, with what it hands back.
///
/// It borrows a string of plain base64 where it lies. It may unescape, repair and return any other.
pub fn for_conversation(request: &[u8]) -> u64 {
    /// An array's element may be a turn or an image, with a job, a verdict and edits.
    const PER_ELEMENT: u64 = 3 << 10;
    const PER_MEMBER: u64 = 256;
    /// How many copies of all other text may be held at once.
    const COPIES: u64 = 4;
    /// And how many more of the one string that is being unescaped.
    const WORKING_COPIES: u64 = 3;

    let (mut entries, mut members, mut plain, mut working) = (0, 0, 0, 0);
    let mut rest = request;
    while !rest.is_empty() {
        let (between, quoted) = rest.split_at(memchr(b'"', rest).unwrap_or(rest.len()));
        let count = |marks: &[u8]| between.iter().filter(|byte| marks.contains(byte)).count();
        entries += count(b"[{,") as u64;
        members += count(b":") as u64;
        let string;
        (string, rest) = split_string(quoted.get(1..).unwrap_or_default());
        let length = string.len() as u64;
        if is_plain_base64(string) {
            plain += length;
            // In a tool's text it is decoded, to see that it is whole.
            working = working.max(length / 4 * 3);
        } else {
            working = working.max(length * WORKING_COPIES);
        }
    }
    let length = request.len() as u64;
    length
        + (length - plain) * COPIES
        + working
        + entries.saturating_sub(members) * PER_ELEMENT
        + members * PER_MEMBER
}

/// The contents of the string that `text` starts inside, and what follows it.
fn split_string(text: &[u8]) -> (&[u8], &[u8]) {
    let mut at = 0;
    while let Some(found) = text.get(at..).and_then(|rest| memchr2(b'"', b'\\', rest)) {
        at += found;
        if text[at] == b'"' {
            return (&text[..at], &text[at + 1..]);
        }
        at += 2;
    }
    (text, &[])
}

/// Standard base64, bare or as a data URL, and long enough to be an image.
fn is_plain_base64(string: &[u8]) -> bool {
    let Some(head) = string.get(..1024) else {
        return false;
    };
    let start = memchr(b',', head).map_or(0, |comma| comma + 1);
    let (prefix, data) = string.split_at(start);
    let is_data_url = prefix.starts_with(b"data:") && prefix.ends_with(b";base64,");
    (prefix.is_empty() || is_data_url && !prefix.contains(&b'\\')) && STANDARD.check(data).is_ok()
}
