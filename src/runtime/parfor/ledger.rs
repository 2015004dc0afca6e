//! Puts what the tasks did back in iteration order.

use super::changes::Change;
use crate::host::{Bytes, normalize};
use crate::runtime::Halt;
use crate::runtime::output::{Output, Sink};
use crate::syntax::Problem;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

pub struct Ledger<'r> {
    parent: &'r dyn Sink,
    /// The first iteration that is not yet committed. The task that starts there may emit directly.
    head: AtomicU64,
    /// The start of the earliest task that has failed. Later ones need not finish.
    failed_at: AtomicU64,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// Finished tasks that wait for earlier ones, by their start.
    waiting: BTreeMap<u64, Task>,
    changes: Vec<Vec<Change>>,
    halt: Option<Halt>,
}

struct Task {
    end: u64,
    outputs: Vec<Output>,
    changes: Vec<Change>,
    halt: Option<Halt>,
}

impl<'r> Ledger<'r> {
    pub fn new(parent: &'r dyn Sink) -> Ledger<'r> {
        Ledger { parent, head: AtomicU64::new(0), failed_at: AtomicU64::new(u64::MAX), state: Mutex::default() }
    }

    fn commit(&self, start: u64, task: Task) {
        let mut state = self.state.lock().unwrap();
        self.failed_at.fetch_min(if task.halt.is_some() { start } else { u64::MAX }, Ordering::Relaxed);
        state.waiting.insert(start, task);
        while let Some(task) = state.waiting.remove(&self.head.load(Ordering::Acquire)) {
            let undelivered = task.outputs.into_iter().try_for_each(|output| self.parent.emit(output)).err();
            state.halt = undelivered.map(Halt::from).or(task.halt);
            if state.halt.is_some() {
                return self.failed_at.store(0, Ordering::Relaxed);
            }
            state.changes.push(task.changes);
            self.head.store(task.end, Ordering::Release);
        }
    }

    /// Every change in order, or what ended the loop.
    pub fn close(self) -> Result<impl Iterator<Item = Change>, Halt> {
        let state = self.state.into_inner().unwrap();
        state.halt.map_or(Ok(state.changes.into_iter().flatten()), Err)
    }
}

/// One worker's output, held back until the tasks before its current one are done.
pub struct TaskSink<'a, 'r> {
    ledger: &'a Ledger<'r>,
    start: AtomicU64,
    held: Mutex<Vec<Output>>,
}

impl<'a, 'r> TaskSink<'a, 'r> {
    pub fn new(ledger: &'a Ledger<'r>) -> TaskSink<'a, 'r> {
        TaskSink { ledger, start: AtomicU64::new(0), held: Mutex::default() }
    }

    pub fn begin(&self, task: &Range<u64>) {
        self.start.store(task.start, Ordering::Relaxed);
    }

    pub fn finish(&self, task: Range<u64>, changes: Vec<Change>, halt: Option<Halt>) {
        let outputs = std::mem::take(&mut *self.held.lock().unwrap());
        self.ledger.commit(task.start, Task { end: task.end, outputs, changes, halt });
    }
}

impl Sink for TaskSink<'_, '_> {
    fn emit(&self, output: Output) -> Result<(), Problem> {
        let mut held = self.held.lock().unwrap();
        held.push(output);
        let is_head = self.ledger.head.load(Ordering::Acquire) == self.start.load(Ordering::Relaxed);
        if is_head { held.drain(..).try_for_each(|output| self.ledger.parent.emit(output)) } else { Ok(()) }
    }

    fn pending_file(&self, wanted: &str) -> Option<Bytes> {
        let own = self.held.lock().unwrap().iter().rev().find_map(|output| match output {
            Output::File { path, bytes, .. } if normalize(path) == normalize(wanted) => Some(bytes.clone()),
            _ => None,
        });
        own.or_else(|| self.ledger.parent.pending_file(wanted))
    }

    fn is_abandoned(&self) -> bool {
        self.ledger.failed_at.load(Ordering::Relaxed) < self.start.load(Ordering::Relaxed)
            || self.ledger.parent.is_abandoned()
    }
}
