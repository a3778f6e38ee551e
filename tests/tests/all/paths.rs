//! Paths as people and models write them, on a real file system.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::UnixListener;
use std::process::Command;

use view_image::{Error, Excess, Fault, Options, Sandbox, SetupError};

use crate::disk::{Disk, png};
use crate::support::engine;

fn sandbox(root: &str) -> Sandbox {
    engine().sandbox().root(root).build().unwrap()
}

#[track_caller]
fn assert_shows(sandbox: &Sandbox, width: u32, paths: &[&str]) {
    for path in paths {
        let shown = sandbox.view_blocking(path, &Options::default());
        assert_eq!(shown.map(|view| view.source.width), Ok(width), "{path:?}");
    }
}

#[track_caller]
fn refusal(sandbox: &Sandbox, path: &str) -> Error {
    sandbox
        .view_blocking(path, &Options::default())
        .expect_err(path)
}

#[test]
fn plain_paths_are_relative_to_a_root_or_absolute_inside_one() {
    let disk = Disk::new();
    let absolute = disk.png("r/a.png", 41);
    disk.dir("r/sub");
    let paths = [
        "a.png",
        "./a.png",
        "sub/../a.png",
        "../r/a.png",
        "@a.png",
        " a.png\n",
        &absolute,
    ];
    assert_shows(&sandbox(&disk.path("r")), 41, &paths);
}

#[test]
fn pasted_and_home_relative_paths_are_found() {
    let disk = Disk::new();
    let url = format!(
        "file://{}",
        disk.png("home/a b.png", 41).replace(' ', "%20")
    );
    let home = disk.link("home-link", "home");
    let sandbox = engine()
        .sandbox()
        .root(disk.path("home"))
        .home(home)
        .build()
        .unwrap();
    assert_shows(
        &sandbox,
        41,
        &[
            "'a b.png'",
            "\"a b.png\"",
            r"a\ b.png",
            &url,
            "~/a b.png",
            r"~/a\ b.png",
        ],
    );
}

#[test]
fn a_macos_screenshot_is_found_by_its_plain_spelling() {
    let disk = Disk::new();
    let real = "Capture d\u{2019}e\u{301}cran 9.41.07\u{202f}PM.png";
    let typed = "Capture d'écran 9.41.07 PM.png";
    disk.png(real, 41);
    let sandbox = sandbox(&disk.path(""));
    let view = sandbox.view_blocking(typed, &Options::default()).unwrap();
    assert!(view.text.contains(real), "{}", view.text);
    assert_shows(&sandbox, 41, &[&disk.path(typed), &typed.to_uppercase()]);

    disk.png(typed, 42);
    assert_shows(&sandbox, 42, &[typed]);
    assert_shows(&sandbox, 41, &[real]);
}

#[test]
fn the_exact_name_wins_over_every_other_reading() {
    let disk = Disk::new();
    let names = [
        "a b.png",
        "'a b.png'",
        "\"a b.png\"",
        r"a\ b.png",
        "a%20b.png",
        "~/a b.png",
        "@a b.png",
        " a b.png",
        "d/x.png",
        r"d\x.png",
        "E:/x.png",
        r"E:\x.png",
    ];
    for (name, width) in names.iter().zip(40..) {
        disk.png(name, width);
    }
    let sandbox = engine()
        .sandbox()
        .root(&disk.top)
        .home(&disk.top)
        .build()
        .unwrap();
    for (name, width) in names.iter().zip(40..) {
        assert_shows(&sandbox, width, &[name]);
    }
}

#[test]
fn a_windows_path_maps_to_its_wsl_mount_or_names_the_roots() {
    let disk = Disk::new();
    disk.png("t/a.png", 41);
    let wsl = engine()
        .sandbox()
        .mount(&disk.top, "/mnt/e")
        .build()
        .unwrap();
    assert_shows(&wsl, 41, &[r"E:\t\a.png"]);
    let error = refusal(&wsl, r"D:\t\a.png");
    assert_eq!(
        error.fault(),
        Some(&Fault::OutsideRoots(vec!["/mnt/e".to_owned()]))
    );
}

