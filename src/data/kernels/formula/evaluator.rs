//! Runs a formula on a few hundred cells at a time, which stay in the cache. In a browser, the parts
//! that SIMD has instructions for become generated code once they have had enough work to repay that.

use super::{Formula, Input};
use crate::data::kernels::arithmetic::{BinaryOp, UnaryOp};
#[cfg(target_arch = "wasm32")]
use crate::data::kernels::generated::formula::Generated;
use crate::data::kernels::runs::{Other, update, update_each};

pub const BLOCK: usize = 512;

/// For one thread.
pub struct Evaluator {
    root: Step,
}

enum Step {
    Input(usize),
    Unary(UnaryOp, Box<Step>),
    Binary(BinaryOp, Box<Step>, Box<Operand>),
    /// The same, with the operands the other way round.
    Swapped(BinaryOp, Box<Step>, Box<Operand>),
    #[cfg(target_arch = "wasm32")]
    Generated(Generated, Vec<Operand>),
}

/// A step with a block of its own for its result, unless that can be read where it lies.
struct Operand {
    step: Step,
    block: Vec<f64>,
}

impl Evaluator {
    /// The inputs show what kind each is. `cells` is the size of the whole operation.
    pub fn new(formula: &Formula, inputs: &[Input<'_>], cells: usize) -> Evaluator {
        Evaluator { root: Step::new(formula, inputs, cells) }
    }

    /// Computes the cells from the one at `start` on.
    pub fn fill(&mut self, inputs: &[Input<'_>], start: usize, out: &mut [f64]) {
        for (out, start) in out.chunks_mut(BLOCK).zip((start..).step_by(BLOCK)) {
            self.root.fill(inputs, start, out);
        }
    }
}

impl Step {
    #[cfg_attr(not(target_arch = "wasm32"), expect(clippy::only_used_in_recursion))]
    fn new(formula: &Formula, inputs: &[Input<'_>], cells: usize) -> Step {
        let step = |formula: &Formula| Step::new(formula, inputs, cells);
        let operand = |formula: &Formula| Operand { step: step(formula), block: Vec::new() };
        #[cfg(target_arch = "wasm32")]
        if let Some((code, operands)) = Generated::new(formula, inputs, cells) {
            return Step::Generated(code, operands.into_iter().map(operand).collect());
        }
        match formula {
            Formula::Input(at) => Step::Input(*at),
            Formula::Unary(op, inner) => Step::Unary(*op, step(inner).into()),
            Formula::Binary(op, both) => match &**both {
                [a @ Formula::Input(_), b @ (Formula::Unary(..) | Formula::Binary(..))] => {
                    Step::Swapped(*op, step(b).into(), operand(a).into())
                }
                [a, b] => Step::Binary(*op, step(a).into(), operand(b).into()),
            },
        }
    }

    fn fill(&mut self, inputs: &[Input<'_>], start: usize, out: &mut [f64]) {
        let swapped = matches!(self, Step::Swapped(..));
        match self {
            Step::Input(at) => inputs[*at].load(start, out),
            Step::Unary(op, inner) => {
                inner.fill(inputs, start, out);
                update_each(*op, out);
            }
            Step::Binary(op, first, second) | Step::Swapped(op, first, second) => {
                first.fill(inputs, start, out);
                let other = match second.as_input(inputs) {
                    Some(Input::Scalar(value)) => Other::Constant(value),
                    Some(Input::Cells(cells, first)) => Other::Repeated(&cells[start - first..][..out.len()]),
                    _ => Other::Repeated(second.computed(inputs, start, out.len())),
                };
                update(*op, out, other, swapped);
            }
            #[cfg(target_arch = "wasm32")]
            Step::Generated(code, operands) => {
                let operands = operands.iter_mut().map(|operand| match operand.as_input(inputs) {
                    Some(input) => input,
                    None => Input::Cells(operand.computed(inputs, start, out.len()), start),
                });
                code.fill(&operands.collect::<smallvec::SmallVec<[_; 8]>>(), start, out);
            }
        }
    }
}

impl Operand {
    fn as_input<'a>(&self, inputs: &[Input<'a>]) -> Option<Input<'a>> {
        if let Step::Input(at) = self.step { Some(inputs[at]) } else { None }
    }

    fn computed(&mut self, inputs: &[Input<'_>], start: usize, count: usize) -> &[f64] {
        self.block.resize(count, 0.0);
        self.step.fill(inputs, start, &mut self.block);
        &self.block
    }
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
