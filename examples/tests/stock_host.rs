//! `view-image.wasm` in a host that has none of our code.

use std::fs;
use std::process::Command;

use view_image::{Engine, Options};
use view_image_builder::made;
use view_image_tests::fixtures::{png, scene};

#[test]
fn one_call_shows_a_file_as_the_crate_does() {
    let root = tempfile::tempdir().unwrap();
    let file = png::plain(scene::card(2400, 1200));
    fs::write(root.path().join("a b.png"), file).unwrap();

    let output = Command::new(env!("CARGO_BIN_EXE_stock-host"))
        .arg(made("view-image"))
        .arg(root.path())
        .arg("a b.png")
        .output()
        .unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");

    let engine = Engine::new().unwrap();
    let sandbox = engine.sandbox().mount(root.path(), "/workspace");
    let sandbox = sandbox.build().unwrap();
    let view = sandbox.view_blocking("a b.png", &Options::default());
    let view = view.unwrap();
    let picture = &view.pictures[0];
    assert_eq!((view.source.width, picture.width), (2400, 2000));
    let printed = String::from_utf8_lossy(&output.stdout);
    let (text, url) = printed.trim_end().split_once('\n').unwrap();
    assert_eq!(text, view.text);
    let expected = format!("data:{};base64,{}", picture.mime, picture.data);
    assert!(url == expected, "the pictures differ");
}

#[test]
fn the_manual_shows_the_whole_program() {
    let program = include_str!("../src/bin/stock-host.rs");
    assert!(include_str!("../../docs/hosts.md").contains(program));
}
