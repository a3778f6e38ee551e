//! Asks the client for its roots, in the way of its protocol revision.

#![expect(
    deprecated,
    reason = "clients still offer roots, and nothing else names their project"
)]

use std::time::Duration;

use rmcp::model::{
    CallToolRequestParams, InputRequest, InputRequiredResult, ListRootsRequest, ListRootsResult,
};
use rmcp::service::{RequestContext, RoleServer};
use tokio::sync::Mutex;

/// Some clients declare roots and never answer.
const PATIENCE: Duration = Duration::from_secs(5);
const INPUT_KEY: &str = "roots";

#[derive(Default)]
pub(super) struct ClientRoots {
    /// The answer of a client that has a session.
    remembered: Mutex<Option<Vec<String>>>,
}

pub(super) enum Roots {
    Uris(Vec<String>),
    /// The client must repeat its call with its roots.
    Ask(InputRequiredResult),
}

impl ClientRoots {
    pub(super) async fn get(
        &self,
        call: &CallToolRequestParams,
        context: &RequestContext<RoleServer>,
    ) -> Roots {
        if context
            .client_capabilities()
            .is_none_or(|client| client.roots.is_none())
        {
            return Roots::Uris(Vec::new());
        }
        if context
            .protocol_version()
            .is_none_or(|version| version.has_initialize())
        {
            let mut remembered = self.remembered.lock().await;
            if remembered.is_none() {
                let answer = tokio::time::timeout(PATIENCE, context.peer.list_roots()).await;
                *remembered = Some(uris(answer.ok().and_then(Result::ok)));
            }
            return Roots::Uris(remembered.clone().unwrap_or_default());
        }
        match &call.input_responses {
            Some(responses) => {
                let answer = responses.get(INPUT_KEY).cloned();
                Roots::Uris(uris(
                    answer.and_then(|answer| serde_json::from_value(answer).ok()),
                ))
            }
            None => {
                let request = InputRequest::ListRoots(ListRootsRequest::default());
                let requests = [(INPUT_KEY.to_owned(), request)];
                Roots::Ask(InputRequiredResult::from_input_requests(requests.into()))
            }
        }
    }

    pub(super) async fn forget(&self) {
        *self.remembered.lock().await = None;
    }
}

fn uris(answer: Option<ListRootsResult>) -> Vec<String> {
    let roots = answer.into_iter().flat_map(|answer| answer.roots);
    roots.map(|root| root.uri).collect()
}
