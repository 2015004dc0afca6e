//! A stretch of the program's output. It is held back until all earlier stretches are complete.

use crate::runtime::output::{Output, Sink};
use crate::syntax::Problem;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

/// A strand that holds this many outputs waits for its turn.
const MAX_HELD: usize = 100_000;

pub struct Segment<'r> {
    outer: &'r dyn Sink,
    is_first: AtomicBool,
    is_abandoned: AtomicBool,
    held: Mutex<Vec<Output>>,
}

impl<'r> Segment<'r> {
    pub fn new(outer: &'r dyn Sink) -> Arc<Segment<'r>> {
        Arc::new(Segment { outer, is_first: false.into(), is_abandoned: false.into(), held: Mutex::default() })
    }

    pub fn is_first(&self) -> bool {
        self.is_first.load(Ordering::Acquire)
    }

    /// Delivers what was held. Later output goes straight out.
    pub fn become_first(&self) -> Result<(), Problem> {
        if !self.is_first() {
            let mut held = self.held.lock().unwrap();
            held.drain(..).try_for_each(|output| self.outer.emit(output))?;
            self.is_first.store(true, Ordering::Release);
        }
        Ok(())
    }

    pub fn abandon(&self) {
        self.is_abandoned.store(true, Ordering::Relaxed);
    }

    pub fn holds_nothing(&self) -> bool {
        self.held.lock().unwrap().is_empty()
    }

    pub fn holds_a_file(&self) -> bool {
        self.held.lock().unwrap().iter().any(|output| matches!(output, Output::Files { .. }))
    }

    pub fn holds_too_much(&self) -> bool {
        self.held.lock().unwrap().len() > MAX_HELD
    }
}

impl Sink for Segment<'_> {
    fn emit(&self, output: Output) -> Result<(), Problem> {
        let mut held = self.held.lock().unwrap();
        if self.is_first() {
            return self.outer.emit(output);
        }
        held.push(output);
        Ok(())
    }

    fn is_abandoned(&self) -> bool {
        self.is_abandoned.load(Ordering::Relaxed) || self.outer.is_abandoned()
    }
}
