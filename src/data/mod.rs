//! DML's values and the kernels that compute on them. Knows nothing of programs.

mod cell;
mod cells;
mod column;
mod dense;
mod fault;
mod frame;
pub mod frames;
pub mod kernels;
mod list;
mod matrix;
pub mod memory;
mod scalar;
mod sparse;
pub mod text;
mod texts;
mod value;

pub use cell::{Cell, CellType, cell_number, cell_text, text_number};
pub use cells::Cells;
pub use column::{Column, Notes};
pub use dense::Dense;
pub use fault::{Fault, Result, did_you_mean};
pub(crate) use fault::{ensure, fault};
pub use frame::Frame;
pub use list::List;
pub use matrix::{MAX_DIMENSION, Matrix, ROOMY_CELLS, Region};
pub use memory::{reserved, zeroed};
pub use scalar::{Scalar, ScalarType};
pub use sparse::{Sparse, SparseBuilder, Stretch, entries_of};
pub use texts::Texts;
pub use value::{Kind, Promise, Value};
