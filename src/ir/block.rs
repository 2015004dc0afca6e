//! Control flow. Every block runs its DAG, then does what its `Control` says.

use super::{Dag, Origin, Stall, VarId};
use fixedbitset::FixedBitSet;

#[derive(Clone, Debug)]
pub struct Block {
    /// The statements of a plain block, or the header of a branch or loop.
    pub origin: Origin,
    pub dag: Dag,
    pub control: Control,
    pub live: Liveness,
    /// The DAG is compiled again when it is reached, with the sizes known by then.
    pub recompile_dag: bool,
    /// So is this whole loop, each time it is entered.
    pub recompile_on_entry: bool,
    /// The DAG before special operators were put in, from which a recompilation starts.
    pub unfused: Option<Box<Dag>>,
    /// Where it may have to wait for a task. `analysis::stalls` fills them in, and any change outdates them.
    pub stalls: Vec<Stall>,
}

/// What a recompilation covers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RegionKind {
    Block,
    Condition,
    Loop,
    Function,
}

impl RegionKind {
    pub fn name(self) -> &'static str {
        match self {
            RegionKind::Block => "block",
            RegionKind::Condition => "condition",
            RegionKind::Loop => "loop",
            RegionKind::Function => "function",
        }
    }
}

/// Only a plain block writes variables.
#[derive(Clone, Debug)]
pub enum Control {
    Plain,
    /// The DAG's one output is the condition.
    If {
        then: Vec<Block>,
        otherwise: Vec<Block>,
    },
    /// The DAG is the condition, and runs before each iteration.
    While {
        body: Vec<Block>,
    },
    /// The DAG's outputs are the first value, the last and the step, then a parfor's `par` and `tasksize`.
    For(Box<Loop>),
    /// Means the same as its body alone. The DAG is empty.
    Task(Box<Task>),
}

#[derive(Clone, Debug)]
pub struct Task {
    pub name: std::sync::Arc<str>,
    pub body: Vec<Block>,
    /// No other task or parfor can start inside it, not even through a call.
    pub is_leaf: bool,
    pub writes_files: bool,
}

#[derive(Clone, Debug)]
pub struct Loop {
    pub variable: VarId,
    pub body: Vec<Block>,
    pub parallel: Option<Parallel>,
    /// A parfor was proved safe on the assumption that this loop takes whole steps,
    pub assumed_whole: bool,
    /// and that it stays between its bounds. These are the header's outputs that give its least and greatest value.
    pub assumed_bounded: Option<[usize; 2]>,
}

#[derive(Clone, Debug, Default)]
pub struct Parallel {
    /// False under `check=0`.
    pub checked: bool,
    pub partitioner: Option<Partitioner>,
    /// The options that only concern a cluster, as written.
    pub ignored_options: Vec<String>,
    /// The variables that outlive an iteration. Any other that the body writes is private to it.
    pub results: Vec<(VarId, Merge)>,
    /// The results that the body reads only by `Op::Peek`.
    pub peeked: Vec<VarId>,
    /// The body reads files and writes files, so its iterations may depend on each other through them.
    pub shares_files: bool,
}

/// How iterations are grouped into batches.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Partitioner {
    Naive,
    Fixed,
    Static,
    Factoring,
    FactoringFloor,
    FactoringCeiling,
}

/// How the iterations' changes to a variable come together. `read` is whether the body also reads it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Merge {
    /// Only by indexed assignments, which are replayed in iteration order.
    Patches { read: bool },
    /// Only by `+=`.
    Sum { read: bool },
    /// In any way: the cells that differ from the value on entry count as written.
    Compare,
}

/// The variables that may still be read. `analysis::liveness` fills it in, and any change outdates it.
#[derive(Clone, Debug, Default)]
pub struct Liveness {
    pub before: FixedBitSet,
    pub after_dag: FixedBitSet,
    pub after: FixedBitSet,
}

