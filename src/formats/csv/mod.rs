//! CSV files, as matrices and as frames.

mod advice;
mod records;
mod table;
mod write;

pub use table::Table;
pub use write::{write_frame, write_matrix};

/// The first fields of the rows under which SystemDS keeps a frame's column notes.
const IMPUTED_ROW: &str = "#Meta·MV";
const DISTINCT_ROW: &str = "#Meta·ND";
