//! Answers the protocol's requests with the tool.

use std::error::Error;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::{NotificationContext, RequestContext, RoleServer};
use rmcp::{ErrorData, ServerHandler};
use serde_json::Value;
use tokio::sync::Mutex;
use view_image::Tool;

use super::client_roots::{ClientRoots, Roots};
use super::workspace::Workspace;

pub(super) struct Server {
    workspace: Workspace,
    definition: rmcp::model::Tool,
    guidance: String,
    client_roots: ClientRoots,
    /// The client's latest roots, and the tool that reads them.
    current: Mutex<(Vec<String>, Tool)>,
}

impl Server {
    pub(super) fn new(workspace: Workspace) -> Result<Self, Box<dyn Error>> {
        let tool = workspace.tool(&[])?;
        Ok(Self {
            workspace,
            definition: serde_json::from_value(tool.definition().clone())?,
            guidance: tool.guidance().to_owned(),
            client_roots: ClientRoots::default(),
            current: Mutex::new((Vec::new(), tool)),
        })
    }

    async fn tool(&self, roots: Vec<String>) -> Result<Tool, ErrorData> {
        let mut current = self.current.lock().await;
        if current.0 != roots {
            let tool = self.workspace.tool(&roots).map_err(internal)?;
            *current = (roots, tool);
        }
        Ok(current.1.clone())
    }

    async fn call(
        &self,
        call: CallToolRequestParams,
        context: &RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        if call.name != self.definition.name {
            let message = format!("no such tool: the only one is {}", self.definition.name);
            return Err(ErrorData::invalid_params(message, None));
        }
        let roots = if self.workspace.roots.is_empty() {
            match self.client_roots.get(&call, context).await {
                Roots::Uris(roots) => roots,
                Roots::Ask(question) => return Ok(question.into()),
            }
        } else {
            Vec::new()
        };
        let arguments = Value::Object(call.arguments.unwrap_or_default()).to_string();
        let answer = self.tool(roots).await?.call("", &arguments).await;
        let result = answer.map_err(internal)?.messages.pop().unwrap_or_default();
        Ok(serde_json::from_value::<CallToolResult>(result)
            .map_err(internal)?
            .into())
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("view-image", env!("CARGO_PKG_VERSION")))
            .with_instructions(&self.guidance)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(vec![
            self.definition.clone(),
        ]))
    }

    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        // Dropping the call stops its decoders.
        let finished = context
            .ct
            .run_until_cancelled(self.call(call, &context))
            .await;
        finished.unwrap_or_else(|| Err(internal("the call was cancelled")))
    }

    async fn on_roots_list_changed(&self, _: NotificationContext<RoleServer>) {
        self.client_roots.forget().await;
    }
}

fn internal(error: impl ToString) -> ErrorData {
    ErrorData::internal_error(error.to_string(), None)
}
