//! What running some code may do besides computing values, through any depth of calls.

use super::call_graph::CallGraph;
use crate::ir::{Block, Dag, FunctionId, Node, Op, Program, each_block};
use crate::ops::Effect;
use std::ops::BitOr;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Effects(u16);

impl Effects {
    pub const NONE: Effects = Effects(0);
    pub const RANDOM: Effects = Effects(1);
    pub const CLOCK: Effects = Effects(2);
    pub const READS: Effects = Effects(4);
    pub const WRITES: Effects = Effects(8);
    pub const PRINTS: Effects = Effects(16);
    pub const STOPS: Effects = Effects(32);
    pub const EVAL: Effects = Effects(64);
    pub const EXTERNAL: Effects = Effects(128);
    /// Stays inside its function, so a call does not have it.
    pub const PATCHES: Effects = Effects(256);

    const WORDS: [(Effects, &str); 8] = [
        (Effects::RANDOM, "draws unseeded random numbers"),
        (Effects::CLOCK, "reads the clock"),
        (Effects::READS, "reads files"),
        (Effects::WRITES, "writes files"),
        (Effects::PRINTS, "prints"),
        (Effects::STOPS, "may stop the script"),
        (Effects::EVAL, "calls `eval`"),
        (Effects::EXTERNAL, "calls an external function"),
    ];

    pub fn any_of(self, others: Effects) -> bool {
        self.0 & others.0 != 0
    }

    /// The same inputs give the same result, and nothing else happens: the code may be shared or moved.
    pub fn is_pure(self) -> bool {
        self == Effects::NONE
    }

    /// The code must run even if nobody uses its result. A draw need not, since no other depends on it.
    /// A `read` must, since it confirms the sizes that the compiler took from its file.
    pub fn are_visible(self) -> bool {
        self.0 & !(Effects::RANDOM | Effects::CLOCK).0 != 0
    }

    pub fn are_deterministic(self) -> bool {
        !self.any_of(Effects::RANDOM | Effects::CLOCK | Effects::EVAL | Effects::EXTERNAL)
    }

    pub fn in_words(self) -> Vec<&'static str> {
        Effects::WORDS.iter().filter(|entry| self.any_of(entry.0)).map(|entry| entry.1).collect()
    }
}

impl BitOr for Effects {
    type Output = Effects;

    fn bitor(self, other: Effects) -> Effects {
        Effects(self.0 | other.0)
    }
}

#[derive(Clone, Default)]
pub struct FunctionEffects(Vec<Effects>);

impl FunctionEffects {
    pub fn new(program: &Program, graph: &CallGraph) -> FunctionEffects {
        let mut all = FunctionEffects(vec![Effects::NONE; program.functions.len()]);
        let own =
            program.functions.iter().map(|function| Effects(all.of_blocks(&function.body).0 & !Effects::PATCHES.0));
        all.0 = own.collect();
        // Only recursion needs a second round.
        loop {
            let before = all.0.clone();
            for &function in graph.bottom_up() {
                all.0[function.index()] =
                    graph.callees(function).iter().fold(all.of(function), |sum, &callee| sum | all.of(callee));
            }
            if all.0 == before {
                return all;
            }
        }
    }

    /// Assumes that every function does everything.
    pub fn worst(program: &Program) -> FunctionEffects {
        FunctionEffects(vec![
            Effects::WORDS.iter().fold(Effects::NONE, |all, entry| all | entry.0);
            program.functions.len()
        ])
    }

    pub fn of(&self, function: FunctionId) -> Effects {
        self.0[function.index()]
    }

    pub fn of_node(&self, dag: &Dag, node: &Node) -> Effects {
        match &node.op {
            Op::Primitive(primitive) => match primitive.effect(|position| &dag.nodes[node.inputs[position]].info) {
                Effect::None => Effects::NONE,
                Effect::Random => Effects::RANDOM,
                Effect::Clock => Effects::CLOCK,
                Effect::Reads => Effects::READS,
                Effect::Writes => Effects::WRITES,
                Effect::Prints => Effects::PRINTS,
                Effect::Stops => Effects::STOPS,
            },
            Op::Patch(_) | Op::Peek { .. } => Effects::PATCHES,
            Op::Call(callee) => self.of(*callee),
            Op::Eval { .. } => Effects::EVAL,
            Op::External(external) if !external.function.as_ref().is_some_and(|function| function.pure) => {
                Effects::EXTERNAL
            }
            _ => Effects::NONE,
        }
    }

    pub fn of_dag(&self, dag: &Dag) -> Effects {
        dag.nodes.iter().fold(Effects::NONE, |sum, node| sum | self.of_node(dag, node))
    }

    pub fn of_blocks(&self, blocks: &[Block]) -> Effects {
        each_block(blocks).fold(Effects::NONE, |sum, block| sum | self.of_dag(&block.dag))
    }
}
