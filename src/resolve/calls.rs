//! Calls: of functions, of primitives, and of the few forms that look like calls but are not.

use super::arguments::Given;
use super::builder::{Builder, Handle};
use crate::data::ScalarType;
use crate::ir::{Block, Control, Node, Op, VarId};
use crate::ops::{self, Info, Primitive};
use crate::syntax::tree::{Call, Expr, ExprKind};
use crate::syntax::{Problem, Span};

impl<'s> Builder<'_, 's> {
    /// A call as a value: its first result.
    pub(super) fn call_value(&mut self, call: &'s Call) -> Result<Handle, Problem> {
        let value = self.call(call)?;
        self.first_result(value, call)
    }

    pub(super) fn first_result(&mut self, value: Handle, call: &Call) -> Result<Handle, Problem> {
        if self.resolver.program.result_count(&self.node(value).op) == 0
            && self.node(value).op.primitive().is_none_or(|primitive| primitive.supported)
        {
            return Err(Problem::error(call.span, format!("`{}` has no result to use", call.name.text)));
        }
        Ok(self.results_of(value, 1, call.span)[0])
    }

    pub(super) fn call(&mut self, call: &'s Call) -> Result<Handle, Problem> {
        let (name, sources) = (call.name.text.as_str(), self.resolver.sources);
        let callee = match (sources.own_function(self.script, name, call.name.span)?, name) {
            (Some(own), _) => own,
            (_, "ifdef") => {
                return Err(Problem::error(call.span, "`ifdef` must be the whole right side of an assignment"));
            }
            (_, "exists") => return self.exists(call),
            (_, "eval" | "evalList") => return self.eval(call),
            (_, "list") if call.arguments.iter().any(|argument| argument.name.is_some()) => {
                return self.named_list(call);
            }
            (_, "ifelse")
                if call.arguments.len() == 3 && call.arguments.iter().all(|argument| argument.name.is_none()) =>
            {
                return Ok(self.choice(call));
            }
            _ if let Some(primitive) = ops::find(name) => {
                return self.call_primitive(primitive, call);
            }
            _ => sources.library_function(self.script, name, call.name.span)?,
        };
        let given = self.given(call);
        let starts_with_a_scalar = given.first().is_some_and(|first| self.info(first.value).is_scalar());
        let callee =
            if starts_with_a_scalar && callee.tree().name.text != name { callee.for_a_scalar() } else { callee };
        self.call_function(callee, given, call.span, false)
    }

    fn call_primitive(&mut self, primitive: &'static Primitive, call: &'s Call) -> Result<Handle, Problem> {
        let given = self.given(call);
        self.check_call(primitive, &given, call);
        let inputs = self.bind_primitive(primitive, given, call)?;
        Ok(self.add(Op::Primitive(primitive), &inputs, call.span))
    }

    pub(super) fn given(&mut self, call: &'s Call) -> Vec<Given<'s>> {
        let mut given = Vec::with_capacity(call.arguments.len());
        for argument in &call.arguments {
            given.push(Given {
                name: argument.name.as_ref(),
                value: self.argument(&argument.value),
                span: argument.value.span,
            });
        }
        given
    }

    pub(super) fn argument(&mut self, expr: &'s Expr) -> Handle {
        let ExprKind::List(items) = &expr.kind else { return self.value(expr) };
        let items: Vec<Handle> = items.iter().map(|item| self.value(item)).collect();
        self.primitive("list", &items, expr.span)
    }

    fn exists(&mut self, call: &Call) -> Result<Handle, Problem> {
        let [ExprKind::Variable(name) | ExprKind::Text(name)] =
            call.arguments.iter().map(|argument| &argument.value.kind).collect::<Vec<_>>()[..]
        else {
            return Err(Problem::error(call.span, "`exists` takes one variable, or its name in quotes"));
        };
        let variable = self.variable(name);
        Ok(if self.held(variable).is_some() {
            self.literal(true, call.span)
        } else {
            self.add(Op::IsSet(variable), &[], call.span)
        })
    }

    fn eval(&mut self, call: &'s Call) -> Result<Handle, Problem> {
        if call.arguments.is_empty() {
            return Err(Problem::error(call.span, format!("`{}` needs the name of a function", call.name.text)));
        }
        let inputs: Vec<Handle> = self.given(call).iter().map(|given| given.value).collect();
        Ok(self.add(Op::Eval { as_list: call.name.text == "evalList" }, &inputs, call.span))
    }

    fn named_list(&mut self, call: &'s Call) -> Result<Handle, Problem> {
        let mut pairs = Vec::new();
        for given in self.given(call) {
            let name = given.name.ok_or_else(|| {
                Problem::error(given.span, "this item needs a name, since others in the list have one")
            })?;
            pairs.extend([self.literal(name.text.as_str(), name.span), given.value]);
        }
        Ok(self.primitive("namedList", &pairs, call.span))
    }

    /// `ifelse`. Under a scalar test it is a branch, since only the chosen arm may be evaluated.
    fn choice(&mut self, call: &'s Call) -> Handle {
        let ([test, then, otherwise], span) = ([0, 1, 2].map(|at| &call.arguments[at].value), call.span);
        let test = self.value(test);
        if !self.info(test).is_scalar() || [then, otherwise].into_iter().all(is_trivial) {
            let operands = [test, self.value(then), self.value(otherwise)];
            return self.primitive("ifelse", &operands, span);
        }
        self.close_block();
        let mut arms = [then, otherwise].map(|arm| {
            let (blocks, (variable, info)) = self.nested(|builder| {
                let (value, variable) = (builder.value(arm), builder.temporary());
                builder.cover(arm.span);
                builder.write(variable, value);
                (variable, builder.info(value).without_sizes())
            });
            Arm { blocks, variable, info }
        });
        if arms[0].info.kind() != arms[1].info.kind() {
            // A scalar arm is filled to the size of the matrix arm, so both are needed.
            arms.iter_mut().for_each(|arm| self.sequence.blocks.append(&mut arm.blocks));
            let operands = [test, self.read(arms[0].variable, span), self.read(arms[1].variable, span)];
            return self.primitive("ifelse", &operands, span);
        }
        let (result, doubles) = (arms[0].variable, arms.iter().any(|arm| arm.info == Info::DOUBLE));
        arms.iter_mut().for_each(|arm| arm.redirect(result, doubles, span));
        self.kinds.insert(result, arms[0].info.meet(&arms[1].info));
        let (header, [then, otherwise]) = (self.take_header(&[test]), arms.map(|arm| arm.blocks));
        self.push_control(span, header, Control::If { then, otherwise });
        self.read(result, span)
    }
}

fn is_trivial(arm: &Expr) -> bool {
    !matches!(
        arm.kind,
        ExprKind::Index(..) | ExprKind::Call(_) | ExprKind::Negate(_) | ExprKind::Not(_) | ExprKind::Chain(..)
    )
}

/// Blocks whose last one writes the arm's value to `variable`.
struct Arm {
    blocks: Vec<Block>,
    variable: VarId,
    info: Info,
}

impl Arm {
    /// Writes to `result` instead. Beside a double, an integer becomes one too.
    fn redirect(&mut self, result: VarId, beside_double: bool, span: Span) {
        let dag = &mut self.blocks.last_mut().expect("the arm wrote its value").dag;
        let (_, mut value) = dag.writes.pop().expect("and wrote it last");
        if beside_double && self.info.scalar_type() == Some(ScalarType::Integer) {
            self.info = Info::DOUBLE;
            let origin = crate::ir::Origin { span, ..dag.nodes[value].origin.clone() };
            value = dag.push(Node {
                op: Op::Primitive(ops::get("as.double")),
                inputs: [value].into_iter().collect(),
                origin,
                info: Info::DOUBLE,
            });
        }
        dag.writes.push((result, value));
    }
}
