//! Who calls whom. It is built afresh from the program, so it is never out of date.

use crate::ir::{Block, FunctionId, MAIN, NodeId, Op, Origin, Program};
use fixedbitset::FixedBitSet;

pub struct CallSite {
    pub caller: FunctionId,
    /// `None` for an `eval`, which may reach any function.
    pub callee: Option<FunctionId>,
    /// The block's position in `each_block` of the caller's body.
    pub block: usize,
    pub node: NodeId,
    pub origin: Origin,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Recursion {
    None,
    Direct,
    Mutual,
}

pub struct CallGraph {
    pub sites: Vec<CallSite>,
    callees: Vec<Vec<FunctionId>>,
    recursion: Vec<Recursion>,
    bottom_up: Vec<FunctionId>,
}

impl CallGraph {
    pub fn new(program: &Program) -> CallGraph {
        let (mut sites, mut callees) = (Vec::new(), vec![Vec::new(); program.functions.len()]);
        for caller in program.ids() {
            let found = sites_in(caller, &program.functions[caller].body);
            callees[caller.index()] = distinct(found.iter().filter_map(|site| site.callee));
            sites.extend(found);
        }
        let bottom_up = post_order(&callees, program.ids(), &mut FixedBitSet::with_capacity(callees.len()));
        CallGraph { recursion: recursion(&callees, &bottom_up), sites, callees, bottom_up }
    }

    pub fn callees(&self, function: FunctionId) -> &[FunctionId] {
        &self.callees[function.index()]
    }

    pub fn calls_of(&self, function: FunctionId) -> impl Iterator<Item = &CallSite> {
        self.sites.iter().filter(move |site| site.callee == Some(function))
    }

    pub fn callers(&self, function: FunctionId) -> Vec<FunctionId> {
        distinct(self.calls_of(function).map(|site| site.caller))
    }

    pub fn recursion(&self, function: FunctionId) -> Recursion {
        self.recursion[function.index()]
    }

    /// Every function, each after those it calls, as far as recursion allows.
    pub fn bottom_up(&self) -> &[FunctionId] {
        &self.bottom_up
    }

    /// The roots and all that they call, each after its callees.
    pub fn reachable(&self, roots: impl IntoIterator<Item = FunctionId>) -> Vec<FunctionId> {
        post_order(&self.callees, roots, &mut FixedBitSet::with_capacity(self.callees.len()))
    }

    pub fn reachable_from_blocks(&self, blocks: &[Block]) -> Vec<FunctionId> {
        self.reachable(sites_in(MAIN, blocks).iter().filter_map(|site| site.callee))
    }
}

fn sites_in(caller: FunctionId, blocks: &[Block]) -> Vec<CallSite> {
    let mut sites = Vec::new();
    for (position, block) in crate::ir::each_block(blocks).enumerate() {
        for (node, own) in block.dag.ids().zip(&block.dag.nodes) {
            let callee = match own.op {
                Op::Call(callee) => Some(callee),
                Op::Eval { .. } => None,
                _ => continue,
            };
            sites.push(CallSite { caller, callee, block: position, node, origin: own.origin.clone() });
        }
    }
    sites
}

fn distinct(functions: impl Iterator<Item = FunctionId>) -> Vec<FunctionId> {
    Vec::from_iter(functions.collect::<std::collections::BTreeSet<_>>())
}

/// Depth first, on a stack of its own: a chain of calls may be longer than the host's stack allows.
fn post_order(
    edges: &[Vec<FunctionId>],
    roots: impl IntoIterator<Item = FunctionId>,
    seen: &mut FixedBitSet,
) -> Vec<FunctionId> {
    let mut order = Vec::new();
    for root in roots {
        let mut path = Vec::from_iter((!seen.put(root.index())).then(|| (root, edges[root.index()].iter())));
        while let Some((function, unvisited)) = path.last_mut() {
            match unvisited.find(|next| !seen.put(next.index())) {
                Some(&next) => path.push((next, edges[next.index()].iter())),
                None => {
                    order.push(*function);
                    path.pop();
                }
            }
        }
    }
    order
}

/// Kosaraju's method: against the edges and in reverse post-order, each search finds one cycle of functions.
fn recursion(callees: &[Vec<FunctionId>], bottom_up: &[FunctionId]) -> Vec<Recursion> {
    let mut callers = vec![Vec::new(); callees.len()];
    bottom_up
        .iter()
        .for_each(|&caller| callees[caller.index()].iter().for_each(|callee| callers[callee.index()].push(caller)));
    let (mut kinds, mut seen) = (vec![Recursion::None; callees.len()], FixedBitSet::with_capacity(callees.len()));
    for &function in bottom_up.iter().rev() {
        match post_order(&callers, [function], &mut seen)[..] {
            [only] if callees[only.index()].contains(&only) => kinds[only.index()] = Recursion::Direct,
            [_] => {}
            ref cycle => cycle.iter().for_each(|member| kinds[member.index()] = Recursion::Mutual),
        }
    }
    kinds
}
