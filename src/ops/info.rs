//! What is known of a value before it is computed.

use super::shape::{Dim, Shape};
use crate::data::{Kind, Matrix, Result, Scalar, ScalarType, Value, ensure};
use std::fmt;
use std::sync::Arc;

/// A longer list is known by its length alone.
const MAX_LISTED_ITEMS: usize = 64;
/// A longer string is left to the run, so that compiling stays quick.
const MAX_CONSTANT_BYTES: usize = 1 << 16;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Info {
    /// An optional argument that was left out, or the result of an operator that has none.
    Absent,
    Constant(Scalar),
    Scalar(Option<ScalarType>),
    Matrix(Shape),
    Frame(Shape),
    List(ListInfo),
    /// Of a call with several results.
    Results(Arc<[Info]>),
    #[default]
    Any,
}

/// A list's item, with its name where that is known.
pub type Item = (Option<Arc<String>>, Info);

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct ListInfo {
    pub length: Dim,
    /// Lists among these list no items of their own.
    pub items: Option<Arc<[Item]>>,
}

impl Info {
    pub const BOOLEAN: Info = Info::Scalar(Some(ScalarType::Boolean));
    pub const INTEGER: Info = Info::Scalar(Some(ScalarType::Integer));
    pub const DOUBLE: Info = Info::Scalar(Some(ScalarType::Double));
    pub const TEXT: Info = Info::Scalar(Some(ScalarType::Text));
    pub const MATRIX: Info = Info::Matrix(Shape::UNKNOWN);
    pub const FRAME: Info = Info::Frame(Shape::UNKNOWN);
    pub const LIST: Info = Info::List(ListInfo { length: None, items: None });

    /// What can be seen at a glance: no cell is read.
    #[inline]
    pub fn of(value: &Value) -> Info {
        match value {
            Value::Unset => Info::Absent,
            Value::Pending(_) => Info::Any,
            Value::Scalar(scalar) => Info::Constant(scalar.clone()),
            Value::Matrix(matrix) => {
                let nonzeros = matches!(**matrix, Matrix::Sparse(_)).then(|| matrix.stored().len() as u64);
                Info::Matrix(Shape { nonzeros, ..Shape::exact(matrix.rows(), matrix.cols()) })
            }
            Value::Frame(frame) => Info::Frame(Shape::exact(frame.rows(), frame.cols())),
            Value::List(list) => Info::list_of_length(Some(list.items().len() as u64)),
        }
    }

    pub fn of_kind(kind: Kind) -> Info {
        match kind {
            Kind::Scalar => Info::Scalar(None),
            Kind::Matrix => Info::MATRIX,
            Kind::Frame => Info::FRAME,
            Kind::List => Info::LIST,
        }
    }

    pub fn folded(scalar: Scalar) -> Info {
        if scalar.as_text().is_some_and(|text| text.len() > MAX_CONSTANT_BYTES) {
            Info::TEXT
        } else {
            Info::Constant(scalar)
        }
    }

    pub fn count(count: Dim) -> Info {
        count.map_or(Info::INTEGER, |count| Info::Constant((count as i64).into()))
    }

    pub fn list_of_length(length: Dim) -> Info {
        Info::List(ListInfo { length, items: None })
    }

    pub fn list(items: impl IntoIterator<Item = Item>) -> Info {
        let flat = |(name, item): (_, Info)| {
            (name, if let Info::List(list) = item { Info::list_of_length(list.length) } else { item })
        };
        let items: Arc<[_]> = items.into_iter().map(flat).collect();
        Info::List(ListInfo {
            length: Some(items.len() as u64),
            items: (items.len() <= MAX_LISTED_ITEMS).then_some(items),
        })
    }

    /// Of an operator with any number of results.
    pub fn of_results(mut results: Vec<Info>) -> Info {
        if results.len() > 1 { Info::Results(results.into()) } else { results.pop().unwrap_or(Info::Absent) }
    }

    pub fn matrices<const N: usize>(shapes: [Shape; N]) -> Info {
        Info::Results(shapes.map(Info::Matrix).into())
    }

