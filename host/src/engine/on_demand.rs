//! A component that is compiled, or loaded from the cache, when it is first needed.

use std::thread;

use futures::FutureExt;
use futures::channel::oneshot;
use futures::future::{BoxFuture, Shared};

use crate::Cause;

/// Loading has a thread of its own, so it takes no worker and counts against no call's deadline.
/// It goes on if the call that started it is dropped.
pub(crate) struct OnDemand<T>(Shared<BoxFuture<'static, Result<T, Cause>>>);

impl<T: Clone + Send + Sync + 'static> OnDemand<T> {
    pub(crate) fn new(load: impl FnOnce() -> wasmtime::Result<T> + Send + 'static) -> Self {
        let loading = async move {
            let (sender, receiver) = oneshot::channel();
            thread::Builder::new()
                .name("view-image-loader".to_owned())
                .spawn(move || drop(sender.send(load())))?;
            receiver.await?
        };
        let explained = loading.map(|loaded: wasmtime::Result<T>| {
            loaded.map_err(|error| Cause::Crashed(format!("cannot load a component: {error:#}")))
        });
        Self(explained.boxed().shared())
    }

    pub(crate) async fn get(&self) -> Result<T, Cause> {
        self.0.clone().await
    }
}
