//! The computations on frames.

pub mod cells;
pub mod lambda;
pub mod schema;
mod spec;
pub mod tokenize;
pub mod transform;
