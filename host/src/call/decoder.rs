//! One instance of the decoders, which sees one image.

use std::cell::LazyCell;
use std::sync::Arc;

use wasmtime::Store;
use wasmtime::component::{ComponentType, InstancePre, Lower};

use super::budget::{self, Budget};
use super::cache::{Key, ResultCache};
use super::{Answer, validate};
use crate::bindings::types::Options;

pub(super) const IMAGES_INTERFACE: &str = "view-image:tool/images@0.1.0";

pub(super) struct Decoder {
    program: InstancePre<Budget>,
    store: Store<Budget>,
    cache: Option<Arc<ResultCache>>,
    wants_digest: bool,
    /// Of the image, once it has come, if that is wanted.
    pub(super) digest: Option<String>,
}

/// The WIT's `image`. The generated type would need its own copy of the file.
#[derive(Clone, Copy, ComponentType, Lower)]
#[component(variant)]
pub(super) enum ImageRef<'a> {
    #[component(name = "bytes")]
    Bytes(&'a [u8]),
    #[component(name = "base64")]
    Base64(&'a str),
}

impl Decoder {
    pub(super) fn new(program: &InstancePre<Budget>, budget: Budget) -> Self {
        Self {
            program: program.clone(),
            store: budget::store(program.engine(), budget, |budget| budget),
            cache: None,
            wants_digest: false,
            digest: None,
        }
    }

    pub(super) fn hashing(self, cache: Option<Arc<ResultCache>>, wants_digest: bool) -> Self {
        Self {
            cache,
            wants_digest,
            ..self
        }
    }

    pub(super) fn render(
        &mut self,
        name: Option<&str>,
        image: ImageRef,
        options: Option<&Options>,
    ) -> wasmtime::Result<Answer> {
        let content = LazyCell::new(|| match image {
            ImageRef::Bytes(bytes) => blake3::hash(bytes),
            ImageRef::Base64(text) => blake3::hash(text.as_bytes()),
        });
        self.digest = self.wants_digest.then(|| content.to_string());
        let Some(cache) = self.cache.clone() else {
            return self.decode(name, image, options);
        };
        let Budget { limit, stop, .. } = self.store.data().clone();
        let key = Key::new(name, &image, *content, options, limit);
        cache.answer(key, &stop, || self.decode(name, image, options))
    }

    fn decode(
        &mut self,
        name: Option<&str>,
        image: ImageRef,
        options: Option<&Options>,
    ) -> wasmtime::Result<Answer> {
        let store = &mut self.store;
        let instance = self.program.instantiate(&mut *store)?;
        let interface = instance.get_export_index(&mut *store, None, IMAGES_INTERFACE);
        let Some(render) = instance.get_export_index(&mut *store, interface.as_ref(), "render")
        else {
            wasmtime::bail!("the decoders do not export `render`");
        };
        let (answer,): (Answer,) = instance
            .get_typed_func(&mut *store, render)?
            .call(&mut *store, (name, image, options))?;
        validate::answer(&answer, options)?;
        Ok(answer)
    }
}
