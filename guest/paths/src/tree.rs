//! What the path rules need from a file system.

/// Some directories that can be read: local ones, or those of a container or another machine.
pub trait Tree {
    /// The names of the granted directories, as a model would write them.
    fn roots(&self) -> &[String];

    /// What is at `location`, without following a link there, or `None` if nothing is.
    fn kind(&self, location: &Location) -> Result<Option<Kind>, Obstacle>;

    /// The target of the link at `location`.
    fn read_link(&self, location: &Location) -> Result<String, Obstacle>;

    /// Up to `limit` entries of a directory, in any order, leaving out names that are not Unicode.
    fn list(&self, directory: &Location, limit: usize) -> Result<Vec<Entry>, Obstacle>;
}

/// A place inside a root.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Location {
    /// An index into [`Tree::roots`].
    pub root: usize,
    /// Names joined by `/`, none of them `..` or empty. The root itself is `.`.
    pub path: String,
}

impl Location {
    /// The directory that holds it, and its name there.
    pub fn split(&self) -> (Self, &str) {
        let (parent, name) = self.path.rsplit_once('/').unwrap_or((".", &self.path));
        let path = parent.to_owned();
        (Self { path, ..*self }, name)
    }

    /// Whether Windows would take `name` for more than one name.
    pub fn windows_misreads(name: &str) -> bool {
        name.contains('\\') || name.as_bytes().get(1) == Some(&b':')
    }
}

/// What a name stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A regular file.
    File,
    /// A directory.
    Directory,
    /// A symbolic link.
    Link,
    /// A FIFO, a socket or a device.
    Other,
}

/// One name in a directory.
#[derive(Clone, Debug)]
pub struct Entry {
    /// The name, without its directory.
    pub name: String,
    /// What it is, as far as a listing tells.
    pub kind: Kind,
}

/// Why something that exists cannot be reached.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// A link leads out of the roots, or the host will not say where it leads.
    Escape,
    /// A link leads to nothing, inside a root.
    BrokenLink,
    /// Links lead round in a circle.
    Loop,
    /// The operating system denies access.
    Denied,
    /// The tree gives no listing of this directory.
    Unlisted,
    /// Any other failure, with the system's name for it.
    Failed(&'static str),
}
