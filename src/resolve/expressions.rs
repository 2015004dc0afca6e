//! Expressions, apart from calls.

use super::builder::{Builder, Handle};
use crate::data::did_you_mean;
use crate::ops::Info;
use crate::syntax::tree::{Expr, ExprKind, Index, StatementKind, Subscript};
use crate::syntax::{Problem, Span};

pub fn constant_named(name: &str) -> Option<f64> {
    match name {
        "pi" => Some(std::f64::consts::PI),
        "Inf" => Some(f64::INFINITY),
        "NaN" => Some(f64::NAN),
        _ => None,
    }
}

impl<'s> Builder<'_, 's> {
    /// An expression that is neither an argument nor assigned, and so may not be a `[a, b]` list.
    pub(super) fn value(&mut self, expr: &'s Expr) -> Handle {
        let span = expr.span;
        match &expr.kind {
            ExprKind::Boolean(value) => self.literal(*value, span),
            ExprKind::Integer(value) => self.literal(*value, span),
            ExprKind::Double(value) => self.literal(*value, span),
            ExprKind::Text(value) => self.literal(value.as_str(), span),
            ExprKind::Variable(name) => self.named_value(name, span),
            ExprKind::ScriptArgument(name) => match self.resolver.bindings.arguments.get(name) {
                Some(value) => self.literal(value.clone(), span),
                None => {
                    let problem = Problem::error(span, format!("the script argument `${name}` was not given"));
                    self.failed(problem.hint(format!("pass it, or give it a default with `x = ifdef(${name}, ...)`")))
                }
            },
            ExprKind::Index(name, index) => {
                let whole = self.named_value(&name.text, name.span);
                let [row, last_row, column, last_column] = self.bounds(index, span);
                self.primitive("index", &[whole, row, last_row, column, last_column], span)
            }
            ExprKind::Call(call) => self.call_value(call).unwrap_or_else(|problem| self.failed(problem)),
            ExprKind::List(_) => self.failed(
                Problem::error(span, "`[a, b]` can only be an argument, or be assigned")
                    .hint("make a matrix with `matrix(\"1 2\", rows, cols)`, or use `list(a, b)`"),
            ),
            ExprKind::Negate(operand) => self.unary("negate", operand, span),
            ExprKind::Not(operand) => self.unary("!", operand, span),
            ExprKind::Chain(first, links) => {
                let mut value = self.value(first);
                for link in links {
                    let operands = [value, self.value(&link.operand)];
                    value = self.binary(&link.operator, operands, link.span);
                }
                value
            }
        }
    }

    fn binary(&mut self, operator: &str, operands: [Handle; 2], span: Span) -> Handle {
        self.check_operands(operator, operands, span);
        let result = self.primitive(operator, &operands, span);
        // In SystemDS, arithmetic on a frame's cell gives a double even where the cell is an integer.
        let widens =
            *self.info(result) == Info::Scalar(None) && operands.iter().any(|&operand| self.is_frame_cell(operand));
        if widens { self.primitive("widen", &[result], span) } else { result }
    }

    fn unary(&mut self, name: &str, operand: &'s Expr, span: Span) -> Handle {
        let operand = self.value(operand);
        self.primitive(name, &[operand], span)
    }

    pub(super) fn bounds(&mut self, index: &'s Index, span: Span) -> [Handle; 4] {
        let mut axis = |subscript: &'s Subscript| {
            let mut bounds = subscript.bounds();
            [(); 2].map(|()| bounds.next().map(|bound| self.value(bound)))
        };
        let ([row, last_row], [column, last_column]) = (axis(&index.rows), axis(&index.columns));
        let absent = self.absent(span);
        [row, last_row, column, last_column].map(|bound| bound.unwrap_or(absent))
    }

    pub(super) fn named_value(&mut self, name: &str, span: Span) -> Handle {
        if let Some(constant) = constant_named(name) {
            return self.literal(constant, span);
        }
        if let Some(&argument) = self.default_of.as_ref().and_then(|(_, arguments)| arguments.get(name)) {
            return argument;
        }
        match self.scope.get(name).filter(|variable| self.kinds.contains_key(variable)) {
            Some(&variable) => self.read(variable, span),
            None => {
                let problem =
                    Problem::error(span, format!("`{name}` is not defined")).maybe_hint(self.undefined_hint(name));
                self.failed(problem)
            }
        }
    }

    fn undefined_hint(&self, name: &str) -> Option<String> {
        let mut top_level = self.script.tree.statements.iter();
        let is_global = top_level
            .any(|statement| matches!(&statement.kind, StatementKind::Assign(target, _) if target.name.text == name));
        let hint = match name {
            _ if is_global && !self.in_main() => "a function sees only its own variables: pass it as an argument",
            _ if self.script.function(name).is_some() => {
                "this is a function: call it, or pass its name to `eval` as a string"
            }
            "true" | "True" | "T" | "false" | "False" | "F" => "the booleans are `TRUE` and `FALSE`",
            "NA" | "NULL" | "nan" | "null" => "a missing value is `NaN`",
            "INF" | "inf" | "Infinity" => "infinity is `Inf`",
            _ => {
                return did_you_mean(
                    name,
                    self.scope
                        .iter()
                        .filter(|(_, variable)| self.kinds.contains_key(variable))
                        .map(|(name, _)| &**name),
                );
            }
        };
        Some(hint.to_string())
    }
}
