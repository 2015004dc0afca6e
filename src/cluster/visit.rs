//! Everything in a script's tree, in source order, each before its parts.

use crate::syntax::tree::{Call, Expr, ExprKind, FunctionBody, Script, Sequence, Statement, StatementKind, Target};

#[derive(Clone, Copy)]
pub enum Part<'a> {
    Statement(&'a Statement),
    Target(&'a Target),
    Call(&'a Call),
    Expr(&'a Expr),
}

pub fn parts_of_script(script: &Script) -> Vec<Part<'_>> {
    let bodies = script.functions.iter().filter_map(|function| match &function.body {
        FunctionBody::Statements(body) => Some(body),
        FunctionBody::External(_) => None,
    });
    bodies.chain([&script.statements]).flat_map(|body| parts_of(body)).collect()
}

pub fn parts_of(body: &[Statement]) -> Vec<Part<'_>> {
    let (mut all, mut pending) = (Vec::new(), Vec::from_iter(body.iter().rev().map(Part::Statement)));
    while let Some(part) = pending.pop() {
        all.push(part);
        pending.extend(children(part).into_iter().rev());
    }
    all
}

fn children(part: Part<'_>) -> Vec<Part<'_>> {
    fn list<'a>(exprs: impl IntoIterator<Item = &'a Expr>, bodies: &[&'a Vec<Statement>]) -> Vec<Part<'a>> {
        exprs.into_iter().map(Part::Expr).chain(bodies.iter().copied().flatten().map(Part::Statement)).collect()
    }
    match part {
        Part::Target(target) => list(target.index.iter().flat_map(|index| index.bounds()), &[]),
        Part::Call(call) => list(call.arguments.iter().map(|argument| &argument.value), &[]),
        Part::Expr(expr) => match &expr.kind {
            ExprKind::Index(_, index) => list(index.bounds(), &[]),
            ExprKind::Call(call) => vec![Part::Call(call)],
            ExprKind::List(items) => list(items, &[]),
            ExprKind::Negate(operand) | ExprKind::Not(operand) => vec![Part::Expr(operand)],
            ExprKind::Chain(first, links) => {
                list(std::iter::once(&**first).chain(links.iter().map(|link| &link.operand)), &[])
            }
            _ => Vec::new(),
        },
        Part::Statement(statement) => match &statement.kind {
            StatementKind::Assign(target, value) | StatementKind::Accumulate(target, value) => {
                vec![Part::Expr(value), Part::Target(target)]
            }
            StatementKind::Call(targets, call) => {
                [Part::Call(call)].into_iter().chain(targets.iter().map(Part::Target)).collect()
            }
            StatementKind::If { arms, otherwise } => {
                let arms = arms.iter().flat_map(|arm| list([&arm.condition], &[&arm.body]));
                arms.chain(list([], &[otherwise])).collect()
            }
            StatementKind::While { condition, body } => list([condition], &[body]),
            StatementKind::For(header) => match &header.sequence {
                Sequence::Range(from, to) => list([from, to], &[&header.body]),
                Sequence::Other(sequence) => list([sequence], &[&header.body]),
            },
            StatementKind::Task { body, .. } => list([], &[body]),
        },
    }
}
