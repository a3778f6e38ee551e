//! Keeps compiled components on disk.
//!
//! An entry is native code that runs unchecked, so it is loaded only from a file and a directory
//! that nobody else can write. Both are judged by their open handles, which no rename can swap.
//! An entry ends in a checksum, against damage.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use cap_std::fs::{Dir, File, Metadata, OpenOptions};
use wasmtime::Engine;
use wasmtime::component::Component;

use crate::components::Part;

/// For each component. Several versions and CPUs may share a home directory.
const ENTRIES_KEPT: usize = 6;
const CHECKSUM_BYTES: usize = 4;

/// The default keeps nothing.
#[derive(Clone, Default)]
pub(super) struct CompileCache {
    path: Option<PathBuf>,
}

impl CompileCache {
    pub(super) fn new(parent: Option<&Path>) -> Self {
        Self {
            path: parent.and_then(|parent| std::path::absolute(parent.join("compiled")).ok()),
        }
    }

    /// Whether an agent that writes under the real path `root` would gain a way to run code.
    pub(super) fn is_exposed_by(&self, root: &Path) -> bool {
        let Some(path) = &self.path else {
            return false;
        };
        let real = |path: &Path| path.canonicalize().ok();
        // It could write the cache, make it, or turn a link on the way to it.
        let nearest = path.ancestors().find_map(real);
        let links = path.ancestors().filter(|path| path.is_symlink());
        let mut places = (nearest.into_iter()).chain(links.filter_map(|link| real(link.parent()?)));
        // One that can replace this very program gains nothing.
        let programs = || {
            real(&std::env::current_exe().ok()?)?
                .parent()
                .map(Path::to_owned)
        };
        places.any(|place| place.starts_with(root))
            && !programs().is_some_and(|it| it.starts_with(root) && is_writable(&it))
    }

    /// Compiles `part` if the cache does not have it, or cannot be used safely.
    pub(super) fn load(&self, engine: &Engine, part: &Part) -> wasmtime::Result<Component> {
        let directory = self.path.as_ref().and_then(|path| {
            private_directory(path)
                .inspect_err(|error| tracing::warn!(%error, ?path, "not caching compiled code"))
                .ok()
        });
        let Some(directory) = &directory else {
            return Component::from_binary(engine, part.wasm);
        };
        let name = entry_name(engine, part);
        if let Ok(component) = read(directory, &name, engine) {
            return Ok(component);
        }
        let component = Component::from_binary(engine, part.wasm)?;
        if let Err(error) =
            write(directory, &name, &component).and_then(|()| prune(directory, part))
        {
            tracing::warn!(%error, name, "cannot cache compiled code");
        }
        Ok(component)
    }
}

fn entry_name(engine: &Engine, part: &Part) -> String {
    // This covers wasmtime's version, its settings and the CPU's features.
    let mut settings = DefaultHasher::new();
    engine.precompile_compatibility_hash().hash(&mut settings);
    format!(
        "{}.{}.{:016x}.cwasm",
        part.name,
        part.digest,
        settings.finish()
    )
}

fn private_directory(path: &Path) -> io::Result<Dir> {
    let mut builder = std::fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)?;
    let directory = Dir::open_ambient_dir(path, cap_std::ambient_authority())?;
    check_private(&directory.dir_metadata()?)?;
    Ok(directory)
}

#[cfg(unix)]
fn check_private(metadata: &Metadata) -> io::Result<()> {
    use cap_std::fs::MetadataExt;
    if metadata.uid() == rustix::process::geteuid().as_raw() && metadata.mode() & 0o022 == 0 {
        Ok(())
    } else {
        Err(io::Error::other("another user can write there"))
    }
}

/// On Windows the user's cache directory is private through the access list that it inherits.
#[cfg(not(unix))]
fn check_private(_: &Metadata) -> io::Result<()> {
    Ok(())
}

#[cfg(unix)]
fn is_writable(directory: &Path) -> bool {
    rustix::fs::access(directory, rustix::fs::Access::WRITE_OK).is_ok()
}

#[cfg(not(unix))]
fn is_writable(directory: &Path) -> bool {
    dirs::home_dir()
        .and_then(|home| home.canonicalize().ok())
        .is_some_and(|home| directory.starts_with(home))
}

