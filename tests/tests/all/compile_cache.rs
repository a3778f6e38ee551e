//! The cache of compiled code.

use std::ffi::OsString;
use std::fs::{self, Permissions};
use std::io::Write;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::LazyLock;
use std::time::SystemTime;

use futures::FutureExt;
use futures::executor::block_on;
use rustix::process::Signal;
use view_image::{Engine, Options, components};
use view_image_tests::fixtures::jpeg::Jpeg;
use view_image_tests::fixtures::scene::card;
use view_image_tests::misbehaving;

use crate::disk::{Disk, png};
use crate::support::binary;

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

/// A cache that has the decoders and lacks `files`, which is quick to compile. Gives that entry's
/// path and its right contents.
fn lacking_files(disk: &Disk) -> (PathBuf, Vec<u8>) {
    static FULL: LazyLock<Vec<(OsString, Vec<u8>)>> = LazyLock::new(|| {
        let disk = Disk::new();
        run_with_cache(&disk.top);
        let read = |path: PathBuf| (path.file_name().unwrap().into(), fs::read(path).unwrap());
        entries(&disk).into_iter().map(read).collect()
    });
    let [(files, code), (images, decoders)] = &FULL[..] else {
        panic!("there are {} entries", FULL.len());
    };
    let directory = PathBuf::from(disk.dir("compiled"));
    fs::set_permissions(&directory, Permissions::from_mode(0o700)).unwrap();
    write_private(&directory.join(images), decoders);
    (directory.join(files), code.clone())
}

fn write_private(path: &Path, contents: &[u8]) {
    fs::write(path, contents).unwrap();
    fs::set_permissions(path, Permissions::from_mode(0o600)).unwrap();
}

/// Views a file in `root`, after the shell has run `set_up`.
fn command_with_cache(disk: &Disk, root: &str, set_up: &str) -> Output {
    let path = disk.png("work/a.png", 41);
    Command::new("sh")
        .args(["-c", &format!(r#"{set_up}; exec "$0" "$@""#)])
        .arg(binary())
        .args(["view", "--root", &disk.path(root), &path])
        .env("VIEW_IMAGE_CACHE_DIR", &disk.top)
        .output()
        .unwrap()
}

#[test]
fn a_full_disk_or_a_kill_during_a_write_leaves_no_broken_entry() {
    let disk = Disk::new();
    let (files, code) = lacking_files(&disk);
    // Past this size a write fails, and its signal kills the process unless that is ignored.
    let limit = format!("ulimit -c 0; ulimit -f {}", code.len() * 3 / 4 / 512);

    let full = command_with_cache(&disk, "work", &format!("{limit}; trap '' XFSZ"));
    assert!(full.status.success(), "{full:?}");
    assert_eq!(entries(&disk).len(), 1);

    let killed = command_with_cache(&disk, "work", &limit);
    assert_eq!(killed.status.signal(), Some(Signal::XFSZ.as_raw()));
    assert!(entries(&disk).len() == 2 && !files.exists());

    let next = command_with_cache(&disk, "work", ":");
    assert!(next.status.success() && next.stderr.is_empty(), "{next:?}");
    assert!(fs::read(files).unwrap() == code);
}

#[test]
fn a_whole_entry_from_another_version_or_another_user_is_replaced() {
    let disk = Disk::new();
    let (files, code) = lacking_files(&disk);
    let mut config = wasmtime::Config::new();
    let version = wasmtime::ModuleVersionStrategy::Custom("0.1".to_owned());
    let other = wasmtime::Engine::new(config.module_version(version).unwrap()).unwrap();
    let foreign = other.precompile_component(components::FILES.wasm).unwrap();
    let summed = [files.file_name().unwrap().as_encoded_bytes(), &foreign].concat();
    let checksum = crc32fast::hash(&summed).to_le_bytes();
    write_private(&files, &[&foreign[..], &checksum].concat());
    run_with_cache(&disk.top);
    assert!(fs::read(&files).unwrap() == code);

    // Only root can give a file away.
    if std::os::unix::fs::chown(&files, Some(54_321), None).is_ok() {
        run_with_cache(&disk.top);
        assert_ne!(files.metadata().unwrap().uid(), 54_321);
    }
}

#[test]
fn a_cache_that_a_sandbox_could_write_make_or_redirect_is_not_used() {
    let disk = Disk::new();
    disk.link("root/away", &disk.dir("elsewhere"));
    disk.link("into", &disk.dir("root/inner"));
    for (cache, is_exposed) in [
        ("root", true),
        ("root/not/made/yet", true),
        ("root/away", true),
        ("into", true),
        ("root-cache", false),
    ] {
        let engine = misbehaving::engine().cache_dir(disk.path(cache));
        let engine = engine.build().unwrap();
        let sandbox = engine.sandbox().mount(disk.path("root"), "/w");
        sandbox.build().unwrap();
        assert_eq!(engine.is_compile_cache_in_a_root(), is_exposed, "{cache}");
        let is_used = Path::new(&disk.path(cache)).join("compiled").exists();
        assert_eq!(is_used, !is_exposed, "{cache}");
    }
}

#[test]
fn code_that_was_loaded_from_the_cache_is_given_up_once_a_sandbox_can_write_it() {
    let disk = Disk::new();
    disk.file("a.png", misbehaving::image());
    let engine = || misbehaving::engine().cache_dir(&disk.top).build().unwrap();
    engine().sandbox().build().unwrap();
    let engine = engine();
    let early = engine.sandbox().root(disk.dir("work")).build().unwrap();
    let late = engine.sandbox().root(&disk.top).build().unwrap();

    // In place, so that the mapped code changes with it.
    let [files] = entries(&disk).try_into().unwrap();
    let zeros = vec![0; files.metadata().unwrap().len() as usize];
    let mut file = fs::File::options().write(true).open(files).unwrap();
    file.write_all(&zeros).unwrap();
    let options = Options::default();
    assert!(late.view_blocking("a.png", &options).is_ok());
    let refusal = early.view_blocking("a.png", &options).unwrap_err();
    assert_eq!(refusal.kind(), "not-found");
}

#[test]
fn the_command_says_why_it_does_not_use_a_cache_in_a_root() {
    let output = command_with_cache(&Disk::new(), "", ":");
    let warning = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{output:?}");
    assert!(warning.contains("VIEW_IMAGE_CACHE_DIR"), "{warning}");
}
