//! What in a script SystemDS 3.4.0 is known to treat differently. `docs/compatibility.md` has the whole story.

use super::visit::{Part, parts_of, parts_of_script};
use crate::ir::Program;
use crate::ops;
use crate::resolve::{Script, Sources, is_replaced};
use crate::syntax::tree::{Call, Expr, ExprKind, For, FunctionBody, Sequence, Statement, StatementKind, Subscript};
use crate::syntax::{Problem, Span};
use rustc_hash::FxHashSet;

/// The functions, the calls of them that are affected, and what SystemDS does.
type Difference = (&'static [&'static str], fn(&Call) -> bool, &'static str);

#[rustfmt::skip]
const CALLS: &[Difference] = &[
    (&["rand"], |call| !has(call, "seed") && call.arguments.len() < 7, "draws other numbers where there is no seed"),
    (&["sample"], |call| !has(call, "seed") && call.arguments[call.arguments.len().min(2)..].iter().all(|own| matches!(own.value.kind, ExprKind::Boolean(_))), "draws other numbers where there is no seed"),
    (&["rand"], |call| mentions(call, "poisson"), "draws other Poisson numbers from `lambda=40` up"),
    (&["unique"], |_| true, "gives the values in no fixed order"),
    (&["eigen", "svd"], |_| true, "may give vectors of the opposite sign"),
    (&["solve"], |_| true, "may give huge numbers for a singular system, or another of its solutions"),
    (&["seq"], has_fraction, "may drop the last value where the step has a fraction"),
    (&["list"], |call| call.arguments.iter().filter(|own| own.name.is_some()).count() > 1, "does not keep the order of a named list"),
    (&["stft", "interQuantile", "range"], |_| true, "fails on it"),
    (&["mean"], |call| call.arguments.len() > 1, "fails on a weighted mean"),
    (&["countDistinctApprox"], |_| true, "estimates the count, which is exact here"),
    (&["max_pool_backward"], |_| true, "overwrites where windows overlap, and does not add up"),
    (&["batch_norm2d"], |_| true, "updates the running variance differently"),
    (&["applySchema"], |_| true, "turns an empty cell into 0, which stays missing here"),
    (&["dropInvalidType"], |_| true, "changes its input, and drops a whole number from a column of doubles"),
    (&["valueSwap"], |_| true, "chooses the cells to swap at random"),
    (&["frame"], |call| matches!(call.arguments.first().map(|own| &own.value.kind), Some(ExprKind::Text(text)) if text.is_empty()), "fills the frame with random strings"),
    (&["transformencode", "tokenize"], |_| true, "may number the values in another order, and bins missing values as 0"),
    (&["transformdecode"], |_| true, "loses a column where the specification has both `recode` and `dummycode`"),
    (&["quantile"], |_| true, "does not average a zero with the value after it"),
    (&["einsum"], |call| matches!(&call.arguments[..], [_, a, b] if variable(&a.value).is_some() && variable(&a.value) == variable(&b.value)), "is wrong for the outer product of a vector with itself"),
    (&["sum"], |call| call.arguments.iter().any(|own| called(&own.value).is_some_and(|inner| inner.name.text == "outer")), "may push the sum through `outer`, which changes the answer"),
];

fn has(call: &Call, name: &str) -> bool {
    call.arguments.iter().any(|argument| argument.name.as_ref().is_some_and(|own| own.text == name))
}

fn mentions(call: &Call, word: &str) -> bool {
    call.arguments.iter().any(|argument| matches!(&argument.value.kind, ExprKind::Text(text) if text == word))
}

fn has_fraction(call: &Call) -> bool {
    let is_fraction = |expr: &Expr| matches!(expr.kind, ExprKind::Double(value) if value.fract() != 0.0);
    call.arguments.get(2).is_some_and(|step| match &step.value.kind {
        ExprKind::Negate(size) => is_fraction(size),
        ExprKind::Chain(..) => step.value.last_operator() == Some("/"),
        _ => is_fraction(&step.value),
    })
}

fn variable(expr: &Expr) -> Option<&str> {
    if let ExprKind::Variable(name) = &expr.kind { Some(name) } else { None }
}

fn called(expr: &Expr) -> Option<&Call> {
    if let ExprKind::Call(call) = &expr.kind { Some(call) } else { None }
}

fn differs(span: Span, what: impl std::fmt::Display) -> Problem {
    Problem::error(span, format!("SystemDS {what}")).into_warning()
}

/// Those that show in the text.
pub fn in_script(script: &Script) -> Vec<Problem> {
    let (mut found, mut zeros, mut first_to_string) = (Vec::new(), FxHashSet::default(), None);
    for part in parts_of_script(&script.tree) {
        match part {
            Part::Call(call) if script.function(&call.name.text).is_none() => {
                let name = ops::find(&call.name.text).map_or(call.name.text.as_str(), |primitive| primitive.name);
                let affecting = CALLS.iter().filter(|(names, affects, _)| names.contains(&name) && affects(call));
                found.extend(affecting.map(|(.., what)| differs(call.span, format_args!("{what} (`{name}`)"))));
                let names: Vec<_> = call.arguments.iter().filter_map(|own| Some(&own.name.as_ref()?.text)).collect();
                if name == "toString" && *first_to_string.get_or_insert(names.clone()) != names {
                    found.push(differs(
                        call.span,
                        "fails where one block calls `toString` with different named arguments",
                    ));
                }
            }
            Part::Call(call) => found.extend(in_own_call(call, script)),
            Part::Expr(expr) => found.extend(in_expr(expr, script)),
            Part::Statement(Statement { kind: StatementKind::For(header), .. }) => {
                found.extend(in_loop(header, &zeros))
            }
            Part::Statement(Statement { kind: StatementKind::Assign(target, value), .. }) if target.index.is_none() => {
                let first =
                    called(value).filter(|call| call.name.text == "matrix").and_then(|call| call.arguments.first());
                match first.map(|own| &own.value.kind) {
                    Some(ExprKind::Integer(0) | ExprKind::Double(0.0)) => zeros.insert(target.name.text.as_str()),
                    _ => zeros.remove(target.name.text.as_str()),
                };
            }
            _ => {}
        }
    }
    found
}

