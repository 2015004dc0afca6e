//! What could be run, but SystemDS refuses by choice. We refuse it too in users' files, so that a
//! script that works here works on a cluster.

use super::arguments::Given;
use super::builder::{Builder, Handle};
use crate::data::ScalarType;
use crate::data::kernels::arithmetic::BinaryOp;
use crate::ops::{Info, Primitive};
use crate::syntax::tree::{self, Call, ExprKind};
use crate::syntax::{Problem, Span};

impl Builder<'_, '_> {
    fn refuse(&mut self, span: Span, message: impl Into<String>, hint: impl Into<String>) {
        if !self.script.file.in_library {
            self.report(Problem::error(span, message).hint(hint));
        }
    }

    pub(super) fn check_operands(&mut self, operator: &str, operands: [Handle; 2], span: Span) {
        let [a, b] = operands.map(|operand| self.info(operand));
        let is_boolean = |info: &Info| info.scalar_type() == Some(ScalarType::Boolean);
        let is_number = |info: &Info| {
            info.is_matrix() || matches!(info.scalar_type(), Some(ScalarType::Integer | ScalarType::Double))
        };
        let is_arithmetic = BinaryOp::from_symbol(operator).is_some_and(|op| !op.gives_boolean());
        let is_outer = a.is_matrix()
            && b.is_matrix()
            && a.cols() == Some(1)
            && b.rows() == Some(1)
            && a.rows().min(b.cols()) > Some(1);
        if is_outer && operator != "%*%" {
            let message = format!("`{operator}` does not take a column and a row");
            self.refuse(span, message, format!("for every pair of their cells, use `outer(a, b, \"{operator}\")`"));
        } else if is_arithmetic && (is_boolean(a) && is_number(b) || is_number(a) && is_boolean(b)) {
            self.refuse(
                span,
                format!("`{operator}` does not take a boolean and a number"),
                "convert the boolean with `as.integer(...)`",
            );
        }
    }

    pub(super) fn check_call(&mut self, primitive: &Primitive, given: &[Given<'_>], call: &Call) {
        let named = given.iter().filter(|given| given.name.is_some()).count();
        match (primitive.name, call.arguments.first()) {
            ("write", Some(first))
                if !matches!(first.value.kind, ExprKind::Variable(_)) && self.info(given[0].value).is_scalar() =>
            {
                self.refuse(
                    first.value.span,
                    "`write` takes a scalar only from a variable",
                    "assign the value to one first",
                );
            }
            ("matrix", _) if named > 0 && given[1..].iter().any(|given| given.name.is_none()) => {
                self.refuse(
                    call.span,
                    "`matrix` does not mix named and unnamed arguments after the first",
                    "name both `rows=` and `cols=`, or neither",
                );
            }
            _ => {}
        }
    }

    pub(super) fn check_results(&mut self, tree: &tree::Function, body_is_empty: bool) {
        if body_is_empty {
            self.refuse(tree.name.span, format!("the body of `{}` is empty", tree.name.text), "give it a statement");
        }
        for port in self.function().results.clone() {
            let name = self.function().variables[port.variable].name.clone();
            if port.declared.scalar_type == Some(ScalarType::Integer)
                && self.kinds.get(&port.variable) == Some(&Info::DOUBLE)
            {
                self.refuse(
                    port.span,
                    format!("the result `{name}` is declared an integer, but is given a double"),
                    "convert it with `as.integer(...)`",
                );
            }
        }
    }
}
