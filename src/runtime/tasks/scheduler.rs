//! Shares the pool's threads among the strands.
//!
//! The strands stand in a line, in program order, and a runner always takes the first that can go
//! on. The very first waits for nothing, and no thread ever blocks, so there is no deadlock. That
//! order also keeps an endless loop from holding up the error that would have prevented it.

use super::segment::Segment;
use super::{Spawn, Strand, Wait};
use crate::ir::Turn;
use crate::runtime::machine::{Machine, Pause, Resumable};
use crate::runtime::timeline::{Activity, this_worker};
use crate::runtime::{Halt, Run};
use crate::syntax::Span;
use rayon::Scope;
use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

/// In polls: some tens of milliseconds of scalar code.
const SLICE: u32 = 2000;
/// For each thread. The first bounds how far a producer runs ahead, with its results in memory.
const MAX_LEAVES: usize = 8;
const MAX_STRANDS: usize = 64;

/// What a machine needs to know of the line, without its lock.
pub struct Load {
    pub threads: usize,
    runners: AtomicUsize,
    strands: AtomicUsize,
    leaves: AtomicUsize,
}

impl Load {
    pub fn has_an_idle_thread(&self) -> bool {
        self.runners.load(Relaxed) < self.threads
    }

    pub fn has_room(&self) -> bool {
        self.strands.load(Relaxed) < MAX_STRANDS * self.threads
    }

    pub fn has_room_for_a_leaf(&self) -> bool {
        self.leaves.load(Relaxed) < MAX_LEAVES * self.threads && self.has_room()
    }
}

struct Job<'r> {
    machine: Machine<'r>,
    place: Resumable<'r>,
    /// If it has stalled: on which worker, when and where.
    stalled: Option<(usize, u64, Span)>,
    /// How long it has run.
    nanos: u64,
}

enum State<'r> {
    Running,
    Parked(Box<Job<'r>>, Wait),
    Done(Option<Halt>),
}

struct Entry<'r> {
    segment: Arc<Segment<'r>>,
    may_write: bool,
    is_leaf: bool,
    state: State<'r>,
}

/// What a strand's entry becomes, and the entry of the task that it has started, if any.
struct Report<'r> {
    segment: Arc<Segment<'r>>,
    state: State<'r>,
    child: Option<Entry<'r>>,
}

#[derive(Default)]
struct Line<'r> {
    entries: VecDeque<Entry<'r>>,
    halt: Option<Halt>,
}

struct Scheduler<'r> {
    run: &'r Run<'r>,
    line: Mutex<Line<'r>>,
    load: Arc<Load>,
}

/// Runs the main program and all its tasks. Gives what ended them early, if anything did.
pub fn run<'r>(mut machine: Machine<'r>, place: Resumable<'r>) -> Option<Halt> {
    let load = Arc::new(Load {
        threads: rayon::current_num_threads(),
        runners: 1.into(),
        strands: 1.into(),
        leaves: 0.into(),
    });
    let (run, segment) = (machine.run, Segment::new(machine.outer_sink));
    machine.strand = Some(Strand::new(segment.clone(), load.clone(), run.compiler.start()));
    let state = State::Parked(Box::new(Job { machine, place, stalled: None, nanos: 0 }), Wait::Thread);
    let line = Line { entries: [Entry { segment, may_write: true, is_leaf: false, state }].into(), halt: None };
    let scheduler = Scheduler { run, line: line.into(), load };
    rayon::in_place_scope(|scope| scheduler.serve(scope));
    scheduler.line.into_inner().unwrap().halt
}

impl<'r> Job<'r> {
    fn strand(&mut self) -> &mut Strand<'r> {
        self.machine.strand.as_mut().expect("only strands are scheduled")
    }
}