    pub fn kind(&self) -> Option<Kind> {
        match self {
            Info::Constant(_) | Info::Scalar(_) => Some(Kind::Scalar),
            Info::Matrix(_) => Some(Kind::Matrix),
            Info::Frame(_) => Some(Kind::Frame),
            Info::List(_) => Some(Kind::List),
            Info::Absent | Info::Results(_) | Info::Any => None,
        }
    }

    pub fn is_given(&self) -> bool {
        !matches!(self, Info::Absent)
    }

    pub fn is_scalar(&self) -> bool {
        self.kind() == Some(Kind::Scalar)
    }

    pub fn is_matrix(&self) -> bool {
        matches!(self, Info::Matrix(_))
    }

    pub fn scalar_type(&self) -> Option<ScalarType> {
        match self {
            Info::Constant(scalar) => Some(scalar.scalar_type()),
            Info::Scalar(scalar_type) => *scalar_type,
            _ => None,
        }
    }

    pub fn constant(&self) -> Option<&Scalar> {
        if let Info::Constant(scalar) = self { Some(scalar) } else { None }
    }

    pub fn double(&self) -> Option<f64> {
        self.constant()?.to_double().ok()
    }

    pub fn integer(&self) -> Option<i64> {
        self.constant()?.to_integer().ok()
    }

    pub fn boolean(&self) -> Option<bool> {
        self.constant()?.to_boolean().ok()
    }

    pub fn text(&self) -> Option<&str> {
        self.constant()?.as_text()
    }

    /// A scalar that gives a size. `what` names it.
    pub fn size(&self, what: &str) -> Result<Dim> {
        let Some(scalar) = self.constant() else { return Ok(None) };
        ensure!(scalar.to_double()? > -1.0, "{what} must not be {}", scalar.literal());
        Ok(Some(scalar.to_integer()? as u64))
    }

    /// A list counts as a column.
    pub fn shape(&self) -> Shape {
        match self {
            Info::Matrix(shape) | Info::Frame(shape) => *shape,
            Info::List(list) => Shape::column(list.length),
            _ => Shape::UNKNOWN,
        }
    }

    pub fn rows(&self) -> Dim {
        self.shape().rows
    }

    pub fn cols(&self) -> Dim {
        self.shape().cols
    }

    /// A matrix or a frame, as this is, of another shape.
    pub fn reshaped(&self, shape: Shape) -> Info {
        match self {
            Info::Matrix(_) => Info::Matrix(shape),
            Info::Frame(_) => Info::Frame(shape.dims()),
            _ => Info::Any,
        }
    }

    pub fn items(&self) -> Option<&[Item]> {
        if let Info::List(list) = self { list.items.as_deref() } else { None }
    }

    /// One of a call's results, where a call with one result has just that as its value.
    pub fn result_or_itself(&self, position: usize) -> Info {
        if let Info::Results(_) = self { self.result(position) } else { self.clone() }
    }

    /// One of a call's results.
    pub fn result(&self, position: usize) -> Info {
        if let Info::Results(results) = self { results[position].clone() } else { Info::Any }
    }

    pub fn without_value(&self) -> Info {
        if self.is_scalar() { Info::Scalar(self.scalar_type()) } else { self.clone() }
    }

    /// The kind, and a scalar's type.
    pub fn without_sizes(&self) -> Info {
        if self.is_scalar() { self.without_value() } else { self.kind().map_or(Info::Any, Info::of_kind) }
    }

    /// What holds whichever of the two a value is.
    pub fn meet(&self, other: &Info) -> Info {
        match (self, other) {
            _ if self == other => self.clone(),
            _ if self.is_scalar() && other.is_scalar() => {
                Info::Scalar(self.scalar_type().filter(|_| self.scalar_type() == other.scalar_type()))
            }
            (Info::Matrix(a), Info::Matrix(b)) => Info::Matrix(a.meet(*b)),
            (Info::Frame(a), Info::Frame(b)) => Info::Frame(a.meet(*b)),
            (Info::List(a), Info::List(b)) => match (&a.items, &b.items) {
                (Some(a), Some(b)) if a.len() == b.len() => Info::list(
                    a.iter().zip(b.iter()).map(|(a, b)| (a.0.clone().filter(|_| a.0 == b.0), a.1.meet(&b.1))),
                ),
                _ => Info::list_of_length(a.length.filter(|_| a.length == b.length)),
            },
            (Info::Results(a), Info::Results(b)) => {
                Info::Results(a.iter().zip(b.iter()).map(|(a, b)| a.meet(b)).collect())
            }
            _ => Info::Any,
        }
    }