/// Starts from the name, so that one entry copied over another does not pass.
fn checksum_of(name: &str) -> crc32fast::Hasher {
    let mut checksum = crc32fast::Hasher::new();
    checksum.update(name.as_bytes());
    checksum
}

fn read(directory: &Dir, name: &str, engine: &Engine) -> wasmtime::Result<Component> {
    let mut file = directory.open(name)?;
    let metadata = file.metadata()?;
    check_private(&metadata)?;
    verify(&file, name, metadata.len())?;

    // Mapping the file saves two copies. wasmtime maps only by path, and this one names our handle.
    #[cfg(unix)]
    {
        let path = format!("/dev/fd/{}", std::os::fd::AsRawFd::as_raw_fd(&file));
        // SAFETY: only this user can write the file, its checksum shows that `write` made it, and
        // entries are replaced by renaming, never changed.
        if let Ok(component) = unsafe { Component::deserialize_file(engine, path) } {
            return Ok(component);
        }
    }
    // There is no `/dev/fd`, or the file system is mounted `noexec`.
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    // SAFETY: as above.
    unsafe { Component::deserialize(engine, bytes) }
}

fn verify(mut file: &File, name: &str, length: u64) -> wasmtime::Result<()> {
    let mut checksum = checksum_of(name);
    let code = file.take(length.saturating_sub(CHECKSUM_BYTES as u64));
    let mut code = BufReader::with_capacity(64 << 10, code);
    while let chunk @ [_, ..] = code.fill_buf()? {
        checksum.update(chunk);
        let read = chunk.len();
        code.consume(read);
    }
    let mut stored = [0; CHECKSUM_BYTES];
    file.read_exact(&mut stored)?;
    wasmtime::ensure!(
        stored == checksum.finalize().to_le_bytes(),
        "the entry is damaged"
    );
    Ok(())
}

fn write(directory: &Dir, name: &str, component: &Component) -> wasmtime::Result<()> {
    let code = component.serialize()?;
    let mut checksum = checksum_of(name);
    checksum.update(&code);

    let now = SystemTime::UNIX_EPOCH.elapsed()?.as_nanos();
    let draft = format!("{name}.{}-{now}.tmp", std::process::id());
    let mut options = OpenOptions::new();
    options.write(true).create_new(true);
    #[cfg(unix)]
    cap_std::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let mut file = directory.open_with(&draft, &options)?;
    let written = file
        .write_all(&code)
        .and_then(|()| file.write_all(&checksum.finalize().to_le_bytes()))
        .and_then(|()| directory.rename(&draft, directory, name));
    if written.is_err() {
        let _ = directory.remove_file(&draft);
    }
    Ok(written?)
}

/// Removes all but the newest entries of `part`, and so in time the drafts of killed processes.
fn prune(directory: &Dir, part: &Part) -> wasmtime::Result<()> {
    let prefix = format!("{}.", part.name);
    let mut entries: Vec<_> = directory
        .entries()?
        .filter_map(|entry| {
            let entry = entry.ok()?;
            let name = entry.file_name().into_string().ok()?;
            let modified = entry.metadata().ok()?.modified().ok()?;
            (name.starts_with(&prefix) && name.contains(".cwasm")).then_some((modified, name))
        })
        .collect();
    entries.sort_unstable();
    for (_, name) in entries.iter().rev().skip(ENTRIES_KEPT) {
        // Another process may be pruning too.
        let _ = directory.remove_file(name);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use wasmtime::{Config, ModuleVersionStrategy};

    use super::*;
    use crate::components::FILES;

    fn name(config: &Config) -> String {
        entry_name(&Engine::new(config).unwrap(), &FILES)
    }

    #[test]
    fn another_version_has_its_own_entry() {
        let mut other = Config::new();
        let version = ModuleVersionStrategy::Custom("0.1".to_owned());
        other.module_version(version).unwrap();
        assert_ne!(name(&other), name(&Config::new()));
    }

    #[test]
    #[cfg(target_arch = "x86_64")]
    fn another_cpu_has_its_own_entry() {
        let mut older = Config::new();
        // SAFETY: nothing is compiled or run.
        unsafe { older.cranelift_flag_set("has_popcnt", "false") };
        assert_ne!(name(&older), name(&Config::new()));
    }
}
