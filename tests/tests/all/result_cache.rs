//! The engine's cache of finished views.

use std::fs::File;

use futures::executor::block_on;
use futures::future::join_all;
use view_image::{Engine, Limits, Options, Sandbox};
use view_image_tests::fixtures::{png::plain, scene};

use crate::disk::{Disk, png};

fn engine(bytes: u64) -> Engine {
    crate::support::engine();
    Engine::builder().result_cache_bytes(bytes).build().unwrap()
}

fn sandbox(engine: &Engine, disk: &Disk) -> Sandbox {
    engine.sandbox().mount(&disk.top, "/w").build().unwrap()
}

fn hits_and_misses(engine: &Engine) -> (u64, u64) {
    let stats = engine.cache_stats();
    (stats.hits, stats.misses)
}

#[test]
fn a_repeated_view_is_decoded_once_and_other_options_or_names_again() {
    let (engine, disk) = (engine(1 << 20), Disk::new());
    disk.png("a.png", 80);
    disk.png("b.png", 80);
    let (sandbox, plain) = (sandbox(&engine, &disk), Options::default());
    let first = sandbox.view_blocking("a.png", &plain).unwrap();
    assert_eq!(sandbox.view_blocking("a.png", &plain).unwrap(), first);
    assert_eq!(hits_and_misses(&engine), (1, 1));

    let twin = sandbox.view_blocking("b.png", &plain).unwrap();
    assert!(twin.text.contains("b.png") && !twin.text.contains("a.png"));
    let small = Options {
        max_side: Some(70),
        ..plain
    };
    assert_eq!(
        sandbox.view_blocking("a.png", &small).unwrap().pictures[0].width,
        70
    );
}

#[test]
fn a_file_that_changes_but_keeps_its_length_and_time_is_shown_anew() {
    let (engine, disk) = (engine(1 << 20), Disk::new());
    let grey = |level| [b"P5 40 40 255\n".to_vec(), vec![level; 1600]].concat();
    let path = disk.file("a.pgm", grey(10));
    let time = std::fs::metadata(&path).unwrap().modified().unwrap();
    let view = || sandbox(&engine, &disk).view_blocking("a.pgm", &Options::default());
    let before = view().unwrap();
    disk.file("a.pgm", grey(200));
    File::open(&path).unwrap().set_modified(time).unwrap();
    assert_ne!(view().unwrap().pictures, before.pictures);
    std::fs::remove_file(path).unwrap();
    assert_eq!(view().unwrap_err().kind(), "not-found");
}

#[test]
fn a_sandbox_gets_neither_the_files_nor_the_limits_of_another() {
    let (engine, mine, yours) = (engine(1 << 20), Disk::new(), Disk::new());
    mine.png("a.png", 41);
    let view = |sandbox: Sandbox| sandbox.view_blocking("a.png", &Options::default());
    view(sandbox(&engine, &mine)).unwrap();
    assert_eq!(
        view(sandbox(&engine, &yours)).unwrap_err().kind(),
        "not-found"
    );
    yours.png("a.png", 42);
    assert_eq!(view(sandbox(&engine, &yours)).unwrap().source.width, 42);

    let limits = Limits {
        pixels: Some(100),
        ..Limits::default()
    };
    let strict = engine.sandbox().mount(&mine.top, "/w").limits(limits);
    assert_eq!(
        view(strict.build().unwrap()).unwrap_err().kind(),
        "too-many-pixels"
    );
}

#[test]
fn the_cache_keeps_to_its_size_and_drops_the_least_recently_used() {
    let engine = engine(8000);
    let sandbox = engine.sandbox().build().unwrap();
    let view = |bytes| {
        sandbox
            .view_bytes_blocking(None, bytes, &Options::default())
            .unwrap()
    };
    for width in 41..81 {
        view(png(40));
        view(png(width));
        assert!((1..=8000).contains(&engine.cache_stats().bytes));
    }
    view(plain(scene::noise(200, 200)));
    view(png(40));
    view(png(41));
    assert_eq!(hits_and_misses(&engine), (40, 43));
}

#[test]
fn identical_calls_at_once_decode_once() {
    let engine = engine(64 << 20);
    let (sandbox, options) = (engine.sandbox().build().unwrap(), Options::default());
    let file = plain(scene::card(2400, 1600));
    let calls = (0..6).map(|_| sandbox.view_bytes(None, file.clone(), &options));
    assert!(block_on(join_all(calls)).iter().all(Result::is_ok));
    assert_eq!(hits_and_misses(&engine), (5, 1));
}
