//! Runs the scripts of `tests/peers`, which answer a line of JSON with a line of JSON.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use anyhow::{Context, Result, bail};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::in_repository;

/// A warm process.
pub struct Worker {
    child: Child,
    replies: BufReader<ChildStdout>,
}

impl Worker {
    /// Starts a Python script.
    pub fn python(script: &str) -> Result<Self> {
        let mut python = Command::new(in_repository("target/peers/venv/bin/python"));
        Self::start(python.arg(in_repository("tests/peers").join(script)))
    }

    /// Starts a Node script.
    pub fn node(script: &str, argument: &str) -> Result<Self> {
        let script = in_repository("target/peers").join(script);
        Self::start(Command::new("node").arg(script).arg(argument))
    }

    /// Starts any program that talks in this way.
    pub fn start(command: &mut Command) -> Result<Self> {
        let spawned = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut child = spawned.with_context(|| {
            format!("cannot run {command:?}; the `make` targets install what they need")
        })?;
        let replies = BufReader::new(child.stdout.take().expect("stdout is piped"));
        Ok(Self { child, replies })
    }

    /// Sends a line, and waits for no reply.
    pub fn tell(&mut self, message: &impl Serialize) -> Result<()> {
        let line = serde_json::to_string(message)? + "\n";
        let input = self.child.stdin.as_mut().expect("stdin is piped");
        input
            .write_all(line.as_bytes())
            .expect("the script is running");
        Ok(())
    }

    /// The script's reply, or the error that it met.
    ///
    /// # Panics
    ///
    /// If the script has died, which must not pass for a verdict on a file.
    pub fn ask<T: DeserializeOwned>(&mut self, request: &impl Serialize) -> Result<T> {
        self.tell(request)?;
        let mut line = String::new();
        self.replies
            .read_line(&mut line)
            .expect("the script is running");
        let reply: Value = serde_json::from_str(&line).expect("the script answers");
        if let Some(error) = reply["error"].as_str() {
            bail!("{error}");
        }
        Ok(serde_json::from_value(reply)?)
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        // Waiting closes stdin, which ends the script.
        let _ = self.child.wait();
    }
}
