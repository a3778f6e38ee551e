//! `view-image mcp`, as a process, line by line.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};
use view_image_tests::fixtures::{png, scene};

use crate::disk::Disk;
use crate::support::binary;

struct Client {
    server: Child,
    lines: Lines<BufReader<ChildStdout>>,
}

impl Client {
    fn start(directory: &str, arguments: &[&str]) -> Self {
        let mut command = Command::new(binary());
        command.arg("mcp").args(arguments).current_dir(directory);
        let mut server = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let lines = BufReader::new(server.stdout.take().unwrap()).lines();
        Self { server, lines }
    }

    fn initialized(directory: &str, arguments: &[&str], capabilities: Value) -> Self {
        let mut client = Self::start(directory, arguments);
        client.initialize("2025-06-18", capabilities);
        client
    }

    fn initialize(&mut self, version: &str, capabilities: Value) -> Value {
        let info = json!({"name": "test", "version": "1"});
        let params =
            json!({"protocolVersion": version, "capabilities": capabilities, "clientInfo": info});
        let reply = self.ask("initialize", params);
        self.send(json!({"method": "notifications/initialized"}));
        reply
    }

    fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        writeln!(self.server.stdin.as_mut().unwrap(), "{message}").unwrap();
    }

    fn receive(&mut self) -> Value {
        serde_json::from_str(&self.lines.next().unwrap().unwrap()).unwrap()
    }

    fn ask(&mut self, method: &str, params: Value) -> Value {
        self.send(json!({"id": 0, "method": method, "params": params}));
        self.receive()
    }

    fn call(&mut self, id: u32, arguments: Value) {
        let params = json!({"name": "view_image", "arguments": arguments});
        self.send(json!({"id": id, "method": "tools/call", "params": params}));
    }

    fn view(&mut self, path: &str) -> Value {
        self.call(1, json!({"path": path}));
        self.receive()["result"].take()
    }

    /// Closes the server's input, and returns what it still says before it exits cleanly.
    fn finish(mut self) -> Vec<Value> {
        drop(self.server.stdin.take());
        let rest = self
            .lines
            .map(|line| serde_json::from_str(&line.unwrap()).unwrap())
            .collect();
        assert!(self.server.wait().unwrap().success());
        rest
    }
}

/// Of the pictures in a tool's result.
pub fn widths(result: &Value) -> Vec<u32> {
    let blocks = result["content"].as_array().unwrap().iter();
    let files = blocks.filter_map(|block| block["data"].as_str());
    let files = files.map(|data| base64_simd::STANDARD.decode_to_vec(data).unwrap());
    files
        .map(|file| image::load_from_memory(&file).unwrap().width())
        .collect()
}

#[test]
fn each_revision_with_a_handshake_lists_and_calls_the_tool() {
    let disk = Disk::new();
    disk.png("a.png", 80);
    for version in ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"] {
        let mut client = Client::start(&disk.path(""), &["--max-side", "70"]);
        assert_eq!(
            client.initialize(version, json!({}))["result"]["protocolVersion"],
            version
        );
        let tool = &client.ask("tools/list", json!({}))["result"]["tools"][0];
        assert_eq!(tool["name"], "view_image");
        assert_eq!(tool["annotations"]["readOnlyHint"], true);
        let result = client.view("a.png");
        assert_eq!(widths(&result), [70]);
        assert!(tool.get("outputSchema").is_none() && result.get("structuredContent").is_none());
        assert!(client.finish().is_empty());
    }
}

#[test]
fn the_current_revision_needs_no_handshake() {
    let disk = Disk::new();
    disk.png("a.png", 41);
    let mut client = Client::start(&disk.path(""), &[]);
    let mut ask = |version, method, mut params: Value| {
        params["_meta"] = json!({
            "io.modelcontextprotocol/protocolVersion": version,
            "io.modelcontextprotocol/clientCapabilities": {},
        });
        client.ask(method, params)
    };
    assert_eq!(
        ask("2099-01-01", "tools/list", json!({}))["error"]["code"],
        -32022
    );
    let mut ask = |method, params| ask("2026-07-28", method, params);
    for method in ["server/discover", "tools/list"] {
        let result = &ask(method, json!({}))["result"];
        assert!(
            result["ttlMs"].is_number() && result["cacheScope"].is_string(),
            "{result}"
        );
    }
    let result = &ask(
        "tools/call",
        json!({"name": "view_image", "arguments": {"path": "a.png"}}),
    )["result"];
    assert_eq!(
        (widths(result), &result["resultType"]),
        (vec![41], &json!("complete"))
    );
    assert_eq!(
        ask("tools/call", json!({"name": "view_image"}))["result"]["isError"],
        true
    );
    assert_eq!(
        ask("tools/call", json!({"name": "other"}))["error"]["code"],
        -32602
    );
    client.finish();
}

