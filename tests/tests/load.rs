//! Memory, threads and descriptors under load. In a binary of its own, since it measures the process.
//!
//! `SOAK_CALLS` sets the number of calls.

#![cfg(target_os = "linux")]

use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use fastrand::Rng;
use futures::executor::block_on;
use futures::future::join_all;
use futures::{FutureExt, StreamExt, stream};
use serde_json::json;
use view_image::{Dialect, Engine, Limits, Options, Region, Sandbox, Tool, View};
use view_image_tests::fixtures::jpeg::Jpeg;
use view_image_tests::fixtures::scene::{card, text_on_clear};
use view_image_tests::fixtures::tiff::Page;
use view_image_tests::fixtures::{Metadata, gif, png, webp};
use view_image_tests::misbehaving;

const MIB: u64 = 1 << 20;
const WORKERS: usize = 2;
const AT_ONCE: usize = 32;

/// One test, so that nothing else runs in the process.
#[test]
fn the_process_stays_bounded() {
    a_burst_of_greedy_calls_takes_only_the_workers_caps();
    let calls = std::env::var("SOAK_CALLS").map_or(5000, |calls| calls.parse().unwrap());
    mixed_calls_leave_the_process_flat(calls);
}

fn status(field: &str) -> u64 {
    let status = fs::read_to_string("/proc/self/status").unwrap();
    let (_, rest) = status.split_once(&format!("{field}:")).unwrap();
    rest.split_whitespace().next().unwrap().parse().unwrap()
}

#[derive(Clone, Copy, Debug)]
struct Footprint {
    resident_mib: u64,
    threads: u64,
    descriptors: usize,
}

impl Footprint {
    fn now() -> Self {
        // A worker tidies up after it has answered.
        std::thread::sleep(Duration::from_millis(300));
        Self {
            resident_mib: status("VmRSS") / 1024,
            threads: status("Threads"),
            descriptors: fs::read_dir("/proc/self/fd").unwrap().count(),
        }
    }
}

fn a_burst_of_greedy_calls_takes_only_the_workers_caps() {
    const CAP_MIB: u64 = 64;
    let engine = misbehaving::engine().concurrency(WORKERS).build().unwrap();
    let limits = Limits {
        memory_bytes: CAP_MIB * MIB,
        ..Limits::default()
    };
    let sandbox = |_| engine.sandbox().limits(limits).build().unwrap();
    let sandboxes: Vec<_> = (0..100).map(sandbox).collect();
    let (before, options) = (Footprint::now(), Options::default());
    let calls = (sandboxes.iter())
        .map(|sandbox| sandbox.view_bytes(Some("nibble"), misbehaving::image(), &options));
    for answer in block_on(join_all(calls)) {
        assert_eq!(answer.unwrap_err().kind(), "out-of-memory");
    }
    let growth = status("VmHWM") / 1024 - before.resident_mib;
    println!("100 calls that each eat {CAP_MIB} MiB, on {WORKERS} workers: {growth} MiB more");
    assert!((CAP_MIB / 2..WORKERS as u64 * CAP_MIB + 32).contains(&growth));
}

fn mixed_calls_leave_the_process_flat(calls: u64) {
    const ROUNDS: u64 = 10;
    let directory = tempfile::tempdir().unwrap();
    let soak = Soak::new(directory.path());
    let start = Instant::now();
    let footprints: Vec<_> = (0..ROUNDS)
        .map(|round| {
            let numbers = calls * round / ROUNDS..calls * (round + 1) / ROUNDS;
            let done = numbers.end;
            let started = stream::iter(numbers).map(|number| soak.call(number));
            block_on(started.buffer_unordered(AT_ONCE).count());
            let footprint = Footprint::now();
            println!("{done} calls, {:.0?}: {footprint:?}", start.elapsed());
            footprint
        })
        .collect();
    // By then each worker has had each component, and the result cache is full.
    let (warm, last) = (footprints[2], footprints[ROUNDS as usize - 1]);
    assert!(last.resident_mib <= warm.resident_mib + 24);
    assert!(last.threads <= warm.threads && last.descriptors <= warm.descriptors);
}

