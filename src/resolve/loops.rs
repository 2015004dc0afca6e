//! `while`, `for` and `parfor`.

use super::builder::{Builder, Handle};
use crate::data::did_you_mean;
use crate::ir::{Control, Loop, Parallel, Partitioner};
use crate::ops::{self, Info};
use crate::syntax::tree::{Argument, Expr, ExprKind, For, Sequence, Statement};
use crate::syntax::{Problem, Span};

const CLUSTER_OPTIONS: [&str; 6] = ["mode", "datapartitioner", "resultmerge", "opt", "log", "profile"];
const PARTITIONERS: [(&str, Partitioner); 6] = [
    ("NAIVE", Partitioner::Naive),
    ("FIXED", Partitioner::Fixed),
    ("STATIC", Partitioner::Static),
    ("FACTORING", Partitioner::Factoring),
    ("FACTORING_CMIN", Partitioner::FactoringFloor),
    ("FACTORING_CMAX", Partitioner::FactoringCeiling),
];

impl<'s> Builder<'_, 's> {
    pub(super) fn while_loop(&mut self, condition: &'s Expr, body: &'s [Statement], span: Span) {
        self.close_block();
        // A lazy `ifelse` in the condition needs blocks of its own, which must run before each test.
        let (prelude, header) = self.nested(|builder| {
            let test = builder.value(condition);
            builder.take_header(&[test])
        });
        let (mut body, ()) = self.nested(|builder| builder.statements(body));
        body.extend(prelude.iter().cloned());
        self.sequence.blocks.extend(prelude);
        self.push_control(span, header, Control::While { body });
    }

    pub(super) fn for_loop(&mut self, tree: &'s For) {
        self.close_block();
        let mut outputs =
            self.loop_bounds(&tree.sequence, tree.header).unwrap_or_else(|problem| vec![self.failed(problem); 3]);
        let (mut parallel, mut sizes) = (Parallel { checked: true, ..Parallel::default() }, [None; 2]);
        for option in &tree.options {
            self.loop_option(option, &mut parallel, &mut sizes).unwrap_or_else(|problem| self.report(problem));
        }
        if tree.parallel {
            outputs.extend(sizes.map(|size| size.unwrap_or_else(|| self.absent(tree.header))));
        }
        let header = self.take_header(&outputs);

        let variable = self.variable(&tree.variable.text);
        self.kinds.insert(variable, Info::Scalar(None));
        let (body, ()) = self.nested(|builder| builder.statements(&tree.body));
        let parallel = tree.parallel.then_some(parallel);
        self.push_control(
            tree.header,
            header,
            Control::For(Box::new(Loop { variable, body, parallel, assumed_whole: false, assumed_bounded: None })),
        );
    }

    fn loop_bounds(&mut self, sequence: &'s Sequence, span: Span) -> Result<Vec<Handle>, Problem> {
        match sequence {
            Sequence::Range(first, last) => Ok(vec![self.value(first), self.value(last), self.absent(span)]),
            Sequence::Other(Expr { kind: ExprKind::Call(call), .. }) if call.name.text == "seq" => {
                let given = self.given(call);
                self.bind_primitive(ops::get("seq"), given, call)
            }
            Sequence::Other(other) => {
                Err(Problem::error(other.span, "a loop runs over `first:last` or `seq(first, last, step)`")
                    .hint("to visit rows, use `1:nrow(X)`"))
            }
        }
    }

    fn loop_option(
        &mut self,
        option: &'s Argument,
        parallel: &mut Parallel,
        sizes: &mut [Option<Handle>; 2],
    ) -> Result<(), Problem> {
        let (name, value) = (option.name.as_ref().expect("the grammar requires a name"), &option.value);
        let word = match &value.kind {
            ExprKind::Variable(word) | ExprKind::Text(word) => word.clone(),
            ExprKind::ScriptArgument(name) => {
                self.resolver.bindings.arguments.get(name).map_or(String::new(), ToString::to_string)
            }
            _ => self.script.file.text[value.span.range()].to_string(),
        };
        match name.text.as_str() {
            "par" => sizes[0] = Some(self.value(value)),
            "tasksize" => sizes[1] = Some(self.value(value)),
            "check" if matches!(word.as_str(), "0" | "1" | "FALSE" | "TRUE") => {
                parallel.checked = matches!(word.as_str(), "1" | "TRUE")
            }
            "check" => return Err(Problem::error(value.span, "`check` must be 0 or 1")),
            "taskpartitioner" => {
                let unknown = || {
                    Problem::error(
                        value.span,
                        format!("`taskpartitioner` must be one of {}", PARTITIONERS.map(|entry| entry.0).join(", ")),
                    )
                };
                parallel.partitioner =
                    Some(PARTITIONERS.iter().find(|entry| entry.0.eq_ignore_ascii_case(&word)).ok_or_else(unknown)?.1);
            }
            known if CLUSTER_OPTIONS.contains(&known) => parallel.ignored_options.push(format!("{known}={word}")),
            other => {
                let close = did_you_mean(
                    other,
                    CLUSTER_OPTIONS.into_iter().chain(["par", "tasksize", "check", "taskpartitioner"]),
                );
                return Err(
                    Problem::error(name.span, format!("`{other}` is not an option of a loop")).maybe_hint(close)
                );
            }
        }
        Ok(())
    }
}
