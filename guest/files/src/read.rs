//! Reads a file, up to a limit.

use paths::File;
use shared::types::Error;

use crate::preopens::{Preopens, obstacle};
use crate::wasi::filesystem::types::{DescriptorType, OpenFlags};

/// What to ask for once a file has turned out longer than it said.
const CHUNK_BYTES: u64 = 64 << 10;

/// The whole of `file`, unless it has more than `limit` bytes.
pub(crate) fn bounded(preopens: &Preopens, file: &File, limit: u64) -> Result<Vec<u8>, Error> {
    let unreadable = |obstacle| paths::unreadable(&file.name, &obstacle);
    // No allocation in a 32-bit memory can be larger.
    let limit = limit.min(isize::MAX as u64 - CHUNK_BYTES);
    let check_size = |size: u64| {
        if size <= limit {
            return Ok(());
        }
        let (fault, problem) = shared::limits::too_many_bytes(size, limit);
        Err(Error::about(Some(&file.name), fault, problem))
    };

    let handle = preopens
        .open(&file.location, OpenFlags::empty())
        .map_err(unreadable)?;
    // The name may have been given to something else since it was looked up.
    let stat = handle.stat().map_err(obstacle).map_err(unreadable)?;
    if stat.type_ != DescriptorType::RegularFile {
        return Err(paths::not_a_file(&file.name));
    }
    check_size(stat.size)?;

    let mut bytes = Vec::new();
    loop {
        let offset = bytes.len() as u64;
        // One byte more than is left lets a host report the end together with the data.
        let wanted = stat
            .size
            .checked_sub(offset)
            .map_or(CHUNK_BYTES, |left| left + 1);
        let (chunk, at_end) = handle
            .read(wanted, offset)
            .map_err(obstacle)
            .map_err(unreadable)?;
        let at_end = at_end || chunk.is_empty();
        check_size(offset + chunk.len() as u64)?;
        if bytes.is_empty() {
            // A host that reads the whole file at once costs no copy here.
            bytes = chunk;
            bytes.reserve_exact((stat.size as usize).saturating_sub(bytes.len()));
        } else {
            bytes.extend_from_slice(&chunk);
        }
        if at_end {
            return Ok(bytes);
        }
    }
}
