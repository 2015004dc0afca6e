//! The Java lambdas that `map` takes, as in `"x -> x.trim().length()"`: expressions over strings,
//! numbers and arrays, with the methods that `methods.rs` lists.

mod java;
mod methods;
mod parse;
mod stem;

pub use methods::compile_pattern;

use crate::data::{Cell, CellType, Frame, Result, ensure, fault};
use java::Java;
use methods::{Method, Patterns};

pub struct Lambda {
    parameters: usize,
    body: Expr,
}

enum Expr {
    Constant(Java),
    Parameter(usize),
    Array(Vec<Expr>),
    Conditional(Box<[Expr; 3]>),
    Binary(&'static str, Box<[Expr; 2]>),
    /// An instance method's receiver is its first argument.
    Call(&'static Method, Vec<Expr>),
}

/// What the lambda is given each time.
#[derive(Clone, Copy, PartialEq)]
pub enum Margin {
    Cell,
    Row,
    Column,
}

impl Lambda {
    pub fn parse(text: &str) -> Result<Lambda> {
        parse::lambda(text).map_err(|fault| fault.within(format_args!("in the lambda {text:?}")))
    }

    /// With two parameters, it compares each pair of rows of the first column.
    pub fn is_pairwise(&self) -> bool {
        self.parameters == 2
    }

    pub fn map(&self, frame: &Frame, margin: Margin) -> Result<Frame> {
        let (rows, cols, mut patterns) = (frame.rows(), frame.cols(), Patterns::default());
        let input = |row: usize, col: usize| frame.text(row, col).map_or(Java::Null, Java::Text);
        let mut apply = |arguments: &[Java]| self.body.evaluate(arguments, &mut patterns);
        let width = if self.is_pairwise() { rows } else { cols };
        ensure!(!self.is_pairwise() || cols > 0, "a lambda of two parameters needs a column to compare");
        let blank: Cell = self.is_pairwise().then(|| "0.0".into());
        let mut result = Frame::from_fn(rows, &vec![CellType::Text; width], |_, _| blank.clone())?;
        if margin == Margin::Cell || self.is_pairwise() {
            for (row, col) in (0..rows).flat_map(|row| (0..width).map(move |col| (row, col))) {
                let arguments =
                    if self.is_pairwise() { vec![input(row, 0), input(col, 0)] } else { vec![input(row, col)] };
                if !arguments.contains(&Java::Null) && (!self.is_pairwise() || row < col) {
                    let place = format_args!("row {}, column {}", row + 1, col + 1);
                    result.set(row, col, &apply(&arguments).map_err(|fault| fault.within(place))?.into_cell())?;
                }
            }
            return Ok(result);
        }
        let (lines, length, word) = if margin == Margin::Row { (rows, cols, "row") } else { (cols, rows, "column") };
        for line in 0..lines {
            let cell = |at: usize| if margin == Margin::Row { (line, at) } else { (at, line) };
            let given = Java::Array((0..length).map(cell).map(|(row, col)| input(row, col)).collect());
            let outputs = apply(&[given]).map_err(|fault| fault.within(format_args!("{word} {}", line + 1)))?;
            ensure!(
                outputs.array()?.len() == length,
                "the lambda must give an array of {length} values for each {word}"
            );
            for ((row, col), output) in (0..length).map(cell).zip(outputs.array()?) {
                result.set(row, col, &output.clone().into_cell())?;
            }
        }
        Ok(result)
    }
}

impl Expr {
    fn evaluate(&self, arguments: &[Java], patterns: &mut Patterns) -> Result<Java> {
        let mut all =
            |items: &[Expr]| items.iter().map(|item| item.evaluate(arguments, patterns)).collect::<Result<Vec<_>>>();
        match self {
            Expr::Constant(value) => Ok(value.clone()),
            Expr::Parameter(position) => Ok(arguments[*position].clone()),
            Expr::Array(items) => Ok(Java::Array(all(items)?.into())),
            Expr::Conditional(parts) => {
                let chosen = if parts[0].evaluate(arguments, patterns)?.boolean()? { 1 } else { 2 };
                parts[chosen].evaluate(arguments, patterns)
            }
            Expr::Binary(operator, operands) => match (*operator, operands[0].evaluate(arguments, patterns)?) {
                ("&&", settled @ Java::Boolean(false)) | ("||", settled @ Java::Boolean(true)) => Ok(settled),
                (_, left) => left.combine(operator, &operands[1].evaluate(arguments, patterns)?),
            },
            Expr::Call(method, operands) => {
                let operands = all(operands)?;
                (method.run)(&operands, patterns).map_err(|cause| fault!("`{}`: {cause}", method.name))
            }
        }
    }
}
