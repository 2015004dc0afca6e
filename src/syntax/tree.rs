//! The syntax tree. Its depth is bounded (see `builder`), so later stages may recurse over it.

use super::Span;
use std::collections::VecDeque;

/// A longer chain of `else if` is cut into pieces of this length, which follow one another and do not nest.
pub const MAX_NESTED_ARMS: usize = 100;

#[derive(Debug, Default)]
pub struct Script {
    pub imports: Vec<Import>,
    pub functions: Vec<Function>,
    pub statements: Vec<Statement>,
    /// The offset of each call, ascending.
    pub call_starts: Vec<u32>,
    pub has_tasks: bool,
}

#[derive(Clone, Debug)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

/// `source(path) as namespace`
#[derive(Debug)]
pub struct Import {
    /// The folder that the latest `setwd` named.
    pub folder: Option<String>,
    pub path: String,
    pub namespace: Name,
    pub span: Span,
}

#[derive(Debug)]
pub struct Function {
    pub name: Name,
    pub parameters: Vec<Parameter>,
    pub results: Vec<Parameter>,
    pub body: FunctionBody,
}

#[derive(Debug)]
pub enum FunctionBody {
    Statements(Vec<Statement>),
    /// The settings after `implemented in`.
    External(Vec<Argument>),
}

#[derive(Debug)]
pub struct Parameter {
    /// `Matrix` in `Matrix[Double] X`.
    pub container: Option<Name>,
    pub element: Name,
    pub name: Name,
    pub default: Option<Expr>,
}

#[derive(Debug)]
pub struct Statement {
    pub kind: StatementKind,
    pub span: Span,
    pub(super) depth: u32,
}

#[derive(Debug)]
pub enum StatementKind {
    Assign(Target, Expr),
    /// `x += value`
    Accumulate(Target, Expr),
    /// `[a, b] = f()`, or a call on its own when there are no targets.
    Call(Vec<Target>, Call),
    /// An `if` with each `else if` that follows it.
    If {
        arms: VecDeque<Arm>,
        otherwise: Vec<Statement>,
    },
    While {
        condition: Expr,
        body: Vec<Statement>,
    },
    For(Box<For>),
    Task {
        name: Name,
        body: Vec<Statement>,
    },
}

#[derive(Debug)]
pub struct Arm {
    pub condition: Expr,
    pub body: Vec<Statement>,
    /// From the `if` to the end of the condition.
    pub header: Span,
}

#[derive(Debug)]
pub struct For {
    pub parallel: bool,
    pub variable: Name,
    pub sequence: Sequence,
    pub options: Vec<Argument>,
    pub body: Vec<Statement>,
    /// From the keyword to the closing parenthesis.
    pub header: Span,
}

#[derive(Debug)]
pub enum Sequence {
    Range(Expr, Expr),
    /// Only `seq(...)` is valid here.
    Other(Expr),
}

#[derive(Debug)]
pub struct Target {
    pub name: Name,
    pub index: Option<Index>,
    pub span: Span,
}

#[derive(Debug)]
pub struct Index {
    pub rows: Subscript,
    pub columns: Subscript,
}

#[derive(Debug)]
pub enum Subscript {
    All,
    One(Box<Expr>),
    Range(Box<Expr>, Box<Expr>),
}

#[derive(Debug)]
pub struct Call {
    pub name: Name,
    pub arguments: Vec<Argument>,
    pub span: Span,
}

#[derive(Debug)]
pub struct Argument {
    pub name: Option<Name>,
    pub value: Expr,
}

#[derive(Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
    pub(super) depth: u32,
}

#[derive(Debug)]
pub enum ExprKind {
    Boolean(bool),
    Integer(i64),
    Double(f64),
    Text(String),
    Variable(String),
    /// `$name` or `$1`, without the dollar sign.
    ScriptArgument(String),
    Index(Name, Index),
    Call(Box<Call>),
    /// `[a, b, c]`
    List(Vec<Expr>),
    Negate(Box<Expr>),
    Not(Box<Expr>),
    /// An operand, and the operators that are applied to it one after another: `a * b + c` is `a`, `* b`, `+ c`.
    /// As a list, a long sum is no deeper than a short one.
    Chain(Box<Expr>, Vec<Link>),
}

#[derive(Debug)]
pub struct Link {
    /// As written.
    pub operator: String,
    pub operand: Expr,
    /// The chain up to here.
    pub span: Span,
}

impl Expr {
    /// The binary operator that gives the value, if one does.
    pub fn last_operator(&self) -> Option<&str> {
        match &self.kind {
            ExprKind::Chain(_, links) => links.last().map(|link| link.operator.as_str()),
            _ => None,
        }
    }
}

impl Subscript {
    pub fn bounds(&self) -> impl Iterator<Item = &Expr> {
        let (first, last) = match self {
            Subscript::All => (None, None),
            Subscript::One(only) => (Some(&**only), None),
            Subscript::Range(first, last) => (Some(&**first), Some(&**last)),
        };
        first.into_iter().chain(last)
    }
}

impl Index {
    pub fn bounds(&self) -> impl Iterator<Item = &Expr> {
        self.rows.bounds().chain(self.columns.bounds())
    }
}
