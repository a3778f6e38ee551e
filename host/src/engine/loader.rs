//! Loads each component once: from the compile cache, until a sandbox is granted that cache.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use wasmtime::component::Component;

use super::compile_cache::CompileCache;
use super::on_demand::OnDemand;
use crate::call::Programs;
use crate::call::conversation::Conversation;
use crate::components::{CONVERSATION, FILES, IMAGES, IMAGES_FULL, Part};

pub(crate) struct Loader {
    cache: CompileCache,
    is_cache_granted: AtomicBool,
    cached: Library,
    /// Cached code is mapped from its file, so once an agent can write that, none of it runs again.
    compiled: Library,
}

pub(crate) struct Library {
    pub(crate) programs: OnDemand<Arc<Programs>>,
    /// The same with `images-full` as the decoders.
    pub(crate) full_programs: OnDemand<Arc<Programs>>,
    pub(crate) conversation: OnDemand<Conversation>,
}

impl Loader {
    pub(super) fn new(
        runtime: &wasmtime::Engine,
        cache: CompileCache,
        decoders: Option<Component>,
    ) -> Self {
        Self {
            cached: Library::new(runtime, cache.clone(), decoders.clone()),
            compiled: Library::new(runtime, CompileCache::default(), decoders),
            cache,
            is_cache_granted: AtomicBool::new(false),
        }
    }

    /// Takes note of a sandbox's directories, by their real paths, before it makes any call.
    pub(crate) fn grant<'a>(&self, mut roots: impl Iterator<Item = &'a Path>) {
        if let Some(root) = roots.find(|root| self.cache.is_exposed_by(root))
            && !self.is_cache_granted.swap(true, Ordering::SeqCst)
        {
            tracing::warn!(?root, "not using the compile cache, which is in a root");
        }
    }

    pub(super) fn is_cache_granted(&self) -> bool {
        self.is_cache_granted.load(Ordering::SeqCst)
    }

    pub(crate) fn library(&self) -> &Library {
        if self.is_cache_granted() {
            &self.compiled
        } else {
            &self.cached
        }
    }
}

impl Library {
    fn new(runtime: &wasmtime::Engine, cache: CompileCache, decoders: Option<Component>) -> Self {
        let runtime = runtime.clone();
        let load = move |part: &Part| cache.load(&runtime, part);
        let programs = |part: &'static Part, given: Option<Component>| {
            let load = load.clone();
            OnDemand::new(move || {
                let images = given.map_or_else(|| load(part), Ok)?;
                Ok(Arc::new(Programs::link(&load(&FILES)?, &images)?))
            })
        };
        Self {
            programs: programs(&IMAGES, decoders),
            full_programs: programs(&IMAGES_FULL, None),
            conversation: OnDemand::new(move || Conversation::link(&load(&CONVERSATION)?)),
        }
    }
}
