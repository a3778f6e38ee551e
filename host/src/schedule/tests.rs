use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;

use futures::FutureExt;
use futures::future::join_all;
use pollster::block_on;

use super::*;

const PATIENT: Duration = Duration::from_secs(60);
const HASTY: Duration = Duration::from_millis(5);

fn scheduler(concurrency: usize) -> Scheduler {
    Scheduler::new(concurrency, || {}).unwrap()
}

fn done<T>(value: T) -> Finished<T> {
    Finished {
        result: Ok(value),
        remains: Box::new(()),
    }
}

/// Work that ignores its `Stop`, as a blocked system call does, until the sender is dropped.
fn blocked() -> (mpsc::Sender<()>, impl FnOnce(Stop) -> Finished<()> + Send) {
    let (release, released) = mpsc::channel();
    (release, move |_| {
        let _ = released.recv();
        done(())
    })
}

#[test]
fn no_more_calls_run_at_once_than_the_concurrency() {
    let scheduler = scheduler(3);
    let running = Arc::new(AtomicUsize::new(0));
    let calls = (0..40).map(|_| {
        let running = running.clone();
        scheduler.run(Lane::new(), PATIENT, move |_| {
            let seen = running.fetch_add(1, Ordering::SeqCst) + 1;
            thread::sleep(Duration::from_millis(2));
            running.fetch_sub(1, Ordering::SeqCst);
            done(seen)
        })
    });
    let most = block_on(join_all(calls))
        .into_iter()
        .map(Result::unwrap)
        .max();
    assert!(matches!(most, Some(2..=3)), "{most:?}");
}

#[test]
fn sandboxes_take_turns() {
    let scheduler = scheduler(1);
    let (release, gate) = blocked();
    let mut gate = Box::pin(scheduler.run(Lane::new(), PATIENT, gate));
    assert!((&mut gate).now_or_never().is_none());

    let (busy, quiet) = (Lane::new(), Lane::new());
    let turn = Arc::new(AtomicUsize::new(0));
    let mut calls = Box::pin(join_all([busy, busy, busy, busy, quiet].map(|lane| {
        let turn = turn.clone();
        scheduler.run(lane, PATIENT, move |_| {
            done(turn.fetch_add(1, Ordering::SeqCst))
        })
    })));
    assert!((&mut calls).now_or_never().is_none());
    drop(release);
    assert_eq!(block_on(calls), [0, 2, 3, 4, 1].map(Ok));
}

#[test]
fn a_dropped_call_is_stopped_or_never_starts() {
    let scheduler = scheduler(1);
    let lane = Lane::new();
    let (report, events) = mpsc::channel();
    let second_report = report.clone();
    let mut first = Box::pin(scheduler.run(lane, Duration::MAX, move |stop| {
        report.send("started").unwrap();
        while !stop.is_requested() {
            thread::yield_now();
        }
        done(report.send("stopped"))
    }));
    let mut second =
        Box::pin(scheduler.run(lane, PATIENT, move |_| done(second_report.send("second"))));
    assert!((&mut first).now_or_never().is_none() && (&mut second).now_or_never().is_none());
    assert_eq!(events.recv(), Ok("started"));
    drop(second);
    drop(first);
    assert_eq!(events.iter().collect::<Vec<_>>(), ["stopped"]);
}

#[test]
fn a_late_call_is_interrupted_until_it_ends() {
    let (interrupt, interrupts) = mpsc::channel();
    let scheduler = Scheduler::new(1, move || interrupt.send(()).unwrap_or(())).unwrap();
    let (_release, work) = blocked();
    assert_eq!(
        block_on(scheduler.run(Lane::new(), HASTY, work)),
        Err(Cause::Timeout(HASTY))
    );
    for _ in 0..2 {
        assert_eq!(interrupts.recv_timeout(PATIENT), Ok(()));
    }
}

#[test]
fn stuck_calls_time_out_and_get_only_their_own_sandbox_refused() {
    let scheduler = scheduler(1);
    let lane = Lane::new();
    let mut releases = Vec::new();
    for _ in 0..MAX_STUCK_IN_LANE {
        let (release, work) = blocked();
        releases.push(release);
        assert_eq!(
            block_on(scheduler.run(lane, HASTY, work)),
            Err(Cause::Timeout(HASTY))
        );
    }
    let call = |lane| block_on(scheduler.run(lane, PATIENT, |_| done(())));
    assert_eq!(call(lane), Err(Cause::Stalled));
    assert_eq!(call(Lane::new()), Ok(()));

    drop(releases);
    let recovers = (0..1000).any(|_| {
        thread::sleep(HASTY);
        call(lane).is_ok()
    });
    assert!(recovers);
}

#[test]
fn stuck_calls_are_capped_over_all_sandboxes_and_hold_up_no_exit() {
    let scheduler = scheduler(MAX_STUCK);
    let (_releases, calls): (Vec<_>, Vec<_>) = (0..MAX_STUCK)
        .map(|_| blocked())
        .map(|(release, work)| (release, scheduler.run(Lane::new(), HASTY, work)))
        .unzip();
    block_on(join_all(calls));
    let is_refused = (0..1000).any(|_| {
        thread::sleep(HASTY);
        block_on(scheduler.run(Lane::new(), PATIENT, |_| done(()))) == Err(Cause::Stalled)
    });
    assert!(is_refused);
    drop(scheduler);
}

#[test]
fn a_panic_costs_one_call() {
    let scheduler = scheduler(1);
    let panicked = block_on(scheduler.run::<()>(Lane::new(), PATIENT, |_| panic!("on purpose")));
    assert!(matches!(panicked, Err(Cause::Crashed(_))));
    assert_eq!(
        block_on(scheduler.run(Lane::new(), PATIENT, |_| done(1))),
        Ok(1)
    );
}
