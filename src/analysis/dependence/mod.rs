//! Decides what each parfor shares between its iterations, and refuses one whose iterations may
//! depend on each other.
//!
//! `results` sorts the variables. `accesses` runs the body symbolically for two different
//! iterations, and `disjoint` tries to prove that their subscripts never meet. `rounding` keeps that proof true
//! of what the machine computes.

mod accesses;
mod disjoint;
mod polynomial;
mod prover;
mod results;
mod rounding;

use super::effects::{Effects, FunctionEffects};
use crate::ir::{Block, Control, Function, Merge, VarId, Variable, each_block_mut, written_in};
use crate::syntax::Problem;
use accesses::{Access, Assumptions, Trace};
use fixedbitset::FixedBitSet;
use rustc_hash::FxHashSet;

/// Needs sizes and liveness. `through_eval` is what any function that `eval` might reach can do.
/// A loop that cannot be proved safe gets an error, and is no longer marked as checked.
pub fn analyze(function: &mut Function, effects: &FunctionEffects, through_eval: Effects) -> Vec<Problem> {
    let mut analysis = Analysis { variables: &function.variables, effects, through_eval, problems: Vec::new() };
    let mut defined = FixedBitSet::with_capacity(function.variables.len());
    function.parameters.iter().for_each(|port| defined.insert(port.variable.index()));
    analysis.blocks(&mut function.body, &mut defined);
    analysis.problems
}

struct Analysis<'a> {
    variables: &'a [Variable],
    effects: &'a FunctionEffects,
    through_eval: Effects,
    problems: Vec<Problem>,
}

impl Analysis<'_> {
    /// `defined` holds the variables that earlier statements assign.
    fn blocks(&mut self, blocks: &mut [Block], defined: &mut FixedBitSet) {
        for block in blocks {
            if block.parallel().is_some() {
                self.parfor(block, defined);
            }
            defined.extend(block.own_writes().map(VarId::index));
            block.bodies_mut().for_each(|body| self.blocks(body, defined));
            // Last, since the analysis of an inner parfor looks for plain `index` operators.
            results::mark_peeks(block);
        }
    }

    fn parfor(&mut self, block: &mut Block, defined: &FixedBitSet) {
        let carried = super::liveness::carried(block, self.variables.len());
        let Control::For(header) = &block.control else { return };
        let outlives = |variable: &VarId| {
            defined.contains(variable.index())
                && (carried.contains(variable.index()) || block.live.after.contains(variable.index()))
        };
        let is_counter =
            |variable| variable == header.variable || results::writers(&header.body, variable).next().is_none();
        let shared: Vec<VarId> =
            written_in(&header.body).into_iter().filter(|&variable| !is_counter(variable)).filter(outlives).collect();
        let results: Vec<(VarId, Merge)> =
            shared.iter().map(|&variable| (variable, results::merge_of(variable, &header.body))).collect();
        let problems = self.problems.len();
        if block.parallel().is_some_and(|parallel| parallel.checked) {
            self.prove_independence(block, &results, &carried);
        }
        let Control::For(header) = &mut block.control else { return };
        results::mark_patches(&mut header.body, &results);
        let own = self.effects.of_blocks(&header.body);
        let all = if own.any_of(Effects::EVAL) { own | self.through_eval } else { own };
        let parallel = header.parallel.as_mut().expect("the caller checked");
        parallel.checked &= self.problems.len() == problems;
        (parallel.results, parallel.shares_files) =
            (results, all.any_of(Effects::READS) && all.any_of(Effects::WRITES));
    }

    fn prove_independence(&mut self, block: &mut Block, results: &[(VarId, Merge)], carried: &FixedBitSet) {
        let (mut patched, problems) = (Vec::new(), self.problems.len());
        for &(variable, merge) in results {
            match merge {
                Merge::Patches { .. } => patched.push(variable),
                Merge::Sum { read: false } => {}
                _ => self.problems.push(results::refusal(
                    block,
                    variable,
                    &self.variables[variable.index()].name,
                    carried.contains(variable.index()),
                )),
            }
        }
        if patched.is_empty() || self.problems.len() > problems {
            return;
        }
        // Each assumption costs a check during the run, so the fewest are tried first.
        let mut clash = None;
        for exact_places in [FxHashSet::default(), rounding::arithmetic_in_subscripts(block, &patched)] {
            for loops in [Assumptions::None, Assumptions::WholeSteps, Assumptions::OwnBounds, Assumptions::AllBounds] {
                let trace = Trace::of_two_iterations(block, &patched, loops, &exact_places, self.effects);
                let Some((first, second)) = disjoint::find_clash(&trace) else {
                    return record_assumptions(block, &trace);
                };
                clash = Some(self.clash(first, second, disjoint::find_witness(&trace, first, second)));
            }
        }
        self.problems.extend(clash);
    }

    fn clash(&self, first: &Access, second: &Access, witness: Option<disjoint::Witness>) -> Problem {
        let name = &self.variables[first.variable.index()].name;
        let (write, other, swapped) = if first.writes { (first, second, false) } else { (second, first, true) };
        let describe = |access: &Access, position: usize| {
            let verb = if access.writes { "writes" } else { "reads" };
            match &witness {
                Some(witness) => format!(
                    "iteration {} {verb} {name}[{}, {}]",
                    witness.iterations[position], witness.cell[0], witness.cell[1]
                ),
                None if access.is_whole => format!("{} iteration {verb} all of `{name}`", ["one", "another"][position]),
                None => format!("{} iteration {verb} here", ["one", "another"][position]),
            }
        };
        let (what, hint) = match other.writes {
            true => ("write the same cell of", "give each iteration its own rows or columns, or use `for`"),
            false => ("read a cell that another writes in", "use `for`, or write to a second matrix"),
        };
        let message = match (other.writes, witness.is_some()) {
            (true, sure) => format!(
                "iterations of this parfor depend on each other: two {}{what} `{name}`",
                if sure { "" } else { "may " }
            ),
            (false, _) => format!("iterations of this parfor depend on each other: one may {what} `{name}`"),
        };
        let hint = if witness.is_some() {
            hint.to_string()
        } else {
            format!("{hint}; if the cells cannot meet, say so with `check=0`")
        };
        Problem::error(write.span, message)
            .label(write.span, describe(write, usize::from(swapped)))
            .label(other.span, describe(other, usize::from(!swapped)))
            .hint(hint)
    }
}

fn record_assumptions(block: &mut Block, trace: &Trace) {
    rounding::require_exactness(block, &trace.assumed_exact);
    each_block_mut(std::slice::from_mut(block), &mut |block| {
        if let Control::For(header) = &mut block.control {
            header.assumed_whole |= trace.assumed_whole.contains(&block.origin.span);
            let bounded = trace.assumed_bounded.iter().find(|assumed| assumed.0 == block.origin.span);
            header.assumed_bounded = bounded.map(|assumed| assumed.1).or(header.assumed_bounded);
        }
    });
}
