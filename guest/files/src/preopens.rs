//! The host's preopened directories, as a tree for the path rules.

use paths::{Entry, Kind, Location, Obstacle, Tree};

use crate::wasi::filesystem::preopens::get_directories;
use crate::wasi::filesystem::types::{
    Descriptor, DescriptorFlags, DescriptorType, ErrorCode, OpenFlags, PathFlags,
};

/// Bounds the check of a name that Windows would misread.
const MAX_CHECKED_ENTRIES: usize = 200_000;

pub(crate) struct Preopens {
    directories: Vec<Descriptor>,
    names: Vec<String>,
}

impl Preopens {
    pub(crate) fn new() -> Self {
        let (directories, names) = get_directories().into_iter().unzip();
        Self { directories, names }
    }

    /// Opens for reading. A link in the last segment is not followed.
    pub(crate) fn open(
        &self,
        location: &Location,
        flags: OpenFlags,
    ) -> Result<Descriptor, Obstacle> {
        self.directories[location.root]
            .open_at(
                PathFlags::empty(),
                &location.path,
                flags,
                DescriptorFlags::READ,
            )
            .map_err(obstacle)
    }

    /// Hosts on Windows have let a backslash or a drive prefix lead out of a directory. Elsewhere
    /// those are ordinary characters, so such a name goes to the host only if the host lists it.
    fn is_safe_to_ask_for(&self, location: &Location) -> bool {
        let (parent, name) = location.split();
        if !Location::windows_misreads(name) {
            return true;
        }
        let entries = self.list(&parent, MAX_CHECKED_ENTRIES).unwrap_or_default();
        entries.iter().any(|entry| entry.name == name)
    }
}

impl Tree for Preopens {
    fn roots(&self) -> &[String] {
        &self.names
    }

    fn kind(&self, location: &Location) -> Result<Option<Kind>, Obstacle> {
        use ErrorCode::{IllegalByteSequence, Invalid, NameTooLong, NoEntry, NotDirectory};
        if !self.is_safe_to_ask_for(location) {
            return Ok(None);
        }
        match self.directories[location.root].stat_at(PathFlags::empty(), &location.path) {
            Ok(stat) => Ok(Some(kind(stat.type_))),
            Err(NoEntry | NotDirectory | NameTooLong | Invalid | IllegalByteSequence) => Ok(None),
            Err(code) => Err(obstacle(code)),
        }
    }

    fn read_link(&self, location: &Location) -> Result<String, Obstacle> {
        self.directories[location.root]
            .readlink_at(&location.path)
            .map_err(|code| match code {
                // Most hosts refuse to read a link whose target is absolute. One that is not
                // Unicode cannot be followed, so it may lead anywhere.
                ErrorCode::NotPermitted | ErrorCode::IllegalByteSequence => Obstacle::Escape,
                _ => obstacle(code),
            })
    }

    fn list(&self, directory: &Location, limit: usize) -> Result<Vec<Entry>, Obstacle> {
        let directory = self.open(directory, OpenFlags::DIRECTORY)?;
        let stream = directory.read_directory().map_err(obstacle)?;
        let mut entries = Vec::new();
        for _ in 0..limit {
            match stream.read_directory_entry() {
                Ok(Some(entry)) => entries.push(Entry {
                    name: entry.name,
                    kind: kind(entry.type_),
                }),
                Ok(None) => break,
                // A name that is not Unicode, or a file that has just gone, spoils no other entry.
                Err(ErrorCode::IllegalByteSequence | ErrorCode::NoEntry) => {}
                Err(code) => return Err(obstacle(code)),
            }
        }
        Ok(entries)
    }
}

fn kind(descriptor_type: DescriptorType) -> Kind {
    match descriptor_type {
        DescriptorType::RegularFile => Kind::File,
        DescriptorType::Directory => Kind::Directory,
        DescriptorType::SymbolicLink => Kind::Link,
        _ => Kind::Other,
    }
}

pub(crate) fn obstacle(code: ErrorCode) -> Obstacle {
    match code {
        ErrorCode::Access | ErrorCode::NotPermitted => Obstacle::Denied,
        _ => Obstacle::Failed(code.name()),
    }
}
