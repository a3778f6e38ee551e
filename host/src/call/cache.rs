//! Remembers what the decoders answered, up to a number of bytes.
//!
//! A key is the digest of all that the decoders are given, so an entry cannot go stale, and a
//! sandbox finds only answers that it would have got anyway.

use std::collections::HashSet;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use lru::LruCache;
use wasmtime::Trap;

use super::Answer;
use super::decoder::ImageRef;
use crate::bindings::types::{Fault, Options, Picture};
use crate::schedule::Stop;

/// Roughly what an entry takes beside its strings.
const ENTRY_BYTES: u64 = 512;
/// How often a call that waits for its twin looks whether it should stop.
const PATIENCE: Duration = Duration::from_millis(20);

/// How an engine's result cache has served.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct CacheStats {
    /// Images that needed no decoding.
    pub hits: u64,
    /// Images that were decoded.
    pub misses: u64,
    /// What it holds now.
    pub bytes: u64,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Key(blake3::Hash);

impl Key {
    /// `memory_bytes` counts so that a sandbox's cap holds whatever the others have viewed.
    pub(super) fn new(
        name: Option<&str>,
        image: &ImageRef,
        content: blake3::Hash,
        options: Option<&Options>,
        memory_bytes: u64,
    ) -> Self {
        let encoding = match image {
            ImageRef::Bytes(_) => "bytes",
            ImageRef::Base64(_) => "base64",
        };
        // `Debug` covers every field, future ones too, and quotes its strings.
        let job = format!("{encoding} {content} {name:?} {options:?} {memory_bytes}");
        Self(blake3::hash(job.as_bytes()))
    }
}

pub(crate) struct ResultCache {
    capacity: u64,
    state: Mutex<State>,
    decoded: Condvar,
}

struct State {
    entries: LruCache<Key, Arc<Answer>>,
    decoding: HashSet<Key>,
    stats: CacheStats,
}

impl ResultCache {
    pub(crate) fn new(capacity: u64) -> Self {
        Self {
            capacity,
            state: Mutex::new(State {
                entries: LruCache::unbounded(),
                decoding: HashSet::new(),
                stats: CacheStats::default(),
            }),
            decoded: Condvar::new(),
        }
    }

    pub(crate) fn stats(&self) -> CacheStats {
        self.lock().stats
    }

    /// The stored answer, else that of a call that is decoding the same, else that of `decode`.
    pub(super) fn answer(
        &self,
        key: Key,
        stop: &Stop,
        decode: impl FnOnce() -> wasmtime::Result<Answer>,
    ) -> wasmtime::Result<Answer> {
        let mut state = self.lock();
        while state.decoding.contains(&key) {
            if stop.is_requested() {
                return Err(Trap::Interrupt.into());
            }
            let woken = self.decoded.wait_timeout(state, PATIENCE);
            state = woken.unwrap_or_else(PoisonError::into_inner).0;
        }
        if let Some(answer) = state.entries.get(&key).cloned() {
            state.stats.hits += 1;
            drop(state);
            return Ok(Answer::clone(&answer));
        }
        state.decoding.insert(key);
        drop(state);

        let _claim = Claim { cache: self, key };
        let answer = decode()?;
        // The other refusals are quick, and one of them sends the call on to other decoders.
        if answer
            .as_ref()
            .err()
            .is_none_or(|error| error.kind == Fault::Corrupt)
        {
            self.store(key, &answer);
        }
        Ok(answer)
    }

    fn store(&self, key: Key, answer: &Answer) {
        let bytes = weight(answer);
        let entry = (bytes <= self.capacity).then(|| Arc::new(answer.clone()));
        let mut state = self.lock();
        state.stats.misses += 1;
        let Some(entry) = entry else { return };
        state.entries.put(key, entry);
        state.stats.bytes += bytes;
        while state.stats.bytes > self.capacity
            && let Some((_, oldest)) = state.entries.pop_lru()
        {
            state.stats.bytes -= weight(&oldest);
        }
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Lets the calls that wait for a key go on, however its decoding ends.
struct Claim<'a> {
    cache: &'a ResultCache,
    key: Key,
}

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        self.cache.lock().decoding.remove(&self.key);
        self.cache.decoded.notify_all();
    }
}

fn weight(answer: &Answer) -> u64 {
    let picture = |it: &Picture| size_of::<Picture>() + it.label.len() + it.data.len();
    let strings = match answer {
        Ok(view) => view.text.len() + view.pictures.iter().map(picture).sum::<usize>(),
        Err(error) => error.message.len(),
    };
    ENTRY_BYTES + strings as u64
}
