//! `view-image view`, as a process.

use std::fs;
use std::process::{Command, Output, Stdio};

use serde_json::{Value, json};

use crate::disk::{Disk, png};
use crate::support::binary;

fn command(disk: &Disk, arguments: &[&str]) -> Command {
    let mut command = Command::new(binary());
    command.arg("view").args(arguments).current_dir(&disk.top);
    command
}

fn run(disk: &Disk, arguments: &[&str]) -> Output {
    command(disk, arguments).output().unwrap()
}

#[track_caller]
fn run_json(disk: &Disk, arguments: &[&str], code: i32) -> Value {
    let output = command(disk, arguments).arg("--json").output().unwrap();
    assert_eq!(output.status.code(), Some(code), "{output:?}");
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
fn json_has_an_element_for_each_path_and_one_failure_exits_1() {
    let disk = Disk::new();
    disk.png("a.png", 64);
    let mut answer = run_json(&disk, &["a.png", "missing.png"], 1);
    let text = answer[0]["text"].take();
    let data = answer[0]["pictures"][0]["data"].take();
    let message = answer[1]["error"]["message"].take();
    let picture = json!({
        "label": "\"a.png\"", "page": 1,
        "mime": "image/png", "width": 64, "height": 40, "tokens": 4, "data": null,
        "region": {"x": 0, "y": 0, "width": 64, "height": 40},
        "content": {"width": 64, "height": 40},
    });
    let source = json!({"format": "png", "width": 64, "height": 40, "pages": 1});
    let expected = json!([
        {"path": "a.png", "text": null, "source": source, "pictures": [picture]},
        {"path": "missing.png", "error": {"kind": "not-found", "message": null}},
    ]);
    assert_eq!(answer, expected);
    assert!(
        text.as_str().unwrap().contains("a.png")
            && message.as_str().unwrap().contains("missing.png")
    );
    let bytes = base64_simd::STANDARD
        .decode_to_vec(data.as_str().unwrap())
        .unwrap();
    assert_eq!(image::load_from_memory(&bytes).unwrap().width(), 64);
}

#[test]
fn answers_come_in_the_order_of_the_paths() {
    let disk = Disk::new();
    let widths: Vec<u32> = (0..80)
        .map(|index| {
            if index % 7 == 0 {
                7000 + index
            } else {
                40 + index
            }
        })
        .collect();
    let paths: Vec<_> = widths
        .iter()
        .map(|width| disk.png(&format!("{width}.png"), *width))
        .collect();
    let answer = run_json(
        &disk,
        &paths.iter().map(String::as_str).collect::<Vec<_>>(),
        0,
    );
    let shown: Vec<_> = answer
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["source"]["width"].clone())
        .collect();
    assert_eq!(shown, widths);
}

#[test]
fn without_json_there_is_a_short_line_for_each_picture_and_no_base64() {
    let disk = Disk::new();
    disk.png("a\u{1b}[2J.png", 64);
    let output = run(&disk, &["a\u{1b}[2J.png", "gone.png", "--out", "out"]);
    let stdout = String::from_utf8(output.stdout).unwrap();
    let saved = fs::read_dir(disk.path("out"))
        .unwrap()
        .next()
        .unwrap()
        .unwrap();
    let line = format!(
        "  image/png 64x40, {} bytes, 4 tokens",
        saved.metadata().unwrap().len()
    );
    assert!(
        stdout.lines().count() == 2 && stdout.contains(&line),
        "{stdout}"
    );
    assert!(
        !stdout.contains("iVBOR") && !stdout.contains('\u{1b}'),
        "{stdout}"
    );
    assert!(
        String::from_utf8(output.stderr)
            .unwrap()
            .contains("\"gone.png\": no such file")
    );
    assert_eq!(output.status.code(), Some(1));
}

#[test]
fn each_option_reaches_the_components() {
    let disk = Disk::new();
    disk.png("a.png", 600);
    disk.file("profile.json", "\u{feff}\r\n{\"max_side\": 590}\r\n");
    for (option, value, width) in [
        ("--max-side", "580", 580),
        ("--scale-percent", "90", 540),
        ("--detail", "low", 512),
        ("--profile", "profile.json", 590),
    ] {
        assert_eq!(
            run_json(&disk, &["a.png", option, value], 0)[0]["pictures"][0]["width"],
            width,
            "{option}"
        );
    }
    let zoomed = run_json(&disk, &["a.png", "--region", "10, 2, 100, 36"], 0);
    assert_eq!(
        zoomed[0]["pictures"][0]["region"],
        json!({"x": 10, "y": 2, "width": 100, "height": 36})
    );
    assert_eq!(
        run_json(&disk, &["a.png", "--page", "2"], 1)[0]["error"]["kind"],
        "no-such-page"
    );
    assert_eq!(
        run_json(&disk, &["a.png", "--profile", "text-only"], 0)[0]["pictures"],
        json!([])
    );
}

