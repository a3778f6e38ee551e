//! The compiled components and the threads that run them.

mod compile_cache;
mod loader;
mod on_demand;
mod runtime;

use std::fmt;
use std::num::NonZero;
use std::path::PathBuf;
use std::sync::Arc;

use wasmtime::component::Component;

use crate::call::cache::{CacheStats, ResultCache};
use crate::schedule::{self, Scheduler};
use crate::{SandboxBuilder, SetupError};
use compile_cache::CompileCache;
use loader::Loader;

/// Each running call may take its whole memory cap, so many cores alone do not raise this further.
const MAX_DEFAULT_CONCURRENCY: usize = 8;
/// Several times the largest request, since a history that does not fit evicts itself on each pass.
const DEFAULT_RESULT_CACHE_BYTES: u64 = 256 << 20;

/// The compiled components and the threads that run them. Make one and share it: it is cheap to
/// clone, and serves any number of sandboxes.
#[derive(Clone)]
pub struct Engine {
    pub(crate) loader: Arc<Loader>,
    pub(crate) scheduler: Arc<Scheduler>,
    pub(crate) results: Option<Arc<ResultCache>>,
}

impl Engine {
    /// An engine with the default settings.
    ///
    /// # Errors
    ///
    /// Fails if wasmtime cannot run on this machine.
    pub fn new() -> Result<Self, SetupError> {
        Self::builder().build()
    }

    /// Starts on an engine with other settings.
    pub fn builder() -> EngineBuilder {
        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        EngineBuilder {
            cache_dir: std::env::var_os("VIEW_IMAGE_CACHE_DIR")
                .filter(|directory| !directory.is_empty())
                .map(PathBuf::from)
                .or_else(|| Some(dirs::cache_dir()?.join("view-image"))),
            concurrency: cores.min(MAX_DEFAULT_CONCURRENCY),
            result_cache_bytes: DEFAULT_RESULT_CACHE_BYTES,
            decoders: None,
        }
    }

    /// How the result cache has served so far. All is zero if it is off.
    pub fn cache_stats(&self) -> CacheStats {
        self.results
            .as_deref()
            .map(ResultCache::stats)
            .unwrap_or_default()
    }

    /// Whether a sandbox has a root that holds the compile cache, which is then not used.
    pub fn is_compile_cache_in_a_root(&self) -> bool {
        self.loader.is_cache_granted()
    }

    /// Starts on a sandbox, which can read nothing until it is given a directory.
    pub fn sandbox(&self) -> SandboxBuilder {
        SandboxBuilder::new(self.clone())
    }
}

impl fmt::Debug for Engine {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Engine").finish_non_exhaustive()
    }
}

/// The settings of an [`Engine`].
#[derive(Clone, Debug)]
#[must_use]
pub struct EngineBuilder {
    cache_dir: Option<PathBuf>,
    concurrency: usize,
    result_cache_bytes: u64,
    decoders: Option<Vec<u8>>,
}

impl EngineBuilder {
    /// Keeps compiled code in the subdirectory `compiled` of `directory`. Default:
    /// `$VIEW_IMAGE_CACHE_DIR`, else `view-image` in the user's cache directory.
    ///
    /// Compiled code runs outside the sandbox, so choose a place that the agent cannot write. One
    /// that another user can write is not used, and neither is one inside a sandbox's root.
    pub fn cache_dir(mut self, directory: impl Into<PathBuf>) -> Self {
        self.cache_dir = Some(directory.into());
        self
    }

    /// Compiles the components afresh and writes nothing.
    pub fn no_cache(mut self) -> Self {
        self.cache_dir = None;
        self
    }

    /// How many calls run at once, at least 1. The rest wait, so the components never hold more
    /// than this many memory caps. Default: the number of cores, up to 8.
    pub fn concurrency(mut self, calls: usize) -> Self {
        self.concurrency = calls.max(1);
        self
    }

    /// How much memory may hold finished views, for all sandboxes together. They are found by the
    /// image's content and the options, so a changed file is never shown stale. With 0 nothing is
    /// kept or hashed. Default: 256 MiB.
    pub fn result_cache_bytes(mut self, bytes: u64) -> Self {
        self.result_cache_bytes = bytes;
        self
    }

    /// Puts another component of the `decoders` world in the place of `images`. It is confined and
    /// checked in the same way, and is compiled for each engine.
    pub fn decoders(mut self, component: impl Into<Vec<u8>>) -> Self {
        self.decoders = Some(component.into());
        self
    }

    /// Makes the engine. Its first sandbox loads the components.
    ///
    /// # Errors
    ///
    /// Fails if wasmtime cannot run on this machine, or if the given decoders are no component.
    pub fn build(self) -> Result<Engine, SetupError> {
        self.start().map_err(SetupError::Runtime)
    }

    fn start(self) -> wasmtime::Result<Engine> {
        let runtime = runtime::new(schedule::max_threads(self.concurrency))?;
        let decoders = (self.decoders)
            .map(|wasm| Component::from_binary(&runtime, &wasm))
            .transpose()?;
        let cache = CompileCache::new(self.cache_dir.as_deref());
        let loader = Arc::new(Loader::new(&runtime, cache, decoders));
        let scheduler = Arc::new(Scheduler::new(self.concurrency, move || {
            runtime.increment_epoch();
        })?);
        Ok(Engine {
            loader,
            scheduler,
            results: (self.result_cache_bytes > 0)
                .then(|| Arc::new(ResultCache::new(self.result_cache_bytes))),
        })
    }
}