fn in_expr(expr: &Expr, script: &Script) -> Option<Problem> {
    let what = match &expr.kind {
        ExprKind::Text(_) if script.file.text[expr.span.range()].contains("\\\\") => {
            "loses the character after an escaped backslash"
        }
        ExprKind::Integer(value) if value.unsigned_abs() > 1 << 53 => "may round an integer above 2^53",
        ExprKind::Not(inner) if inner.last_operator().is_some_and(|operator| operator.starts_with(['<', '>'])) => {
            "turns a negated comparison round, which changes the answer for NaN"
        }
        _ => return None,
    };
    Some(differs(expr.span, what))
}

/// SystemDS inlines or forwards a function without control flow, and slips there.
fn in_own_call(call: &Call, script: &Script) -> Option<Problem> {
    let callee = &script.tree.functions[script.function(&call.name.text)?];
    let FunctionBody::Statements(body) = &callee.body else { return None };
    let is_plain = |part: &Part<'_>| {
        use StatementKind::{For, If, While};
        !matches!(part, Part::Statement(Statement { kind: If { .. } | While { .. } | For(_), .. }))
    };
    let is_swapped = call.arguments.iter().any(|own| {
        let (name, value) = (own.name.as_ref().map(|name| name.text.as_str()), variable(&own.value));
        name.is_some() && name != value && value.is_some_and(|value| has(call, value))
    });
    match () {
        () if call.arguments.len() < callee.parameters.len() && parts_of(body).iter().all(is_plain) => Some(
            differs(call.span, "fails on the default arguments of a function without control flow")
                .hint("pass them all"),
        ),
        () => is_swapped
            .then(|| differs(call.span, "may lose an exchange of named arguments").hint("pass them by position")),
    }
}

/// `zeros` are the variables that were last set to a matrix of zeros.
fn in_loop(header: &For, zeros: &FxHashSet<&str>) -> Vec<Problem> {
    let steps_by_fraction =
        matches!(&header.sequence, Sequence::Other(sequence) if called(sequence).is_some_and(has_fraction));
    let mut found = Vec::from_iter(
        steps_by_fraction.then(|| differs(header.header, "never runs a loop whose step has a fraction")),
    );
    let is_checked = !header.options.iter().any(|option| {
        option.name.as_ref().is_some_and(|name| name.text == "check")
            && matches!(option.value.kind, ExprKind::Integer(0))
    });
    let mut private = FxHashSet::default();
    for part in parts_of(&header.body).into_iter().filter(|_| header.parallel) {
        let Part::Target(target) = part else { continue };
        let name = target.name.text.as_str();
        let Some(index) = target.index.as_ref().filter(|_| !private.contains(name)) else {
            private.insert(name);
            continue;
        };
        let is_block =
            |own: &Subscript| matches!(own, Subscript::Range(first, _) if !matches!(first.kind, ExprKind::Integer(_)));
        if is_checked && (is_block(&index.rows) || is_block(&index.columns)) {
            found.push(
                differs(target.span, "may refuse a parfor that writes blocks")
                    .hint("it is proved safe here, so add `check=0`"),
            );
        }
        if !zeros.contains(name) {
            let what = format!("may set the cells of `{name}` that no iteration writes to zero");
            found.push(differs(target.span, what).hint("start from `matrix(0, ...)`, or write every cell"));
        }
    }
    found
}

/// Those that show only once names and kinds are known. `program` is as resolved.
pub fn in_program(program: &Program, sources: &Sources<'_>) -> Vec<Problem> {
    let graph = crate::analysis::call_graph::CallGraph::new(program);
    let mut found = Vec::new();
    for site in graph.sites.iter().filter(|site| !sources.in_library(site.origin.span)) {
        let files =
            graph.reachable(site.callee).into_iter().map(|id| &sources.get(program.functions[id].span.file).file);
        found.extend(files.into_iter().find(|file| file.in_library && is_replaced(&file.name)).map(|file| {
            differs(site.origin.span, format_args!("has its own {}, which fails or gives other answers", file.name))
        }));
    }
    for dag in program.dags() {
        let uses = dag.use_counts();
        for (node, uses) in dag.nodes.iter().zip(uses).filter(|(node, _)| !sources.in_library(node.origin.span)) {
            let span = node.origin.span;
            found.extend(match node.op.name() {
                "+=" if node.info.is_scalar() => {
                    Some(differs(span, "fails on `+=` of a scalar").hint("write `x = x + ...`"))
                }
                "colMeans" if uses > 1 && dag.nodes[node.inputs[0]].info.cols() == Some(1) => {
                    Some(differs(span, "may divide twice where a column's mean is used twice").hint("use `mean`"))
                }
                _ => None,
            });
        }
    }
    found
}