#[test]
fn wrong_usage_exits_2_with_nothing_on_stdout() {
    let disk = Disk::new();
    disk.png("a.png", 64);
    disk.file("broken.json", "{\"max_side\": ");
    disk.file("list.json", "[]");
    assert_eq!(run(&disk, &[]).status.code(), Some(2));
    for [option, value] in [
        ["--max-side", "0"],
        ["--scale-percent", "101"],
        ["--page", "0"],
        ["--region", "1,2,3"],
        ["--region", "0,0,0,5"],
        ["--detail", "huge"],
        ["--profile", "missing.json"],
        ["--profile", "broken.json"],
        ["--profile", "list.json"],
        ["--root", "missing"],
        ["--out", "a.png"],
    ] {
        for path in ["a.png", "missing.png"] {
            let output = run(&disk, &["--json", option, value, path]);
            assert_eq!(output.status.code(), Some(2), "{option} {value} {path}");
            assert!(
                output.stdout.is_empty() && !output.stderr.is_empty(),
                "{output:?}"
            );
        }
    }
}

#[test]
fn out_overwrites_neither_a_source_nor_another_picture() {
    let disk = Disk::new();
    let source = disk.png("a.png", 600);
    disk.png("sub/a.png", 700);
    disk.link("a-2.png", "through-link.png");
    let answer = run_json(
        &disk,
        &["a.png", "sub/a.png", "--detail", "low", "--out", "."],
        0,
    );

    assert_eq!(fs::read(source).unwrap(), png(600));
    assert!(!disk.top.join("through-link.png").exists());
    for (index, file) in ["./a-3.png", "./a-4.png"].into_iter().enumerate() {
        let picture = &answer[index]["pictures"][0];
        assert_eq!(picture["file"], file);
        assert_eq!(
            picture["data"],
            base64_simd::STANDARD.encode_to_string(fs::read(disk.path(file)).unwrap())
        );
    }
}

#[test]
fn roots_replace_the_current_directory_and_may_repeat() {
    let disk = Disk::new();
    let own = disk.png("own.png", 41);
    disk.png("r/a.png", 42);
    disk.png("s/b.png", 43);
    let answer = run_json(
        &disk,
        &[
            "--root", "r", "--root", "s", "a.png", "b.png", "r/a.png", &own,
        ],
        1,
    );
    assert_eq!(
        [0, 1, 2].map(|index| answer[index]["source"]["width"].clone()),
        [42, 43, 42]
    );
    assert_eq!(answer[3]["error"]["kind"], "outside-roots");
}

#[test]
fn the_shells_own_names_for_the_current_and_home_directories_work() {
    let disk = Disk::new();
    disk.png("real/a.png", 41);
    let logical = disk.link("logical", "real");
    let output = command(
        &disk,
        &[
            &disk.path("logical/a.png"),
            &disk.path("real/a.png"),
            "~/logical/a.png",
        ],
    )
    .current_dir(&logical)
    .env("PWD", &logical)
    .env("HOME", &disk.top)
    .output()
    .unwrap();
    assert!(output.status.success(), "{output:?}");
}

#[test]
fn a_closed_pipe_is_no_failure_and_the_pictures_are_still_saved() {
    let disk = Disk::new();
    disk.png("a.png", 41);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = command(
        &disk,
        &["--json", "--out", "out", "a.png", "a.png", "a.png"],
    );
    let output = command.stdout(Stdio::from(writer)).output().unwrap();
    assert!(
        output.status.success() && output.stderr.is_empty(),
        "{output:?}"
    );
    assert_eq!(fs::read_dir(disk.path("out")).unwrap().count(), 3);
}

#[test]
#[cfg(target_os = "linux")]
fn it_runs_where_the_address_space_is_limited() {
    let disk = Disk::new();
    disk.png("a.png", 41);
    let output = Command::new("sh")
        .args(["-c", "ulimit -v 4000000 && exec \"$0\" view a.png"])
        .arg(binary())
        .current_dir(&disk.top)
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
}

#[test]
fn an_empty_file_is_called_empty_and_the_others_are_shown() {
    let disk = Disk::new();
    disk.file("a.png", "");
    disk.png("b.png", 64);
    let answer = run_json(&disk, &["a.png", "b.png"], 1);
    assert_eq!(answer[0]["error"]["kind"], "empty");
    assert_eq!(answer[1]["pictures"][0]["width"], 64);
}

#[test]
fn a_copy_of_the_command_needs_no_other_file() {
    let disk = Disk::new();
    disk.png("a.png", 64);
    // By another process, since a file that one of our threads holds open cannot be run.
    let copy = Command::new("cp").arg(binary()).arg(&disk.top).status();
    assert!(copy.unwrap().success());
    let output = Command::new(disk.path("view-image"))
        .args(["view", "a.png"])
        .current_dir(&disk.top)
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
    assert!(String::from_utf8_lossy(&output.stdout).contains("64x40"));
}
