//! The parfor optimizer: decides on entry how to run a loop, and says why.
//!
//! Workers and batches may follow the machine. How matrices are held follows only from their sizes,
//! since the zero rule could show it.

use super::model::{ColumnReads, IterationCost};
use crate::cost::Rates;
use crate::data::kernels::transpose::transposes_in_place;
use crate::data::{Matrix, ROOMY_CELLS, Result, Value};
use crate::ir::{Merge, Partitioner, VarId};
use crate::ops::Rate;
use crate::runtime::code::{Parfor, Slot};
use crate::runtime::machine::{Frame, Machine};
use serde::Serialize;
use std::fmt::Display;

const DEFAULT_BUDGET: u64 = if cfg!(target_arch = "wasm32") { 3 << 30 } else { 8 << 30 };
/// Waking another thread takes a good part of this.
const TINY_SECONDS: f64 = 50e-6;
/// Taking a batch costs nothing beside an iteration of this length.
const LONG_SECONDS: f64 = 1e-3;
/// Bounds the output that a batch holds back while it waits for those before it.
const MAX_EMITTING_BATCH: u64 = 1 << 12;
/// A smaller matrix stays in the cache, where a column is as near as a row.
const CACHED_CELLS: usize = 1 << 16;

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Choice {
    #[cfg_attr(test, ts(type = "'workers' | 'threads' | 'partitioner' | 'result' | 'layout'"))]
    pub topic: &'static str,
    pub what: String,
    pub why: String,
}

pub struct Strategy {
    pub workers: usize,
    pub threads_each: usize,
    pub batches: (Partitioner, u64),
    pub was_thought_tiny: bool,
    pub in_place: Vec<Slot>,
    /// Each with whether it is transposed in place.
    pub by_columns: Vec<(Slot, bool)>,
}

struct Chooser<'a, 'r> {
    machine: &'a Machine<'r>,
    frame: &'a Frame<'r, 'a>,
    parfor: &'a Parfor,
    count: u64,
    /// Only the first run is explained.
    choices: Option<Vec<Choice>>,
}

impl<'r> Machine<'r> {
    pub(super) fn strategy(&mut self, frame: &Frame<'r, '_>, parfor: &Parfor, count: u64) -> Result<Strategy> {
        let [par, batch_size] = parfor.sizes.map(|size| self.fetch(frame, size).optional(Value::size));
        let (par, batch_size) = (par?.filter(|&par| par > 0), batch_size?.map(|size| size.max(1) as u64));
        self.check_parfor_depth()?;
        let mut chooser = Chooser {
            machine: self,
            frame,
            parfor,
            count,
            choices: parfor.profile.choices.get().is_none().then(Vec::new),
        };
        let threads = self.worker.threads.unwrap_or_else(rayon::current_num_threads);
        let cost = (threads > 1 && count > 1).then(|| parfor.model.cost(self, frame));
        let is_tiny = cost.is_some_and(|cost| !cost.own.assumed && cost.own.seconds * (count as f64) < TINY_SECONDS);
        let workers = chooser.workers(threads, par, cost, is_tiny);
        let strategy = Strategy {
            workers,
            threads_each: chooser.threads_each(threads, workers),
            batches: chooser.batches(workers, batch_size, cost),
            was_thought_tiny: is_tiny,
            in_place: parfor
                .options
                .results
                .iter()
                .filter(|result| chooser.writes_in_place(result.0, result.1))
                .map(|result| result.0.index() as Slot)
                .collect(),
            by_columns: parfor
                .model
                .column_reads
                .iter()
                .filter_map(|&reads| Some((reads.slot, chooser.lays_out(reads)?)))
                .collect(),
        };
        chooser.choices.into_iter().for_each(|choices| _ = parfor.profile.choices.set(choices));
        Ok(strategy)
    }
}

impl Chooser<'_, '_> {
    fn note(&mut self, topic: &'static str, what: impl Display, why: impl Display) {
        self.choices
            .iter_mut()
            .for_each(|choices| choices.push(Choice { topic, what: what.to_string(), why: why.to_string() }));
    }

