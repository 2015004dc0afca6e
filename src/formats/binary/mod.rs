//! SystemDS's binary format: a Hadoop sequence file whose records are blocks of a matrix or frame.

pub mod frame;
pub mod matrix;
mod sequence;
