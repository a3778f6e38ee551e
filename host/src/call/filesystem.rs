//! Serves the few functions of `wasi:filesystem` that `files` imports. None of them writes.
//!
//! `wasmtime-wasi` resolves each path that is opened or examined. Three functions are served here
//! instead, because it refuses to read an absolute link, reads 64 KiB at a time, and examines every
//! entry of a directory before it gives the first.

use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::Arc;

use wasmtime::StoreContextMut;
use wasmtime::component::{
    ComponentNamedList, Lift, Linker, LinkerInstance, Lower, Resource, ResourceTable, ResourceType,
};
use wasmtime_wasi::WasiCtx;
use wasmtime_wasi::filesystem::{Descriptor, WasiFilesystemCtx, WasiFilesystemCtxView};
use wasmtime_wasi::p2::FsResult;
use wasmtime_wasi::p2::bindings::filesystem::types::{
    DescriptorFlags, DescriptorType, DirectoryEntry, ErrorCode, HostDescriptor, OpenFlags,
    PathFlags,
};

use super::budget::OutOfMemory;
use crate::sandbox::roots::Roots;

type Handle = Resource<Descriptor>;
type Opening = (Handle, PathFlags, String, OpenFlags, DescriptorFlags);
type Listing = cap_std::fs::ReadDir;

/// What all calls share.
pub(super) struct Settings(WasiFilesystemCtx);

impl Settings {
    pub(super) fn new() -> Self {
        // Calls have threads of their own. So nothing is handed off, and no async runtime starts.
        let mut wasi = WasiCtx::builder()
            .allow_blocking_current_thread(true)
            .build();
        Self(wasi.filesystem().clone())
    }
}

pub(super) struct Filesystem {
    context: WasiFilesystemCtx,
    table: ResourceTable,
    roots: Arc<Roots>,
    memory_bytes: u64,
}

pub(super) fn add_to_linker<T>(
    linker: &mut Linker<T>,
    get: fn(&mut T) -> &mut Filesystem,
) -> wasmtime::Result<()> {
    let mut types = Interface {
        linker: linker.instance("wasi:filesystem/types@0.2.0")?,
        get,
    };
    types.resource::<Descriptor>("descriptor")?;
    types.resource::<Listing>("directory-entry-stream")?;
    types.method("descriptor.stat", |files, (handle,)| {
        pollster::block_on(files.wasi().stat(handle))
    })?;
    types.method("descriptor.stat-at", |files, (handle, flags, path)| {
        pollster::block_on(files.wasi().stat_at(handle, flags, path))
    })?;
    types.method("descriptor.open-at", Filesystem::open)?;
    types.method("descriptor.read", Filesystem::read)?;
    types.method("descriptor.readlink-at", Filesystem::read_link)?;
    types.method("descriptor.read-directory", Filesystem::list)?;
    types.method(
        "directory-entry-stream.read-directory-entry",
        Filesystem::next_entry,
    )?;

    let mut preopens = linker.instance("wasi:filesystem/preopens@0.2.0")?;
    preopens.func_wrap("get-directories", move |mut store, ()| {
        Ok((get(store.data_mut()).directories()?,))
    })
}

struct Interface<'a, T: 'static> {
    linker: LinkerInstance<'a, T>,
    get: fn(&mut T) -> &mut Filesystem,
}

impl<T> Interface<'_, T> {
    fn resource<R: 'static>(&mut self, name: &str) -> wasmtime::Result<()> {
        let get = self.get;
        self.linker
            .resource(name, ResourceType::host::<R>(), move |mut store, index| {
                get(store.data_mut())
                    .table
                    .delete(Resource::<R>::new_own(index))?;
                Ok(())
            })
    }

    fn method<P, R>(
        &mut self,
        name: &str,
        serve: fn(&mut Filesystem, P) -> FsResult<R>,
    ) -> wasmtime::Result<()>
    where
        P: ComponentNamedList + Lift + 'static,
        R: Lower + 'static,
    {
        let get = self.get;
        self.linker.func_wrap(
            &format!("[method]{name}"),
            move |mut store: StoreContextMut<T>, parameters| {
                let result: Result<R, ErrorCode> = match serve(get(store.data_mut()), parameters) {
                    Ok(value) => Ok(value),
                    Err(error) => Err(error.downcast()?),
                };
                Ok((result,))
            },
        )
    }
}

