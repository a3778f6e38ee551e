//! The ways into the product, each as its caller uses it, with the default profile and no result
//! cache. A call ends when the caller holds the pictures.

use std::fs::{self, File};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use view_image::{Dialect, Options, PrepareOptions, Region, Sandbox, Tool, ToolSettings};
use view_image_tests::worker::Worker;

use crate::{edge, inputs, ours};

pub enum Interface {
    Crate(Sandbox, Tool),
    /// A new process for each call.
    Command,
    /// A running server.
    Mcp(Worker),
    /// The handler in this process, without a socket.
    Http,
}

impl Interface {
    pub const NAMES: [&str; 4] = ["Crate", "Command", "MCP", "HTTP"];

    pub fn all() -> Result<[Self; 4]> {
        let sandbox = ours::sandbox(ours::engine())?.build()?;
        let tool = Tool::new(&sandbox, Dialect::Anthropic, ToolSettings::default())?;

        let arguments = ["mcp", "--root", ".", "--cache-mb", "0"];
        let mut server = Worker::start(ours::command()?.args(arguments))?;
        let client = json!({"name": "bench", "version": "1"});
        let hello =
            json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client});
        call(&mut server, "initialize", &hello)?;
        server.tell(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}))?;

        Ok([
            Self::Crate(sandbox, tool),
            Self::Command,
            Self::Mcp(server),
            Self::Http,
        ])
    }

    /// The pictures of a drawn file, as base64.
    pub fn view(&mut self, name: &str, region: Option<Region>) -> Result<Vec<String>> {
        let numbers = region.map(|it| [it.x, it.y, it.width, it.height]);
        let option =
            numbers.map(|[x, y, width, height]| format!("region={x},{y},{width},{height}"));
        match self {
            Self::Crate(sandbox, _) => {
                let options = Options {
                    region,
                    ..Options::default()
                };
                let pictures = sandbox.view_blocking(name, &options)?.pictures;
                Ok(pictures.into_iter().map(|picture| picture.data).collect())
            }
            Self::Command => {
                let mut command = ours::command()?;
                command.args(["view", "--json", name]);
                let printed = ours::output(command.args(option.map(|it| format!("--{it}"))))?;
                data(&serde_json::from_slice::<Value>(&printed)?[0]["pictures"])
            }
            Self::Mcp(server) => {
                let mut arguments = json!({"path": name});
                if let Some([x, y, width, height]) = numbers {
                    arguments["region"] = json!({"x": x, "y": y, "width": width, "height": height});
                }
                let parameters = json!({"name": "view_image", "arguments": arguments});
                data(&call(server, "tools/call", &parameters)?["content"])
            }
            Self::Http => {
                let target = format!("/view?{}", option.unwrap_or_default());
                let body = post(&target, &inputs::directory().join(name))?;
                data(&serde_json::from_slice::<Value>(&body)?["pictures"])
            }
        }
    }

    /// The prepared body of the Anthropic request in a file, unless this interface has no guard.
    pub fn prepare(&self, request: &Path) -> Result<Option<Vec<u8>>> {
        Ok(Some(match self {
            Self::Crate(_, tool) => {
                let request = fs::read_to_string(request)?;
                let prepared = tool.prepare_blocking(&request, &PrepareOptions::default())?;
                prepared.body.into_bytes()
            }
            Self::Command => {
                let mut command = ours::command()?;
                command.args(["prepare", "--dialect", "anthropic"]);
                ours::output(command.stdin(File::open(request)?))?
            }
            Self::Mcp(_) => return Ok(None),
            Self::Http => post("/prepare?dialect=anthropic", request)?,
        }))
    }
}

fn call(server: &mut Worker, method: &str, parameters: &Value) -> Result<Value> {
    let request = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": parameters});
    let mut reply: Value = server.ask(&request)?;
    let is_good = reply["result"].is_object() && reply["result"]["isError"] != true;
    ensure!(is_good, "the server answered {reply}");
    Ok(reply["result"].take())
}

fn post(target: &str, file: &Path) -> Result<Vec<u8>> {
    let reply = edge::post(target, fs::read(file)?);
    ensure!(reply.status == 200, "the handler answered {}", reply.json());
    Ok(reply.body.into())
}

fn data(list: &Value) -> Result<Vec<String>> {
    let items = list.as_array().context("there are no pictures")?.iter();
    Ok(items
        .filter_map(|item| item["data"].as_str())
        .map(String::from)
        .collect())
}