    fn workers(&mut self, threads: usize, par: Option<usize>, cost: Option<IterationCost>, is_tiny: bool) -> usize {
        let budget = self.machine.run.compiler.options.memory_budget.unwrap_or(DEFAULT_BUDGET) as f64;
        let fitting =
            cost.filter(|_| par.is_none()).map(|cost| ((budget - cost.input_bytes) / cost.own.bytes) as usize);
        let loop_span = self.frame.origin().span;
        let on_threads = match self.machine.worker.spans.len() {
            0 => "there are no more threads",
            _ if self.machine.worker.spans.contains(&loop_span) => {
                "this is a recursion, and the outer runs of the loop have the other threads"
            }
            _ => "the enclosing parfor has the other threads",
        };
        let limits = [
            (
                self.parfor.options.shares_files.then_some(1),
                "the body reads and writes files, through which iterations may depend on each other",
            ),
            (par, "`par` asks for that"),
            (Some(threads), on_threads),
            (usize::try_from(self.count).ok(), "there are no more iterations"),
            ((is_tiny && par.is_none()).then_some(1), "the whole loop takes less time than waking a thread"),
            (fitting, "no more fit in memory beside the inputs, which they share"),
        ];
        let (workers, why) = limits
            .into_iter()
            .filter_map(|(limit, why)| Some((limit?.max(1), why)))
            .min_by_key(|limit| limit.0)
            .expect("the threads are one");
        let estimate = std::fmt::from_fn(|out| match cost.map(|cost| cost.own) {
            Some(own) => write!(
                out,
                "; an iteration is {} at {:.3} ms and {:.1} MB",
                if own.assumed { "guessed" } else { "estimated" },
                own.seconds * 1e3,
                own.bytes / 1e6
            ),
            None => Ok(()),
        });
        match workers {
            1 => self.note("workers", "runs sequentially", format_args!("{why}{estimate}")),
            _ => self.note("workers", format_args!("runs on {workers} workers"), format_args!("{why}{estimate}")),
        }
        workers
    }

    fn threads_each(&mut self, threads: usize, workers: usize) -> usize {
        let each = threads.div_ceil(workers);
        let why = format_args!("{workers} of its {threads} go to this loop, and kernels take whichever are idle");
        self.note("threads", format_args!("leaves {each} to each worker, for nested loops"), why);
        each
    }

    fn batches(&mut self, workers: usize, size: Option<u64>, cost: Option<IterationCost>) -> (Partitioner, u64) {
        let (partitioner, size, why) = match (self.parfor.options.partitioner, size, cost) {
            (Some(given), size, _) => (given, size.unwrap_or(1), "`taskpartitioner` asks for that"),
            (_, Some(size), _) => (Partitioner::Fixed, size, "`tasksize` is given"),
            _ if self.count <= workers as u64 || workers == 1 => {
                (Partitioner::Static, 1, "there is nothing to balance")
            }
            (.., Some(cost)) if cost.own.seconds > LONG_SECONDS => {
                (Partitioner::Naive, 1, "iterations are long, so handing them out singly costs nothing")
            }
            (.., Some(cost)) if cost.emits => (
                Partitioner::FactoringCeiling,
                MAX_EMITTING_BATCH,
                "a batch holds its output until those before it end",
            ),
            (.., Some(cost)) if !cost.own.assumed => {
                let least = ((TINY_SECONDS / 10.0 / cost.own.seconds) as u64).min(self.count / (8 * workers as u64));
                (
                    Partitioner::FactoringFloor,
                    least.max(1),
                    "iterations are short and alike, so a smaller batch would not repay taking it",
                )
            }
            _ => (Partitioner::Factoring, 1, "iterations may differ, and ever smaller batches even that out"),
        };
        let what = std::fmt::from_fn(|out| match partitioner {
            Partitioner::Naive => write!(out, "naive: one iteration at a time"),
            Partitioner::Fixed => write!(out, "fixed: batches of {size}"),
            Partitioner::Static => write!(out, "static: one batch for each worker"),
            Partitioner::Factoring => write!(out, "factoring"),
            Partitioner::FactoringFloor => write!(out, "factoring, with batches of at least {size}"),
            Partitioner::FactoringCeiling => write!(out, "factoring, with batches of at most {size}"),
        });
        self.note("partitioner", what, why);
        (partitioner, size)
    }

