//! The compiled components and the threads that run them.

mod compile_cache;
mod on_demand;
mod runtime;

use std::fmt;
use std::num::NonZero;
use std::path::PathBuf;
use std::sync::Arc;

use crate::call::Programs;
use crate::call::cache::{CacheStats, ResultCache};
use crate::call::conversation::Conversation;
use crate::schedule::{self, Scheduler};
use crate::{SandboxBuilder, SetupError, components};
use compile_cache::CompileCache;
use on_demand::OnDemand;

/// Each running call may take its whole memory cap, so many cores alone do not raise this further.
const MAX_DEFAULT_CONCURRENCY: usize = 8;
/// Several times the largest request, since a history that does not fit evicts itself on each pass.
const DEFAULT_RESULT_CACHE_BYTES: u64 = 256 << 20;

/// The compiled components and the threads that run them. Make one and share it: it is cheap to
/// clone, and serves any number of sandboxes.
#[derive(Clone)]
pub struct Engine {
    pub(crate) programs: Arc<Programs>,
    /// The same with `images-full` as the decoders.
    pub(crate) full_programs: Arc<OnDemand<Arc<Programs>>>,
    pub(crate) scheduler: Arc<Scheduler>,
    pub(crate) conversation: Arc<OnDemand<Conversation>>,
    pub(crate) results: Option<Arc<ResultCache>>,
}

impl Engine {
    /// An engine with the default settings.
    ///
    /// This blocks for a few milliseconds, or for seconds if the components must be compiled.
    ///
    /// # Errors
    ///
    /// Fails if wasmtime cannot run on this machine. A cache that cannot be used is no error.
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
        }
    }

    /// How the result cache has served so far. All is zero if it is off.
    pub fn cache_stats(&self) -> CacheStats {
        self.results
            .as_deref()
            .map(ResultCache::stats)
            .unwrap_or_default()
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
}

impl EngineBuilder {
    /// Keeps compiled code in the subdirectory `compiled` of `directory`. Default:
    /// `$VIEW_IMAGE_CACHE_DIR`, else `view-image` in the user's cache directory.
    ///
    /// Compiled code runs outside the sandbox, so choose a place that the agent cannot write. One
    /// that another user can write is not used.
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

    /// Loads the components from the cache, or compiles them.
    ///
    /// # Errors
    ///
    /// Fails if wasmtime cannot run on this machine. A cache that cannot be used is no error.
    pub fn build(self) -> Result<Engine, SetupError> {
        self.start().map_err(SetupError::Runtime)
    }

    fn start(self) -> wasmtime::Result<Engine> {
        let runtime = runtime::new(schedule::max_threads(self.concurrency))?;
        let cache = Arc::new(CompileCache::open(self.cache_dir.as_deref()));
        let conversation = Arc::new(OnDemand::new({
            let (cache, runtime) = (cache.clone(), runtime.clone());
            move || Conversation::link(&cache.load(&runtime, &components::CONVERSATION)?)
        }));
        let files = cache.load(&runtime, &components::FILES)?;
        let images = cache.load(&runtime, &components::IMAGES)?;
        let programs = Arc::new(Programs::link(&files, &images)?);
        let full_programs = Arc::new(OnDemand::new(move || {
            let images = cache.load(files.engine(), &components::IMAGES_FULL)?;
            Ok(Arc::new(Programs::link(&files, &images)?))
        }));
        let scheduler = Arc::new(Scheduler::new(self.concurrency, move || {
            runtime.increment_epoch();
        })?);
        Ok(Engine {
            programs,
            full_programs,
            scheduler,
            conversation,
            results: (self.result_cache_bytes > 0)
                .then(|| Arc::new(ResultCache::new(self.result_cache_bytes))),
        })
    }
}
