//! The parts of a program that may run beside others, and how they nest, through calls too.

use super::call_graph::CallGraph;
use crate::ir::{Block, Control, FunctionId, MAIN, Program};
use crate::syntax::Span;
use std::collections::BTreeSet;
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Main,
    /// Stands in for whoever called a function.
    Caller,
    Task,
    Parfor,
}

/// Others are named by their position in `Regions::all`.
pub struct Region {
    pub kind: Kind,
    /// A task's own, or else its function's.
    pub name: Arc<str>,
    pub function: FunctionId,
    pub span: Span,
    /// Within its function.
    pub local_parent: Option<usize>,
    /// The regions that may start it or, for a stand-in, those for which it may stand. Never a stand-in.
    pub parents: BTreeSet<usize>,
    /// Those that it may start, in its own function or through calls.
    pub children: BTreeSet<usize>,
    /// It may run an `eval`, and so start anything.
    pub evaluates: bool,
}

pub struct Regions {
    /// First one for each function, in the program's order.
    pub all: Vec<Region>,
    /// For each function, the region that each block is in, in the order of `each_block`.
    pub of_blocks: Vec<Vec<usize>>,
}

impl Region {
    fn new(kind: Kind, name: Arc<str>, function: FunctionId, span: Span, local_parent: Option<usize>) -> Region {
        let (parents, children) = Default::default();
        Region { kind, name, function, span, local_parent, parents, children, evaluates: false }
    }

    pub fn is_leaf(&self) -> bool {
        self.children.is_empty() && !self.evaluates
    }
}

impl Regions {
    pub fn new(program: &Program, graph: &CallGraph) -> Regions {
        let outermost = |id: FunctionId| {
            Region::new(
                if id == MAIN { Kind::Main } else { Kind::Caller },
                program.functions[id].name.clone(),
                id,
                program.functions[id].span,
                None,
            )
        };
        let mut regions = Regions {
            all: program.ids().map(outermost).collect(),
            of_blocks: vec![Vec::new(); program.functions.len()],
        };
        program.ids().for_each(|id| regions.collect(&program.functions[id].body, id.index()));
        while regions.follow_calls(graph) {}
        for id in program.functions.len()..regions.all.len() {
            let local_parent = regions.all[id].local_parent.expect("only a function's own has none");
            let parents = regions.executing(local_parent);
            parents.iter().chain([&local_parent]).for_each(|&parent| _ = regions.all[parent].children.insert(id));
            regions.all[id].parents = parents;
        }
        for site in graph.sites.iter().filter(|site| site.callee.is_none()) {
            let local = regions.of_blocks[site.caller.index()][site.block];
            regions.executing(local).into_iter().chain([local]).for_each(|id| regions.all[id].evaluates = true);
        }
        regions
    }

    fn collect(&mut self, blocks: &[Block], within: usize) {
        let function = self.all[within].function;
        for block in blocks {
            self.of_blocks[function.index()].push(within);
            let own = match &block.control {
                Control::Task(task) => Some((Kind::Task, task.name.clone())),
                _ => block.parallel().map(|_| (Kind::Parfor, self.all[function.index()].name.clone())),
            };
            let inner = if own.is_some() { self.all.len() } else { within };
            self.all.extend(own.map(|(kind, name)| Region::new(kind, name, function, block.origin.span, Some(within))));
            block.bodies().for_each(|body| self.collect(body, inner));
        }
    }

    /// Says whether a stand-in has learnt of a new caller.
    fn follow_calls(&mut self, graph: &CallGraph) -> bool {
        let mut changed = false;
        for site in &graph.sites {
            let callers = self.executing(self.of_blocks[site.caller.index()][site.block]);
            let callees = site.callee.map_or(1..self.of_blocks.len(), |callee| callee.index()..callee.index() + 1);
            for callee in &mut self.all[callees] {
                callers.iter().for_each(|&caller| changed |= callee.parents.insert(caller));
            }
        }
        changed
    }

    /// The regions that may themselves be executing the statements of this one.
    pub fn executing(&self, id: usize) -> BTreeSet<usize> {
        if self.all[id].kind == Kind::Caller { self.all[id].parents.clone() } else { [id].into() }
    }

    /// Those, and all that they may be running inside.
    pub fn executing_transitively(&self, id: usize) -> BTreeSet<usize> {
        let mut found = self.executing(id);
        let mut unvisited = Vec::from_iter(found.iter().copied());
        while let Some(next) = unvisited.pop() {
            unvisited.extend(self.all[next].parents.iter().filter(|&&parent| found.insert(parent)));
        }
        found
    }
}
