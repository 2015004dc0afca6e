//! The grammar's actions: builds tree nodes, reads literals and bounds the tree's depth.

use super::tree::*;
use super::{FileId, Problem, Span};
use std::collections::VecDeque;

/// Later stages recurse over the tree, on a stack that the browser keeps small.
const MAX_EXPRESSION_DEPTH: u32 = 500;
const MAX_STATEMENT_DEPTH: u32 = 200;

pub struct Builder {
    file: FileId,
    script: Script,
    folder: Option<String>,
    pub problems: Vec<Problem>,
}

/// What a statement of the grammar turns into. Imports go straight to the script.
pub enum Item {
    Statement(Statement),
    Function(Function),
    Nothing,
}

fn deepest(body: &[Statement]) -> u32 {
    body.iter().map(|statement| statement.depth).max().unwrap_or(0)
}

impl Builder {
    pub fn new(file: FileId) -> Builder {
        Builder { file, script: Script::default(), folder: None, problems: Vec::new() }
    }

    pub fn finish(mut self, items: Vec<Item>) -> (Script, Vec<Problem>) {
        for item in items {
            match item {
                Item::Statement(statement) => self.script.statements.push(statement),
                Item::Function(function) => self.script.functions.push(function),
                Item::Nothing => {}
            }
        }
        (self.script, self.problems)
    }

    pub fn span(&self, start: usize, end: usize) -> Span {
        Span::new(self.file, start, end)
    }

    pub fn body(&mut self, items: Vec<Item>) -> Vec<Statement> {
        let mut statements = Vec::new();
        for item in items {
            match item {
                Item::Statement(statement) => statements.push(statement),
                Item::Function(function) => self.problems.push(
                    Problem::error(function.name.span, "a function cannot be defined inside a block or a function")
                        .hint("move it to the top level of the file"),
                ),
                Item::Nothing => {}
            }
        }
        statements
    }

    pub fn statement(&mut self, span: Span, kind: StatementKind) -> Item {
        let depth = 1 + match &kind {
            StatementKind::While { body, .. } | StatementKind::Task { body, .. } => deepest(body),
            StatementKind::For(header) => deepest(&header.body),
            _ => 0,
        };
        self.within_the_depth_limit(Statement { kind, span, depth })
    }

    /// An `else if` adds no statement: its arms join this one.
    pub fn branch(&mut self, span: Span, condition: Expr, body: Vec<Statement>, mut otherwise: Vec<Statement>) -> Item {
        let nesting_of = |arms: &VecDeque<Arm>| arms.len().min(MAX_NESTED_ARMS + 1) as u32;
        let mut arms = VecDeque::new();
        let mut below = deepest(&otherwise);
        if let [Statement { kind: StatementKind::If { arms: later_arms, otherwise: last }, .. }] = &mut otherwise[..] {
            below -= nesting_of(later_arms);
            arms = std::mem::take(later_arms);
            otherwise = std::mem::take(last);
        }

        below = below.max(deepest(&body));
        arms.push_front(Arm { header: span.to(condition.span), condition, body });
        let depth = below + nesting_of(&arms);
        self.within_the_depth_limit(Statement { kind: StatementKind::If { arms, otherwise }, span, depth })
    }

    fn within_the_depth_limit(&mut self, statement: Statement) -> Item {
        if statement.depth > MAX_STATEMENT_DEPTH {
            let message = format!("branches and loops are nested more than {MAX_STATEMENT_DEPTH} deep");
            self.problems.push(Problem::error(statement.span, message));
            return Item::Nothing;
        }
        Item::Statement(statement)
    }

    pub fn function(
        &mut self,
        target: Target,
        signature: (Vec<Parameter>, Vec<Parameter>),
        body: FunctionBody,
    ) -> Item {
        if target.index.is_some() || target.name.text.contains("::") {
            self.problems.push(Problem::error(target.span, "a function needs a plain name"));
        }
        Item::Function(Function { name: target.name, parameters: signature.0, results: signature.1, body })
    }

