//! Opens a sandbox's directories, and translates the host's paths into the names that it sees.

use std::path::{Component, Path, PathBuf, Prefix};
use std::{env, fs, io};

use wasmtime_wasi::filesystem::Dir;
use wasmtime_wasi::{FsPerms, OpenMode};

use crate::SetupError;
use crate::bindings::types::Alias;

#[derive(Default)]
pub(crate) struct Roots {
    pub(crate) all: Vec<Root>,
    pub(crate) home: Option<String>,
    pub(crate) working_directory: Option<String>,
    pub(crate) aliases: Vec<Alias>,
}

pub(crate) struct Root {
    pub(crate) name: String,
    pub(crate) handle: Dir,
    place: Place,
    is_mount: bool,
}

/// The two absolute paths of a host directory.
struct Place {
    /// As the user would write it, perhaps through symbolic links.
    given: PathBuf,
    real: PathBuf,
}

impl Roots {
    pub(super) fn open(
        directories: &[(PathBuf, Option<String>)],
        home: Option<PathBuf>,
        working_directory: Option<PathBuf>,
    ) -> Result<Self, SetupError> {
        let mut roots = Self::default();
        for (path, mount) in directories {
            roots.add(path, mount.as_deref())?;
        }
        let shows_host_paths = roots.all.iter().any(|root| !root.is_mount);
        let home = home.or_else(|| dirs::home_dir().filter(|_| shows_host_paths));
        // These grant nothing, so one that does not exist only goes unused.
        let mut name = |path: Option<PathBuf>| {
            let place = Place::find(&path?).ok()?;
            roots
                .mounted_name(&place.real)
                .or_else(|| shows_host_paths.then(|| roots.expose(&place)))
        };
        let (home, working_directory) = (name(home), name(working_directory));
        Ok(Self {
            home,
            working_directory,
            ..roots
        })
    }

    pub(super) fn real_paths(&self) -> impl Iterator<Item = &Path> {
        self.all.iter().map(|root| &*root.place.real)
    }

    fn add(&mut self, path: &Path, mount: Option<&str>) -> Result<(), SetupError> {
        let failed = |error| SetupError::Directory {
            path: path.to_owned(),
            error,
        };
        let place = Place::find(path).map_err(failed)?;
        let name = match mount {
            Some(name) => mount_name(name)?,
            None => self.expose(&place),
        };
        match self.all.iter().find(|root| root.name == name) {
            Some(root) if root.place.real == place.real => return Ok(()),
            Some(_) => return Err(SetupError::DuplicateName(name)),
            None => {}
        }
        let directory =
            cap_std::fs::Dir::open_ambient_dir(&place.real, cap_std::ambient_authority())
                .map_err(failed)?;
        // Calls have threads of their own, so they may block.
        let handle = Dir::new(
            directory.into_std_file(),
            FsPerms::ReadOnly,
            OpenMode::READ,
            true,
        );
        self.all.push(Root {
            name,
            handle,
            place,
            is_mount: mount.is_some(),
        });
        Ok(())
    }

    /// The name of a directory that goes by its host path. The links on the way become aliases.
    fn expose(&mut self, place: &Place) -> String {
        if place.given != place.real {
            for alias in place.given.ancestors().filter_map(alias_at) {
                if !self.aliases.contains(&alias) {
                    self.aliases.push(alias);
                }
            }
        }
        guest_path(&place.real)
    }

    /// The name of a host path that is inside a mount.
    fn mounted_name(&self, path: &Path) -> Option<String> {
        let mounts = self.all.iter().filter(|root| root.is_mount);
        let (root, rest) = mounts
            .flat_map(|root| [(root, &root.place.real), (root, &root.place.given)])
            .filter_map(|(root, prefix)| Some((root, path.strip_prefix(prefix).ok()?)))
            .min_by_key(|(_, rest)| rest.as_os_str().len())?;
        Some(format!("{}/{}", root.name, guest_path(rest)))
    }

    /// The `target` of the link at `link` in `root`, in the sandbox's names.
    ///
    /// This goes by the text alone and looks at nothing outside the roots.
    pub(crate) fn link_target(&self, root: &Root, link: &Path, target: &Path) -> String {
        let mut directory = root.place.real.join(link);
        directory.pop();
        let mut rest = target;
        while let Ok(after) = rest.strip_prefix("..") {
            directory.pop();
            rest = after;
        }
        if target.is_relative() && directory.starts_with(&root.place.real) {
            return guest_path(target);
        }
        let host_path = directory.join(rest);
        let is_in_plain_root =
            |root: &Root| !root.is_mount && host_path.starts_with(&root.place.real);
        match self.mounted_name(&host_path) {
            Some(name) => name,
            None if self.all.iter().any(is_in_plain_root) => guest_path(&host_path),
            // It may go through an alias, or have been made in a container that has the same mounts.
            None => guest_path(target),
        }
    }
}

impl Place {
    fn find(path: &Path) -> io::Result<Self> {
        let real = fs::canonicalize(path)?;
        // A shell that entered the working directory through a link keeps that path in `$PWD`.
        let logical = env::var_os("PWD")
            .filter(|_| path.is_relative())
            .map(|directory| Path::new(&directory).join(path))
            .filter(|logical| {
                logical.is_absolute() && fs::canonicalize(logical).is_ok_and(|it| it == real)
            });
        let given = logical.map_or_else(|| std::path::absolute(path), Ok)?;
        Ok(Self {
            given: given.components().collect(),
            real,
        })
    }
}

fn alias_at(path: &Path) -> Option<Alias> {
    let name = path.file_name().filter(|_| path.is_symlink())?;
    Some(Alias {
        path: guest_path(&fs::canonicalize(path.parent()?).ok()?.join(name)),
        target: guest_path(&fs::canonicalize(path).ok()?),
    })
}

pub(super) fn mount_name(name: &str) -> Result<String, SetupError> {
    if name.starts_with('/')
        && !name.contains('\0')
        && name.split('/').all(|segment| segment != "..")
    {
        Ok(guest_path(Path::new(name)))
    } else {
        Err(SetupError::MountName(name.to_owned()))
    }
}

/// A host path with `/` between its segments. On Windows `C:\a` becomes `/c/a`.
pub(super) fn guest_path(path: &Path) -> String {
    let segments: Vec<_> = path
        .components()
        .filter_map(|component| match component {
            Component::RootDir => None,
            Component::Prefix(prefix) => Some(match prefix.kind() {
                Prefix::Disk(letter) | Prefix::VerbatimDisk(letter) => {
                    char::from(letter.to_ascii_lowercase()).to_string()
                }
                Prefix::UNC(server, share) | Prefix::VerbatimUNC(server, share) => {
                    format!("{}/{}", server.display(), share.display())
                }
                _ => prefix.as_os_str().display().to_string(),
            }),
            _ => Some(component.as_os_str().display().to_string()),
        })
        .collect();
    format!(
        "{}{}",
        if path.has_root() { "/" } else { "" },
        segments.join("/")
    )
}
