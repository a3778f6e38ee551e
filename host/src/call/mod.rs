//! Runs one call, in fresh instances.

mod budget;
pub(crate) mod cache;
pub(crate) mod conversation;
mod decoder;
mod filesystem;
#[cfg(unix)]
mod open;
mod question;
mod validate;

use std::any::Any;
use std::sync::Arc;

use wasmtime::component::{Component, ComponentType, InstancePre, Lift, Linker, WasmList};
use wasmtime::{Store, StoreContextMut};

use crate::bindings::FilesPre;
use crate::bindings::types::{self, Picture, View};
use crate::sandbox::roots::Roots;
use crate::schedule::{Finished, Stop};
use budget::Budget;
use cache::ResultCache;
use decoder::{Decoder, IMAGES_INTERFACE, ImageRef};
use filesystem::Filesystem;
pub(crate) use question::Question;

/// What a component answers.
type Answer = Result<View, types::Error>;

/// The components, linked and ready to instantiate.
pub(crate) struct Programs {
    files: FilesPre<FilesState>,
    images: InstancePre<Budget>,
    filesystem: filesystem::Settings,
}

#[derive(Clone)]
pub(crate) struct Call {
    pub(crate) programs: Arc<Programs>,
    pub(crate) cache: Option<Arc<ResultCache>>,
    pub(crate) input: Input,
    pub(crate) options: types::Options,
    pub(crate) wants_digest: bool,
    pub(crate) memory_bytes: u64,
}

#[derive(Clone)]
pub(crate) enum Input {
    Path(String, Arc<Roots>),
    /// With a name for the text.
    Bytes(Option<String>, Arc<Vec<u8>>),
    Base64(Arc<str>),
}

struct FilesState {
    budget: Budget,
    filesystem: Filesystem,
    /// Taken when `files` calls `render`, which it may do once.
    decoder: Option<Decoder>,
    /// These wait here, which saves copying them into `files` and out again.
    pictures: Vec<Picture>,
    /// Kept so that its memory is wiped after the caller has the answer.
    spent: Option<Decoder>,
}

/// The WIT's `image`, left in the memory of `files` until it is copied straight into the decoder's.
#[derive(ComponentType, Lift)]
#[component(variant)]
enum ImageInGuest {
    #[component(name = "bytes")]
    Bytes(WasmList<u8>),
    #[component(name = "base64")]
    Base64(String),
}

impl Programs {
    pub(crate) fn link(files: &Component, images: &Component) -> wasmtime::Result<Self> {
        let mut linker = Linker::new(files.engine());
        filesystem::add_to_linker(&mut linker, |state: &mut FilesState| &mut state.filesystem)?;
        linker
            .instance(IMAGES_INTERFACE)?
            .func_wrap("render", serve_render)?;
        Ok(Self {
            files: FilesPre::new(linker.instantiate_pre(files)?)?,
            images: Linker::new(images.engine()).instantiate_pre(images)?,
            filesystem: filesystem::Settings::new(),
        })
    }
}

impl Call {
    /// The answer, and the image's digest if that is wanted.
    pub(crate) fn run(self, stop: Stop) -> Finished<(Answer, Option<String>)> {
        let budget = Budget::new(self.memory_bytes, stop);
        let mut decoder = Decoder::new(&self.programs.images, budget.clone())
            .hashing(self.cache, self.wants_digest);
        let mut render = |name, image| {
            let answer = decoder.render(name, image, Some(&self.options));
            answer.map(|answer| (answer, decoder.digest.take()))
        };
        let (result, remains): (_, Box<dyn Any>) = match &self.input {
            Input::Bytes(name, bytes) => (
                render(name.as_deref(), ImageRef::Bytes(bytes)),
                Box::new(decoder),
            ),
            Input::Base64(text) => (render(None, ImageRef::Base64(text)), Box::new(decoder)),
            Input::Path(path, roots) => {
                let state = FilesState {
                    budget: budget.clone(),
                    filesystem: Filesystem::new(
                        &self.programs.filesystem,
                        roots.clone(),
                        self.memory_bytes,
                    ),
                    decoder: Some(decoder),
                    pictures: Vec::new(),
                    spent: None,
                };
                let mut store = budget::store(self.programs.files.engine(), state, |state| {
                    &mut state.budget
                });
                let answer = view(&self.programs.files, &mut store, path, &self.options);
                let digest = store
                    .data_mut()
                    .spent
                    .as_mut()
                    .and_then(|decoder| decoder.digest.take());
                (answer.map(|answer| (answer, digest)), Box::new(store))
            }
        };
        Finished {
            result: result.map_err(|error| budget.explain(&error)),
            remains: Box::new((remains, self.input)),
        }
    }
}

fn view(
    files: &FilesPre<FilesState>,
    store: &mut Store<FilesState>,
    path: &str,
    options: &types::Options,
) -> wasmtime::Result<Answer> {
    let instance = files.instantiate(&mut *store)?;
    let answer =
        instance
            .view_image_tool_view_image()
            .call_view(&mut *store, path, Some(options))?;
    validate::wording(&answer)?;
    Ok(answer.map(|view| View {
        pictures: std::mem::take(&mut store.data_mut().pictures),
        ..view
    }))
}

/// The `images` import of `files`.
fn serve_render(
    mut files: StoreContextMut<FilesState>,
    (name, image, options): (Option<String>, ImageInGuest, Option<types::Options>),
) -> wasmtime::Result<(Answer,)> {
    let Some(mut decoder) = files.data_mut().decoder.take() else {
        wasmtime::bail!("`files` called `render` twice");
    };
    let image = match &image {
        ImageInGuest::Bytes(bytes) => ImageRef::Bytes(bytes.as_le_slice(&files)),
        ImageInGuest::Base64(text) => ImageRef::Base64(text),
    };
    let mut answer = decoder.render(name.as_deref(), image, options.as_ref())?;
    let state = files.data_mut();
    if let Ok(view) = &mut answer {
        state.pictures = std::mem::take(&mut view.pictures);
    }
    state.spent = Some(decoder);
    Ok((answer,))
}

#[cfg(test)]
mod tests {
    use wasmtime::Trap;

    use super::*;

    #[test]
    fn a_guest_stops_when_asked() {
        let engine = crate::Engine::new().unwrap();
        let programs = pollster::block_on(engine.loader.library().programs.get()).unwrap();
        let stop = Stop::default();
        stop.request();
        let mut decoder = Decoder::new(&programs.images, Budget::new(u64::MAX, stop));
        let error = decoder
            .render(None, ImageRef::Bytes(b""), None)
            .unwrap_err();
        assert_eq!(error.downcast_ref(), Some(&Trap::Interrupt));
    }
}
