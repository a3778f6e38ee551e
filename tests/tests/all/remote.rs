//! Sandboxes whose files are handed over by the host.

use std::sync::{Arc, Mutex};
use std::time::Duration;
use std::{fs, io};

use futures::executor::block_on;
use futures::future::join_all;
use view_image::{
    Cause, Entry, EntryKind, Limits, Options, Remote, RemoteError, Sandbox, SetupError,
};

use crate::disk::Disk;
use crate::support::engine;

/// This machine's files as if they were far away, with a log of what was asked for.
#[derive(Clone, Default)]
struct Far {
    asked: Arc<Mutex<Vec<String>>>,
}

impl Far {
    fn visit(&self, path: &str) -> Result<(), RemoteError> {
        self.asked.lock().unwrap().push(path.to_owned());
        match fs::canonicalize(path)?.to_str().unwrap() {
            real if real == path => Ok(()),
            real => Err(RemoteError::LeadsTo(real.to_owned())),
        }
    }

    fn take(&self) -> Vec<String> {
        std::mem::take(&mut self.asked.lock().unwrap())
    }
}

impl Remote for Far {
    async fn read(&self, path: &str, _: u64) -> Result<Vec<u8>, RemoteError> {
        self.visit(path)?;
        Ok(fs::read(path)?)
    }

    async fn list(&self, path: &str) -> Result<Vec<Entry>, RemoteError> {
        self.visit(path)?;
        let entries = fs::read_dir(path)?.map(Result::unwrap).map(|entry| Entry {
            name: entry.file_name().into_string().unwrap(),
            kind: match entry.file_type().unwrap() {
                kind if kind.is_dir() => EntryKind::Directory,
                kind if kind.is_file() => EntryKind::File,
                _ => EntryKind::Link,
            },
        });
        Ok(entries.collect())
    }
}

struct BytesOnly(Far);

impl Remote for BytesOnly {
    async fn read(&self, path: &str, max_bytes: u64) -> Result<Vec<u8>, RemoteError> {
        self.0.read(path, max_bytes).await
    }
}

fn project() -> Disk {
    let disk = Disk::new();
    let names = [
        "a b.png",
        "chart.png",
        "out/deep/plot.png",
        "Écran 9.41\u{202f}PM.png",
        "Shots/one.png",
    ];
    for (name, width) in names.iter().zip(41..) {
        disk.png(&format!("root/{name}"), width);
    }
    disk.png("second/b.png", 50);
    disk.link("root/links/escape.png", &disk.png("outside/secret.png", 60));
    disk.link("root/away", "../outside");
    disk.link("root/latest.png", "out/deep/plot.png");
    disk
}

fn remote(disk: &Disk, source: impl Remote) -> Sandbox {
    let roots = [disk.path("root"), disk.path("second")];
    engine()
        .sandbox()
        .remote(source, roots)
        .home(disk.path("root"))
        .build()
        .unwrap()
}

#[test]
fn a_remote_sandbox_answers_as_a_local_one_and_asks_only_inside_its_roots() {
    let (disk, far) = (project(), Far::default());
    let (root, second) = (disk.path("root"), disk.path("second"));
    let local = engine()
        .sandbox()
        .root(&root)
        .root(&second)
        .home(&root)
        .build()
        .unwrap();
    let remote = remote(&disk, far.clone());
    let url = format!("file://{root}/a%20b.png");
    let secret = disk.path("outside/secret.png");
    for path in [
        "chart.png",
        "b.png",
        "'a b.png'",
        r"a\ b.png",
        &url,
        "~/chart.png",
        r"out\deep\plot.png",
        "E\u{301}cran 9.41 PM.png",
        "shots/ONE.png",
        "latest.png",
        "chrat.png",
        "plot.png",
        "otu/deep/plot.png",
        "no/such/place.png",
        ".",
        "out",
        "Shots/",
        "../second/b.png",
        "../outside/secret.png",
        &secret,
        "links/escape.png",
        "away/secret.png",
        "away",
        "away/secert.png",
        "",
        "https://example.com/a.png",
    ] {
        let view = |sandbox: &Sandbox| sandbox.view_blocking(path, &Options::default());
        assert_eq!(view(&remote), view(&local), "{path}");
        for asked in far.take() {
            assert!(
                asked.starts_with(&root) || asked.starts_with(&second),
                "{asked}"
            );
            assert!(!asked.contains(".."), "{asked}");
        }
    }
}

