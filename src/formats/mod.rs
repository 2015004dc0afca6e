//! Values to and from the bytes of files, in the formats that SystemDS exchanges.
//!
//! A reader gives the same result for a file however it was saved. What the script leaves open is taken from the
//! file where only one reading fits, and a note says so. Otherwise a fault names the line, the cause and the fix.

mod binary;
mod cells;
mod csv;
mod decoding;
mod kept;
mod libsvm;
mod lines;
mod market;
mod metadata;
mod parts;
mod portable;
mod read;
mod remarks;
mod settings;
mod write;
mod written;

pub use csv::{ColumnDialect, Dialect};
pub use decoding::text;
#[cfg(target_arch = "wasm32")]
pub use decoding::{BROWSER_DECODER, Decoded};
pub use kept::{forget_readings_of_dropped_files, keep_readings};
pub use parts::Files;
pub use portable::{Portable, metadata_for_systemds, portable};
pub use read::{Outline, Reading, dialect, outline, read};
pub use remarks::Remarks;
pub use settings::{DataType, Format, Settings};
pub use write::{unused_in_writing, write};
pub use written::Written;
