//! Reads a request's body, up to a limit.

use crate::memory::{BODY_BYTES, Room};
use crate::refusal::Refusal;
use crate::wasi::http::types::IncomingRequest;
use crate::wasi::io::streams::StreamError;

const CHUNK_BYTES: u64 = 256 << 10;

/// The body, and the memory that it leaves.
pub fn read(request: &IncomingRequest) -> Result<(Vec<u8>, Room), Refusal> {
    let header = |name: &str| String::from_utf8(request.headers().get(name).pop()?).ok();
    if header("content-encoding").is_some_and(|coding| !coding.eq_ignore_ascii_case("identity")) {
        let message = "send the body without a content encoding";
        return Err(Refusal::new(415, "unsupported-encoding", message));
    }
    let declared = header("content-length").and_then(|length| length.parse().ok());
    check(declared.unwrap_or(0), "")?;

    // A buffer that grew by doubling would leave as much again behind it.
    let reserved = declared.map_or(BODY_BYTES, |length| length as usize);
    let mut bytes = Vec::with_capacity(reserved);
    let body = request.consume().expect("it is taken once");
    let stream = body.stream().expect("it is taken once");
    loop {
        match stream.blocking_read(CHUNK_BYTES) {
            Ok(chunk) => {
                check((bytes.len() + chunk.len()) as u64, "at least ")?;
                bytes.extend(chunk);
            }
            Err(StreamError::Closed) => break,
            Err(StreamError::LastOperationFailed(_)) => {
                let message = format!("the body broke off after {} bytes", bytes.len());
                return Err(Refusal::invalid_request(message));
            }
        }
    }
    bytes.shrink_to_fit();
    let room = Room::beside(bytes.len(), reserved);
    Ok((bytes, room))
}

fn check(length: u64, qualifier: &str) -> Result<(), Refusal> {
    if length <= BODY_BYTES as u64 {
        return Ok(());
    }
    let message = format!("the body has {qualifier}{length} bytes, over the limit of {BODY_BYTES}");
    Err(Refusal::new(413, "too-many-bytes", message))
}
