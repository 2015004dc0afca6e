//! Runs the passes to a fixpoint, verifying and recording after each.

use super::passes::{Context, Disabled, FINISHING, Pass, Run, SIMPLIFYING};
use super::record::{Log, Record};
use super::{KnownValues, Optimized};
use super::{ipa, rewrites};
use crate::analysis::effects::FunctionEffects;
use crate::analysis::inputs::Inputs;
use crate::analysis::liveness;
use crate::analysis::sizes::{self, Environment};
use crate::compiler::Compiler;
use crate::ir::{Function, FunctionId, Program, RegionKind};

/// Real programs settle in three or four. Stopping early costs speed, never an answer.
const MAX_ROUNDS: usize = 8;

pub struct Optimizer<'a> {
    pub program: Program,
    pub compiler: &'a Compiler<'a>,
    pub inputs: &'a Inputs<'a>,
    pub effects: FunctionEffects,
    pub record: Record,
    /// How many more operators specializing and inlining may add.
    pub growth_budget: usize,
    known: KnownValues,
}

impl Optimizer<'_> {
    pub fn is_on(&self, pass: &Pass) -> bool {
        !self.compiler.options.disabled.contains(pass.name)
    }

    pub fn log(&mut self, pass: &Pass, function: FunctionId) -> Log<'_> {
        self.record.log(pass.name, &self.program.functions[function])
    }

    fn run(&mut self, pass: &Pass, round: usize) -> bool {
        if self.compiler.options.until_step.is_some_and(|last| self.record.steps.len() > last) {
            return false;
        }
        // With `propagate-sizes` off, each function is still analysed on its own.
        if !self.is_on(pass) && pass.name != ipa::sizes::PROPAGATE_SIZES.name {
            return false;
        }
        let changed = self.change(pass, round);
        if self.compiler.options.with_outline && pass.name == ipa::sizes::PROPAGATE_SIZES.name {
            self.known.note(&self.program, &self.compiler.sources, round);
        }
        changed
    }

    fn change(&mut self, pass: &Pass, round: usize) -> bool {
        self.record.begin(pass.name);
        let changed: Vec<FunctionId> = match pass.run {
            Run::Switch => return false,
            Run::Analysis(run) => {
                run(self);
                return false;
            }
            Run::Program(run) if run(self) => {
                self.effects = ipa::flags::effects(self);
                self.program.ids().collect()
            }
            Run::Program(_) => Vec::new(),
            _ => {
                let (effects, disabled, ids) = (&self.effects, &self.compiler.options.disabled, self.program.ids());
                ids.filter(|&id| {
                    apply(pass, &mut self.program.functions[id], effects, disabled, &mut self.record, None)
                })
                .collect()
            }
        };
        debug_assert_eq!(crate::ir::verify(&self.program), Ok(()), "after {}", pass.name);
        self.record.step(pass.name, round, &self.program, &changed);
        !changed.is_empty()
    }
}

fn apply(
    pass: &Pass,
    function: &mut Function,
    effects: &FunctionEffects,
    disabled: &Disabled,
    record: &mut Record,
    region: Option<RegionKind>,
) -> bool {
    let mut context = Context { effects, disabled, log: record.log(pass.name, function), region };
    match pass.run {
        Run::Function(run) => run(function, &mut context),
        Run::Rules(phase) => rewrites::run(phase, function, &mut context),
        Run::Program(_) | Run::Analysis(_) | Run::Switch => false,
    }
}

/// Leaves sizes and liveness up to date.
pub(crate) fn optimize<'a>(
    program: Program,
    compiler: &'a Compiler<'a>,
    inputs: &'a Inputs<'a>,
    explained: bool,
) -> Optimized {
    let growth_budget = 4000 + 2 * program.functions.iter().map(Function::size).sum::<usize>();
    let record = Record::new(explained);
    let mut optimizer = Optimizer {
        program,
        compiler,
        inputs,
        effects: FunctionEffects::default(),
        record,
        growth_budget,
        known: KnownValues::default(),
    };
    optimizer.effects = ipa::flags::effects(&optimizer);
    optimizer.record.step("resolve", 0, &optimizer.program, &optimizer.program.ids().collect::<Vec<_>>());
    let mut round = 1;
    while SIMPLIFYING.iter().filter(|pass| optimizer.run(pass, round)).count() > 0 && round < MAX_ROUNDS {
        round += 1;
    }
    FINISHING.iter().for_each(|pass| _ = optimizer.run(pass, round + 1));
    let Optimizer { mut program, effects, record, known, .. } = optimizer;
    program.functions.iter_mut().for_each(liveness::annotate);
    Optimized { program, effects, record: record.finished(), known }
}

/// Optimizes a region, set up as a function whose sizes have been propagated, with the passes that need no other function.
pub(crate) fn reoptimize(
    function: &mut Function,
    kind: RegionKind,
    within: &Optimized,
    environment: &mut dyn Environment,
    disabled: &Disabled,
    explained: bool,
) -> Record {
    let mut record = Record::new(explained);
    let mut run_all = |passes: &[Pass], function: &mut Function| {
        let changes = |pass: &&Pass| {
            record.begin(pass.name);
            apply(pass, function, &within.effects, disabled, &mut record, Some(kind))
        };
        passes.iter().filter(|pass| !disabled.contains(pass.name)).filter(changes).count() > 0
    };
    for _ in 0..MAX_ROUNDS {
        if !run_all(SIMPLIFYING, function) {
            break;
        }
        sizes::propagate(function, environment);
    }
    run_all(FINISHING, function);
    liveness::annotate(function);
    record.finished()
}
