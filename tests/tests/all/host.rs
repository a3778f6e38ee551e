//! The engine's calls and limits.

use std::sync::LazyLock;
use std::time::Duration;

use futures::executor::block_on;
use futures::future::{join, join_all};
use view_image::{Cause, Limits, Options, Sandbox};
use view_image_tests::fixtures;

use crate::disk::{Disk, png};
use crate::support::engine;

pub static SLOW: LazyLock<Vec<u8>> = LazyLock::new(fixtures::png::slow);

fn limited(disk: &Disk, limits: Limits) -> Sandbox {
    engine()
        .sandbox()
        .root(&disk.top)
        .limits(limits)
        .build()
        .unwrap()
}

#[test]
fn a_path_and_its_bytes_give_the_same_view_async_or_blocking() {
    let disk = Disk::new();
    disk.png("a.png", 41);
    let (sandbox, options) = (limited(&disk, Limits::default()), Options::default());
    let view = sandbox.view_blocking("a.png", &options).unwrap();
    assert_eq!(view.pictures[0].width, 41);
    let view = Ok(view);
    assert_eq!(
        sandbox.view_bytes_blocking(Some("a.png"), png(41), &options),
        view
    );
    assert_eq!(block_on(sandbox.view("a.png", &options)), view);
    assert_eq!(
        block_on(sandbox.view_bytes(Some("a.png"), png(41), &options)),
        view
    );
    assert_eq!(
        block_on(async { sandbox.view_blocking("a.png", &options) }),
        view
    );
}

#[tokio::test]
async fn calls_can_be_spawned_or_block_inside_a_runtime() {
    let disk = Disk::new();
    disk.png("a.png", 41);
    let sandbox = limited(&disk, Limits::default());
    let blocking = sandbox.view_blocking("a.png", &Options::default()).unwrap();
    let spawned = tokio::spawn(async move { sandbox.view("a.png", &Options::default()).await });
    assert_eq!(spawned.await.unwrap(), Ok(blocking));
}

#[test]
fn hundreds_of_calls_at_once_each_get_their_own_answer() {
    let sandbox = engine().sandbox().build().unwrap();
    let options = Options::default();
    let bytes = |width| {
        if width % 10 == 0 {
            Vec::new()
        } else {
            png(width)
        }
    };
    let calls = (40..340).map(|width| sandbox.view_bytes(None, bytes(width), &options));
    for (result, width) in block_on(join_all(calls)).into_iter().zip(40..) {
        let expected = if width % 10 == 0 {
            Err("empty")
        } else {
            Ok(width)
        };
        assert_eq!(
            result
                .map(|view| view.source.width)
                .map_err(|error| error.kind()),
            expected
        );
    }
}

#[test]
fn a_calls_profile_overrides_the_sandboxs() {
    let sandbox = engine().sandbox().profile("text-only").build().unwrap();
    let pictures = |profile: Option<&str>| {
        let options = Options {
            profile: profile.map(String::from),
            ..Options::default()
        };
        sandbox
            .view_bytes_blocking(None, png(41), &options)
            .unwrap()
            .pictures
            .len()
    };
    assert_eq!((pictures(None), pictures(Some("portable"))), (0, 1));
}

#[test]
fn the_limits_on_bytes_and_pixels_are_exact() {
    let disk = Disk::new();
    disk.png("a.png", 50);
    let size = png(50).len() as u64;
    let kind = |file_bytes, pixels| {
        let limits = Limits {
            file_bytes: Some(file_bytes),
            pixels: Some(pixels),
            ..Limits::default()
        };
        let result = limited(&disk, limits).view_blocking("a.png", &Options::default());
        result.err().map(|error| error.kind())
    };
    assert_eq!(kind(size, 2000), None);
    assert_eq!(kind(size - 1, 2000), Some("too-many-bytes"));
    assert_eq!(kind(size, 1999), Some("too-many-pixels"));
}

#[test]
fn the_memory_cap_is_on_the_sum_of_a_calls_instances() {
    const MIB: usize = 1 << 20;
    let disk = Disk::new();
    let mut padded = png(41);
    padded.resize(20 * MIB, 0);
    disk.file("padded.png", &padded);
    disk.png("small.png", 41);
    // Room for the file twice, but not for the instances' own memory as well.
    let memory_bytes = 41 * MIB as u64;
    let sandbox = limited(
        &disk,
        Limits {
            memory_bytes,
            ..Limits::default()
        },
    );
    let options = Options::default();

    let error = sandbox.view_blocking("padded.png", &options).unwrap_err();
    assert_eq!(
        (error.kind(), error.cause()),
        ("out-of-memory", &Cause::OutOfMemory(memory_bytes))
    );
    assert!(sandbox.view_bytes_blocking(None, padded, &options).is_ok());
    assert!(sandbox.view_blocking("small.png", &options).is_ok());
}

#[test]
fn running_out_of_memory_at_any_point_is_reported_as_that() {
    let disk = Disk::new();
    disk.file("a.png", &*SLOW);
    for memory_bytes in [0, 1 << 20, 2 << 20, 3 << 20] {
        let sandbox = limited(
            &disk,
            Limits {
                memory_bytes,
                ..Limits::default()
            },
        );
        let error = sandbox
            .view_blocking("a.png", &Options::default())
            .unwrap_err();
        assert_eq!(error.cause(), &Cause::OutOfMemory(memory_bytes));
    }
}

#[test]
fn a_late_call_times_out_and_costs_no_other_call() {
    let disk = Disk::new();
    disk.file("slow\n.png", &*SLOW);
    let timeout = Duration::from_millis(5);
    let hasty = limited(
        &disk,
        Limits {
            timeout,
            ..Limits::default()
        },
    );
    let patient = limited(
        &disk,
        Limits {
            timeout: Duration::MAX,
            ..Limits::default()
        },
    );
    let options = Options::default();

    let (finished, late) = block_on(join(
        patient.view("slow\n.png", &options),
        hasty.view("slow\n.png", &options),
    ));
    let late = late.unwrap_err();
    assert_eq!(
        (late.kind(), late.cause()),
        ("timeout", &Cause::Timeout(timeout))
    );
    assert!(late.to_string().starts_with(r#""slow\n.png": "#), "{late}");
    assert_eq!(finished.unwrap().source.width, 16_000);
}
