//! Rules that replace operators by cheaper ones. To add one, write it beside its kin and list it in that file's `RULES`.
//!
//! A rule must keep the answer for NaN, for empty matrices and under broadcasting, and must not hide
//! a shape error: most therefore ask for known sizes, which recompilation can supply.
//! It must not move a factor past a sum, which could then overflow, nor regroup a sum for a small gain.

mod aggregates;
mod chains;
mod formulas;
mod fusion;
mod identities;
mod products;
mod rewriter;
mod sampling;

pub use rewriter::run;

use crate::ir::NodeId;
use rewriter::Rewriter;

/// A regrouped sum rounds differently, and loses everything where large terms cancel. So it must divide the
/// multiplications by at least this much, which only a saving that grows with a dimension does.
const LEAST_SAVING_TO_REGROUP: f64 = 8.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Phase {
    /// Repeated with the other passes.
    Simplify,
    /// Once, at the end: these make special operators, which the other rules do not know.
    Fuse,
}

pub struct Rule {
    pub name: &'static str,
    /// Also the reason in its decisions.
    pub doc: &'static str,
    /// The primitives at which it is tried. With none, it is tried at all of them.
    roots: &'static [&'static str],
    /// Gives the node that stands for the root. It adds no node unless it succeeds.
    apply: fn(&mut Rewriter<'_, '_>, NodeId) -> Option<NodeId>,
}

/// In the order in which they are tried.
pub fn rules(phase: Phase) -> impl Iterator<Item = &'static Rule> {
    let groups: &[&[Rule]] = match phase {
        Phase::Simplify => &[identities::RULES, sampling::RULES, products::RULES, aggregates::RULES, chains::RULES],
        Phase::Fuse => &[fusion::CHAINS, formulas::RULES, fusion::RULES],
    };
    groups.iter().copied().flatten()
}
