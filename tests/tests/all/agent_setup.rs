//! Binding tools to an agent's sandbox, the warnings, and the counts.

use view_image::{
    AgentSetup, BindError, Dialect, Limits, Sandbox, ToolProvider, ToolSettings, Usage, Warning,
};

use crate::disk::Disk;
use crate::support::engine;

fn provider() -> ToolProvider {
    ToolProvider::new(Dialect::Anthropic, ToolSettings::default())
}

fn sandbox(disk: &Disk) -> Sandbox {
    engine().sandbox().root(&disk.top).build().unwrap()
}

#[test]
fn a_tool_finds_its_sandbox_in_any_order_of_registration() {
    let disk = Disk::new();
    disk.png("a.png", 41);
    let (sandbox, agent) = (sandbox(&disk), AgentSetup::default);
    for setup in [
        agent().sandbox(&sandbox).tool(provider()),
        agent().tool(provider()).sandbox(&sandbox),
        agent().tool(provider().sandbox(&sandbox)),
        agent()
            .tool(provider().sandbox(&sandbox.clone()))
            .sandbox(&sandbox),
    ] {
        let bound = setup.bind().unwrap();
        assert_eq!(bound.warnings, []);
        let answer = bound.tools[0]
            .call_blocking("1", r#"{"path": "a.png"}"#)
            .unwrap();
        assert_eq!(answer.replies[0].shown, 1);
    }
}

#[test]
fn a_missing_or_another_sandbox_is_an_error_at_set_up() {
    let (here, there) = (Disk::new(), Disk::new());
    let (ours, theirs, agent) = (sandbox(&here), sandbox(&there), AgentSetup::default);
    let error = |setup: AgentSetup| setup.bind().unwrap_err();
    assert!(matches!(
        error(agent().tool(provider())),
        BindError::NoSandbox
    ));
    assert!(matches!(
        error(agent().sandbox(&ours).sandbox(&theirs)),
        BindError::SeveralSandboxes
    ));
    let twice = agent().sandbox(&ours).tool(provider()).tool(provider());
    assert!(matches!(error(twice), BindError::DuplicateName(_)));
    let mismatch = error(agent().tool(provider().sandbox(&theirs)).sandbox(&ours)).to_string();
    assert!(
        [here, there]
            .iter()
            .all(|disk| mismatch.contains(disk.top.to_str().unwrap()))
    );
}

#[test]
fn a_set_up_that_cannot_work_gets_a_warning() {
    let disk = Disk::new();
    let rooted = || engine().sandbox().root(&disk.top);
    let agent = |sandbox: view_image::SandboxBuilder| {
        AgentSetup::default().sandbox(&sandbox.build().unwrap())
    };
    let warnings = |setup: AgentSetup| setup.tool(provider()).bind().unwrap().warnings;
    let tight = Limits {
        file_bytes: Some(5),
        ..Limits::default()
    };
    assert!(matches!(
        warnings(agent(engine().sandbox()))[..],
        [Warning::NoRoots(_)]
    ));
    assert!(matches!(
        warnings(agent(rooted().profile("gpt-oss-20b")))[..],
        [Warning::ModelCannotSee(_)]
    ));
    assert!(matches!(
        warnings(agent(rooted().limits(tight)))[..],
        [Warning::NothingFits(..)]
    ));
    assert!(matches!(
        warnings(agent(rooted()).cannot_make_files())[..],
        [Warning::NothingMakesFiles(_)]
    ));
}

#[test]
fn uses_bytes_and_tokens_add_up_and_a_failed_call_counts() {
    let disk = Disk::new();
    disk.png("a.png", 56);
    let bound = AgentSetup::default()
        .tool(provider().sandbox(&sandbox(&disk)))
        .bind()
        .unwrap();
    let calls = [
        r#"{"paths": ["a.png", "b.png"]}"#,
        r#"{"path": "a.png"}"#,
        "{",
    ];
    let replies = calls.map(|call| {
        bound.tools[0]
            .call_blocking("1", call)
            .unwrap()
            .replies
            .remove(0)
    });
    let usage: Usage = replies.iter().map(|reply| reply.usage()).sum();
    let file = base64_simd::STANDARD
        .decode_to_vec(&replies[0].pictures().next().unwrap().data)
        .unwrap();
    assert_eq!(
        (usage.uses, usage.shown, usage.failed, usage.pictures),
        (3, 2, 1, 2)
    );
    assert_eq!((usage.bytes, usage.tokens), (2 * file.len() as u64, 2 * 4));
}
