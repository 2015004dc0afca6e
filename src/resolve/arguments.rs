//! Matches a call's arguments to the parameters, by position and by name, and fills in defaults.

use super::Callee;
use super::builder::{Builder, Handle};
use crate::data::did_you_mean;
use crate::data::text::counted;
use crate::ir::Op;
use crate::ops::{Presence, Primitive};
use crate::syntax::tree::{Call, Name};
use crate::syntax::{Problem, Span};
use std::sync::Arc;

/// A default may call a function that has defaults of its own.
const MAX_DEFAULT_DEPTH: usize = 8;

pub struct Given<'a> {
    pub name: Option<&'a Name>,
    pub value: Handle,
    pub span: Span,
}

/// Named arguments go to their parameters, and the others to the free ones in `order`.
fn place(function: &str, names: &[&str], order: &[usize], given: &[Given<'_>]) -> Result<Vec<Option<Handle>>, Problem> {
    let mut slots = vec![None; names.len()];
    for (name, value) in given.iter().filter_map(|given| Some((given.name?, given.value))) {
        let position = names.iter().position(|known| *known == name.text).ok_or_else(|| {
            let hint = did_you_mean(&name.text, names.iter().copied())
                .unwrap_or_else(|| format!("its arguments are {}", names.join(", ")));
            Problem::error(name.span, format!("`{function}` has no argument `{}`", name.text))
                .maybe_hint((!names.is_empty()).then_some(hint))
        })?;
        if slots[position].replace(value).is_some() {
            return Err(Problem::error(name.span, format!("`{}` is given twice", name.text)));
        }
    }
    let mut order = order.iter();
    for positional in given.iter().filter(|given| given.name.is_none()) {
        let too_many = || {
            Problem::error(
                positional.span,
                format!("`{function}` takes {}, but is given {}", counted(names.len(), "argument"), given.len()),
            )
        };
        let free = *order.find(|&&position| slots[position].is_none()).ok_or_else(too_many)?;
        slots[free] = Some(positional.value);
    }
    Ok(slots)
}

fn missing(function: &str, parameter: &str, span: Span) -> Problem {
    Problem::error(span, format!("`{function}` needs the argument `{parameter}`"))
}

impl<'s> Builder<'_, 's> {
    pub(super) fn bind_primitive(
        &mut self,
        primitive: &Primitive,
        mut given: Vec<Given<'_>>,
        call: &Call,
    ) -> Result<Vec<Handle>, Problem> {
        let parameters = &primitive.parameters[..primitive.parameters.len() - usize::from(primitive.is_variadic())];
        let names: Vec<&str> = parameters.iter().map(|parameter| parameter.name).collect();
        // SystemDS ignores the names given to all but a few built-in functions, so scripts use any.
        let stray = given.iter().filter_map(|given| given.name).find(|name| !names.contains(&name.text.as_str()));
        if let Some(stray) = stray.filter(|_| !primitive.by_name) {
            if primitive.supported && !self.script.file.in_library {
                let message = format!(
                    "`{}` has no argument `{}`, so its arguments are taken in order",
                    call.name.text, stray.text
                );
                self.report(
                    Problem::error(stray.span, message).hint(format!("it is `{}`", primitive.signature)).into_warning(),
                );
            }
            given.iter_mut().for_each(|given| given.name = None);
        }
        let rest = if primitive.is_variadic() { given.split_off(names.len().min(given.len())) } else { Vec::new() };
        let fits = |order: &&Vec<usize>| {
            order.len() == given.len()
                && given
                    .iter()
                    .filter_map(|given| given.name)
                    .all(|name| order.iter().any(|&at| names[at] == name.text))
        };
        let order = primitive.other_orders.iter().find(fits).cloned().unwrap_or_else(|| (0..names.len()).collect());
        let mut inputs = Vec::with_capacity(names.len() + rest.len());
        for (parameter, slot) in parameters.iter().zip(place(&call.name.text, &names, &order, &given)?) {
            inputs.push(match (slot, &parameter.presence) {
                (Some(value), _) => value,
                (None, Presence::Default(default)) => self.literal(default.clone(), call.span),
                (None, Presence::Optional) => self.absent(call.span),
                (None, _) => {
                    return Err(missing(&call.name.text, parameter.name, call.span)
                        .hint(format!("it is `{}`", primitive.signature)));
                }
            });
        }
        Ok(inputs.into_iter().chain(rest.iter().map(|given| given.value)).collect())
    }

    /// Outside `eval`, defaults apply only to a call that names some argument.
    pub(super) fn call_function(
        &mut self,
        callee: Callee<'s>,
        given: Vec<Given<'_>>,
        span: Span,
        in_eval: bool,
    ) -> Result<Handle, Problem> {
        let (id, parameters) = (self.resolver.declare(callee), &callee.tree().parameters);
        let (function, names) = (
            self.resolver.program.functions[id].name.clone(),
            parameters.iter().map(|parameter| parameter.name.text.as_str()).collect::<Vec<_>>(),
        );
        let mut slots = place(&function, &names, &(0..names.len()).collect::<Vec<_>>(), &given)?;
        let takes_defaults = in_eval || given.is_empty() || given.iter().any(|given| given.name.is_some());
        for (at, parameter) in parameters.iter().enumerate() {
            let default = match &parameter.default {
                _ if slots[at].is_some() => continue,
                None => return Err(missing(&function, names[at], span)),
                Some(_) if !takes_defaults => {
                    return Err(missing(&function, names[at], span)
                        .hint(format!("defaults apply only when arguments are named, as in `{}=...`", names[0])));
                }
                Some(default) => default,
            };
            let call = Arc::new(self.origin(span));
            if call.chain().count() > MAX_DEFAULT_DEPTH || call.chain().skip(1).any(|outer| outer == span) {
                return Err(Problem::error(span, format!("the default of `{}` needs defaults without end", names[at])));
            }
            let known = names.iter().zip(&slots).filter_map(|(name, slot)| Some((*name, (*slot)?))).collect();
            let outer = (self.default_of.replace((call, known)), std::mem::replace(&mut self.script, callee.script));
            slots[at] = Some(self.argument(default));
            (self.default_of, self.script) = outer;
        }
        Ok(self.add(Op::Call(id), &slots.into_iter().flatten().collect::<Vec<_>>(), span))
    }
}
