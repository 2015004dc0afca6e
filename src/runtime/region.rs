//! Some blocks, kept so that they can be analysed again with the values that reach them.

use crate::data::Value;
use crate::ir::{Block, Declared, Function, Origin, Port, VarId, Variable, each_block, each_block_mut};
use crate::ops::{Info, Shape};
use fixedbitset::FixedBitSet;
use std::sync::Arc;

/// What is known of each input.
pub type Signature = Vec<Info>;

pub struct Region {
    pub origin: Origin,
    blocks: Vec<Block>,
    variables: Arc<[Variable]>,
    /// The variables that it reads, each with whether a scalar's value matters.
    pub inputs: Vec<(VarId, bool)>,
    outputs: Vec<VarId>,
    pub operators: usize,
}

impl Region {
    pub fn new(origin: Origin, mut blocks: Vec<Block>, variables: Arc<[Variable]>, live: [&FixedBitSet; 2]) -> Region {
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
        let outputs = live[1].ones().map(VarId::new).collect();
        Region { origin, blocks, variables, inputs, outputs, operators }
    }

    /// `slots` start at the frame's base. With `all_values`, every scalar counts as a constant.
    pub fn signature(&self, slots: &[Value], all_values: bool) -> Signature {
        self.inputs
            .iter()
            .map(|&(variable, with_value)| describe(&slots[variable.index()], with_value || all_values))
            .collect()
    }

    /// As a function with the same variables, whose parameters are the inputs that are set.
    pub fn as_function(&self, within: &Function, signature: &Signature) -> Function {
        let port = |variable, info| Port::new(variable, Declared::ANY, self.origin.span, info);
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
