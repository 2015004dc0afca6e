//! Puts what the batches did back in iteration order.

use super::changes::Change;
use crate::runtime::Halt;
use crate::runtime::output::{Output, Sink};
use crate::syntax::Problem;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

pub struct Ledger<'r> {
    parent: &'r dyn Sink,
    /// The first iteration that is not yet committed. The batch that starts there may emit directly.
    head: AtomicU64,
    /// The start of the earliest batch that has failed. Later ones need not finish.
    failed_at: AtomicU64,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// Finished batches that wait for earlier ones, by their start.
    waiting: BTreeMap<u64, Batch>,
    changes: Vec<Vec<Change>>,
    halt: Option<Halt>,
}

struct Batch {
    end: u64,
    outputs: Vec<Output>,
    changes: Vec<Change>,
    halt: Option<Halt>,
}

impl<'r> Ledger<'r> {
    pub fn new(parent: &'r dyn Sink) -> Ledger<'r> {
        Ledger { parent, head: AtomicU64::new(0), failed_at: AtomicU64::new(u64::MAX), state: Mutex::default() }
    }

    fn commit(&self, start: u64, batch: Batch) {
        let mut state = self.state.lock().unwrap();
        self.failed_at.fetch_min(if batch.halt.is_some() { start } else { u64::MAX }, Ordering::Relaxed);
        state.waiting.insert(start, batch);
        while let Some(batch) = state.waiting.remove(&self.head.load(Ordering::Acquire)) {
            let undelivered = batch.outputs.into_iter().try_for_each(|output| self.parent.emit(output)).err();
            state.halt = undelivered.map(Halt::from).or(batch.halt);
            if state.halt.is_some() {
                return self.failed_at.store(0, Ordering::Relaxed);
            }
            state.changes.push(batch.changes);
            self.head.store(batch.end, Ordering::Release);
        }
    }

    /// Every change in order, or what ended the loop.
    pub fn close(self) -> Result<impl Iterator<Item = Change> + use<>, Halt> {
        let state = self.state.into_inner().unwrap();
        state.halt.map_or(Ok(state.changes.into_iter().flatten()), Err)
    }
}

/// One worker's output, held back until the batches before its current one are done.
pub struct BatchSink<'a, 'r> {
    ledger: &'a Ledger<'r>,
    start: AtomicU64,
    held: Mutex<Vec<Output>>,
}

impl<'a, 'r> BatchSink<'a, 'r> {
    pub fn new(ledger: &'a Ledger<'r>) -> BatchSink<'a, 'r> {
        BatchSink { ledger, start: AtomicU64::new(0), held: Mutex::default() }
    }

    pub fn begin(&self, batch: &Range<u64>) {
        self.start.store(batch.start, Ordering::Relaxed);
    }

    pub fn finish(&self, batch: Range<u64>, changes: Vec<Change>, halt: Option<Halt>) {
        let outputs = std::mem::take(&mut *self.held.lock().unwrap());
        self.ledger.commit(batch.start, Batch { end: batch.end, outputs, changes, halt });
    }
}

impl Sink for BatchSink<'_, '_> {
    fn emit(&self, output: Output) -> Result<(), Problem> {
        let mut held = self.held.lock().unwrap();
        held.push(output);
        let is_head = self.ledger.head.load(Ordering::Acquire) == self.start.load(Ordering::Relaxed);
        if is_head { held.drain(..).try_for_each(|output| self.ledger.parent.emit(output)) } else { Ok(()) }
    }

    fn is_abandoned(&self) -> bool {
        self.ledger.failed_at.load(Ordering::Relaxed) < self.start.load(Ordering::Relaxed)
            || self.ledger.parent.is_abandoned()
    }
}
