//! Values to and from the bytes of files, in the formats that SystemDS exchanges.
//!
//! A reader gives the same result for a file however it was saved, or a fault that names the line,
//! the cause and the argument that would fix it.

mod binary;
mod cells;
mod csv;
mod libsvm;
mod lines;
mod market;
mod quirks;
mod read;
mod settings;
mod write;

pub use lines::text;
pub use quirks::quirk_for_systemds;
pub use read::{Files, Outline, outline, read};
pub use settings::{DataType, Format, Settings};
pub use write::write;
