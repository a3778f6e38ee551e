//! Collects the settings of a sandbox.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use tokio::sync::Semaphore;

use super::Sandbox;
use super::remote::{MAX_FETCHES, Remote, RemoteRoots};
use super::roots::{Roots, guest_path, mount_name};
use crate::schedule::Lane;
use crate::{Cause, Engine, Limits, SetupError};

/// The settings of a [`Sandbox`].
#[derive(Clone, Debug)]
#[must_use]
pub struct SandboxBuilder {
    engine: Engine,
    /// Each with its name, if it is a mount.
    directories: Vec<(PathBuf, Option<String>)>,
    remote: Option<RemoteRoots>,
    home: Option<PathBuf>,
    working_directory: Option<PathBuf>,
    profile: Option<String>,
    access_hint: Option<String>,
    limits: Limits,
}

impl SandboxBuilder {
    pub(crate) fn new(engine: Engine) -> Self {
        Self {
            engine,
            directories: Vec::new(),
            remote: None,
            home: None,
            working_directory: None,
            profile: None,
            access_hint: None,
            limits: Limits::default(),
        }
    }

    /// Lets the sandbox read everything under `directory`, by its own absolute path.
    ///
    /// A relative path is looked for in each root and mount in the order they were added.
    pub fn root(mut self, directory: impl AsRef<Path>) -> Self {
        self.directories.push((directory.as_ref().to_owned(), None));
        self
    }

    /// Lets the sandbox read everything under `directory`, by the absolute path `name`, such as
    /// `/workspace`. That is the only name for it that the model sees or can use.
    pub fn mount(mut self, directory: impl AsRef<Path>, name: impl Into<String>) -> Self {
        self.directories
            .push((directory.as_ref().to_owned(), Some(name.into())));
        self
    }

    /// Lets the sandbox read everything under `roots`, which are real absolute paths on the other
    /// side of `source`, in place of local directories. [`home`](Self::home) and
    /// [`working_directory`](Self::working_directory) are then paths on that side too.
    pub fn remote(
        mut self,
        source: impl Remote,
        roots: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        self.remote = Some(RemoteRoots {
            source: Arc::new(source),
            names: roots.into_iter().map(Into::into).collect(),
            home: None,
            working_directory: None,
            fetches: Arc::new(Semaphore::new(MAX_FETCHES)),
        });
        self
    }

    /// The host directory that `~` stands for. It grants no access. Default: the user's home, or
    /// none if the sandbox has only mounts.
    pub fn home(mut self, directory: impl AsRef<Path>) -> Self {
        self.home = Some(directory.as_ref().to_owned());
        self
    }

    /// The host directory where a relative path is looked for when no root holds it. It grants no
    /// access. Default: none.
    pub fn working_directory(mut self, directory: impl AsRef<Path>) -> Self {
        self.working_directory = Some(directory.as_ref().to_owned());
        self
    }

    /// A profile name, a model id, or the text of a JSON profile. Default: `portable`.
    ///
    /// A profile that is not valid fails each call with `invalid-options`.
    pub fn profile(mut self, profile: impl Into<String>) -> Self {
        self.profile = Some(profile.into());
        self
    }

    /// A sentence that ends each refusal of a path outside the roots, to tell the model how its user
    /// can grant more.
    pub fn access_hint(mut self, sentence: impl Into<String>) -> Self {
        self.access_hint = Some(sentence.into());
        self
    }

    /// Bounds on each call.
    pub fn limits(mut self, limits: Limits) -> Self {
        self.limits = limits;
        self
    }

    /// Opens the directories. The sandbox keeps them even if they are renamed later.
    ///
    /// An engine's first sandbox blocks for a few milliseconds while the components are loaded, or
    /// for seconds if they must be compiled.
    ///
    /// # Errors
    ///
    /// Fails if a directory cannot be opened, or if a mount's name is not valid or is taken, or
    /// if there are both local and remote roots. A compile cache that cannot be used is no error.
    pub fn build(self) -> Result<Sandbox, SetupError> {
        let (roots, remote) = match self.remote {
            None => (
                Roots::open(&self.directories, self.home, self.working_directory)?,
                None,
            ),
            Some(_) if !self.directories.is_empty() => return Err(SetupError::LocalAndRemote),
            Some(given) => {
                let remote = RemoteRoots {
                    names: (given.names)
                        .iter()
                        .map(|name| mount_name(name))
                        .collect::<Result<_, _>>()?,
                    home: self.home.as_deref().map(guest_path),
                    working_directory: self.working_directory.as_deref().map(guest_path),
                    ..given
                };
                (Roots::default(), Some(Arc::new(remote)))
            }
        };
        let loader = &self.engine.loader;
        loader.grant(roots.real_paths());
        if let Err(Cause::Crashed(details)) = pollster::block_on(loader.library().programs.get()) {
            return Err(SetupError::Runtime(wasmtime::Error::msg(details)));
        }
        Ok(Sandbox {
            engine: self.engine,
            roots: Arc::new(roots),
            remote,
            profile: self.profile.map(Arc::from),
            access_hint: self.access_hint.map(Arc::from),
            limits: self.limits,
            lane: Lane::new(),
        })
    }
}
