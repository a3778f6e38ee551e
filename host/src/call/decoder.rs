//! One instance of the decoders, which sees one image.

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
}

/// The WIT's `image`. The generated type would need its own copy of the file.
#[derive(ComponentType, Lower)]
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
        }
    }

    pub(super) fn behind(self, cache: Option<Arc<ResultCache>>) -> Self {
        Self { cache, ..self }
    }

    pub(super) fn render(
        &mut self,
        name: Option<&str>,
        image: ImageRef,
        options: Option<&Options>,
    ) -> wasmtime::Result<Answer> {
        let Some(cache) = self.cache.clone() else {
            return self.decode(name, image, options);
        };
        let Budget { limit, stop, .. } = self.store.data().clone();
        let key = Key::new(name, &image, options, limit);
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
        validate::answer(&answer)?;
        Ok(answer)
    }
}