impl<'r> Scheduler<'r> {
    /// One runner, for one slice.
    fn serve<'s>(&'s self, scope: &Scope<'s>) {
        let (mut slice, mut report) = (SLICE, None);
        while let Some(job) = self.exchange(report.take(), slice > 0, scope) {
            report = Some(self.work(job, &mut slice));
        }
    }

    /// Takes a runner's report and gives it its next job. Starts runners for the other jobs that are ready.
    #[inline(never)]
    fn exchange<'s>(&'s self, report: Option<Report<'r>>, wants_more: bool, scope: &Scope<'s>) -> Option<Box<Job<'r>>> {
        let (mut line, load) = (self.line.lock().unwrap(), &self.load);
        report.into_iter().for_each(|report| line.take_in(report));
        line.deliver();
        let first = line.ready().next().filter(|_| wants_more);
        let job = first.map(|first| line.start(first));
        let running = line.entries.iter().filter(|entry| matches!(entry.state, State::Running)).count();
        // A runner may be on top of a kernel that stole it, so it ends with its slice and a new one goes on.
        let runners = load.runners.load(Relaxed) - usize::from(job.is_none());
        let wanted = (running + line.ready().count()).min(load.threads).max(runners);
        load.runners.store(wanted, Relaxed);
        load.strands.store(line.entries.len(), Relaxed);
        load.leaves.store(line.entries.iter().filter(|entry| entry.is_leaf).count(), Relaxed);
        drop(line);
        (runners..wanted).for_each(|_| scope.spawn(|scope| self.serve(scope)));
        job
    }

    #[inline(never)]
    fn work(&self, mut job: Box<Job<'r>>, slice: &mut u32) -> Report<'r> {
        let (host, timeline, worker) = (self.run.compiler.host, &self.run.recorder.timeline, this_worker());
        let (started, segment, name) = (host.now(), job.strand().segment.clone(), job.strand().name.clone());
        if let Some((worker, since, span)) = job.stalled.take() {
            timeline.record(Activity::Stall(name.clone().unwrap_or("main".into())), worker, since..started, span);
        }
        job.strand().slice = *slice - 1;
        let (outcome, ended) = (job.machine.execute(job.place.clone()), host.now());
        *slice = job.strand().slice;
        job.nanos += ended.saturating_sub(started);
        timeline.record(name.map_or(Activity::Main, Activity::Task), worker, started..ended, job.strand().span);

        let (pause, place) = match outcome {
            Ok(Some(paused)) => paused,
            ending => {
                let nanos = job.nanos;
                job.strand().durations.iter().for_each(|durations| durations.record(nanos));
                return Report { segment, state: State::Done(ending.err()), child: None };
            }
        };
        job.place = place;
        let (wait, child) = match pause {
            Pause::Spawn(spawn) => (Wait::Thread, Some(child_entry(*spawn, &job.place, &segment))),
            Pause::Wait(Wait::Thread) if segment.holds_too_much() => (Wait::Turn(Turn::AfterAll), None),
            Pause::Wait(Wait::Thread) => (Wait::Thread, None),
            Pause::Wait(wait) => {
                let awaiting = job.place.position - usize::from(matches!(wait, Wait::Turn(_)));
                job.stalled = Some((worker, ended, job.place.frame().code.origins[awaiting].outermost()));
                (wait, None)
            }
        };
        Report { segment, state: State::Parked(job, wait), child }
    }
}

fn child_entry<'r>(spawn: Spawn<'r>, parent: &Resumable<'r>, segment: &Arc<Segment<'r>>) -> Entry<'r> {
    let place = Resumable { position: spawn.position, base: 0, ..parent.clone() };
    let mut job = Box::new(Job { machine: spawn.machine, place, stalled: None, nanos: 0 });
    let (may_write, is_leaf) = (spawn.writes_files || segment.holds_a_file(), job.strand().durations.is_some());
    Entry { segment: segment.clone(), may_write, is_leaf, state: State::Parked(job, Wait::Thread) }
}

impl<'r> Line<'r> {
    fn take_in(&mut self, Report { segment, mut state, child }: Report<'r>) {
        // It is gone if something earlier has failed.
        let Some(at) = self.entries.iter().position(|entry| Arc::ptr_eq(&entry.segment, &segment)) else { return };
        match &mut state {
            State::Done(None) if segment.holds_nothing() => return drop(self.entries.remove(at)),
            State::Done(Some(_)) => self.abandon_from(at + 1),
            State::Parked(job, _) => self.entries[at].segment = job.strand().segment.clone(),
            _ => {}
        }
        self.entries[at].state = state;
        child.into_iter().for_each(|child| self.entries.insert(at, child));
    }

    fn abandon_from(&mut self, first: usize) {
        self.entries.drain(first..).for_each(|entry| entry.segment.abandon());
    }

    /// Passes on the output that nothing earlier holds back any more.
    fn deliver(&mut self) {
        while let Some(first) = self.entries.front_mut() {
            self.halt = match (first.segment.become_first(), &mut first.state) {
                (Err(problem), _) => Some(problem.into()),
                (_, State::Done(halt)) => halt.take(),
                _ => return,
            };
            match self.halt {
                Some(_) => self.abandon_from(0),
                None => drop(self.entries.pop_front()),
            }
        }
    }

    fn ready(&self) -> impl Iterator<Item = usize> {
        let first_writer = self.entries.iter().position(|entry| entry.may_write);
        (0..self.entries.len()).filter(move |&at| match &self.entries[at].state {
            State::Parked(_, Wait::Thread) => true,
            State::Parked(_, Wait::Value(promise)) => promise.get().is_some(),
            State::Parked(_, Wait::Turn(Turn::AfterAll)) => at == 0,
            // A file that the strand itself has written reaches the host only once the strand is first.
            State::Parked(_, Wait::Turn(Turn::AfterWriters)) => {
                first_writer.is_none_or(|writer| writer >= at) && !self.entries[at].segment.holds_a_file()
            }
            State::Running | State::Done(_) => false,
        })
    }

    fn start(&mut self, at: usize) -> Box<Job<'r>> {
        let State::Parked(job, _) = std::mem::replace(&mut self.entries[at].state, State::Running) else {
            unreachable!("it is ready")
        };
        job
    }
}