#[test]
fn a_plain_path_costs_one_read_and_help_a_bounded_number_of_listings() {
    let (disk, far) = (project(), Far::default());
    let sandbox = remote(&disk, far.clone());
    sandbox
        .view_blocking("out/deep/plot.png", &Options::default())
        .unwrap();
    assert_eq!(far.take(), [disk.path("root/out/deep/plot.png")]);
    for index in 0..300 {
        disk.dir(&format!("root/many/{index}"));
    }
    sandbox
        .view_blocking("nowhere.png", &Options::default())
        .unwrap_err();
    assert_eq!(far.take().len(), 64);
}

#[test]
fn a_source_that_cannot_list_still_gets_spellings_and_the_root_check() {
    let disk = project();
    let sandbox = remote(&disk, BytesOnly(Far::default()));
    let view = |path| sandbox.view_blocking(path, &Options::default());
    assert_eq!(view("'a b.png'").unwrap().source.width, 41);
    assert_eq!(view(r"out\deep\plot.png").unwrap().source.width, 43);
    for (path, kind) in [
        ("chrat.png", "not-found"),
        ("out", "is-directory"),
        ("links/escape.png", "outside-roots"),
        ("../outside/secret.png", "outside-roots"),
    ] {
        assert_eq!(view(path).unwrap_err().kind(), kind, "{path}");
    }
}

#[test]
fn a_failure_of_the_source_is_an_error_that_keeps_its_details_from_the_model() {
    struct Down;
    impl Remote for Down {
        async fn read(&self, _: &str, _: u64) -> Result<Vec<u8>, RemoteError> {
            Err(io::Error::other("token=hunter2").into())
        }
    }
    let error = remote(&Disk::new(), Down)
        .view_blocking("a.png", &Options::default())
        .unwrap_err();
    assert_eq!(error.kind(), "unreadable");
    assert!(!error.to_string().contains("hunter2"));
}

#[test]
fn a_source_that_never_answers_times_out_and_its_requests_are_dropped() {
    /// Has no files, and is silent about all else. Each request that is open holds the `Arc`.
    struct Silent(Arc<()>);
    impl Silent {
        async fn wait<T>(&self) -> T {
            let _open = self.0.clone();
            std::future::pending().await
        }
    }
    impl Remote for Silent {
        async fn read(&self, path: &str, _: u64) -> Result<Vec<u8>, RemoteError> {
            if path.ends_with("missing.png") {
                return Err(io::Error::from(io::ErrorKind::NotFound).into());
            }
            self.wait().await
        }

        async fn list(&self, _: &str) -> Result<Vec<Entry>, RemoteError> {
            self.wait().await
        }
    }
    let (open, timeout) = (Arc::new(()), Duration::from_secs(1));
    let limits = Limits {
        timeout,
        ..Limits::default()
    };
    let sandbox = engine().sandbox().remote(Silent(open.clone()), ["/w"]);
    let (sandbox, options) = (sandbox.limits(limits).build().unwrap(), Options::default());
    let calls = ["a.png", "missing.png"].map(|path| sandbox.view(path, &options));
    for answer in block_on(join_all(calls)) {
        let error = answer.unwrap_err();
        assert_eq!(error.cause(), &Cause::Timeout(timeout));
        assert!(error.to_string().contains("hand it over"), "{error}");
    }
    assert_eq!(Arc::strong_count(&open), 2);
}

#[test]
fn the_limit_on_bytes_holds_and_a_wrong_set_up_is_refused() {
    let disk = project();
    let far = |root: &str| engine().sandbox().remote(Far::default(), [root]);
    let limits = Limits {
        file_bytes: Some(10),
        ..Limits::default()
    };
    let sandbox = far(&disk.path("root")).limits(limits).build().unwrap();
    let error = sandbox
        .view_blocking("chart.png", &Options::default())
        .unwrap_err();
    assert_eq!(error.kind(), "too-many-bytes");
    assert!(matches!(
        far("relative").build(),
        Err(SetupError::MountName(_))
    ));
    assert!(matches!(
        far("/w").root(&disk.top).build(),
        Err(SetupError::LocalAndRemote)
    ));
}