#[test]
fn an_added_root_keeps_the_project_and_a_refusal_names_the_flag() {
    let disk = Disk::new();
    disk.png("project/a.png", 41);
    let (shot, secret) = (disk.png("shots/b.png", 42), disk.png("private/c.png", 43));
    let mut client = Client::initialized(
        &disk.path("project"),
        &["--add-root", "../shots"],
        json!({}),
    );
    assert_eq!(widths(&client.view("a.png")), [41]);
    assert_eq!(widths(&client.view(&shot)), [42]);
    let refusal = client.view(&secret);
    assert!(
        refusal["isError"] == true && refusal.to_string().contains("--add-root"),
        "{refusal}"
    );
    client.finish();
}

#[test]
fn a_server_that_starts_at_the_top_of_the_disk_grants_nothing() {
    let disk = Disk::new();
    let mut client = Client::initialized("/", &[], json!({}));
    assert!(
        client
            .view(&disk.png("a.png", 41))
            .to_string()
            .contains("--add-root")
    );
    client.finish();
}

#[test]
fn the_client_s_roots_are_followed_unless_a_root_is_given() {
    let disk = Disk::new();
    disk.png("one/a.png", 41);
    disk.png("two/a.png", 42);
    let capabilities = json!({"roots": {"listChanged": true}});
    let mut client = Client::initialized(&disk.path(""), &[], capabilities.clone());
    for (root, width) in [("one", 41), ("two", 42)] {
        client.call(1, json!({"path": "a.png"}));
        let question = client.receive();
        assert_eq!(question["method"], "roots/list");
        let roots =
            ["gone", root].map(|name| json!({"uri": format!("file://{}", disk.path(name))}));
        client.send(json!({"id": question["id"], "result": {"roots": roots}}));
        assert_eq!(widths(&client.receive()["result"]), [width]);
        assert_eq!(widths(&client.view("a.png")), [width]);
        client.send(json!({"method": "notifications/roots/list_changed"}));
    }
    client.finish();

    let mut client = Client::initialized(&disk.path(""), &["--root", "two"], capabilities);
    assert_eq!(widths(&client.view("a.png")), [42]);
    client.finish();
}

#[test]
fn a_result_stays_under_a_mebibyte_and_shows_every_path() {
    let disk = Disk::new();
    let noise = png::plain(scene::noise(1000, 1000));
    let paths = ["a.png", "b.png", "c.png"].map(|name| disk.file(name, &noise));
    disk.file("tall.png", png::plain(scene::noise(800, 6000)));
    let mut client = Client::initialized(&disk.path(""), &[], json!({}));
    for (paths, least) in [
        (json!(paths[0]), 1),
        (json!(paths), 3),
        (json!("tall.png"), 1),
    ] {
        client.call(1, json!({"paths": paths}));
        let reply = client.receive();
        assert!(reply.to_string().len() < 1 << 20);
        assert!(widths(&reply["result"]).len() >= least, "{paths}");
    }
    client.finish();
}

#[test]
fn a_changed_file_is_shown_anew_with_the_cache_on_or_off() {
    let disk = Disk::new();
    for megabytes in ["0", "8"] {
        let mut client = Client::initialized(&disk.path(""), &["--cache-mb", megabytes], json!({}));
        for width in [41, 41, 42] {
            assert_eq!(widths(&client.view(&disk.png("a.png", width))), [width]);
        }
        client.finish();
    }
}

#[test]
fn calls_overlap_and_all_but_a_cancelled_one_are_answered_before_the_exit() {
    let disk = Disk::new();
    disk.file("slow.png", &*crate::host::SLOW);
    let mut client = Client::initialized(&disk.path(""), &[], json!({}));
    client.call(1, json!({"path": "slow.png"}));
    assert_eq!(client.ask("ping", json!({}))["id"], 0);
    client.send(json!({"method": "notifications/cancelled", "params": {"requestId": 1}}));
    for width in 41..46 {
        client.call(
            width,
            json!({"path": disk.png(&format!("{width}.png"), width)}),
        );
    }
    let replies = client.finish();
    assert_eq!(replies.len(), 5, "{replies:?}");
    for reply in replies {
        assert_eq!(json!(widths(&reply["result"])), json!([reply["id"]]));
    }
}

#[test]
fn a_line_that_is_no_json_costs_nothing_else() {
    let disk = Disk::new();
    disk.png("a.png", 41);
    let mut client = Client::initialized(&disk.path(""), &[], json!({}));
    writeln!(
        client.server.stdin.as_mut().unwrap(),
        "{{not json\n{}",
        "[".repeat(100_000)
    )
    .unwrap();
    client.call(1, json!({"path": "a.png"}));
    assert_eq!(widths(&client.finish().last().unwrap()["result"]), [41]);
}

#[test]
fn no_input_is_a_clean_exit_and_a_bad_option_is_wrong_usage() {
    let disk = Disk::new();
    let bad_profile = disk.file("bad.json", r#"{"max_side": "large"}"#);
    for (arguments, code) in [
        (vec![], 0),
        (vec!["--add-root", "none"], 2),
        (vec!["--profile", &bad_profile], 2),
    ] {
        let output = Command::new(binary())
            .arg("mcp")
            .args(arguments)
            .current_dir(&disk.top)
            .output()
            .unwrap();
        assert_eq!((output.status.code(), output.stdout.len()), (Some(code), 0));
        assert_eq!(output.stderr.is_empty(), code == 0);
    }
}
