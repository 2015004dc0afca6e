//! One operator on a run of cells, in place and in SIMD.
//!
//! A result never holds a negative zero (the `+ 0.0` below): the sparse form could not store one,
//! and `1 / X` would then tell the forms apart.

use super::arithmetic::{BinaryOp, BinaryTask, UnaryOp, UnaryTask, power, power_from};
use super::elementary::{Constants, ordinary_powers};

pub(super) fn update_each(op: UnaryOp, cells: &mut [f64]) {
    struct Each<'a>(&'a mut [f64]);
    impl UnaryTask for Each<'_> {
        #[inline(never)]
        fn run(self, formula: impl Fn(f64) -> f64) {
            self.0.iter_mut().for_each(|cell| *cell = formula(*cell) + 0.0);
        }
    }
    #[inline(never)]
    fn with_constants(cells: &mut [f64], formula: impl Fn(&Constants, f64) -> f64) {
        let constants = Constants::hidden();
        cells.iter_mut().for_each(|cell| *cell = formula(&constants, *cell) + 0.0);
    }
    match op {
        UnaryOp::Exp => with_constants(cells, Constants::exp),
        UnaryOp::Log => with_constants(cells, Constants::log),
        UnaryOp::Tanh => with_constants(cells, Constants::tanh),
        _ => op.dispatch(Each(cells)),
    }
}

/// `cells = cells op other`, or `other op cells` when swapped.
pub(super) fn update(op: BinaryOp, cells: &mut [f64], other: Other<'_>, swapped: bool) {
    match (op, &other) {
        (BinaryOp::Power, Other::Constant(2.0)) if !swapped => cells.iter_mut().for_each(|cell| *cell *= *cell),
        (BinaryOp::Power, _) if swapped || !matches!(other, Other::Constant(-1.0 | 0.5 | 1.0)) => {
            Update { cells, other, swapped }.raise()
        }
        _ => op.dispatch(Update { cells, other, swapped }),
    }
}

struct Update<'a> {
    cells: &'a mut [f64],
    other: Other<'a>,
    swapped: bool,
}

pub(super) enum Other<'a> {
    Constant(f64),
    /// Starts over when it runs out.
    Repeated(&'a [f64]),
    /// One value for each row of the given width.
    PerRow(&'a [f64], usize),
}

impl Update<'_> {
    /// A function for each operator, so that a browser compiles only those in use, and each quickly.
    #[inline(never)]
    fn apply(self, formula: impl Fn(f64, f64) -> f64) {
        let with_constant = |cells: &mut [f64], b| cells.iter_mut().for_each(|a| *a = formula(*a, b) + 0.0);
        match self.other {
            Other::Constant(b) => with_constant(self.cells, b),
            Other::PerRow(values, cols) => {
                self.cells.chunks_exact_mut(cols).zip(values).for_each(|(cells, &b)| with_constant(cells, b));
            }
            Other::Repeated(values) => {
                for cells in self.cells.chunks_exact_mut(values.len()) {
                    cells.iter_mut().zip(values).for_each(|(a, &b)| *a = formula(*a, b) + 0.0);
                }
            }
        }
    }

    /// The ordinary powers of a block come first, in a loop without branches.
    #[inline(never)]
    fn raise(self) {
        const BLOCK: usize = 64;
        let (values, times) = match &self.other {
            Other::Constant(value) => (std::slice::from_ref(value), usize::MAX),
            Other::Repeated(values) => (*values, 1),
            Other::PerRow(values, cols) => (*values, *cols),
        };
        let mut others = values.iter().cycle().flat_map(|&value| std::iter::repeat_n(value, times));
        let (blocks, rest) = self.cells.as_chunks_mut::<BLOCK>();
        for block in blocks {
            let other = std::array::from_fn(|_| others.next().unwrap_or_default());
            let (bases, exponents) = if self.swapped { (&other, &*block) } else { (&*block, &other) };
            let mut powers = ordinary_powers(bases, exponents);
            for at in 0..BLOCK {
                powers[at] = power_from(bases[at], exponents[at], || powers[at]) + 0.0;
            }
            *block = powers;
        }
        for (cell, other) in rest.iter_mut().zip(others) {
            *cell = if self.swapped { power(other, *cell) } else { power(*cell, other) } + 0.0;
        }
    }
}

impl BinaryTask for Update<'_> {
    fn run(self, formula: impl Fn(f64, f64) -> f64) {
        if self.swapped { self.apply(|a, b| formula(b, a)) } else { self.apply(formula) }
    }
}