#[test]
fn a_root_given_through_links_goes_by_both_names() {
    let disk = Disk::new();
    let real = disk.png("store/project/a.png", 41);
    disk.link("shortcut", "store");
    let given = disk.path("shortcut/project/a.png");
    disk.link("store/project/by-given.png", &given);
    disk.link("store/project/by-real.png", &real);
    let paths = ["a.png", &real, &given, "by-given.png", "by-real.png"];
    assert_shows(&sandbox(&disk.path("shortcut/project")), 41, &paths);
    assert_shows(
        &sandbox(&disk.link("direct", "store/project")),
        41,
        &[&disk.path("direct/a.png"), &real],
    );
}

#[test]
fn links_work_within_and_between_roots_and_mounts() {
    let disk = Disk::new();
    let target = disk.png("s/d/a.png", 41);
    disk.link("s/d/near", "a.png");
    disk.link("s/up/down", "../d/a.png");
    disk.link("s/round", "../s/d/a.png");
    disk.link("r/relative", "../s/d/near");
    disk.link("r/absolute", &target);
    disk.link("r/directory", &disk.path("s"));
    let paths = [
        "d/near",
        "up/down",
        "round",
        "relative",
        "absolute",
        "directory/d/a.png",
    ];
    let (r, s) = (disk.path("r"), disk.path("s"));
    for builder in [
        engine().sandbox().root(&r).root(&s),
        engine()
            .sandbox()
            .mount(&r, "/workspace")
            .mount(&s, "/data/shots"),
        engine().sandbox().mount(&r, "/workspace").root(&s),
        engine().sandbox().root(&r).mount(&s, "/"),
    ] {
        assert_shows(&builder.build().unwrap(), 41, &paths);
    }
}

#[test]
fn outside_is_refused_in_the_same_words_whether_it_exists_or_not() {
    let disk = Disk::new();
    let secret = disk.path("r2/secret.png");
    disk.link("r/relative.png", "../r2/secret.png");
    disk.link("r/absolute.png", &secret);
    disk.link("r/directory", "../r2");
    let root = disk.path("r");
    let sandbox = sandbox(&root);
    let url = format!("file://{secret}");
    let paths = [
        &secret,
        &url,
        "../r2/secret.png",
        "../r2",
        "relative.png",
        "absolute.png",
        "directory/secret.png",
    ];

    let absent = paths.map(|path| refusal(&sandbox, path));
    disk.png("r2/secret.png", 41);
    assert_eq!(paths.map(|path| refusal(&sandbox, path)), absent);
    for error in absent {
        assert_eq!(
            error.fault(),
            Some(&Fault::OutsideRoots(vec![root.clone()]))
        );
        assert!(
            error.to_string().contains(&format!("\"{root}\"")),
            "{error}"
        );
    }
}

#[test]
fn a_mount_is_the_only_name_that_the_model_sees() {
    let disk = Disk::new();
    let host_path = disk.png("r/a.png", 41);
    disk.link("r/out.png", &disk.png("elsewhere.png", 42));
    disk.link("r/gone.png", &disk.path("r/nothing.png"));
    disk.link("r/from-container.png", "/workspace/a.png");
    let sandbox = engine()
        .sandbox()
        .mount(disk.path("r"), "/workspace/")
        .build()
        .unwrap();

    assert_shows(
        &sandbox,
        41,
        &["a.png", "/workspace/a.png", "from-container.png"],
    );
    assert_eq!(refusal(&sandbox, &host_path).kind(), "outside-roots");
    for path in [
        "a.png",
        "b.png",
        ".",
        "..",
        "~",
        "~/a.png",
        "out.png",
        "gone.png",
        "/etc/hostname",
    ] {
        let everything = format!("{:?}", sandbox.view_blocking(path, &Options::default()));
        assert!(
            !everything.contains(disk.top.to_str().unwrap()),
            "{everything}"
        );
    }
}

#[test]
fn the_whole_file_system_can_be_a_root() {
    let disk = Disk::new();
    let path = disk.png("a.png", 41);
    let link = disk.link("link.png", &path);
    assert_shows(&sandbox("/"), 41, &[&path, &link, &path[1..]]);
}

