//! CSV files, as matrices and as frames, however people have saved them.
//!
//! `Table::new` works out what the script leaves open, in this order:
//!
//! 1. `separators` tries each separator on the first rows. For each, `layout` finds the width of the table, and
//!    `top` its titles and its header.
//! 2. `quotes` finds the quotes that open no field, and `rows` counts the rows.
//! 3. `survey` finds how numbers are written, and what each column holds.
//!
//! `matrix` and `frame` then read the cells, and `advice` explains one that does not fit.

mod advice;
mod dialect;
mod distribution;
mod frame;
mod layout;
mod matrix;
mod numbers;
mod quotes;
mod records;
mod rows;
mod separators;
mod survey;
mod table;
mod top;
mod wishes;
mod write;

pub use dialect::{ColumnDialect, Dialect};
pub use table::Table;
pub use wishes::Purpose;
pub use write::{write_frame, write_matrix};

/// The first fields of the rows under which SystemDS keeps a frame's column notes.
const IMPUTED_ROW: &str = "#Meta·MV";
const DISTINCT_ROW: &str = "#Meta·ND";
