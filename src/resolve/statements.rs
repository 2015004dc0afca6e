//! Assignments, calls and branches.

use super::builder::{Builder, Handle};
use super::expressions::constant_named;
use crate::data::text::counted;
use crate::ir::{Control, Task};
use crate::syntax::tree::{Call, Expr, ExprKind, Statement, StatementKind, Target};
use crate::syntax::{Problem, Span};

impl<'s> Builder<'_, 's> {
    pub(super) fn statements(&mut self, statements: &'s [Statement]) {
        statements.iter().for_each(|statement| self.statement(statement));
    }

    fn statement(&mut self, statement: &'s Statement) {
        let span = statement.span;
        match &statement.kind {
            StatementKind::Assign(target, value) => {
                self.cover(span);
                let value = match &value.kind {
                    ExprKind::Call(call) if call.name.text == "ifdef" => {
                        self.if_defined(call).unwrap_or_else(|problem| self.failed(problem))
                    }
                    _ => self.value(value),
                };
                self.assign(target, value, span);
            }
            StatementKind::Accumulate(target, term) => {
                self.cover(span);
                if target.index.is_some() {
                    self.report(
                        Problem::error(target.span, "`+=` needs a whole variable")
                            .hint("write `X[i, j] = X[i, j] + ...`"),
                    );
                }
                // The term first: it may end the block, and a parfor must see the total read and written in one.
                let term = self.value(term);
                let operands = [self.named_value(&target.name.text, target.name.span), term];
                let total = self.primitive("+=", &operands, span);
                self.assign(target, total, span);
            }
            StatementKind::Call(targets, call) => {
                self.cover(span);
                self.call_statement(targets, call, span);
            }
            StatementKind::If { condition, then, otherwise } => {
                self.close_block();
                let test = self.value(condition);
                let header = self.take_header(&[test]);
                let [then, otherwise] = [then, otherwise].map(|body| self.nested(|builder| builder.statements(body)).0);
                self.push_control(span.to(condition.span), header, Control::If { then, otherwise });
            }
            StatementKind::While { condition, body } => self.while_loop(condition, body, span.to(condition.span)),
            StatementKind::For(header) => self.for_loop(header),
            StatementKind::Task { name, body } => {
                self.close_block();
                let task = Task {
                    name: name.text.as_str().into(),
                    body: self.body(|builder| builder.statements(body)).0,
                    is_leaf: false,
                    writes_files: true,
                };
                self.push_control(span.start_only().to(name.span), Default::default(), Control::Task(Box::new(task)));
            }
        }
    }

    fn call_statement(&mut self, targets: &'s [Target], call: &'s Call, span: Span) {
        let value = self.call(call).and_then(|value| match self.resolver.program.result_count(&self.node(value).op) {
            count if count >= targets.len() => Ok(value),
            count => Err(Problem::error(
                call.name.span,
                format!("`{}` has {}, but {} are asked for", call.name.text, counted(count, "result"), targets.len()),
            )),
        });
        let value = value.unwrap_or_else(|problem| self.failed(problem));
        for (target, result) in targets.iter().zip(self.results_of(value, targets.len(), call.span)) {
            self.assign(target, result, span);
        }
    }

    fn assign(&mut self, target: &'s Target, mut value: Handle, statement: Span) {
        let name = &target.name;
        if constant_named(&name.text).is_some() || name.text.contains("::") {
            return self.report(Problem::error(name.span, format!("`{}` cannot be assigned to", name.text)));
        }
        if let Some(index) = &target.index {
            let [row, last_row, column, last_column] = self.bounds(index, target.span);
            let whole = self.named_value(&name.text, name.span);
            value = self.primitive("assign", &[whole, value, row, last_row, column, last_column], target.span);
        }
        self.cover(statement);
        let variable = self.variable(&name.text);
        self.write(variable, value);
    }

    fn if_defined(&mut self, call: &'s Call) -> Result<Handle, Problem> {
        let values: Vec<&Expr> = call.arguments.iter().map(|argument| &argument.value).collect();
        let [argument @ Expr { kind: ExprKind::ScriptArgument(name), .. }, default] = values[..] else {
            return Err(Problem::error(call.span, "`ifdef` takes a script argument and a default")
                .hint("as in `n = ifdef($n, 10)`"));
        };
        Ok(self.value(if self.resolver.bindings.arguments.contains_key(name) { argument } else { default }))
    }
}
