//! `view-image mcp`.

mod client_roots;
mod server;
mod workspace;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::value_parser;
use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;
use view_image::{Engine, Options, ToolSettings};

use crate::Failure;
use crate::arguments;
use server::Server;
use workspace::Workspace;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// A directory that may be read; repeat for more [default: the client's roots, else the current directory]
    #[arg(long = "root", value_name = "DIR", value_parser = directory)]
    roots: Vec<PathBuf>,
    /// One more directory that may be read, beside the roots; repeat for more
    #[arg(long = "add-root", value_name = "DIR", value_parser = directory)]
    added_roots: Vec<PathBuf>,
    /// A profile name, a model id or a JSON file [default: portable]
    #[arg(long, value_name = "P", value_parser = arguments::profile)]
    profile: Option<String>,
    /// Cap each side of a picture, on top of the profile's cap
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    max_side: Option<u32>,
    /// Memory for finished views, in MiB; 0 turns the cache off
    #[arg(long, value_name = "N", default_value_t = 64)]
    cache_mb: u32,
}

pub(crate) fn run(arguments: Arguments) -> Result<ExitCode, Failure> {
    let engine = Engine::builder().result_cache_bytes(u64::from(arguments.cache_mb) << 20);
    let settings = ToolSettings {
        options: Options {
            profile: arguments.profile,
            max_side: arguments.max_side,
            ..Options::default()
        },
        ..ToolSettings::default()
    };
    let workspace = Workspace {
        engine: engine.build().map_err(failed)?,
        roots: arguments.roots,
        added_roots: arguments.added_roots,
        settings,
    };
    let server = Server::new(workspace).map_err(|error| Failure::Usage(error.to_string()))?;

    let mut runtime = tokio::runtime::Builder::new_current_thread();
    let runtime = runtime.enable_time().build().map_err(failed)?;
    let served = runtime.block_on(async {
        match server.serve(rmcp::transport::stdio()).await {
            Ok(session) => session.waiting().await.map(drop).map_err(failed),
            // The client left before its first request.
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(failed(error)),
        }
    });
    // A thread may still be waiting for standard input.
    runtime.shutdown_background();
    served.map(|()| ExitCode::SUCCESS)
}

fn failed(error: impl ToString) -> Failure {
    Failure::Other(error.to_string())
}

/// Clients start the server without a shell, so nothing else expands `~`.
fn directory(value: &str) -> Result<PathBuf, String> {
    let path = PathBuf::from(value);
    match path.strip_prefix("~") {
        Ok(rest) => Ok(dirs::home_dir()
            .ok_or("there is no home directory")?
            .join(rest)),
        Err(_) => Ok(path),
    }
}
