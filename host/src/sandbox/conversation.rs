//! Runs `conversation` under a sandbox's limits.

use super::Sandbox;
use crate::ConversationError;
use crate::call::conversation::Instance;

impl Sandbox {
    pub(crate) async fn converse<T: Send + 'static>(
        &self,
        call: impl FnOnce(Instance) -> wasmtime::Result<Result<T, String>> + Send + 'static,
    ) -> Result<T, ConversationError> {
        let loaded = self.engine.loader.library().conversation.get().await;
        let program = loaded.map_err(ConversationError::Stopped)?;
        let memory_bytes = self.limits.memory_bytes;
        let work = move |stop| program.run(memory_bytes, stop, call);
        let scheduler = &self.engine.scheduler;
        match scheduler.run(self.lane, self.limits.timeout, work).await {
            Ok(result) => result.map_err(ConversationError::Invalid),
            Err(cause) => Err(ConversationError::Stopped(cause)),
        }
    }
}
