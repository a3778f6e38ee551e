//! Calls one function of `conversation`, in a fresh instance.

use wasmtime::Store;
use wasmtime::component::{Component, Linker};

use super::budget::{self, Budget};
use crate::bindings::ConversationsPre;
use crate::bindings::conversation::Guest;
use crate::schedule::{Finished, Stop};

#[derive(Clone)]
pub(crate) struct Conversation(ConversationsPre<Budget>);

/// An instance, ready for one of its `call_` methods.
pub(crate) struct Instance<'a> {
    pub(crate) guest: &'a Guest,
    pub(crate) store: &'a mut Store<Budget>,
}

impl Conversation {
    pub(crate) fn link(component: &Component) -> wasmtime::Result<Self> {
        let linked = Linker::new(component.engine()).instantiate_pre(component)?;
        ConversationsPre::new(linked).map(Self)
    }

    pub(crate) fn run<T>(
        &self,
        memory_bytes: u64,
        stop: Stop,
        call: impl FnOnce(Instance) -> wasmtime::Result<T>,
    ) -> Finished<T> {
        let budget = Budget::new(memory_bytes, stop);
        let mut store = budget::store(self.0.engine(), budget.clone(), |budget| budget);
        let result = self.0.instantiate(&mut store).and_then(|instance| {
            call(Instance {
                guest: instance.view_image_tool_conversation(),
                store: &mut store,
            })
        });
        Finished {
            result: result.map_err(|error| budget.explain(&error)),
            remains: Box::new(store),
        }
    }
}
