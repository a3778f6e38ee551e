//! The cache of compiled code.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use futures::FutureExt;
use futures::executor::block_on;
use view_image::{Engine, Options};
use view_image_tests::fixtures::jpeg::Jpeg;
use view_image_tests::fixtures::scene::card;

use crate::disk::{Disk, png};

fn run_with_cache(directory: &Path) {
    let engine = Engine::builder().cache_dir(directory).build().unwrap();
    let view =
        engine
            .sandbox()
            .build()
            .unwrap()
            .view_bytes_blocking(None, png(41), &Options::default());
    assert_eq!(view.unwrap().source.width, 41);
}

fn entries(disk: &Disk) -> Vec<PathBuf> {
    let entries = fs::read_dir(disk.path("compiled")).unwrap();
    let mut entries: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    entries.sort();
    entries
}

/// One test, since each empty cache costs a compilation of the decoders.
#[test]
fn entries_are_private_reused_pruned_and_replaced_when_not_to_be_trusted() {
    let disk = Disk::new();
    std::thread::scope(|scope| {
        scope.spawn(|| run_with_cache(&disk.top));
        run_with_cache(&disk.top);
    });
    let [files, images] = entries(&disk).try_into().unwrap();
    let mode = |path: &Path| path.metadata().unwrap().mode() & 0o777;
    assert_eq!(
        [images.parent().unwrap(), &files, &images].map(mode),
        [0o700, 0o600, 0o600]
    );

    // While a handle is open its inode cannot be reused, so a new number means a new file.
    let is_replaced = || {
        let before = fs::File::open(&files).unwrap();
        run_with_cache(&disk.top);
        before.metadata().unwrap().ino() != files.metadata().unwrap().ino()
    };
    assert!(!is_replaced());

    let good = fs::read(&files).unwrap();
    let mut flipped = good.clone();
    flipped[good.len() / 3] ^= 1;
    for damaged in [
        flipped,
        good[..good.len() / 2].to_vec(),
        Vec::new(),
        fs::read(&images).unwrap(),
    ] {
        fs::remove_file(&files).unwrap();
        fs::write(&files, damaged).unwrap();
        fs::set_permissions(&files, Permissions::from_mode(0o600)).unwrap();
        assert!(is_replaced());
    }

    for number in 0..20 {
        let stale = fs::File::create(disk.path(&format!("compiled/files.{number}.cwasm"))).unwrap();
        stale.set_modified(SystemTime::UNIX_EPOCH).unwrap();
    }
    fs::set_permissions(&files, Permissions::from_mode(0o666)).unwrap();
    assert!(is_replaced());
    let left = entries(&disk);
    assert!(
        left.len() < 10 && left.contains(&files) && left.contains(&images),
        "{left:?}"
    );
}

#[test]
fn a_directory_that_others_can_write_is_not_used() {
    let disk = Disk::new();
    fs::set_permissions(disk.dir("compiled"), Permissions::from_mode(0o777)).unwrap();
    run_with_cache(&disk.top);
    assert!(entries(&disk).is_empty());
}

#[test]
fn it_runs_with_nowhere_to_write() {
    let disk = Disk::new();
    run_with_cache(Path::new(&disk.file("not-a-directory", "")));
}

#[test]
fn the_full_decoders_are_compiled_on_first_need_and_hold_up_no_other_call() {
    let disk = Disk::new();
    let engine = Engine::builder().cache_dir(&disk.top).concurrency(1);
    let sandbox = engine.build().unwrap().sandbox().build().unwrap();
    let options = Options::default();
    let view_common_formats = || {
        for file in [png(41), Jpeg::default().encode(&card(40, 40))] {
            sandbox.view_bytes_blocking(None, file, &options).unwrap();
        }
    };
    view_common_formats();
    assert_eq!(entries(&disk).len(), 2);

    // The one worker takes calls in order, so the second poll finds this one's first answer.
    let avif = include_bytes!("../../src/fixtures/quarters/plain.avif");
    let mut heavy = Box::pin(sandbox.view_bytes(None, avif, &options));
    for _ in 0..2 {
        assert!(heavy.as_mut().now_or_never().is_none());
        view_common_formats();
    }
    assert_eq!(entries(&disk).len(), 2);
    assert_eq!(block_on(heavy).unwrap().source.format, "avif");
    assert_eq!(entries(&disk).len(), 3);
}
