//! Several cell-wise operators as one. They run on a few hundred cells at a time, which stay in the
//! cache, through the same loops as they would alone, so each cell gets the very same bits.

use super::arithmetic::{BinaryOp, UnaryOp};
use super::cellwise::{Other, update, update_each};
use super::chunks;
use super::summation::{Sum, add_scaled, add_scaled_rows, dot, partial_sum};
use crate::data::{Dense, Result, fault};

const BLOCK: usize = 512;
/// Of the matrix in `product_chain`, which must still be in the cache for its second use.
const CHAIN_CELLS: usize = 1 << 11;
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

impl Input<'_> {
    fn load(self, start: usize, mut out: &mut [f64]) {
        let cols = match self {
            Input::Scalar(value) => return out.fill(value),
            Input::Cells(cells, first) => return out.copy_from_slice(&cells[start - first..][..out.len()]),
            Input::Row(cells) => cells.len(),
            Input::Column(_, cols) => cols,
        };
        let (mut row, mut col) = (start / cols, start % cols);
        while let Some(part) = out.split_off_mut(..out.len().min(cols - col)).filter(|part| !part.is_empty()) {
            match self {
                Input::Row(cells) => part.copy_from_slice(&cells[col..][..part.len()]),
                Input::Column(cells, _) => part.fill(cells[row]),
                _ => {}
            }
            (row, col) = (row + 1, 0);
        }
    }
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

    /// How many blocks of scratch space it needs at most.
    fn depth(&self) -> usize {
        match self {
            Formula::Input(_) => 0,
            Formula::Unary(_, operand) => operand.depth(),
            Formula::Binary(_, operands) => operands[0].depth().max(operands[1].depth()) + 1,
        }
    }

    /// An operand that needs no copy.
    fn direct<'a>(&self, inputs: &[Input<'a>], start: usize, count: usize) -> Option<Other<'a>> {
        match if let Formula::Input(at) = self { inputs[*at] } else { return None } {
            Input::Scalar(value) => Some(Other::Constant(value)),
            Input::Cells(cells, first) => Some(Other::Repeated(&cells[start - first..][..count])),
            _ => None,
        }
    }

    fn evaluate(&self, inputs: &[Input<'_>], start: usize, out: &mut [f64], scratch: &mut [f64]) {
        let (op, [a, b]) = match self {
            Formula::Input(at) => return inputs[*at].load(start, out),
            Formula::Unary(op, operand) => {
                operand.evaluate(inputs, start, out, scratch);
                return update_each(*op, out);
            }
            Formula::Binary(op, operands) => (*op, &**operands),
        };
        match (a.direct(inputs, start, out.len()), b.direct(inputs, start, out.len())) {
            (_, Some(other)) => {
                a.evaluate(inputs, start, out, scratch);
                update(op, out, other, false);
            }
            (Some(other), _) => {
                b.evaluate(inputs, start, out, scratch);
                update(op, out, other, true);
            }
            _ => {
                a.evaluate(inputs, start, out, scratch);
                let (second, rest) = scratch.split_at_mut(out.len());
                b.evaluate(inputs, start, second, rest);
                update(op, out, Other::Repeated(second), false);
            }
        }
    }

    fn scratch(&self) -> Vec<f64> {
        vec![0.0; (self.depth() + 1) * BLOCK]
    }

    /// `reused` is an input that nothing else needs, with its position. Its entry in `inputs` is ignored.
    pub fn cells(&self, dims: (usize, usize), inputs: &[Input<'_>], reused: Option<(usize, Dense)>) -> Result<Dense> {
        let position = reused.as_ref().map(|reused| reused.0);
        let fill = |first: usize, cells: &mut [f64]| {
            let mut scratch = self.scratch();
            let (earlier, scratch) = scratch.split_at_mut(BLOCK);
            for (out, start) in cells.chunks_mut(BLOCK).zip((first * dims.1..).step_by(BLOCK)) {
                let mut inputs = smallvec::SmallVec::<[Input<'_>; 8]>::from_slice(inputs);
                if let Some(position) = position {
                    earlier[..out.len()].copy_from_slice(out);
                    inputs[position] = Input::Cells(earlier, start);
                }
                self.evaluate(&inputs, start, out, scratch);
            }
        };
        let Some((_, mut result)) = reused else { return Dense::from_blocks(dims, dims.1, None, &fill) };
        chunks::for_row_blocks(result.cells_mut(), dims.1, dims.1, &fill);
        Ok(result)
    }

    pub fn sum(&self, count: usize, inputs: &[Input<'_>]) -> f64 {
        let parts = chunks::map_ranges(count, 2, &|range| {
            let (mut scratch, mut total) = (self.scratch(), Sum::default());
            let (out, scratch) = scratch.split_at_mut(BLOCK);
            for start in range.clone().step_by(BLOCK) {
                let out = &mut out[..BLOCK.min(range.end - start)];
                self.evaluate(inputs, start, out, scratch);
                total.merge(partial_sum(out));
            }
            total
        });
        let mut total = Sum::default();
        parts.into_iter().for_each(|part| total.merge(part));
        total.value()
    }

    /// `t(matrix) %*% formula`, where the first input is `matrix %*% vector`, in one pass over the matrix.
    pub fn product_chain(&self, matrix: &Dense, vector: &[f64], inputs: &[Input<'_>]) -> Dense {
        let (cols, step) = (matrix.cols(), (CHAIN_CELLS / matrix.cols().max(1)).next_multiple_of(4).clamp(4, BLOCK));
        let parts = chunks::map_ranges(matrix.rows(), cols.min(512), &|range| {
            let (mut scratch, mut total, mut products) = (self.scratch(), vec![0.0; cols], Vec::new());
            let (out, scratch) = scratch.split_at_mut(BLOCK);
            for rows in range.clone().step_by(step).map(|start| start..range.end.min(start + step)) {
                products.clear();
                products.extend(rows.clone().map(|row| dot(matrix.row(row), vector)));
                let mut inputs = smallvec::SmallVec::<[Input<'_>; 8]>::from_slice(inputs);
                inputs[0] = Input::Cells(&products, rows.start);
                self.evaluate(&inputs, rows.start, &mut out[..rows.len()], scratch);
                add_scaled_rows(&mut total, &out[..rows.len()], |at| matrix.row(rows.start + at));
            }
            total
        });
        let mut total = vec![0.0; cols];
        parts.iter().for_each(|part| add_scaled(&mut total, 1.0, part));
        Dense::column(total)
    }
}
