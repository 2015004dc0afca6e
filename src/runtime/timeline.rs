//! What each thread of the pool did when.

use crate::diagnostic::Place;
use crate::resolve::Sources;
use crate::syntax::Span;
use serde::Serialize;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

const MAX_EVENTS: usize = 5000;

#[derive(Clone)]
pub enum Activity {
    Main,
    Task(Arc<str>),
    /// Counted from 0.
    Iterations(Range<u64>),
    /// Of the main program or a task, which gave up its thread meanwhile.
    Stall(Arc<str>),
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "TimelineEvent"))]
pub struct Event {
    #[cfg_attr(test, ts(type = "'main' | 'task' | 'iterations' | 'stall'"))]
    pub kind: &'static str,
    /// The task, the range of iterations, or who stalled.
    pub label: String,
    /// For a stall, the one that was given up.
    pub worker: usize,
    /// In seconds since the run began.
    pub start: f64,
    pub end: f64,
    pub place: Place,
}

struct Recorded {
    activity: Activity,
    worker: usize,
    nanos: Range<u64>,
    span: Span,
}

#[derive(Default)]
pub struct Timeline {
    events: Mutex<Vec<Recorded>>,
    offered: AtomicUsize,
}

pub fn this_worker() -> usize {
    rayon::current_thread_index().unwrap_or(0)
}

impl Timeline {
    pub fn is_full(&self) -> bool {
        self.offered.load(Relaxed) > MAX_EVENTS
    }

    pub fn record(&self, activity: Activity, worker: usize, nanos: Range<u64>, span: Span) {
        if !self.is_full() && self.offered.fetch_add(1, Relaxed) < MAX_EVENTS {
            self.events.lock().unwrap().push(Recorded { activity, worker, nanos, span });
        }
    }

    pub fn events(&self, sources: &Sources<'_>, began: u64) -> Vec<Event> {
        let describe = |Recorded { activity, worker, nanos, span }| {
            let (kind, label) = match activity {
                Activity::Main => ("main", "main".to_string()),
                Activity::Task(name) => ("task", name.to_string()),
                Activity::Iterations(range) => ("iterations", format!("{}:{}", range.start + 1, range.end)),
                Activity::Stall(who) => ("stall", who.to_string()),
            };
            let [start, end] = [nanos.start, nanos.end].map(|moment| moment.saturating_sub(began) as f64 / 1e9);
            Event { kind, label, worker, start, end, place: Place::new(span, sources) }
        };
        let mut events: Vec<Event> = self.events.lock().unwrap().drain(..).map(describe).collect();
        crate::sorting::sort_by(&mut events, |a, b| a.start.total_cmp(&b.start));
        events
    }
}
