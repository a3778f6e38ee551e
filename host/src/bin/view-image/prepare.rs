//! `view-image prepare`.

use std::io::{self, Read, Write};
use std::process::ExitCode;

use clap::value_parser;
use view_image::{
    ConversationError, Dialect, Options, PrepareOptions, Retention, Tool, ToolSettings,
};

use crate::Failure;
use crate::arguments::SandboxArguments;

#[derive(clap::Args)]
#[command(
    mut_arg("roots", |root| root.help("A directory that may be read; repeat for more [default: none]")),
    mut_arg("profile", |profile| profile.help(
        "A profile name, a model id or a JSON file [default: the request's model]"
    ))
)]
pub(crate) struct Arguments {
    /// openai-chat, openai-responses, anthropic, gemini, bedrock, ollama or mcp
    #[arg(long, value_name = "D")]
    dialect: Dialect,
    #[command(flatten)]
    sandbox: SandboxArguments,
    /// Cap each side of an image, on top of the profile's cap
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    max_side: Option<u32>,
    /// The most tokens that the request's images may cost together
    #[arg(long, value_name = "N")]
    image_tokens: Option<u32>,
    /// How long tools' images stay: keep, last:N or next-call
    #[arg(long, value_name = "R", default_value = "keep")]
    retention: Retention,
    /// Free a conversation that was sent unguarded: drop bound reasoning after the first edit
    #[arg(long)]
    repair: bool,
    /// Leave images in tools' text as they are
    #[arg(long)]
    no_lifting: bool,
    /// Do so for this tool; repeat for more
    #[arg(long, value_name = "TOOL")]
    no_lifting_for: Vec<String>,
    /// The name under which the agent offers this tool [default: view_image]
    #[arg(long, value_name = "NAME")]
    tool_name: Option<String>,
}

pub(crate) fn run(arguments: Arguments) -> Result<ExitCode, Failure> {
    let settings = ToolSettings {
        name: arguments.tool_name,
        options: Options {
            max_side: arguments.max_side,
            ..Options::default()
        },
        retention: arguments.retention,
        no_lifting: arguments.no_lifting,
        no_lifting_for: arguments.no_lifting_for,
        ..ToolSettings::default()
    };
    let options = PrepareOptions {
        repair: arguments.repair,
        image_tokens: arguments.image_tokens,
    };
    let sandbox = arguments.sandbox.open_given()?;
    let tool = Tool::new(&sandbox, arguments.dialect, settings).map_err(|error| match error {
        ConversationError::Invalid(message) => Failure::Usage(message),
        other => Failure::Other(other.to_string()),
    })?;

    let request = read_request(tool.max_request_bytes())
        .map_err(|error| Failure::Other(format!("cannot read the request: {error}")))?;
    let prepared = tool
        .prepare_blocking(&request, &options)
        .map_err(|error| Failure::Other(error.to_string()))?;
    let mut stdout = io::stdout().lock();
    stdout
        .write_all(prepared.body.as_bytes())
        .and_then(|()| stdout.flush())
        .map_err(|error| Failure::Other(format!("cannot write the request: {error}")))?;
    let _ = writeln!(io::stderr(), "{}", prepared.report);
    Ok(ExitCode::SUCCESS)
}

/// Stops at `limit`, since the input may never end.
fn read_request(limit: usize) -> io::Result<String> {
    let mut bytes = Vec::new();
    let mut input = io::stdin().take(limit as u64 + 1);
    if input.read_to_end(&mut bytes)? > limit {
        let problem = format!("it is over the limit of {limit} bytes");
        return Err(io::Error::other(problem));
    }
    String::from_utf8(bytes).map_err(|error| io::Error::other(format!("it is not UTF-8: {error}")))
}
