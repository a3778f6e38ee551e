//! A test here makes `cargo test` build the command, which the end-to-end tests run.

#[test]
#[cfg(feature = "cli")]
fn the_command_knows_its_version() {
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_view-image"));
    let output = command.arg("--version").output().unwrap();
    let expected = format!("view-image {}\n", env!("CARGO_PKG_VERSION"));
    assert_eq!(output.stdout, expected.as_bytes());
}
