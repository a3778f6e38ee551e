//! Opens a file without ever waiting for it.
//!
//! `files` looks before it opens, but the name can be given to a FIFO in between, and
//! `wasmtime-wasi` would then wait for a writer for ever. So it resolves only the directory, and the
//! last segment is opened here.

use std::io;

use rustix::fs::{Mode, OFlags};
use wasmtime::component::Resource;
use wasmtime_wasi::filesystem::{Descriptor, Dir, File, WasiFilesystemCtxView};
use wasmtime_wasi::p2::FsResult;
use wasmtime_wasi::p2::bindings::filesystem::types::{
    DescriptorFlags, ErrorCode, HostDescriptor, OpenFlags, PathFlags,
};
use wasmtime_wasi::{FsPerms, OpenMode};

/// Opens `path` under `base` for reading. A link in the last segment is not followed.
pub(super) fn without_waiting(
    mut wasi: WasiFilesystemCtxView,
    base: Resource<Descriptor>,
    path: &str,
    flags: OpenFlags,
) -> FsResult<Resource<Descriptor>> {
    let (parent, name) = path.rsplit_once('/').unwrap_or((".", path));
    if name == ".." {
        return Err(ErrorCode::NotPermitted.into());
    }
    let mut resolve = |path: String, flags: OpenFlags| {
        let base = Resource::new_borrow(base.rep());
        let flags = flags & OpenFlags::DIRECTORY;
        let opened = wasi.open_at(base, PathFlags::empty(), path, flags, DescriptorFlags::READ);
        pollster::block_on(opened)
    };
    // The dot makes anything but a directory fail before it is opened.
    let parent = match resolve(format!("{parent}/."), OpenFlags::DIRECTORY) {
        // A directory that may be entered and not listed cannot be opened, unlike its files.
        Err(error) if error.downcast_ref() == Some(&ErrorCode::Access) => {
            return resolve(path.to_owned(), flags);
        }
        parent => parent?,
    };
    let Descriptor::Dir(parent) = wasi.table.delete(parent)? else {
        return Err(ErrorCode::NotDirectory.into());
    };

    let wants_directory = flags.contains(OpenFlags::DIRECTORY);
    let mut how =
        OFlags::RDONLY | OFlags::NONBLOCK | OFlags::NOFOLLOW | OFlags::NOCTTY | OFlags::CLOEXEC;
    how.set(OFlags::DIRECTORY, wants_directory);
    let opened = rustix::fs::openat(&*parent.dir, name, how, Mode::empty());
    let opened = opened.map_err(io::Error::from)?.into();
    let (perms, mode) = (FsPerms::ReadOnly, OpenMode::READ);
    Ok(wasi.table.push(if wants_directory {
        Descriptor::Dir(Dir::new(opened, perms, mode, true))
    } else {
        Descriptor::File(File::new(opened, perms, mode, true))
    })?)
}
