//! What the optimizer did and declined to do, as data.

use crate::diagnostic::Place;
use crate::ir::{Function, FunctionId, Origin, Program, text};
use crate::resolve::Sources;
use rustc_hash::FxHashMap;
use serde::Serialize;
use std::fmt::Display;
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq)]
pub struct Decision {
    /// The pass or rule.
    pub pass: &'static str,
    pub function: Arc<str>,
    pub origin: Origin,
    pub step: usize,
    pub applied: bool,
    pub what: String,
    pub why: String,
}

/// A `Decision` as users get it.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "Decision"))]
pub struct PlanDecision {
    pub pass: &'static str,
    pub function: Arc<str>,
    pub place: Place,
    /// The calls through which that place was inlined, innermost first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(test, ts(as = "Option<Vec<Place>>", optional))]
    pub trace: Vec<Place>,
    /// How many of the plan's steps came before it.
    pub step: usize,
    pub applied: bool,
    pub what: String,
    pub why: String,
}

impl PlanDecision {
    pub fn new(decision: &Decision, sources: &Sources<'_>) -> PlanDecision {
        let (Decision { pass, function, step, applied, what, why, .. }, (place, trace)) =
            (decision.clone(), Place::with_trace(&decision.origin, sources));
        PlanDecision { pass, function, place, trace, step, applied, what, why }
    }
}

/// A run of a pass that changed the program.
#[derive(Clone, Debug)]
pub struct Step {
    pub pass: &'static str,
    pub round: usize,
    /// The new text of each function that changed. A removed one has none.
    pub functions: Vec<(Arc<str>, Option<Arc<str>>)>,
}

#[derive(Clone, Debug, Default)]
pub struct Record {
    pub decisions: Vec<Decision>,
    pub steps: Vec<Step>,
    enabled: bool,
    /// For each pass, what its latest run found without changing anything. A later run may know better.
    standing: Vec<(&'static str, Decision)>,
    running: &'static str,
    texts: FxHashMap<Arc<str>, Arc<str>>,
}

impl Record {
    pub(super) fn new(enabled: bool) -> Record {
        Record { enabled, ..Record::default() }
    }

    pub(super) fn begin(&mut self, pass: &'static str) {
        self.running = pass;
        self.standing.retain(|standing| standing.0 != pass);
    }

    pub(super) fn log(&mut self, pass: &'static str, function: &Function) -> Log<'_> {
        Log { record: self, pass, function: function.name.clone() }
    }

    pub(super) fn step(&mut self, pass: &'static str, round: usize, program: &Program, changed: &[FunctionId]) {
        if !self.enabled || changed.is_empty() {
            return;
        }
        let mut functions = Vec::new();
        for function in changed.iter().map(|&id| &program.functions[id]) {
            let text: Arc<str> = text::function(program, function).into();
            if self.texts.insert(function.name.clone(), text.clone()).as_ref() != Some(&text) {
                functions.push((function.name.clone(), Some(text)));
            }
        }
        if self.texts.len() > program.functions.len() {
            let present: rustc_hash::FxHashSet<_> = program.functions.iter().map(|function| &function.name).collect();
            functions.extend(self.texts.extract_if(|name, _| !present.contains(name)).map(|(name, _)| (name, None)));
        }
        self.steps.extend((!functions.is_empty()).then_some(Step { pass, round, functions }));
    }

    pub(super) fn finished(self) -> Record {
        // That a rule finds nothing more to do where it has acted is no news.
        let acted: rustc_hash::FxHashSet<_> =
            self.decisions.iter().map(|decision| (decision.pass, decision.origin.clone())).collect();
        let standing = self.standing.into_iter().filter(|(running, decision)| {
            *running == decision.pass || !acted.contains(&(decision.pass, decision.origin.clone()))
        });
        let decisions = self.decisions.into_iter().chain(standing.map(|standing| standing.1)).collect();
        Record { decisions, steps: self.steps, ..Record::default() }
    }
}

/// Where one pass notes its decisions about one function. Nothing is formatted unless it is wanted.
pub struct Log<'a> {
    record: &'a mut Record,
    pub pass: &'static str,
    function: Arc<str>,
}

impl Log<'_> {
    pub fn is_wanted(&self) -> bool {
        self.record.enabled
    }

    fn decision(&self, origin: &Origin, applied: bool, what: impl Display, why: impl Display) -> Option<Decision> {
        let (pass, function) = (self.pass, &self.function);
        self.is_wanted().then(|| Decision {
            pass,
            function: function.clone(),
            origin: origin.clone(),
            step: self.record.steps.len(),
            applied,
            what: what.to_string(),
            why: why.to_string(),
        })
    }

    /// A change to the program.
    pub fn applied(&mut self, origin: &Origin, what: impl Display, why: impl Display) {
        self.record.decisions.extend(self.decision(origin, true, what, why));
    }

    /// A fact that holds until the pass runs again.
    pub fn found(&mut self, origin: &Origin, what: impl Display, why: impl Display) {
        self.stand(self.decision(origin, true, what, why));
    }

    pub fn declined(&mut self, origin: &Origin, what: impl Display, why: impl Display) {
        self.stand(self.decision(origin, false, what, why));
    }

    fn stand(&mut self, decision: Option<Decision>) {
        self.record.standing.extend(decision.map(|decision| (self.record.running, decision)));
    }
}