impl Filesystem {
    pub(super) fn new(settings: &Settings, roots: Arc<Roots>, memory_bytes: u64) -> Self {
        Self {
            context: settings.0.clone(),
            table: ResourceTable::new(),
            roots,
            memory_bytes,
        }
    }

    fn wasi(&mut self) -> WasiFilesystemCtxView<'_> {
        WasiFilesystemCtxView {
            ctx: &mut self.context,
            table: &mut self.table,
        }
    }

    fn directories(&mut self) -> wasmtime::Result<Vec<(Handle, String)>> {
        let roots = self.roots.all.iter();
        roots
            .map(|root| {
                Ok((
                    self.table.push(Descriptor::Dir(root.handle.clone()))?,
                    root.name.clone(),
                ))
            })
            .collect()
    }

    fn directory(&self, handle: &Handle) -> FsResult<&Arc<std::fs::File>> {
        match self.table.get(handle)? {
            Descriptor::Dir(directory) => Ok(&directory.dir),
            Descriptor::File(_) => Err(ErrorCode::NotDirectory.into()),
        }
    }

    #[cfg(unix)]
    fn open(&mut self, (base, _, path, flags, _): Opening) -> FsResult<Handle> {
        super::open::without_waiting(self.wasi(), base, &path, flags)
    }

    /// Here no directory can hold a FIFO.
    #[cfg(not(unix))]
    fn open(&mut self, (base, follow, path, flags, mode): Opening) -> FsResult<Handle> {
        pollster::block_on(self.wasi().open_at(base, follow, path, flags, mode))
    }

    fn read(&mut self, (handle, length, offset): (Handle, u64, u64)) -> FsResult<(Vec<u8>, bool)> {
        let Descriptor::File(file) = self.table.get(&handle)? else {
            return Err(ErrorCode::IsDirectory.into());
        };
        let mut bytes = Vec::new();
        // Decoding takes a second copy, so a file that could never be shown is not read either.
        let capacity = usize::try_from(length)
            .ok()
            .filter(|_| length <= self.memory_bytes / 2);
        if capacity.is_none_or(|capacity| bytes.try_reserve_exact(capacity).is_err()) {
            return Err(wasmtime_wasi::p2::FsError::trap(OutOfMemory));
        }
        let mut file = &*file.file;
        file.seek(SeekFrom::Start(offset))?;
        let read = file.take(length).read_to_end(&mut bytes)?;
        Ok((bytes, (read as u64) < length))
    }

    fn read_link(&mut self, (handle, path): (Handle, String)) -> FsResult<String> {
        let directory = self.directory(&handle)?;
        let mut roots = self.roots.all.iter();
        let root = roots
            .find(|root| Arc::ptr_eq(&root.handle.dir, directory))
            .ok_or(ErrorCode::NotPermitted)?;
        let target = confined(directory)?.read_link_contents(&path)?;
        Ok(self.roots.link_target(root, Path::new(&path), &target))
    }

    fn list(&mut self, (handle,): (Handle,)) -> FsResult<Resource<Listing>> {
        let entries = confined(self.directory(&handle)?)?.entries()?;
        Ok(self.table.push(entries)?)
    }

    fn next_entry(&mut self, (listing,): (Resource<Listing>,)) -> FsResult<Option<DirectoryEntry>> {
        let Some(entry) = self.table.get_mut(&listing)?.next().transpose()? else {
            return Ok(None);
        };
        let mut kind = entry.file_type()?;
        // Some file systems do not give the type with the name.
        if kind == cap_std::fs::FileType::unknown() {
            kind = entry.metadata()?.file_type();
        }
        let type_ = if kind.is_file() {
            DescriptorType::RegularFile
        } else if kind.is_dir() {
            DescriptorType::Directory
        } else if kind.is_symlink() {
            DescriptorType::SymbolicLink
        } else {
            DescriptorType::Unknown
        };
        let name = entry
            .file_name()
            .into_string()
            .or(Err(ErrorCode::IllegalByteSequence))?;
        Ok(Some(DirectoryEntry { type_, name }))
    }
}

fn confined(directory: &std::fs::File) -> io::Result<cap_std::fs::Dir> {
    directory.try_clone().map(cap_std::fs::Dir::from_std_file)
}
