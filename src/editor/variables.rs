//! Where variables are set, and what is known of them there.

use crate::diagnostic::Place;
use crate::ir::{Op, Program};
use crate::ops::Info;
use crate::resolve::{Script, Sources};
use crate::syntax::Span;
use crate::syntax::tree::{FunctionBody, Name, Statement, StatementKind};
use rustc_hash::FxHashMap;
use serde::Serialize;

#[derive(Debug, Serialize)]
pub struct Assignment {
    pub name: String,
    pub place: Place,
    /// `100 x 3`, `double`... or empty.
    pub shape: String,
    /// The first and last line of the function that it is in. `None` in the main program.
    pub scope: Option<[u32; 2]>,
}

/// By the span of an expression or a parameter.
pub type Known = FxHashMap<Span, Info>;

pub fn known_values<'a>(program: &'a Program, sources: &Sources<'_>) -> impl Iterator<Item = (Span, Info)> + use<'a> {
    let own: Vec<_> = program.functions.iter().filter(|function| !sources.in_library(function.span)).collect();
    own.into_iter().flat_map(|function| {
        let nodes = function
            .nodes()
            .filter(|node| !matches!(node.op, Op::Result(_) | Op::Absent) && node.origin.caller.is_none());
        nodes
            .map(|node| (node.origin.span, node.info.clone()))
            .chain(function.parameters.iter().map(|port| (port.span, port.info.clone())))
    })
}

pub fn assignments(script: &Script, known: &Known, sources: &Sources<'_>) -> Vec<Assignment> {
    let mut walk = Walk { known, sources, scope: None, found: Vec::new() };
    walk.statements(&script.tree.statements);
    for function in &script.tree.functions {
        let FunctionBody::Statements(body) = &function.body else { continue };
        let whole =
            Place::new(body.last().map_or(function.name.span, |last| function.name.span.to(last.span)), sources);
        walk.scope = Some([whole.line, whole.end_line]);
        function
            .parameters
            .iter()
            .for_each(|parameter| walk.add(&parameter.name, known.get(&parameter.name.span).cloned()));
        walk.statements(body);
    }
    crate::sorting::sort_by(&mut walk.found, |a, b| a.place.cmp(&b.place));
    walk.found
}

struct Walk<'a> {
    known: &'a Known,
    sources: &'a Sources<'a>,
    scope: Option<[u32; 2]>,
    found: Vec<Assignment>,
}

impl Walk<'_> {
    fn add(&mut self, name: &Name, info: Option<Info>) {
        let shape =
            info.filter(|info| *info != Info::Any).map_or(String::new(), |info| info.without_value().to_string());
        self.found.push(Assignment {
            name: name.text.clone(),
            place: Place::new(name.span, self.sources),
            shape,
            scope: self.scope,
        });
    }

    fn statements(&mut self, statements: &[Statement]) {
        for statement in statements {
            match &statement.kind {
                StatementKind::Assign(target, value) if target.index.is_none() => {
                    let info = self.known.get(&value.span).map(|info| info.result_or_itself(0));
                    self.add(&target.name, info);
                }
                StatementKind::Call(targets, call) => {
                    for (position, target) in targets.iter().enumerate().filter(|(_, target)| target.index.is_none()) {
                        let info = self.known.get(&call.span).map(|info| info.result_or_itself(position));
                        self.add(&target.name, info);
                    }
                }
                StatementKind::Assign(..) | StatementKind::Accumulate(..) => {}
                StatementKind::If { arms, otherwise } => {
                    for arm in arms {
                        self.statements(&arm.body);
                    }
                    self.statements(otherwise);
                }
                StatementKind::While { body, .. } | StatementKind::Task { body, .. } => self.statements(body),
                StatementKind::For(header) => {
                    self.add(&header.variable, None);
                    self.statements(&header.body);
                }
            }
        }
    }
}
