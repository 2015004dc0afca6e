//! Runs a parfor's body symbolically, and lists the cells that it reads and writes.
//!
//! Every value is a polynomial. What is not exact arithmetic becomes an atom, and the same pure operator
//! on the same inputs gives the same atom, so what does not depend on the counter is shared.

use super::polynomial::{Atom, Key, Polynomial};
use super::prover::{Bounds, Prover};
use super::results;
use super::rounding::{Place, arithmetic_symbol, place_of};
use crate::analysis::effects::FunctionEffects;
use crate::data::ScalarType;
use crate::ir::{Block, Control, Dag, Node, Op, VarId, written_in};
use crate::ops::Info;
use crate::syntax::Span;
use rustc_hash::{FxHashMap, FxHashSet};

/// What may be taken for granted about loops, and checked when they start.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Assumptions {
    None,
    WholeSteps,
    /// The parfor's own counter stays between its bounds.
    OwnBounds,
    AllBounds,
}

/// The first and last position on an axis. `None` is all of it.
pub type Extent = Option<[Polynomial; 2]>;

pub struct Access {
    pub variable: VarId,
    pub writes: bool,
    pub is_whole: bool,
    pub axes: [Extent; 2],
    pub span: Span,
    /// Whether a branch might skip it.
    pub conditional: bool,
}

/// Two iterations, the first with the lower counter.
#[derive(Default)]
pub struct Trace {
    pub atoms: Vec<Bounds>,
    pub counters: [Atom; 2],
    /// The counter's first value and its step, if they are constants.
    pub start: Option<f64>,
    pub step: Option<f64>,
    pub inner_counters: Vec<Atom>,
    pub accesses: [Vec<Access>; 2],
    pub assumed_whole: Vec<Span>,
    pub assumed_bounded: Vec<(Span, [usize; 2])>,
    /// The operators on doubles that were taken to round nothing.
    pub assumed_exact: FxHashSet<Place>,
}

type Variables = FxHashMap<VarId, Polynomial>;

struct Walk<'a> {
    trace: Trace,
    shared: &'a [VarId],
    assumptions: Assumptions,
    /// The operators on doubles that may be taken to round nothing.
    exact_places: &'a FxHashSet<Place>,
    effects: &'a FunctionEffects,
    iteration: usize,
    conditional: bool,
    on_entry: Variables,
    variables: Variables,
    known: FxHashMap<(Op, Vec<Key>), Atom>,
}

impl Trace {
    pub fn of_two_iterations(
        parfor: &Block,
        shared: &[VarId],
        assumptions: Assumptions,
        exact_places: &FxHashSet<Place>,
        effects: &FunctionEffects,
    ) -> Trace {
        let Control::For(header) = &parfor.control else { unreachable!("a parfor is a `for`") };
        let (on_entry, variables, known) = Default::default();
        let mut walk = Walk {
            trace: Trace::default(),
            shared: &[],
            assumptions,
            exact_places,
            effects,
            iteration: 0,
            conditional: false,
            on_entry,
            variables,
            known,
        };
        let outputs = walk.dag(&parfor.dag);
        let (mut first, step) = walk.counter_bounds(parfor, &outputs, Assumptions::OwnBounds);
        // The step's sign is unknown, but its size is at least the step itself, and at least 1 if it is whole.
        // Fractional steps are rounded as they are added up, unless they start from a plain constant.
        let gaps: Vec<Polynomial> = match step.as_constant() {
            Some(step) if first.whole || outputs[0].as_constant().is_some() => vec![Polynomial::constant(step.abs())],
            None if first.whole => vec![step.clone(), Polynomial::constant(1.0)],
            _ => vec![Polynomial::default()],
        };
        let mut second = first.clone();
        first.at_most = first.at_most.iter().flat_map(|last| gaps.iter().map(move |gap| last - gap)).collect();
        let lower = walk.atom(first);
        second.at_least = gaps.iter().map(|gap| &Polynomial::atom(lower) + gap).collect();
        walk.trace.counters = [lower, walk.atom(second)];
        (walk.trace.start, walk.trace.step, walk.shared) = (outputs[0].as_constant(), step.as_constant(), shared);
        for iteration in 0..2 {
            walk.iteration = iteration;
            walk.variables =
                Variables::from_iter([(header.variable, Polynomial::atom(walk.trace.counters[iteration]))]);
            walk.blocks(&header.body);
        }
        walk.trace
    }
}

fn is_numeric(info: &Info) -> bool {
    info.is_scalar() && info.scalar_type() != Some(ScalarType::Text)
}

