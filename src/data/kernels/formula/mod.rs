//! Several cell-wise operators as one, which makes no matrix in between. Each cell gets the very same
//! bits as from the single operators.

mod evaluator;

use super::aggregate::{Aggregate, Visitor};
use super::arithmetic::{BinaryOp, UnaryOp};
use super::summation::{Lanes, Sum};
use super::{chunks, product};
use crate::data::{Dense, Result, fault};
use evaluator::{BLOCK, Evaluator};
use smallvec::SmallVec;
use std::ops::Range;

pub const MAX_INPUTS: usize = 26;

pub enum Formula {
    Input(usize),
    Unary(UnaryOp, Box<Formula>),
    Binary(BinaryOp, Box<[Formula; 2]>),
}

#[derive(Clone, Copy)]
pub enum Input<'a> {
    Scalar(f64),
    /// Of the result's shape, from the cell at this position on.
    Cells(&'a [f64], usize),
    /// Repeated to fill the result, which has this many columns.
    Row(&'a [f64]),
    Column(&'a [f64], usize),
}

impl Formula {
    /// From postfix text, in which letters are the inputs: `a b * sqrt`.
    pub fn parse(text: &str, inputs: usize) -> Result<Formula> {
        let mut stack = Vec::new();
        let mut step = |word: &str| {
            let formula = match (word.as_bytes(), UnaryOp::ALL.iter().find(|op| op.symbol() == word)) {
                (&[letter @ b'a'..=b'z'], _) => {
                    Some(usize::from(letter - b'a')).filter(|&at| at < inputs).map(Formula::Input)?
                }
                (_, Some(&op)) => Formula::Unary(op, Box::new(stack.pop()?)),
                _ => stack
                    .pop()
                    .zip(stack.pop())
                    .and_then(|(b, a)| Some(Formula::Binary(BinaryOp::from_symbol(word)?, Box::new([a, b]))))?,
            };
            stack.push(formula);
            Some(())
        };
        text.split(' ')
            .try_for_each(&mut step)
            .and_then(|()| stack.pop())
            .ok_or_else(|| fault!("{text:?} is no formula"))
    }

    /// Whether it multiplies by an input whose position passes the test.
    pub fn has_a_factor(&self, test: &dyn Fn(usize) -> bool) -> bool {
        match self {
            Formula::Input(_) => false,
            Formula::Unary(_, operand) => operand.has_a_factor(test),
            Formula::Binary(op, operands) => operands.iter().any(|operand| match operand {
                Formula::Input(position) => *op == BinaryOp::Multiply && test(*position),
                inner => inner.has_a_factor(test),
            }),
        }
    }

    /// `reused` is an input that nothing else needs, with its position. Its entry in `inputs` is ignored.
    pub fn cells(&self, dims: (usize, usize), inputs: &[Input<'_>], reused: Option<(usize, Dense)>) -> Result<Dense> {
        let evaluator = |inputs: &[Input<'_>]| Evaluator::new(self, inputs, dims.0 * dims.1);
        let Some((position, mut result)) = reused else {
            return Dense::from_blocks(dims, dims.1, None, &|first, cells| {
                evaluator(inputs).fill(inputs, first * dims.1, cells)
            });
        };
        chunks::for_row_blocks(result.cells_mut(), dims.1, dims.1, &|first, cells| {
            let (mut evaluator, mut earlier) =
                (evaluator(&replaced(inputs, position, Input::Cells(&[], 0))), [0.0; BLOCK]);
            for (out, start) in cells.chunks_mut(BLOCK).zip((first * dims.1..).step_by(BLOCK)) {
                earlier[..out.len()].copy_from_slice(out);
                evaluator.fill(&replaced(inputs, position, Input::Cells(&earlier, start)), start, out);
            }
        });
        Ok(result)
    }

    /// The sum, the mean, the least or the greatest of all cells.
    pub fn aggregate(&self, aggregate: Aggregate, count: usize, inputs: &[Input<'_>]) -> f64 {
        let stream = self.stream((count, 1), inputs);
        if let Aggregate::Min | Aggregate::Max = aggregate {
            let parts = chunks::map_ranges(count, 2, &|range| {
                let mut best = aggregate.of(&[], 0);
                stream(range, &mut |cells| best = aggregate.of(&[best, aggregate.of(cells, 0)], 0));
                best
            });
            return aggregate.of(&parts, 0);
        }
        let parts = chunks::map_ranges(count, 2, &|range| {
            let mut sum = Lanes::default();
            stream(range, &mut |cells| sum.add(cells));
            sum.total()
        });
        parts.into_iter().sum::<Sum>().value() / if aggregate == Aggregate::Mean { count as f64 } else { 1.0 }
    }

    /// The cells, as an `aggregate::Stream`.
    pub fn stream(
        &self,
        (rows, cols): (usize, usize),
        inputs: &[Input<'_>],
    ) -> impl Fn(Range<usize>, Visitor<'_>) + Sync {
        move |wanted, visit| {
            let step = (BLOCK / cols).max(1);
            let (mut evaluator, mut block) = (Evaluator::new(self, inputs, rows * cols), vec![0.0; step * cols]);
            for first in wanted.clone().step_by(step) {
                let cells = &mut block[..step.min(wanted.end - first) * cols];
                evaluator.fill(inputs, first * cols, cells);
                visit(cells);
            }
        }
    }

    /// `t(matrix) %*% formula`, where the first input is `matrix %*% vector`, in one pass over the matrix.
    pub fn product_chain(&self, matrix: &Dense, vector: &[f64], inputs: &[Input<'_>]) -> Dense {
        product::dense_chain(matrix, vector, &|| {
            let mut evaluator = Evaluator::new(self, &replaced(inputs, 0, Input::Cells(&[], 0)), matrix.rows());
            Box::new(move |first, products, out| {
                evaluator.fill(&replaced(inputs, 0, Input::Cells(products, first)), first, out)
            })
        })
    }
}

fn replaced<'a>(inputs: &[Input<'a>], position: usize, input: Input<'a>) -> SmallVec<[Input<'a>; 8]> {
    let mut inputs = SmallVec::from_slice(inputs);
    inputs[position] = input;
    inputs
}
