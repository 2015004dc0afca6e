//! Feature transformations: a frame to a matrix and back, under a specification and fitted metadata.
//!
//! Fitting writes the metadata, a frame with a column for each input column. Applying and decoding
//! read nothing but that frame, so it can be saved, and exchanged with SystemDS.

mod apply;
mod codebook;
mod decode;
mod distinct;
mod fit;
mod matching;
mod plan;

pub use apply::{Encoded, apply, categorical_mask, column_map};
pub use codebook::ENTRY_SEPARATOR;
pub use decode::decode;
pub use fit::fit;
pub use plan::{References, references};
