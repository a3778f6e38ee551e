//! `view-image prepare`, as a process.

use std::fs::File;
use std::process::{Command, Output};

use super::*;

fn run(disk: &Disk, arguments: &[&str], request: impl AsRef<[u8]>) -> Output {
    let stdin = File::open(disk.file("request.json", request)).unwrap();
    let mut command = Command::new(crate::support::binary());
    command.args(["prepare", "--dialect"]).args(arguments);
    command
        .current_dir(&disk.top)
        .stdin(stdin)
        .output()
        .unwrap()
}

#[test]
fn it_reads_files_only_when_given_a_root_and_reports_on_stderr() {
    let disk = Disk::new();
    disk.png("a.png", 50);
    let request = steps([json!("saved to: a.png")]).to_string();
    assert_eq!(
        run(&disk, &["anthropic"], &request).stdout,
        request.as_bytes()
    );
    let output = run(
        &disk,
        &["anthropic", "--root", "."],
        format!("\u{feff}{request}\r\n"),
    );
    assert_eq!(
        widths(&serde_json::from_slice(&output.stdout).unwrap()),
        [50]
    );
    let report = String::from_utf8(output.stderr).unwrap();
    assert!(
        report.starts_with("messages[2]: lifted an image"),
        "{report}"
    );
}

#[test]
fn a_bad_request_exits_1_and_bad_usage_2_with_nothing_on_stdout() {
    let disk = Disk::new();
    for (arguments, request, code) in [
        (&["anthropic"][..], &b"{\"messages\":["[..], 1),
        (&["anthropic"], b"\xff", 1),
        (&["claude"], b"{}", 2),
        (&["anthropic", "--profile", "{\"max_images\":0}"], b"{}", 2),
        (&["anthropic", "--retention", "last"], b"{}", 2),
    ] {
        let output = run(&disk, arguments, request);
        assert_eq!(output.status.code(), Some(code), "{output:?}");
        assert!(output.stdout.is_empty() && output.stderr.starts_with(b"error: "));
    }
}