#[test]
fn with_no_roots_the_error_says_how_to_grant_one() {
    let error = refusal(&engine().sandbox().build().unwrap(), "a.png");
    assert_eq!(error.fault(), Some(&Fault::OutsideRoots(Vec::new())));
    assert!(error.to_string().contains("grant"), "{error}");
}

#[test]
fn a_bad_directory_or_mount_name_fails_at_set_up() {
    let disk = Disk::new();
    let (a, b) = (disk.dir("a"), disk.dir("b"));
    for root in [disk.path("missing"), disk.png("file.png", 41)] {
        assert!(matches!(
            engine().sandbox().root(root).build(),
            Err(SetupError::Directory { .. })
        ));
    }
    for name in ["", "workspace", "/a/../b"] {
        assert!(matches!(
            engine().sandbox().mount(&a, name).build(),
            Err(SetupError::MountName(_))
        ));
    }
    let clash = engine().sandbox().mount(&a, "/w").mount(b, "/w/").build();
    assert!(matches!(clash, Err(SetupError::DuplicateName(_))));
    assert_eq!(
        engine()
            .sandbox()
            .root(&a)
            .root(&a)
            .build()
            .unwrap()
            .roots()
            .count(),
        1
    );
}

#[test]
#[cfg_attr(target_os = "macos", ignore = "names there are always Unicode")]
fn a_name_that_is_not_unicode_spoils_no_listing() {
    let disk = Disk::new();
    for name in [&b"\xff1.png"[..], b"caf\xe9.png", b"z\xfe.png"] {
        fs::write(disk.top.join(OsStr::from_bytes(name)), png(42)).unwrap();
    }
    disk.png("chart.png", 41);
    let sandbox = sandbox(&disk.path(""));
    let only = vec!["chart.png".to_owned()];
    assert_eq!(
        refusal(&sandbox, ".").fault(),
        Some(&Fault::IsDirectory(only.clone()))
    );
    assert_eq!(
        refusal(&sandbox, "chrat.png").fault(),
        Some(&Fault::NotFound(only))
    );
}

#[test]
fn a_huge_directory_gives_a_short_answer() {
    let disk = Disk::new();
    let first = disk.png("frame-00000.png", 41);
    for number in 1..20_000 {
        fs::hard_link(&first, disk.path(&format!("frame-{number:05}.png"))).unwrap();
    }
    let sandbox = sandbox(&disk.path(""));
    let listing = refusal(&sandbox, ".").to_string();
    assert!(
        listing.len() < 1000 && listing.ends_with("and 19980 more."),
        "{listing}"
    );
    assert!(
        refusal(&sandbox, "frame-12345.jpg")
            .to_string()
            .contains("matches: \"frame-12345.png\"")
    );
    assert_shows(&sandbox, 41, &["Frame-19999.png"]);
}

#[test]
fn a_fifo_a_socket_and_a_device_are_refused_without_being_opened() {
    let disk = Disk::new();
    assert!(
        Command::new("mkfifo")
            .arg(disk.path("fifo.png"))
            .status()
            .unwrap()
            .success()
    );
    let _listener = UnixListener::bind(disk.path("socket.png")).unwrap();
    disk.link("link.png", "fifo.png");
    let sandbox = engine()
        .sandbox()
        .root(&disk.top)
        .root("/dev")
        .build()
        .unwrap();
    for path in ["fifo.png", "socket.png", "link.png", "/dev/zero"] {
        assert_eq!(refusal(&sandbox, path).kind(), "not-a-file");
    }
}

#[test]
fn a_sparse_4_gb_file_is_refused_unread() {
    let disk = Disk::new();
    let file = fs::File::options()
        .write(true)
        .open(disk.png("a.png", 41))
        .unwrap();
    file.set_len(4 << 30).unwrap();
    let error = refusal(&sandbox(&disk.path("")), "a.png");
    let excess = Excess {
        actual: 4 << 30,
        limit: 256 << 20,
    };
    assert_eq!(error.fault(), Some(&Fault::TooManyBytes(excess)));
}

#[test]
fn an_overlong_name_is_only_missing() {
    let disk = Disk::new();
    assert_eq!(
        refusal(&sandbox(&disk.path("")), &"a".repeat(300)).kind(),
        "not-found"
    );
}
