//! Assignments, calls and branches.

use super::builder::{Builder, Handle};
use super::expressions::constant_named;
use crate::data::text::counted;
use crate::ir::{Control, Op, Task};
use crate::syntax::tree::{Arm, Call, Expr, ExprKind, MAX_NESTED_ARMS, Name, Statement, StatementKind, Target};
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
                if let Some(value) = self.assigned_value(target, value) {
                    self.assign(target, value, span);
                }
            }
            StatementKind::Accumulate(target, term) => {
                self.cover(span);
                self.accumulate(target, term, span);
            }
            StatementKind::Call(targets, call) => {
                self.cover(span);
                self.call_statement(targets, call, span);
            }
            StatementKind::If { arms, otherwise } => self.branches(&Vec::from_iter(arms), otherwise),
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

    /// `None` for the call of a function that has no result. It is made, and the variable is left alone.
    fn assigned_value(&mut self, target: &Target, value: &'s Expr) -> Option<Handle> {
        let ExprKind::Call(call) = &value.kind else { return Some(self.argument(value)) };
        let value = match call.name.text.as_str() {
            "ifdef" => self.if_defined(call),
            _ => match self.call(call) {
                Ok(made) if target.index.is_none() && self.is_call_without_result(made) => return None,
                made => made.and_then(|made| self.first_result(made, call)),
            },
        };
        Some(value.unwrap_or_else(|problem| self.failed(problem)))
    }

    fn is_call_without_result(&self, call: Handle) -> bool {
        let op = &self.node(call).op;
        matches!(op, Op::Call(_)) && self.resolver.program.result_count(op) == 0
    }

    fn accumulate(&mut self, target: &'s Target, term: &'s Expr, span: Span) {
        // The term first: it may end the block, and a parfor must see the total read and written in one.
        let term = self.value(term);
        let bounds = target.index.as_ref().map(|index| self.bounds(index, target.span));
        let whole = self.named_value(&target.name.text, target.name.span);
        let total = match bounds {
            None => self.primitive("+=", &[whole, term], span),
            Some([row, last_row, column, last_column]) => {
                let mut part = self.primitive("index", &[whole, row, last_row, column, last_column], target.span);
                let is_one_cell = self.info(part).is_matrix() && self.info(part).shape().cells() == Some(1);
                if is_one_cell && self.info(term).is_scalar() {
                    part = self.primitive("as.scalar", &[part], target.span);
                }
                let sum = self.primitive("+", &[part, term], span);
                self.primitive("assign", &[whole, sum, row, last_row, column, last_column], target.span)
            }
        };
        self.set_variable(&target.name, total, span);
    }

    /// Later stages recurse over nested blocks. So a long chain is built in pieces, and a variable says whether
    /// the pieces so far have all declined.
    fn branches(&mut self, arms: &[&'s Arm], otherwise: &'s [Statement]) {
        if arms.len() <= MAX_NESTED_ARMS {
            return self.nested_arms(arms, &|builder| builder.statements(otherwise));
        }
        let span = arms[0].header;
        let is_undecided = self.temporary();
        let set_undecided = |builder: &mut Self, value: bool| {
            let value = builder.literal(value, span);
            builder.write(is_undecided, value);
        };
        let while_undecided = |builder: &mut Self, build: &dyn Fn(&mut Self)| {
            builder.branch(span, &|builder| builder.read(is_undecided, span), build, &|_| {});
        };

        set_undecided(self, true);
        for piece in arms.chunks(MAX_NESTED_ARMS) {
            while_undecided(self, &|builder| {
                set_undecided(builder, false);
                builder.nested_arms(piece, &|builder| set_undecided(builder, true));
            });
        }
        while_undecided(self, &|builder| builder.statements(otherwise));
    }

    fn nested_arms(&mut self, arms: &[&'s Arm], otherwise: &dyn Fn(&mut Self)) {
        let Some((&arm, later)) = arms.split_first() else { return otherwise(self) };
        self.branch(
            arm.header,
            &|builder| builder.value(&arm.condition),
            &|builder| builder.statements(&arm.body),
            &|builder| builder.nested_arms(later, otherwise),
        );
    }

    fn branch(
        &mut self,
        span: Span,
        condition: &dyn Fn(&mut Self) -> Handle,
        then: &dyn Fn(&mut Self),
        otherwise: &dyn Fn(&mut Self),
    ) {
        self.close_block();
        let test = condition(self);
        let header = self.take_header(&[test]);
        let [then, otherwise] = [then, otherwise].map(|body| self.nested(body).0);
        self.push_control(span, header, Control::If { then, otherwise });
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
        if let Some(index) = &target.index {
            let [row, last_row, column, last_column] = self.bounds(index, target.span);
            let whole = self.named_value(&target.name.text, target.name.span);
            value = self.primitive("assign", &[whole, value, row, last_row, column, last_column], target.span);
        }
        self.set_variable(&target.name, value, statement);
    }

    fn set_variable(&mut self, name: &Name, value: Handle, statement: Span) {
        if constant_named(&name.text).is_some() || name.text.contains("::") {
            return self.report(Problem::error(name.span, format!("`{}` cannot be assigned to", name.text)));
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
