//! Where a run's time went.

use super::code::Code;
use super::parfor::Choice;
use super::timeline::{Event, Timeline};
use crate::cost::{FunctionCost, bytes};
use crate::data::Value;
use crate::diagnostic::Place;
use crate::host::Host;
use crate::ir::{Function, Origin, Program, RegionKind, text};
use crate::ops::Info;
use crate::optimize::{PlanDecision, Record};
use crate::resolve::Sources;
use rustc_hash::FxHashMap;
use serde::Serialize;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};

/// Reading the clock costs as much as a quick operator, so past its first runs such a one is timed only now and then.
const QUICK_NANOS: u64 = 20_000;
const SAMPLING: u64 = 32;
const MAX_RECOMPILATIONS: u64 = 100;

#[derive(Debug, Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Profile {
    pub seconds: f64,
    pub threads: usize,
    /// Slowest first. Arithmetic on scalars is not listed.
    pub operators: Vec<OperatorProfile>,
    pub parfors: Vec<ParforProfile>,
    /// Batches of iterations, the tasks that ran apart from their parents, and stalls, by their start.
    pub timeline: Vec<Event>,
    /// Whether it ends before the run did.
    pub timeline_is_cut: bool,
    /// The first few, in full.
    pub recompilations: Vec<Recompilation>,
    /// Of all of them.
    pub recompilation_count: u64,
    pub recompilation_seconds: f64,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Recompilation {
    #[serde(flatten)]
    pub place: Place,
    #[cfg_attr(test, ts(type = "'block' | 'condition' | 'loop' | 'function'"))]
    pub kind: &'static str,
    /// What was known of its inputs.
    pub signature: String,
    pub seconds: f64,
    /// The new plan, in the IR's text form and as instructions.
    pub ir: String,
    pub instructions: String,
    pub decisions: Vec<PlanDecision>,
}

struct RecordedRecompilation {
    origin: Origin,
    kind: RegionKind,
    nanos: u64,
    /// The signature, the IR and the instructions.
    texts: [String; 3],
    record: Record,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct OperatorProfile {
    pub name: &'static str,
    #[serde(flatten)]
    pub place: Place,
    /// The calls through which it was inlined, innermost first.
    pub trace: Vec<Place>,
    pub count: u64,
    /// Summed over threads.
    pub seconds: f64,
    pub fastest_seconds: f64,
    /// Of its first result.
    pub shape: String,
    pub bytes: f64,
    /// For one run in the latest of the listed recompilations, if it is in one.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub recompiled_estimate: Option<f64>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct ParforProfile {
    #[serde(flatten)]
    pub place: Place,
    pub runs: u64,
    pub iterations: u64,
    /// The most workers that took iterations in one run of the loop.
    pub workers: usize,
    /// Made for its first run.
    pub choices: Vec<Choice>,
}

#[derive(Default)]
pub struct ParforCounter {
    runs: AtomicU64,
    iterations: AtomicU64,
    workers: AtomicU64,
    pub choices: OnceLock<Vec<Choice>>,
}

impl ParforCounter {
    pub fn count(&self, iterations: u64, workers: usize) {
        self.runs.fetch_add(1, Relaxed);
        self.iterations.fetch_add(iterations, Relaxed);
        self.workers.fetch_max(workers as u64, Relaxed);
    }
}

#[derive(Default)]
pub struct Counter {
    runs: AtomicU64,
    timed_runs: AtomicU64,
    nanos: AtomicU64,
    /// The complement of the shortest time, so that it starts at zero.
    fastest: AtomicU64,
    recompiled_estimate: Mutex<Option<f64>>,
    result: OnceLock<Info>,
}

impl Counter {
    #[inline]
    pub fn measure<T>(&self, host: &dyn Host, task: impl FnOnce() -> T) -> T {
        let run = self.runs.fetch_add(1, Relaxed);
        let timed = run < SAMPLING
            || run.is_multiple_of(SAMPLING)
            || self.nanos.load(Relaxed) > QUICK_NANOS * self.timed_runs.load(Relaxed);
        let started = timed.then(|| host.now());
        let outcome = task();
        if let Some(started) = started {
            let nanos = host.now().saturating_sub(started);
            self.nanos.fetch_add(nanos, Relaxed);
            self.fastest.fetch_max(!nanos, Relaxed);
            self.timed_runs.fetch_add(1, Relaxed);
        }
        outcome
    }

    #[inline]
    pub fn note_size(&self, result: &Value) {
        self.result.get_or_init(|| Info::of(result).without_value());
    }