    pub fn import(&mut self, span: Span, path: String, namespace: Name) -> Item {
        self.script.imports.push(Import { folder: self.folder.clone(), path, namespace, span });
        Item::Nothing
    }

    pub fn set_folder(&mut self, folder: String) -> Item {
        self.folder = Some(folder);
        Item::Nothing
    }

    pub fn expr(&mut self, span: Span, kind: ExprKind) -> Expr {
        let below = match &kind {
            ExprKind::Index(_, index) => index.bounds().map(|bound| bound.depth).max(),
            ExprKind::Call(call) => call.arguments.iter().map(|argument| argument.value.depth).max(),
            ExprKind::List(items) => items.iter().map(|item| item.depth).max(),
            ExprKind::Negate(operand) | ExprKind::Not(operand) => Some(operand.depth),
            _ => None,
        };
        self.expr_of_depth(span, kind, below.unwrap_or(0) + 1)
    }

    fn expr_of_depth(&mut self, span: Span, kind: ExprKind, depth: u32) -> Expr {
        if depth > MAX_EXPRESSION_DEPTH {
            let message = format!("this expression is more than {MAX_EXPRESSION_DEPTH} operators deep");
            self.problems.push(Problem::error(span, message).hint("split it into several statements"));
            return Expr { kind: ExprKind::Integer(0), span, depth: 1 };
        }
        Expr { kind, span, depth }
    }

    pub fn binary(&mut self, span: Span, left: Expr, operator: &str, right: Expr) -> Expr {
        if let "&&" | "||" = operator {
            let between = self.span(left.span.end as usize, right.span.start as usize);
            let problem = Problem::error(between, format!("DML has no `{operator}`"));
            self.problems.push(problem.hint(format!("use `{}`, which evaluates both sides", &operator[..1])));
        }
        let right_depth = right.depth + 1;
        let link = Link { operator: operator.to_string(), operand: right, span };
        match left.kind {
            ExprKind::Chain(first, mut links) => {
                links.push(link);
                self.expr_of_depth(span, ExprKind::Chain(first, links), left.depth.max(right_depth))
            }
            _ => {
                let depth = right_depth.max(left.depth + 1);
                self.expr_of_depth(span, ExprKind::Chain(Box::new(left), vec![link]), depth)
            }
        }
    }

    pub fn signed(&mut self, span: Span, sign: &str, operand: Expr) -> Expr {
        let kind = match (sign, &operand.kind) {
            ("+", _) => return operand,
            (_, ExprKind::Integer(value)) => ExprKind::Integer(value.wrapping_neg()),
            (_, ExprKind::Double(value)) => ExprKind::Double(-value),
            _ => ExprKind::Negate(Box::new(operand)),
        };
        self.expr(span, kind)
    }

    pub fn integer(&mut self, span: Span, digits: &str) -> i64 {
        digits.parse().unwrap_or_else(|_| {
            let problem = Problem::error(span, "this integer does not fit in 64 bits");
            self.problems.push(problem.hint("add `.0` to make it a double"));
            0
        })
    }

    pub fn text(&mut self, span: Span, quoted: &str) -> String {
        let mut text = String::with_capacity(quoted.len());
        let mut characters = quoted[1..quoted.len() - 1].chars();
        while let Some(character) = characters.next() {
            text.push(match (character == '\\').then(|| characters.next()).flatten() {
                None => character,
                Some('b') => '\u{8}',
                Some('t') => '\t',
                Some('n') => '\n',
                Some('f') => '\u{c}',
                Some('r') => '\r',
                Some(quoted @ ('"' | '\'' | '\\')) => quoted,
                Some(other) => {
                    let problem = Problem::error(span, format!("`\\{other}` is not an escape in a string"));
                    self.problems.push(problem.hint("write a backslash as `\\\\`"));
                    other
                }
            });
        }
        text
    }
}
