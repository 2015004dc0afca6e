//! Anything a variable can hold. Large values are shared and copied on write, so none ever aliases.

use super::{Dense, Fault, Frame, List, Matrix, Result, Scalar, fault};
use std::borrow::Cow;
use std::fmt;
use std::sync::{Arc, OnceLock};

#[derive(Clone, Debug, Default)]
pub enum Value {
    /// A variable that was never assigned, or an optional argument that was left out.
    #[default]
    Unset,
    Scalar(Scalar),
    Matrix(Arc<Matrix>),
    Frame(Arc<Frame>),
    List(Arc<List>),
    /// What a task has yet to deliver. The machine waits for it, so no operator ever sees one.
    Pending(Promise),
}

pub type Promise = Arc<OnceLock<Value>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Scalar,
    Matrix,
    Frame,
    List,
}

impl Value {
    pub fn kind(&self) -> Option<Kind> {
        match self {
            Value::Unset | Value::Pending(_) => None,
            Value::Scalar(_) => Some(Kind::Scalar),
            Value::Matrix(_) => Some(Kind::Matrix),
            Value::Frame(_) => Some(Kind::Frame),
            Value::List(_) => Some(Kind::List),
        }
    }

    pub fn is_set(&self) -> bool {
        !matches!(self, Value::Unset)
    }

    /// Copies rows that are only borrowed, so that they no longer keep their matrix alive.
    pub fn own_its_cells(&mut self) -> Result<()> {
        match self {
            Value::Matrix(matrix) if matrix.is_borrowed() => Matrix::make_mut(matrix).map(drop),
            _ => Ok(()),
        }
    }

    /// For messages: "a matrix".
    pub fn describe(&self) -> String {
        self.kind().map_or("nothing".to_string(), |kind| format!("a {kind}"))
    }

    /// This value, unless it is an argument that was left out.
    pub fn given(&self) -> Option<&Value> {
        self.is_set().then_some(self)
    }

    /// Reads an argument that may have been left out.
    pub fn optional<'a, T>(&'a self, read: impl FnOnce(&'a Value) -> Result<T>) -> Result<Option<T>> {
        self.given().map(read).transpose()
    }

    #[cold]
    fn is_not(&self, expected: Kind) -> Fault {
        fault!("expected a {expected}, found {}", self.describe())
    }

    #[inline]
    pub fn scalar(&self) -> Result<&Scalar> {
        if let Value::Scalar(scalar) = self { Ok(scalar) } else { Err(self.is_not(Kind::Scalar)) }
    }

    pub fn double(&self) -> Result<f64> {
        self.scalar()?.to_double()
    }

    pub fn integer(&self) -> Result<i64> {
        self.scalar()?.to_integer()
    }

    /// A count or a dimension. A negative one gives 0.
    pub fn size(&self) -> Result<usize> {
        Ok(usize::try_from(self.integer()?.max(0)).unwrap_or(usize::MAX))
    }

    pub fn boolean(&self) -> Result<bool> {
        self.scalar()?.to_boolean()
    }

    pub fn text(&self) -> Result<Arc<String>> {
        Ok(self.scalar()?.to_text())
    }

    pub fn matrix(&self) -> Result<&Matrix> {
        if let Value::Matrix(matrix) = self { Ok(matrix) } else { Err(self.is_not(Kind::Matrix)) }
    }

    pub fn dense(&self) -> Result<Cow<'_, Dense>> {
        self.matrix()?.dense()
    }

    pub fn into_matrix(self) -> Result<Arc<Matrix>> {
        if let Value::Matrix(matrix) = self { Ok(matrix) } else { Err(self.is_not(Kind::Matrix)) }
    }

    pub fn frame(&self) -> Result<&Frame> {
        if let Value::Frame(frame) = self { Ok(frame) } else { Err(self.is_not(Kind::Frame)) }
    }

    pub fn list(&self) -> Result<&List> {
        if let Value::List(list) = self { Ok(list) } else { Err(self.is_not(Kind::List)) }
    }

    pub fn into_list(self) -> Result<List> {
        if let Value::List(list) = self { Ok(Arc::unwrap_or_clone(list)) } else { Err(self.is_not(Kind::List)) }
    }

    /// Whether both are the very same matrix, frame or list in memory.
    pub fn is_same_object(&self, other: &Value) -> bool {
        match (self, other) {
            (Value::Matrix(a), Value::Matrix(b)) => Arc::ptr_eq(a, b),
            (Value::Frame(a), Value::Frame(b)) => Arc::ptr_eq(a, b),
            (Value::List(a), Value::List(b)) => Arc::ptr_eq(a, b),
            _ => false,
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Kind::Scalar => "scalar",
            Kind::Matrix => "matrix",
            Kind::Frame => "frame",
            Kind::List => "list",
        })
    }
}

impl<T: Into<Scalar>> From<T> for Value {
    fn from(scalar: T) -> Value {
        Value::Scalar(scalar.into())
    }
}

impl From<Matrix> for Value {
    fn from(matrix: Matrix) -> Value {
        Value::Matrix(Arc::new(matrix))
    }
}

impl From<Arc<Matrix>> for Value {
    fn from(matrix: Arc<Matrix>) -> Value {
        Value::Matrix(matrix)
    }
}

impl From<Dense> for Value {
    fn from(matrix: Dense) -> Value {
        Matrix::Dense(matrix).into()
    }
}

impl From<Frame> for Value {
    fn from(frame: Frame) -> Value {
        Value::Frame(Arc::new(frame))
    }
}

impl From<List> for Value {
    fn from(list: List) -> Value {
        Value::List(Arc::new(list))
    }
}

/// The several results of one operator.
impl<T: Into<Value>, const N: usize> From<[T; N]> for Value {
    fn from(results: [T; N]) -> Value {
        List::of_results(results.map(Into::into).into()).into()
    }
}