    fn seconds(&self) -> f64 {
        self.nanos.load(Relaxed) as f64 / 1e9 * self.runs.load(Relaxed) as f64
            / self.timed_runs.load(Relaxed).max(1) as f64
    }
}

#[derive(Default)]
pub struct Recorder {
    operators: Mutex<FxHashMap<(Origin, &'static str), Arc<Counter>>>,
    parfors: Mutex<FxHashMap<crate::syntax::Span, Arc<ParforCounter>>>,
    pub timeline: Timeline,
    recompilations: Mutex<Vec<RecordedRecompilation>>,
    recompilation_count: AtomicU64,
    recompilation_nanos: AtomicU64,
}

impl Recorder {
    pub fn counter(&self, origin: &Origin, name: &'static str) -> Arc<Counter> {
        self.operators.lock().unwrap().entry((origin.clone(), name)).or_default().clone()
    }

    pub fn parfor(&self, origin: &Origin) -> Arc<ParforCounter> {
        self.parfors.lock().unwrap().entry(origin.span).or_default().clone()
    }

    pub fn estimates(&self, function: &Function, cost: &FunctionCost) {
        for (node, estimate) in function.nodes().zip(cost.blocks.iter().flat_map(|block| &block.nodes)) {
            if let Some(primitive) = node.op.primitive().filter(|_| !estimate.assumed) {
                *self.counter(&node.origin, primitive.name).recompiled_estimate.lock().unwrap() =
                    Some(estimate.seconds);
            }
        }
    }

    pub fn wants_recompilation(&self) -> bool {
        self.recompilation_count.load(Relaxed) < MAX_RECOMPILATIONS
    }

    pub fn recompilation(
        &self,
        origin: &Origin,
        kind: RegionKind,
        (program, function, code): (&Program, &Function, &Code),
        record: Record,
        nanos: u64,
    ) {
        self.recompilation_nanos.fetch_add(nanos, Relaxed);
        if self.recompilation_count.fetch_add(1, Relaxed) < MAX_RECOMPILATIONS {
            let (ir, mut instructions) = (text::function(program, function), String::new());
            code.write_text(program, function, 1, &mut instructions);
            let texts = [
                text::ports(function, &function.parameters),
                ir.split_once('\n').unwrap_or_default().1.to_string(),
                instructions,
            ];
            self.recompilations.lock().unwrap().push(RecordedRecompilation {
                origin: origin.clone(),
                kind,
                nanos,
                texts,
                record,
            });
        }
    }

    pub fn profile(&self, sources: &Sources<'_>, nanos: std::ops::Range<u64>) -> Profile {
        let operator = |((origin, name), counter): (&(Origin, &'static str), &Arc<Counter>)| {
            let (count, (place, trace)) = (counter.runs.load(Relaxed), Place::with_trace(origin, sources));
            (count > 0).then(|| OperatorProfile {
                name,
                place,
                trace,
                count,
                seconds: counter.seconds(),
                fastest_seconds: !counter.fastest.load(Relaxed) as f64 / 1e9,
                shape: counter.result.get().filter(|info| info.is_given()).map_or(String::new(), Info::to_string),
                bytes: counter.result.get().map_or(0.0, bytes),
                recompiled_estimate: *counter.recompiled_estimate.lock().unwrap(),
            })
        };
        let mut operators: Vec<_> = self.operators.lock().unwrap().iter().filter_map(operator).collect();
        crate::sorting::sort_by(&mut operators, |a, b| {
            b.seconds.total_cmp(&a.seconds).then_with(|| a.place.cmp(&b.place))
        });
        let parfor = |(&span, counter): (_, &Arc<ParforCounter>)| {
            let [runs, iterations, workers] =
                [&counter.runs, &counter.iterations, &counter.workers].map(|count| count.load(Relaxed));
            Some(ParforProfile {
                place: Place::new(span, sources),
                runs,
                iterations,
                workers: workers as usize,
                choices: counter.choices.get()?.clone(),
            })
        };
        let mut parfors: Vec<_> = self.parfors.lock().unwrap().iter().filter_map(parfor).collect();
        crate::sorting::sort_by(&mut parfors, |a, b| a.place.cmp(&b.place));
        let recompilation =
            |RecordedRecompilation { origin, kind, nanos, texts: [signature, ir, instructions], record }| {
                Recompilation {
                    place: Place::new(origin.span, sources),
                    kind: kind.name(),
                    signature,
                    seconds: nanos as f64 / 1e9,
                    ir,
                    instructions,
                    decisions: record.decisions.iter().map(|decision| PlanDecision::new(decision, sources)).collect(),
                }
            };
        Profile {
            seconds: nanos.end.saturating_sub(nanos.start) as f64 / 1e9,
            timeline: self.timeline.events(sources, nanos.start),
            timeline_is_cut: self.timeline.is_full(),
            threads: rayon::current_num_threads(),
            operators,
            parfors,
            recompilations: self.recompilations.lock().unwrap().drain(..).map(recompilation).collect(),
            recompilation_count: self.recompilation_count.load(Relaxed),
            recompilation_seconds: self.recompilation_nanos.load(Relaxed) as f64 / 1e9,
        }
    }
}
