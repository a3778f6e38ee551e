//! One agent's view of the world: its directories, its profile and its limits.

mod builder;
mod conversation;
pub(crate) mod job;
pub(crate) mod remote;
pub(crate) mod roots;

use std::fmt;
use std::sync::Arc;

use crate::bindings::types;
use crate::schedule::Lane;
use crate::{Engine, Error, Limits, Options, View};
pub use builder::SandboxBuilder;
use job::{Job, Origin};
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
    access_hint: Option<Arc<str>>,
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
        self.show(Origin::Path(path), self.guest_options(options))
            .await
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
        self.show(
            Origin::Bytes(name, bytes.into()),
            self.guest_options(options),
        )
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

    /// Whether `other` is this sandbox or a clone of it.
    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.roots, &other.roots)
    }

    pub(crate) fn guest_options(&self, options: &Options) -> types::Options {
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
                memory_bytes: None,
            }),
            home: None,
            working_directory: None,
            aliases: None,
        }
    }

    async fn show(&self, origin: Origin<'_>, options: types::Options) -> Result<View, Error> {
        let job = Job {
            origin,
            options,
            wants_digest: false,
        };
        Ok(self.run_job(job).await?.view)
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