    /// What holds if both do. Where they disagree the code cannot be reached, and this one is kept.
    pub fn refined(&self, more: &Info) -> Info {
        let both = |a: &Shape, b: &Shape| Shape {
            rows: a.rows.or(b.rows),
            cols: a.cols.or(b.cols),
            nonzeros: a.nonzeros.or(b.nonzeros),
        };
        match (self, more) {
            (Info::Matrix(a), Info::Matrix(b)) => Info::Matrix(both(a, b)),
            (Info::Frame(a), Info::Frame(b)) => Info::Frame(both(a, b)),
            (Info::Any, _) => more.clone(),
            _ if self.meet(more) == *self => more.clone(),
            _ => self.clone(),
        }
    }

    /// Whether the run could tell more of a matrix's or a frame's dimensions.
    pub fn lacks_sizes(&self) -> bool {
        match self {
            Info::Matrix(shape) | Info::Frame(shape) => shape.rows.and(shape.cols).is_none(),
            Info::Results(results) => results.iter().any(Info::lacks_sizes),
            _ => *self == Info::Any,
        }
    }

    /// Whether `value` is as described.
    pub fn admits(&self, value: &Value) -> bool {
        let fits = |known: Dim, real: usize| known.is_none_or(|known| known == real as u64);
        match (self, value) {
            (Info::Any, _) | (Info::Absent, Value::Unset) | (Info::Scalar(None), Value::Scalar(_)) => true,
            (Info::Constant(known), Value::Scalar(real)) => known == real,
            (Info::Scalar(Some(known)), Value::Scalar(real)) => *known == real.scalar_type(),
            (Info::Matrix(shape), Value::Matrix(real)) => {
                fits(shape.rows, real.rows())
                    && fits(shape.cols, real.cols())
                    && (!shape.is_all_zero() || real.is_all_zero())
            }
            (Info::Frame(shape), Value::Frame(real)) => fits(shape.rows, real.rows()) && fits(shape.cols, real.cols()),
            (Info::List(list), Value::List(real)) => {
                let items = self.items().unwrap_or_default().iter();
                fits(list.length, real.items().len()) && items.zip(real.items()).all(|(item, real)| item.1.admits(real))
            }
            (Info::Results(results), Value::List(real)) => {
                results.iter().zip(real.items()).all(|(result, real)| result.admits(real))
            }
            _ => false,
        }
    }

    /// For messages: "a 3 x 4 matrix".
    pub fn describe(&self) -> String {
        match (self, self.scalar_type()) {
            (_, Some(ScalarType::Integer)) => "an integer".to_string(),
            (_, Some(scalar_type)) => format!("a {scalar_type}"),
            (Info::Matrix(shape), _) if shape.cells().is_some() => format!("a {shape} matrix"),
            (Info::Frame(shape), _) if shape.cells().is_some() => format!("a {shape} frame"),
            (Info::List(ListInfo { length: Some(length), .. }), _) => format!("a list of {length}"),
            _ => self.kind().map_or("nothing".to_string(), |kind| format!("a {kind}")),
        }
    }
}

impl From<Shape> for Info {
    fn from(shape: Shape) -> Info {
        Info::Matrix(shape)
    }
}

impl fmt::Display for Info {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Info::Absent => out.write_str("nothing"),
            Info::Constant(scalar) => out.write_str(&scalar.literal()),
            Info::Scalar(Some(scalar_type)) => write!(out, "{scalar_type}"),
            Info::Scalar(None) => out.write_str("scalar"),
            Info::Matrix(shape @ Shape { nonzeros: Some(nonzeros), .. }) => write!(out, "{shape}, nnz {nonzeros}"),
            Info::Matrix(shape) => write!(out, "{shape}"),
            Info::Frame(shape) => write!(out, "frame {shape}"),
            Info::List(ListInfo { length: Some(length), .. }) => write!(out, "list of {length}"),
            Info::List(_) => out.write_str("list"),
            Info::Results(results) => {
                write!(out, "({})", results.iter().map(Info::to_string).collect::<Vec<_>>().join("; "))
            }
            Info::Any => out.write_str("?"),
        }
    }
}