impl Walk<'_> {
    fn atom(&mut self, bounds: Bounds) -> Atom {
        self.trace.atoms.push(bounds);
        self.trace.atoms.len() - 1
    }

    fn unknown(&mut self, whole: bool) -> Polynomial {
        Polynomial::atom(self.atom(Bounds { whole, ..Bounds::default() }))
    }

    /// What is known of a loop's counter, and its step. `needed` is the level from which its bounds may be assumed.
    fn counter_bounds(&mut self, block: &Block, outputs: &[Polynomial], needed: Assumptions) -> (Bounds, Polynomial) {
        let (has_step, prover) = (block.dag.output(2).info.is_given(), Prover::new(&self.trace.atoms, &[]));
        let step = if has_step { outputs[2].clone() } else { Polynomial::constant(1.0) };
        let mut whole = prover.is_whole(&step);
        if !whole && step.as_constant().is_none() && self.assumptions >= Assumptions::WholeSteps {
            whole = true;
            self.trace.assumed_whole.push(block.origin.span);
        }
        let (from, to) = (&outputs[0], &outputs[1]);
        let descends = if has_step {
            step.as_constant().is_some_and(|step| step < 0.0)
        } else {
            prover.at_least(&(from - to), 1.0)
        };
        let (low, high) = if descends { (to, from) } else { (from, to) };
        let ordered =
            descends || if has_step { prover.at_least(&step, 0.0) } else { prover.at_least(&(to - from), 0.0) };
        // Truncation moves a fractional bound toward zero, which may be out of the range.
        let exact = whole && prover.is_whole(low) && (prover.is_whole(high) || prover.at_least(high, 0.0));
        let mut bounds = Bounds { at_least: vec![low.clone()], at_most: vec![high.clone()], whole };
        match () {
            () if ordered && exact => {}
            () if self.assumptions >= needed => {
                self.trace.assumed_bounded.push((block.origin.span, if descends { [1, 0] } else { [0, 1] }))
            }
            () => bounds = Bounds { whole, ..Bounds::default() },
        }
        (bounds, step)
    }

    fn forget(&mut self, variables: &[VarId]) {
        for &variable in variables {
            let unknown = self.unknown(false);
            self.variables.insert(variable, unknown);
        }
    }

    fn blocks(&mut self, blocks: &[Block]) {
        for block in blocks {
            let written = if block.is_loop() { written_in(std::slice::from_ref(block)) } else { Vec::new() };
            if let Control::While { .. } = block.control {
                self.forget(&written);
            }
            let (outputs, was_conditional) = (self.dag(&block.dag), self.conditional);
            match &block.control {
                Control::Plain => {}
                Control::Task(task) => self.blocks(&task.body),
                Control::For(header) => {
                    let bounds = self.counter_bounds(block, &outputs, Assumptions::AllBounds).0;
                    self.conditional |= block.dag.output(2).info.is_given();
                    self.forget(&written);
                    let counter = self.atom(bounds);
                    self.trace.inner_counters.push(counter);
                    self.variables.insert(header.variable, Polynomial::atom(counter));
                    self.blocks(&header.body);
                }
                _ => self.branches(block),
            }
            self.conditional = was_conditional;
            self.forget(&written);
        }
    }

    fn branches(&mut self, block: &Block) {
        self.conditional = true;
        let (before, mut outcomes) = (self.variables.clone(), Vec::new());
        for body in block.possible_bodies() {
            self.blocks(body);
            outcomes.push(std::mem::replace(&mut self.variables, before.clone()));
        }
        for variable in written_in(std::slice::from_ref(block)) {
            match outcomes
                .first()
                .and_then(|first| first.get(&variable))
                .filter(|&value| outcomes.iter().all(|other| other.get(&variable) == Some(value)))
            {
                Some(agreed) => _ = self.variables.insert(variable, agreed.clone()),
                None => self.forget(&[variable]),
            }
        }
    }

    /// Gives the values of the outputs.
    fn dag(&mut self, dag: &Dag) -> Vec<Polynomial> {
        let mut values: Vec<Polynomial> = Vec::with_capacity(dag.nodes.len());
        for node in &dag.nodes {
            let inputs: Vec<&Polynomial> = node.inputs.iter().map(|input| &values[input.index()]).collect();
            let value = self.value(dag, node, &inputs);
            values.push(value);
        }
        self.shared.iter().for_each(|&variable| self.record(dag, variable, &values));
        self.variables.extend(dag.writes.iter().map(|&(variable, value)| (variable, values[value.index()].clone())));
        dag.outputs.iter().map(|output| values[output.index()].clone()).collect()
    }

    fn value(&mut self, dag: &Dag, node: &Node, inputs: &[&Polynomial]) -> Polynomial {
        let is_integer = node.info.scalar_type() == Some(ScalarType::Integer);
        let name = node
            .op
            .primitive()
            .filter(|_| dag.input_infos(node).into_iter().all(is_numeric))
            .map(|primitive| primitive.name);
        let exact = match node.info.double().filter(|_| is_numeric(&node.info)) {
            Some(constant) => Some(Polynomial::constant(constant)),
            None => name.and_then(|name| self.exact_value(dag, node, name, inputs)),
        };
        match (exact.filter(Polynomial::is_manageable), &node.op) {
            (Some(exact), _) => exact,
            (_, Op::Read { variable, .. }) if self.shared.contains(variable) => self.unknown(false),
            (_, Op::Read { variable, .. }) => {
                self.variables.get(variable).or(self.on_entry.get(variable)).cloned().unwrap_or_else(|| {
                    let unknown = self.unknown(is_integer);
                    self.on_entry.insert(*variable, unknown.clone());
                    unknown
                })
            }
            (_, op) if matches!(op, Op::IsSet(_)) || !self.effects.of_node(dag, node).is_pure() => {
                self.unknown(is_integer)
            }
            _ => self.opaque(dag, node, name, inputs),
        }
    }

    /// The result of an operator on numbers, where the machine is sure to compute just that.
    fn exact_value(&mut self, dag: &Dag, node: &Node, name: &str, inputs: &[&Polynomial]) -> Option<Polynomial> {
        let operands = dag.input_infos(node);
        let are_integers = operands.iter().all(|operand| operand.scalar_type() == Some(ScalarType::Integer));
        let result = match (arithmetic_symbol(node).unwrap_or(name), inputs) {
            ("negate", [a]) => return Some(a.scaled(-1.0)),
            ("as.double", [a]) => return Some((*a).clone()),
            ("as.integer", [a]) => return are_integers.then(|| (*a).clone()),
            ("floor" | "ceil" | "round", [a]) => {
                return Prover::new(&self.trace.atoms, &[]).is_whole(a).then(|| (*a).clone());
            }
            ("+", [a, b]) => *a + b,
            ("-", [a, b]) => *a - b,
            ("*", [a, b]) => *a * b,
            ("/", [a, b]) => a.scaled(1.0 / b.as_constant()?),
            _ => return None,
        };
        // Arithmetic on integers is exact, or else an error.
        if node.info.scalar_type() == Some(ScalarType::Integer) {
            return Some(result);
        }

        // A constant such as 0.1 or 1e17 is all but sure to cause rounding.
        let is_awkward = |constant: f64| !Polynomial::constant(constant).is_manageable();
        let will_round = operands.iter().any(|operand| operand.double().is_some_and(is_awkward));
        if will_round || !result.is_manageable() || !self.exact_places.contains(&place_of(node)) {
            return None;
        }
        self.trace.assumed_exact.insert(place_of(node));
        Some(result)
    }

    fn opaque(&mut self, dag: &Dag, node: &Node, name: Option<&str>, inputs: &[&Polynomial]) -> Polynomial {
        let measured = node
            .inputs
            .first()
            .filter(|_| results::only_measures(node))
            .and_then(|&input| dag.nodes[input].variable_read());
        let key = match measured.filter(|variable| self.shared.contains(variable)) {
            Some(variable) => vec![vec![(Vec::new(), variable.index() as u64)]],
            None => inputs.iter().map(|input| input.key()).collect(),
        };
        let operands = || inputs.iter().map(|&input| input.clone()).collect::<Vec<_>>();
        let all_whole = inputs.iter().all(|input| Prover::new(&self.trace.atoms, &[]).is_whole(input));
        let bounds = match name {
            Some("min") => Bounds { at_most: operands(), whole: all_whole, ..Bounds::default() },
            Some("max") => Bounds { at_least: operands(), whole: all_whole, ..Bounds::default() },
            Some("floor") => Bounds { at_least: vec![inputs[0].plus(-1.0)], at_most: operands(), whole: true },
            Some("ceil") => Bounds { at_least: operands(), at_most: vec![inputs[0].plus(1.0)], whole: true },
            _ if results::only_measures(node) => {
                Bounds { at_least: vec![Polynomial::default()], whole: true, ..Bounds::default() }
            }
            _ => Bounds {
                whole: name == Some("round") || node.info.scalar_type() == Some(ScalarType::Integer),
                ..Bounds::default()
            },
        };
        let next = self.trace.atoms.len();
        let atom = *self.known.entry((node.op.clone(), key)).or_insert(next);
        Polynomial::atom(if atom == next { self.atom(bounds) } else { atom })
    }

    fn record(&mut self, dag: &Dag, variable: VarId, values: &[Polynomial]) {
        let (versions, conditional) = (results::versions(dag, variable, "assign"), self.conditional);
        let mut add = |node: &Node, writes: bool, bounds: &[crate::ir::NodeId]| {
            let axis = |first: usize| -> Extent {
                let given = |at: usize| {
                    bounds
                        .get(at)
                        .filter(|&&bound| dag.nodes[bound].info.is_given())
                        .map(|bound| values[bound.index()].clone())
                };
                Some([given(first)?, given(first + 1).or(given(first))?])
            };
            let access = Access {
                variable,
                writes,
                is_whole: bounds.is_empty(),
                axes: [axis(0), axis(2)],
                span: node.origin.span,
                conditional,
            };
            self.trace.accesses[self.iteration].push(access);
        };
        for (id, node) in dag.ids().zip(&dag.nodes).filter(|(_, node)| !results::only_measures(node)) {
            for position in (0..node.inputs.len()).filter(|&at| versions.contains(&node.inputs[at])) {
                match position {
                    0 if versions.contains(&id) => add(node, true, &node.inputs[2..]),
                    0 if node.is("index") => add(node, false, &node.inputs[1..]),
                    _ => add(node, false, &[]),
                }
            }
        }
        dag.writes
            .iter()
            .filter(|write| write.0 != variable && versions.contains(&write.1))
            .for_each(|write| add(&dag.nodes[write.1], false, &[]));
    }
}
