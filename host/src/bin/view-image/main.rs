//! The `view-image` command.

mod arguments;
mod mcp;
mod output;
mod prepare;
mod save;
mod view;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Shows images to vision models, with every decoder in a WebAssembly sandbox.
#[derive(Parser)]
#[command(name = "view-image", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Turn image files into pictures that a model accepts
    View(view::Arguments),
    /// Make the request body on stdin one that its provider accepts
    Prepare(prepare::Arguments),
    /// Serve the tool to an MCP client, on standard input and output
    Mcp(mcp::Arguments),
}

/// Why a command could not do its work at all.
enum Failure {
    Usage(String),
    Other(String),
}

fn main() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::View(arguments) => view::run(arguments),
        Command::Prepare(arguments) => prepare::run(arguments),
        Command::Mcp(arguments) => mcp::run(arguments),
    };
    let (code, message) = match outcome {
        Ok(code) => return code,
        Err(Failure::Usage(message)) => (2, message),
        Err(Failure::Other(message)) => (1, message),
    };
    output::complain(&message);
    ExitCode::from(code)
}