impl Block {
    pub fn new(origin: Origin, dag: Dag, control: Control) -> Block {
        Block {
            origin,
            dag,
            control,
            live: Liveness::default(),
            recompile_dag: false,
            recompile_on_entry: false,
            unfused: None,
            stalls: Vec::new(),
        }
    }

    pub fn keyword(&self) -> &'static str {
        match &self.control {
            Control::Plain => "block",
            Control::If { .. } => "if",
            Control::While { .. } => "while",
            Control::For(header) if header.parallel.is_some() => "parfor",
            Control::For(_) => "for",
            Control::Task(_) => "task",
        }
    }

    /// Leaves only the header, as a plain block: it may still have effects.
    pub fn drop_control(&mut self) {
        self.control = Control::Plain;
        self.dag.outputs.clear();
    }

    pub fn is_plain(&self) -> bool {
        matches!(self.control, Control::Plain)
    }

    pub fn is_loop(&self) -> bool {
        matches!(self.control, Control::While { .. } | Control::For(_))
    }

    pub fn parallel(&self) -> Option<&Parallel> {
        if let Control::For(header) = &self.control { header.parallel.as_ref() } else { None }
    }

    /// The value of a branch's or a `while`'s condition, where it is known.
    pub fn known_condition(&self) -> Option<bool> {
        matches!(self.control, Control::If { .. } | Control::While { .. }).then(|| self.dag.output(0).info.boolean())?
    }

    pub fn bodies(&self) -> impl Iterator<Item = &Vec<Block>> {
        let pair = match &self.control {
            Control::Plain => [None, None],
            Control::If { then, otherwise } => [Some(then), Some(otherwise)],
            Control::While { body } => [Some(body), None],
            Control::For(header) => [Some(&header.body), None],
            Control::Task(task) => [Some(&task.body), None],
        };
        pair.into_iter().flatten()
    }

    pub fn bodies_mut(&mut self) -> impl Iterator<Item = &mut Vec<Block>> {
        let pair = match &mut self.control {
            Control::Plain => [None, None],
            Control::If { then, otherwise } => [Some(then), Some(otherwise)],
            Control::While { body } => [Some(body), None],
            Control::For(header) => [Some(&mut header.body), None],
            Control::Task(task) => [Some(&mut task.body), None],
        };
        pair.into_iter().flatten()
    }

    /// The bodies that a known condition does not rule out.
    pub fn possible_bodies(&self) -> impl Iterator<Item = &Vec<Block>> {
        let ruled_out = self.known_condition().map(usize::from);
        self.bodies().enumerate().filter(move |(position, _)| Some(*position) != ruled_out).map(|(_, body)| body)
    }

    /// The variables that this block itself sets, leaving its bodies aside.
    pub fn own_writes(&self) -> impl Iterator<Item = VarId> {
        let counter = if let Control::For(header) = &self.control { Some(header.variable) } else { None };
        self.dag.writes.iter().map(|write| write.0).chain(counter)
    }
}

/// Every block at any depth, in source order.
pub fn each_block(blocks: &[Block]) -> impl Iterator<Item = &Block> {
    let mut pending = vec![blocks.iter()];
    std::iter::from_fn(move || {
        loop {
            let Some(block) = pending.last_mut()?.next() else {
                pending.pop();
                continue;
            };
            let first = pending.len();
            pending.extend(block.bodies().map(|body| body.iter()));
            pending[first..].reverse();
            return Some(block);
        }
    })
}

pub fn each_block_mut(blocks: &mut [Block], visit: &mut impl FnMut(&mut Block)) {
    for block in blocks {
        visit(block);
        block.bodies_mut().for_each(|body| each_block_mut(body, visit));
    }
}

/// Ascending, and each once.
pub fn written_in(blocks: &[Block]) -> Vec<VarId> {
    let mut written: Vec<VarId> = each_block(blocks).flat_map(Block::own_writes).collect();
    crate::sorting::sort(&mut written);
    written.dedup();
    written
}
