//! Asks `files` for the next step towards a remote file.

use super::budget::{self, Budget};
use super::filesystem::Filesystem;
use super::{FilesState, Programs};
use crate::bindings::remote::{Fact, Step};
use crate::bindings::types::{Error, Options};
use crate::schedule::{Finished, Stop};

/// The arguments of the WIT's `next-step`.
#[derive(Clone)]
pub(crate) struct Question {
    pub(crate) path: String,
    pub(crate) roots: Vec<String>,
    pub(crate) known: Vec<Fact>,
    pub(crate) options: Options,
}

impl Question {
    /// The instance has no directory and no decoder.
    pub(crate) fn ask(
        &self,
        programs: &Programs,
        memory_bytes: u64,
        stop: Stop,
    ) -> Finished<Result<Step, Error>> {
        let budget = Budget::new(memory_bytes, stop);
        let state = FilesState {
            budget: budget.clone(),
            filesystem: Filesystem::new(&programs.filesystem, Default::default(), memory_bytes),
            decoder: None,
            pictures: Vec::new(),
            spent: None,
        };
        let mut store = budget::store(programs.files.engine(), state, |state| &mut state.budget);
        let step = programs.files.instantiate(&mut store).and_then(|files| {
            let Self {
                path,
                roots,
                known,
                options,
            } = self;
            let remote = files.view_image_tool_remote();
            remote.call_next_step(&mut store, path, roots, known, Some(options))
        });
        Finished {
            result: step.map_err(|error| budget.explain(&error)),
            remains: Box::new(store),
        }
    }
}
