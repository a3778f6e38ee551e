//! Which directories the server grants.

use std::error::Error;
use std::path::PathBuf;

use view_image::{Dialect, Engine, Tool, ToolSettings};

const ACCESS_HINT: &str =
    "The user can allow a directory by starting this server with --add-root DIR.";

pub(super) struct Workspace {
    pub(super) engine: Engine,
    pub(super) roots: Vec<PathBuf>,
    pub(super) added_roots: Vec<PathBuf>,
    pub(super) settings: ToolSettings,
}

impl Workspace {
    /// The tool for a client that names these roots, or none.
    pub(super) fn tool(&self, client_roots: &[String]) -> Result<Tool, Box<dyn Error>> {
        let project: Vec<PathBuf> = if !self.roots.is_empty() {
            self.roots.clone()
        } else if !client_roots.is_empty() {
            client_roots
                .iter()
                .filter_map(|uri| directory(uri))
                .collect()
        } else {
            // Desktop applications start their servers in `/`, which nobody means to grant.
            let current = std::env::current_dir().ok();
            current
                .filter(|it| it.parent().is_some())
                .map(|_| ".".into())
                .into_iter()
                .collect()
        };
        let mut sandbox = self
            .engine
            .sandbox()
            .working_directory(".")
            .access_hint(ACCESS_HINT);
        for root in project.iter().chain(&self.added_roots) {
            sandbox = sandbox.root(root);
        }
        Ok(Tool::new(
            &sandbox.build()?,
            Dialect::Mcp,
            self.settings.clone(),
        )?)
    }
}

/// A root that is gone, or is on another machine, costs the others nothing.
fn directory(uri: &str) -> Option<PathBuf> {
    let url = url::Url::parse(uri)
        .ok()
        .filter(|url| url.scheme() == "file");
    let path = url
        .and_then(|url| url.to_file_path().ok())
        .filter(|path| path.read_dir().is_ok());
    if path.is_none() {
        crate::output::complain(&format!(
            "the client's root {uri:?} is no readable directory here"
        ));
    }
    path
}
