//! Compiles a region again when it is reached, with the sizes known by then.
//!
//! A plan's choices can change rounding, so whether a region is recompiled depends only on its
//! inputs and on the loop counts, never on what is cached or on which worker came first. It is
//! recompiled the first time round all enclosing loops; after that, only where the estimated work
//! dwarfs the compilation, so a loop whose shapes keep changing does not spend its time here.

use super::code::Code;
use super::lower;
use super::machine::{Frame, Machine};
use crate::analysis::inputs::Inputs;
use crate::analysis::sizes::{self, KnownResults};
use crate::cost::{Rates, estimate_function};
use crate::data::Value;
use crate::ir::{Block, Declared, Function, Origin, Port, RegionKind, VarId, Variable, each_block, each_block_mut};
use crate::ops::{Info, Shape};
use crate::optimize;
use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;
use std::sync::{Arc, Mutex};

/// The estimated work for each operator that repays compiling it, some twenty times over.
const WORTHWHILE_NANOS: f64 = 100_000.0;
/// Deeper calls may be a recursion that comes here exponentially often.
const MAX_FIRST_DEPTH: usize = 6;
const MAX_CACHED: usize = 32;

type Signature = Vec<Info>;

#[derive(Clone)]
struct Compiled {
    worthwhile: bool,
    code: Option<Arc<Code>>,
}

pub struct Region {
    pub kind: RegionKind,
    origin: Origin,
    blocks: Vec<Block>,
    variables: Arc<[Variable]>,
    /// The variables that it reads, each with whether a scalar's value matters.
    inputs: Vec<(VarId, bool)>,
    outputs: Vec<VarId>,
    operators: usize,
    cache: Mutex<FxHashMap<Signature, Compiled>>,
}

impl Region {
    pub fn new(
        kind: RegionKind,
        mut blocks: Vec<Block>,
        variables: Arc<[Variable]>,
        live: [&FixedBitSet; 2],
    ) -> Region {
        each_block_mut(&mut blocks, &mut |block| {
            (block.recompile_dag, block.recompile_on_entry) = (false, false);
            block.unfused.take().into_iter().for_each(|unfused| block.dag = *unfused);
        });
        let (mut inputs, mut operators) = (std::collections::BTreeMap::new(), 0);
        for dag in each_block(&blocks).map(|block| &block.dag) {
            dag.nodes
                .iter()
                .filter_map(|node| node.variable_read())
                .for_each(|variable| _ = inputs.entry(variable).or_insert(false));
            inputs.extend(dag.sizing_scalars().into_iter().map(|variable| (variable, true)));
            operators += dag.nodes.iter().filter(|node| !node.op.is_leaf()).count();
        }
        let inputs = inputs.into_iter().filter(|input| live[0].contains(input.0.index())).collect();
        let (origin, outputs) = (blocks[0].origin.clone(), live[1].ones().map(VarId::new).collect());
        Region { kind, origin, blocks, variables, inputs, outputs, operators, cache: Mutex::default() }
    }

    /// As a function with the same variables, whose parameters are the inputs that are set.
    fn as_function(&self, within: &Function, signature: &Signature) -> Function {
        let port = |variable, info| Port {
            variable,
            declared: Declared::ANY,
            span: self.origin.span,
            info,
            surely_set: false,
        };
        let given = self.inputs.iter().zip(signature).filter(|(_, info)| info.is_given());
        Function {
            parameters: given.map(|(input, info)| port(input.0, info.clone())).collect(),
            results: self.outputs.iter().map(|&variable| port(variable, Info::Any)).collect(),
            variables: self.variables.to_vec(),
            body: self.blocks.clone(),
            ..Function::new(within.name.clone(), within.span)
        }
    }
}

/// Counts of non-zeros are rounded up to a power of two, so that similar matrices share a plan.
fn describe(value: &Value, with_value: bool) -> Info {
    match (Info::of(value), value) {
        (Info::Matrix(shape), _) => Shape {
            nonzeros: shape.nonzeros.map(|count| if count == 0 { 0 } else { count.next_power_of_two() }),
            ..shape
        }
        .into(),
        (info, Value::Scalar(_)) if !with_value => info.without_value(),
        (info, _) => info,
    }
}

/// The longest side that a matrix made from this value is likely to have.
fn extent(value: &Value, with_value: bool) -> f64 {
    match value {
        Value::Matrix(matrix) => matrix.rows().max(matrix.cols()) as f64,
        Value::Frame(frame) => frame.rows() as f64,
        _ if with_value => value.double().unwrap_or(0.0),
        _ => 0.0,
    }
}

impl<'r> Machine<'r> {
    /// `None` where the general code is to run.
    pub fn recompiled(&self, frame: &Frame<'r, '_>, region: &Region) -> Option<Arc<Code>> {
        let inputs = || {
            region.inputs.iter().map(|&(variable, with_value)| (&self.slots[frame.base + variable.index()], with_value))
        };
        let is_first =
            self.loops.iter().rev().all(|state| state.started <= 1) && self.callers().nth(MAX_FIRST_DEPTH).is_none();
        let (threshold, longest) = (
            WORTHWHILE_NANOS * region.operators as f64,
            inputs().map(|(value, with_value)| extent(value, with_value)).fold(0.0, f64::max),
        );
        let may_be_large = longest * longest >= threshold;
        if !is_first && !may_be_large {
            return None;
        }
        let signature: Signature = inputs().map(|(value, with_value)| describe(value, with_value)).collect();
        let is_wanted = |worthwhile: bool| is_first || worthwhile;
        match region.cache.lock().unwrap().get(&signature) {
            Some(known) if !is_wanted(known.worthwhile) => return None,
            Some(Compiled { code: Some(code), .. }) => return Some(code.clone()),
            _ => {}
        }

        let (compiler, within, started) = (self.run.compiler, &frame.unit.optimized, self.run.compiler.host.now());
        let (mut function, files) =
            (region.as_function(frame.unit.function(frame.function), &signature), Inputs::unknown(compiler.host));
        let mut environment = KnownResults::new(&within.program, &files);
        sizes::propagate(&mut function, &mut environment);
        let worthwhile = estimate_function(&function, &[], &Rates::FIXED).total.seconds * 1e9 >= threshold;
        let code = is_wanted(worthwhile).then(|| {
            let (recorder, options) = (&self.run.recorder, compiler.options);
            let record = optimize::reoptimize(
                &mut function,
                region.kind,
                within,
                &mut environment,
                &options.disabled,
                recorder.wants_recompilation(),
            );
            let code = lower::region(&within.program, &function, recorder);
            recorder.recompilation(
                &region.origin,
                region.kind,
                (&within.program, &function, &code),
                record,
                compiler.host.now().saturating_sub(started),
            );
            Arc::new(code)
        });
        let mut cache = region.cache.lock().unwrap();
        if cache.len() >= MAX_CACHED {
            cache.clear();
        }
        cache.insert(signature, Compiled { worthwhile, code: code.clone() });
        code
    }
}
