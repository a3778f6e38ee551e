//! Decoders that loop, panic, eat memory and lie.

use std::sync::LazyLock;
use std::thread;
use std::time::{Duration, Instant};

use futures::executor::block_on;
use futures::stream::FuturesUnordered;
use futures::{FutureExt, StreamExt};
use view_image::{Cause, Dialect, Engine, Error, Limits, Options, Sandbox, Tool, View};
use view_image_tests::misbehaving::{self, image};

use super::{MIB, capped};
use crate::disk::Disk;

const CAP: u64 = 256 * MIB;
/// Above what a busy machine adds.
const SLACK: Duration = Duration::from_secs(5);

/// With one worker, so that each call gets the thread and the memory of the one before.
fn engine() -> Engine {
    misbehaving::engine().concurrency(1).build().unwrap()
}

fn with_timeout(engine: &Engine, timeout: Duration) -> Sandbox {
    let limits = Limits {
        timeout,
        ..Limits::default()
    };
    engine.sandbox().limits(limits).build().unwrap()
}

fn ask(sandbox: &Sandbox, name: &'static str) -> impl Future<Output = Result<View, Error>> {
    static OPTIONS: LazyLock<Options> = LazyLock::new(|| Options {
        max_pictures: Some(2),
        ..Options::default()
    });
    sandbox.view_bytes(Some(name), image(), &OPTIONS)
}

#[track_caller]
fn assert_works(sandbox: &Sandbox) {
    assert_eq!(block_on(ask(sandbox, "honest")).unwrap().text, "A picture.");
}

#[test]
fn a_trap_or_a_lie_is_a_crash_that_costs_one_call() {
    let sandbox = capped(&engine(), CAP);
    for (name, complaint) in [
        ("panic", "unreachable"),
        ("recurse", "trap"),
        ("false-size", "size is false"),
        ("false-region", "region"),
        ("false-page", "page"),
        ("false-media-type", "media type"),
        ("falsely-unchanged", "unchanged"),
        ("bad-base64", "not base64"),
        ("no-picture", "neither PNG nor JPEG"),
        ("too-many-pictures", "more pictures"),
        ("escape-in-text", "control character"),
        ("escape-in-label", "control character"),
        ("escape-in-facts", "control character"),
        ("endless-text", "too long"),
        ("false-roots", "paths"),
    ] {
        let error = block_on(ask(&sandbox, name)).expect_err(name);
        let is_named = matches!(error.cause(), Cause::Crashed(it) if it.contains(complaint));
        assert!(is_named, "{name}: {error:?}");
        assert_works(&sandbox);
    }
}

#[test]
fn eating_memory_ends_at_the_cap() {
    let engine = engine();
    for (name, cap) in [
        ("nibble", CAP),
        ("gulp", CAP),
        ("gulp-past-the-addresses", u64::MAX),
    ] {
        let sandbox = capped(&engine, cap);
        let error = block_on(ask(&sandbox, name)).expect_err(name);
        assert_eq!(error.cause(), &Cause::OutOfMemory(cap), "{name}");
        assert_works(&sandbox);
    }
}

/// More often than a sandbox may have stuck threads, so each loop must really have ended.
#[test]
fn a_loop_ends_at_the_deadline_or_when_its_call_is_dropped() {
    let (engine, timeout) = (engine(), Duration::from_millis(30));
    let [hasty, patient] = [timeout, Duration::MAX].map(|it| with_timeout(&engine, it));
    for _ in 0..10 {
        let start = Instant::now();
        let error = block_on(ask(&hasty, "loop")).unwrap_err();
        assert_eq!(error.cause(), &Cause::Timeout(timeout));
        assert!((timeout..timeout + SLACK).contains(&start.elapsed()));
        assert_works(&patient);

        let mut call = Box::pin(ask(&patient, "loop"));
        assert!(call.as_mut().now_or_never().is_none());
        thread::sleep(timeout);
        drop(call);
        assert_works(&patient);
    }
}

#[test]
fn a_sandbox_full_of_loops_lets_another_take_its_turn() {
    let engine = engine();
    let greedy = with_timeout(&engine, Duration::from_millis(500));
    let mut loops: FuturesUnordered<_> = (0..100).map(|_| ask(&greedy, "loop")).collect();
    assert!(block_on(loops.next()).unwrap().is_err());

    assert_works(&with_timeout(&engine, Duration::MAX));
    while loops.next().now_or_never().flatten().is_some() {}
    assert!(loops.len() >= 90, "it waited for {}", 100 - loops.len());
}

#[test]
fn no_call_sees_the_memory_of_an_earlier_one() {
    let disk = Disk::new();
    disk.file("hoard", [image(), vec![b'~'; 1 << 20]].concat());
    disk.file("snoop", image());
    let sandbox = engine().sandbox().root(&disk.top).build().unwrap();
    let marks = |path| -> usize {
        let view = sandbox.view_blocking(path, &Options::default());
        view.unwrap().text.parse().unwrap()
    };
    for _ in 0..3 {
        assert!(marks("hoard") > 1_000_000);
        assert_eq!(marks("snoop"), 0);
    }
}

#[test]
fn the_tool_shows_the_other_paths_of_a_call() {
    let disk = Disk::new();
    let paths = ["one", "panic", "bad-base64", "gulp", "two"];
    for name in paths {
        disk.file(name, image());
    }
    let sandbox = engine().sandbox().root(&disk.top).build().unwrap();
    let tool = Tool::new(&sandbox, Dialect::Anthropic, Default::default()).unwrap();
    let arguments = serde_json::json!({"paths": paths}).to_string();
    let reply = &tool.call_blocking("1", &arguments).unwrap().replies[0];
    assert_eq!((reply.shown, reply.failed, reply.is_error), (2, 3, false));
}