struct Soak {
    engine: Engine,
    directory: String,
    sandbox: Sandbox,
    tool: Tool,
    /// Each good file's name and contents, and its view from before the load.
    good: Vec<(&'static str, Vec<u8>, View)>,
}

impl Soak {
    fn new(directory: &Path) -> Self {
        let engine = Engine::builder().concurrency(WORKERS);
        let engine = engine.result_cache_bytes(MIB).build().unwrap();
        let sandbox = engine.sandbox().root(directory).build().unwrap();
        let frame = |ink| (text_on_clear(160, 120, 2, &[ink]), (0, 0));
        let svg = r#"<svg xmlns="http://www.w3.org/2000/svg" width="90" height="60"><circle r="40"/></svg>"#;
        let avif = include_bytes!("../src/fixtures/quarters/plain.avif");
        let good = [
            ("a.png", png::plain(card(320, 200))),
            ("b.png", png::plain(frame(0).0)),
            ("c.jpg", Jpeg::default().encode(&card(640, 480))),
            (
                "d.jpg",
                Jpeg::with(Metadata::oriented(6)).encode(&card(300, 200)),
            ),
            ("e.webp", webp::lossy_card(None, &Metadata::default())),
            ("f.gif", gif::animated(&[frame(0), frame(200)])),
            ("g.tif", Page::rgb(&card(150, 110)).encode()),
            ("h.svg", svg.into()),
            ("i.avif", avif.into()),
        ];
        let good = good.map(|(name, file)| {
            fs::write(directory.join(name), &file).unwrap();
            let view = sandbox.view_blocking(name, &Options::default()).unwrap();
            (name, file, view)
        });
        fs::write(directory.join("slow.png"), png::slow()).unwrap();
        Self {
            tool: Tool::new(&sandbox, Dialect::Anthropic, Default::default()).unwrap(),
            directory: directory.to_str().unwrap().to_owned(),
            good: good.into(),
            engine,
            sandbox,
        }
    }

    /// Makes one call and checks its answer. Every tenth is bad.
    async fn call(&self, number: u64) {
        let mut random = Rng::with_seed(number);
        if number.is_multiple_of(10) {
            return self.bad_call(&mut random).await;
        }
        let (name, file, expected) = random.choice(&self.good).unwrap();
        // Each budget is ample, and makes a new key for the result cache.
        let options = Options {
            max_tokens: random.bool().then(|| random.u32(1_000_000..)),
            ..Options::default()
        };
        match random.u8(..10) {
            0..5 => assert!(self.sandbox.view(name, &options).await.unwrap() == *expected),
            5..7 => {
                let view = self.sandbox.view_bytes(Some(name), &file[..], &options);
                assert!(view.await.unwrap() == *expected);
            }
            7 => {
                let fresh = self.engine.sandbox().root(&self.directory).build().unwrap();
                assert!(fresh.view(name, &options).await.unwrap() == *expected);
            }
            8 => {
                let arguments = json!({"path": name}).to_string();
                let answer = self.tool.call("1", &arguments).await.unwrap();
                let shown = answer.replies[0].pictures().next().unwrap();
                assert_eq!(shown.region, expected.pictures[0].region);
            }
            _ => {
                let source = json!({"type": "base64", "media_type": "image/gif", "data": expected.pictures[0].data});
                let turn =
                    json!({"role": "user", "content": [{"type": "image", "source": source}]});
                let request = json!({"messages": [turn]}).to_string();
                let prepared = self.tool.prepare(&request, &Default::default()).await;
                let mended = request.replace("image/gif", &expected.pictures[0].mime);
                assert!(prepared.unwrap().body == mended);
            }
        }
    }

    async fn bad_call(&self, random: &mut Rng) {
        let (sandbox, plain) = (&self.sandbox, Options::default());
        let bytes = |file: Vec<u8>| sandbox.view_bytes(None, file, &plain);
        let limited = |limits| {
            let builder = self.engine.sandbox().root(&self.directory);
            builder.limits(limits).build().unwrap()
        };
        let (answer, kind) = match random.u8(..10) {
            0 => (sandbox.view("missing.png", &plain).await, "not-found"),
            1 => (sandbox.view("../a.png", &plain).await, "outside-roots"),
            2 => (sandbox.view(".", &plain).await, "is-directory"),
            3 => (bytes(b"<html>".into()).await, "not-an-image"),
            4 => (bytes(self.good[0].1[..40].into()).await, "corrupt"),
            5 => {
                let file = png::assemble((60_000, 60_000), false, b"");
                (bytes(file).await, "too-many-pixels")
            }
            6 => {
                let region = Some(Region {
                    x: 9999,
                    y: 0,
                    width: 1,
                    height: 1,
                });
                let options = Options {
                    region,
                    ..Options::default()
                };
                (sandbox.view("a.png", &options).await, "bad-region")
            }
            7 => {
                let starved = limited(Limits {
                    memory_bytes: 2 * MIB,
                    ..Limits::default()
                });
                (starved.view("c.jpg", &plain).await, "out-of-memory")
            }
            8 => {
                let hasty = limited(Limits {
                    timeout: Duration::from_millis(1),
                    ..Limits::default()
                });
                (hasty.view("slow.png", &plain).await, "timeout")
            }
            _ => {
                // In a lane of its own it starts at once, so it is dropped while it runs.
                let other = limited(Limits::default());
                let mut dropped = Box::pin(other.view("slow.png", &plain));
                assert!(dropped.as_mut().now_or_never().is_none());
                return std::thread::sleep(Duration::from_millis(2));
            }
        };
        assert_eq!(answer.unwrap_err().kind(), kind);
    }
}
