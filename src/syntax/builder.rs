//! The grammar's actions: builds tree nodes, reads literals and bounds the tree's depth.

use super::tree::*;
use super::{FileId, Problem, Span};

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
        let deepest = |body: &[Statement]| body.iter().map(|statement| statement.depth).max().unwrap_or(0);
        let depth = 1 + match &kind {
            StatementKind::If { then, otherwise, .. } => deepest(then).max(deepest(otherwise)),
            StatementKind::While { body, .. } | StatementKind::Task { body, .. } => deepest(body),
            StatementKind::For(header) => deepest(&header.body),
            _ => 0,
        };
        if depth > MAX_STATEMENT_DEPTH {
            let message = format!("branches and loops are nested more than {MAX_STATEMENT_DEPTH} deep");
            self.problems.push(Problem::error(span, message));
            return Item::Nothing;
        }
        Item::Statement(Statement { kind, span, depth })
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
            ExprKind::Binary(_, operands) => Some(operands[0].depth.max(operands[1].depth)),
            _ => None,
        };
        let depth = below.unwrap_or(0) + 1;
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
        self.expr(span, ExprKind::Binary(operator.to_string(), Box::new([left, right])))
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
