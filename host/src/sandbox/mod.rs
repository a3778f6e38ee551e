//! One agent's view of the world: its directories, its profile and its limits.

mod builder;
pub(crate) mod remote;
pub(crate) mod roots;

use std::fmt;
use std::sync::Arc;

use crate::bindings::types;
use crate::call::{Call, Input};
use crate::schedule::Lane;
use crate::{Engine, Error, Limits, Options, View};
pub use builder::SandboxBuilder;
use remote::RemoteRoots;
use roots::Roots;

/// Some read-only directories, a profile and limits. It is cheap to make and to clone.
///
/// Calls run on the engine's own threads, so the async ones work on any executor and the blocking
/// ones need none. Dropping a call's future stops its work.
#[derive(Clone)]
pub struct Sandbox {
    engine: Engine,
    roots: Arc<Roots>,
    remote: Option<Arc<RemoteRoots>>,
    profile: Option<Arc<str>>,
    limits: Limits,
    lane: Lane,
}

impl Sandbox {
    /// Shows the image at `path`, which is relative to a root or absolute inside one.
    ///
    /// # Errors
    ///
    /// Every error is about this image alone, and its text is meant for the model.
    pub async fn view(&self, path: &str, options: &Options) -> Result<View, Error> {
        let input = Input::Path(path.to_owned(), self.roots.clone());
        let options = types::Options {
            home: self.roots.home.clone(),
            working_directory: self.roots.working_directory.clone(),
            aliases: Some(self.roots.aliases.clone()),
            ..self.guest_options(options)
        };
        self.run(Some(path), input, options).await
    }

    /// Shows the image file whose contents are `bytes`. `name` only labels the text.
    ///
    /// # Errors
    ///
    /// As for [`Sandbox::view`].
    pub fn view_bytes<'a, B: Into<Vec<u8>>>(
        &'a self,
        name: Option<&'a str>,
        bytes: B,
        options: &Options,
    ) -> impl Future<Output = Result<View, Error>> + Send + use<'a, B> {
        let input = Input::Bytes(name.map(String::from), bytes.into());
        self.run(name, input, self.guest_options(options))
    }

    /// [`Sandbox::view`], blocking this thread.
    ///
    /// # Errors
    ///
    /// As for [`Sandbox::view`].
    pub fn view_blocking(&self, path: &str, options: &Options) -> Result<View, Error> {
        pollster::block_on(self.view(path, options))
    }

    /// [`Sandbox::view_bytes`], blocking this thread.
    ///
    /// # Errors
    ///
    /// As for [`Sandbox::view`].
    pub fn view_bytes_blocking(
        &self,
        name: Option<&str>,
        bytes: impl Into<Vec<u8>>,
        options: &Options,
    ) -> Result<View, Error> {
        pollster::block_on(self.view_bytes(name, bytes, options))
    }

    /// The roots' names, as the model sees them.
    pub fn roots(&self) -> impl Iterator<Item = &str> {
        let local = self.roots.all.iter().map(|root| &root.name);
        let remote = self.remote.iter().flat_map(|remote| &remote.names);
        local.chain(remote).map(String::as_str)
    }

    fn guest_options(&self, options: &Options) -> types::Options {
        types::Options {
            profile: options
                .profile
                .as_deref()
                .or(self.profile.as_deref())
                .map(String::from),
            max_side: options.max_side,
            scale_percent: options.scale_percent,
            region: options.region,
            page: options.page,
            last_page: options.last_page,
            detail: options.detail,
            budget: Some(types::Budget {
                pictures: options.max_pictures,
                tokens: options.max_tokens,
                bytes: options.max_bytes,
            }),
            purpose: None,
            limits: Some(types::Limits {
                file_bytes: self.limits.file_bytes,
                pixels: self.limits.pixels,
            }),
            home: None,
            working_directory: None,
            aliases: None,
        }
    }

    async fn run(
        &self,
        name: Option<&str>,
        input: Input,
        options: types::Options,
    ) -> Result<View, Error> {
        let input = match (input, &self.remote) {
            (Input::Path(path, _), Some(remote)) => {
                let (name, bytes) = remote.fetch(self, &path, &options).await?;
                Input::Bytes(Some(name), bytes.into())
            }
            (input, _) => input,
        };
        let call = Call {
            programs: self.engine.programs.clone(),
            cache: self.engine.results.clone(),
            input,
            options,
            memory_bytes: self.limits.memory_bytes,
        };
        let scheduler = &self.engine.scheduler;
        match scheduler
            .run(self.lane, self.limits.timeout, |stop| call.run(stop))
            .await
        {
            Ok(answer) => Ok(answer?),
            Err(cause) => Err(Error::stopped(name, cause)),
        }
    }
}

impl fmt::Debug for Sandbox {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter
            .debug_struct("Sandbox")
            .field("roots", &self.roots().collect::<Vec<_>>())
            .field("profile", &self.profile)
            .field("limits", &self.limits)
            .finish_non_exhaustive()
    }
}
