//! Where variables are set, and what is known of them there.

use crate::diagnostic::Place;
use crate::ops::Info;
use crate::optimize::KnownValues;
use crate::resolve::{Script, Sources};
use crate::syntax::tree::{FunctionBody, Name, Statement, StatementKind};
use serde::Serialize;

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Assignment {
    pub name: String,
    pub place: Place,
    /// `100 x 3`, `double`... or empty.
    pub shape: String,
    /// The first and last line of the function that it is in. `None` in the main program.
    pub scope: Option<[u32; 2]>,
}

pub fn assignments(script: &Script, known: &KnownValues, sources: &Sources<'_>) -> Vec<Assignment> {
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
            .for_each(|parameter| walk.add(&parameter.name, known.get(parameter.name.span).cloned()));
        walk.statements(body);
    }
    crate::sorting::sort_by(&mut walk.found, |a, b| a.place.cmp(&b.place));
    walk.found
}

struct Walk<'a> {
    known: &'a KnownValues,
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
                    let info = self.known.get(value.span).map(|info| info.result_or_itself(0));
                    self.add(&target.name, info);
                }
                StatementKind::Call(targets, call) => {
                    for (position, target) in targets.iter().enumerate().filter(|(_, target)| target.index.is_none()) {
                        let info = self.known.get(call.span).map(|info| info.result_or_itself(position));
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