    fn writes_in_place(&mut self, variable: VarId, merge: Merge) -> bool {
        let (machine, options, slot) = (self.machine, &self.parfor.options, variable.index() as Slot);
        let is_inherited = machine.inherited_cells(self.parfor).any(|cells| cells.0 == slot);
        let obstacle = match (merge, &machine.slots[self.frame.base + variable.index()]) {
            _ if is_inherited => None,
            (Merge::Sum { .. }, _) => Some("its terms are added in a fixed tree"),
            _ if !options.checked => {
                Some("the iterations are not proved independent, so their writes are replayed in order")
            }
            _ if machine.waiting.is_empty() && machine.worker.patches.covers(slot) => {
                Some("the enclosing parfor collects the writes")
            }
            (Merge::Patches { read: true }, Value::Matrix(_)) if !options.peeked.contains(&variable) => {
                Some("the body reads it other than by indexing")
            }
            (Merge::Patches { .. }, Value::Matrix(matrix)) => {
                (matrix.is_sparse() && matrix.cell_count() > ROOMY_CELLS).then_some("it is large and sparse")
            }
            _ => Some("it is not a matrix"),
        };
        let name = &self.frame.unit.function(self.frame.function).variables[variable].name;
        match obstacle {
            Some(why) => self.note("result", format_args!("merges `{name}`"), why),
            None => self.note(
                "result",
                format_args!("writes `{name}` in place"),
                "each iteration is proved to have cells of its own",
            ),
        }
        obstacle.is_none() && !is_inherited
    }

    /// If so, whether in place.
    fn lays_out(&mut self, ColumnReads { slot, per_iteration, are_its_only_use }: ColumnReads) -> Option<bool> {
        let value = &self.machine.slots[self.frame.base + slot as usize];
        let Value::Matrix(matrix) = value else { return None };
        if self.machine.worker.by_columns.iter().any(|laid_out| laid_out.0.is_same_object(value)) {
            return None;
        }
        if matrix.stored_transpose().is_some() {
            return Some(true);
        }
        let in_place = are_its_only_use && transposes_in_place(matrix);
        let (nanos, stored) =
            (|rate: Rate, units: f64| Rates::FIXED.nanos(rate.times(units), 1), matrix.stored().len());
        let saved = nanos(Rate::Scatter, per_iteration * self.count as f64 * matrix.rows() as f64);
        let (pays, why) = match **matrix {
            _ if stored < CACHED_CELLS || matrix.cols() < 8 => (false, "its columns are near enough as they are"),
            _ if !in_place && stored as u64 > 2 * ROOMY_CELLS => (false, "a second copy would take too much memory"),
            Matrix::Dense(_) if saved > nanos(Rate::Gather, stored as f64) => {
                (true, "one transpose costs less than gathering the columns that are read")
            }
            Matrix::Sparse(_) if saved > nanos(Rate::Scatter, 2.0 * stored as f64) => {
                (true, "one transpose costs less than searching every row for each column")
            }
            _ => (false, "too few of its columns are read to repay a transpose"),
        };
        let name = &self.frame.unit.function(self.frame.function).variables[slot as usize].name;
        match pays {
            true if in_place => self.note("layout", format_args!("lays out `{name}` by columns, in place"), why),
            true => self.note("layout", format_args!("lays out `{name}` by columns"), why),
            false => self.note("layout", format_args!("keeps `{name}` by rows"), why),
        }
        pays.then_some(in_place)
    }
}
