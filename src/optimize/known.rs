//! What is known of each expression in the user's files, before the passes move or remove it. An editor shows that.

use crate::data::Kind;
use crate::ir::{Function, Op, Program};
use crate::ops::Info;
use crate::resolve::Sources;
use crate::syntax::Span;
use rustc_hash::FxHashMap;

/// By the span of an expression or a parameter.
#[derive(Default)]
pub struct KnownValues(FxHashMap<Span, Info>);

fn values_in(function: &Function) -> impl Iterator<Item = (Span, &Info)> {
    let nodes = function.nodes().filter(|node| !matches!(node.op, Op::Result(_) | Op::Absent));
    let written_here = nodes.filter(|node| node.origin.caller.is_none()).map(|node| (node.origin.span, &node.info));
    written_here.chain(function.parameters.iter().map(|port| (port.span, &port.info)))
}

impl KnownValues {
    pub fn get(&self, span: Span) -> Option<&Info> {
        self.0.get(&span)
    }

    /// Call it whenever sizes have been propagated.
    pub(super) fn note(&mut self, program: &Program, sources: &Sources<'_>, round: usize) {
        if round == 1 {
            for function in program.functions.iter().filter(|function| !sources.in_library(function.span)) {
                self.0.extend(values_in(function).map(|(span, info)| (span, info.clone())));
            }
            return;
        }
        // A function may have several versions by now, so only the main program's sizes are completed.
        let main = program.functions.iter().take(1);
        let latest: FxHashMap<Span, &Info> = main.flat_map(values_in).collect();
        for (span, info) in latest {
            let Some(earlier) = self.0.get_mut(&span) else { continue };
            let is_a_table = matches!(earlier.kind(), Some(Kind::Matrix | Kind::Frame));
            let lacks_a_size = is_a_table && (earlier.rows().is_none() || earlier.cols().is_none());
            if lacks_a_size && earlier.kind() == info.kind() {
                *earlier = info.clone();
            }
        }
    }
}
