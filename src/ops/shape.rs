//! What is known of the size of a matrix or a frame.

use crate::data::{MAX_DIMENSION, Result, ensure, fault};
use std::fmt;

/// `None` is unknown.
pub type Dim = Option<u64>;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Shape {
    pub rows: Dim,
    pub cols: Dim,
    /// An estimate, which guides choices and never an answer. Only zero is certain.
    pub nonzeros: Option<u64>,
}

impl Shape {
    pub const UNKNOWN: Shape = Shape { rows: None, cols: None, nonzeros: None };

    pub fn new(rows: Dim, cols: Dim) -> Shape {
        Shape { rows, cols, nonzeros: None }
    }

    pub fn exact(rows: usize, cols: usize) -> Shape {
        Shape::new(Some(rows as u64), Some(cols as u64))
    }

    pub fn column(rows: Dim) -> Shape {
        Shape::new(rows, Some(1))
    }

    pub fn row(cols: Dim) -> Shape {
        Shape::new(Some(1), cols)
    }

    pub fn transposed(self) -> Shape {
        Shape { rows: self.cols, cols: self.rows, ..self }
    }

    /// The dimensions alone.
    pub fn dims(self) -> Shape {
        Shape::new(self.rows, self.cols)
    }

    pub fn cells(self) -> Dim {
        self.rows?.checked_mul(self.cols?)
    }

    pub fn is_all_zero(self) -> bool {
        self.nonzeros == Some(0)
    }

    /// The share of cells that are not zero: all, unless known.
    pub fn density(self) -> f64 {
        match (self.nonzeros, self.cells()) {
            (Some(0), _) => 0.0,
            (Some(nonzeros), Some(cells)) => (nonzeros as f64 / cells as f64).min(1.0),
            _ => 1.0,
        }
    }

    pub fn with_density(self, density: f64) -> Shape {
        let estimate = self.cells().map(|cells| ((cells as f64 * density).ceil() as u64).max(1));
        self.with_nonzeros(if density == 0.0 { Some(0) } else { estimate })
    }

    /// A count that fills the matrix says nothing, and is dropped.
    pub fn with_nonzeros(self, nonzeros: Option<u64>) -> Shape {
        Shape {
            nonzeros: nonzeros.filter(|&count| count == 0 || self.cells().is_none_or(|cells| count < cells)),
            ..self
        }
    }

    /// What holds for both.
    pub fn meet(self, other: Shape) -> Shape {
        let same = |a: Dim, b: Dim| a.filter(|_| a == b);
        Shape {
            rows: same(self.rows, other.rows),
            cols: same(self.cols, other.cols),
            nonzeros: same(self.nonzeros, other.nonzeros),
        }
    }

    pub fn within_limits(self) -> Result<()> {
        ensure!(
            self.rows.max(self.cols) <= Some(MAX_DIMENSION as u64),
            "a size of {self} is past the limit of {MAX_DIMENSION} rows or columns"
        );
        Ok(())
    }

    /// The dimensions that this shape and `wanted` must share. `what` names this one.
    pub fn require(self, wanted: Shape, what: &str) -> Result<Shape> {
        let dims = unify(self.rows, wanted.rows).zip(unify(self.cols, wanted.cols));
        let (rows, cols) = dims.ok_or_else(|| match (wanted.rows, wanted.cols) {
            (None, Some(1)) => fault!("{what} must be one column, but is {self}"),
            (Some(1), None) => fault!("{what} must be one row, but is {self}"),
            _ => fault!("{what} must be {wanted}, but is {self}"),
        })?;
        Ok(Shape::new(rows, cols))
    }

    /// The side of a matrix that must be square.
    pub fn side(self) -> Result<Dim> {
        unify(self.rows, self.cols).ok_or_else(|| fault!("the matrix must be square, but is {self}"))
    }

    /// The length of a matrix that must be one row or one column.
    pub fn vector_length(self, what: &str) -> Result<Dim> {
        ensure!(
            unify(self.rows, Some(1)).or(unify(self.cols, Some(1))).is_some(),
            "{what} must be one row or one column, but is {self}"
        );
        Ok(self.cells())
    }
}

/// What two dimensions that must be equal are, or `None` if they differ.
pub fn unify(a: Dim, b: Dim) -> Option<Dim> {
    (a.is_none() || b.is_none() || a == b).then_some(a.or(b))
}

pub fn times(a: Dim, b: Dim) -> Dim {
    Some(a?.saturating_mul(b?))
}

pub fn plus(a: Dim, b: Dim) -> Dim {
    Some(a?.saturating_add(b?))
}

pub fn least(a: Dim, b: Dim) -> Dim {
    Some(a?.min(b?))
}

impl fmt::Display for Shape {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [rows, cols] = [self.rows, self.cols].map(|dim| dim.map_or("?".to_string(), |dim| dim.to_string()));
        write!(out, "{rows} x {cols}")
    }
}
