//! How much an operator has to do, in units that a cost model turns into time.

use super::{Info, Shape};
use crate::data::Matrix;

/// Kinds of work whose units take about the same time on one machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rate {
    /// A cell read in order, with a step or two of arithmetic.
    Read,
    /// A cell added to a compensated sum, or otherwise aggregated.
    Aggregate,
    /// A cell read in order, where there is a matrix to write as well.
    Stream,
    /// A cell read out of order, or an entry of a sparse matrix.
    Gather,
    /// An entry of a sparse matrix built, or a cell written out of order. One thread does it.
    Scatter,
    /// A cell through `exp`, `log`, `^` or the like.
    Transcendental,
    /// A multiplication or an addition in a dense product.
    Product,
    /// The same, in a factorization.
    Factorization,
    /// A comparison in a sort.
    Sort,
    /// A random number.
    Random,
    /// A cell parsed, formatted or held in a frame. One thread does it.
    Text,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Work {
    pub rate: Rate,
    pub units: f64,
    /// The most threads that can share it.
    pub parts: f64,
}

impl Rate {
    pub const ALL: [Rate; 11] = [
        Rate::Read,
        Rate::Aggregate,
        Rate::Stream,
        Rate::Gather,
        Rate::Scatter,
        Rate::Transcendental,
        Rate::Product,
        Rate::Factorization,
        Rate::Sort,
        Rate::Random,
        Rate::Text,
    ];

    pub fn times(self, units: f64) -> Work {
        Work { rate: self, units, parts: if let Rate::Scatter | Rate::Text = self { 1.0 } else { f64::INFINITY } }
    }
}

impl Work {
    pub fn in_parts(self, parts: f64) -> Work {
        Work { parts, ..self }
    }
}

impl Shape {
    /// Whether the runtime is likely to hold such a matrix in the sparse form.
    pub fn is_sparse(self) -> bool {
        matches!(self, Shape { rows: Some(rows), cols: Some(cols), nonzeros: Some(count) } if Matrix::suits_sparse(rows as usize, cols as usize, count))
    }

    /// The dimensions, for arithmetic on costs.
    pub fn sizes(self) -> Option<(f64, f64)> {
        Some((self.rows? as f64, self.cols? as f64))
    }
}

impl Info {
    /// The cells that the value holds in memory. A list only refers to its items.
    pub fn stored_cells(&self) -> Option<f64> {
        match self {
            Info::Matrix(shape) if shape.is_sparse() => Some(shape.nonzeros? as f64 + shape.rows? as f64),
            Info::Matrix(shape) | Info::Frame(shape) => shape.sizes().map(|(rows, cols)| rows * cols),
            Info::Results(results) => results.iter().map(Info::stored_cells).sum(),
            Info::Any => None,
            _ => Some(0.0),
        }
    }
}

/// The cost of most operators: each cell of each input and of the result is touched once.
pub fn touching_all(inputs: &[&Info], result: &Info) -> Option<Work> {
    let all = || inputs.iter().copied().chain([result]);
    let rate = match () {
        () if all().any(|info| matches!(info, Info::Frame(_))) => Rate::Text,
        () if all().filter(|info| info.is_matrix()).all(|info| info.shape().is_sparse()) => Rate::Scatter,
        () if inputs
            .first()
            .is_some_and(|first| first.shape().is_sparse() && first.stored_cells() >= result.stored_cells()) =>
        {
            Rate::Scatter
        }
        () if result.stored_cells()? * 4.0 < inputs.first().map_or(Some(0.0), |first| first.stored_cells())? => {
            Rate::Aggregate
        }
        () => Rate::Stream,
    };
    // Building a sparse result takes more than reading one.
    let built = if result.shape().is_sparse() { 0.7 * result.stored_cells()? } else { 0.0 };
    Some(rate.times(built + all().map(Info::stored_cells).sum::<Option<f64>>()?))
}

pub fn sorting(count: f64) -> Work {
    Rate::Sort.times(count * count.max(2.0).log2())
}
