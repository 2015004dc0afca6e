//! The computations. Callers have checked the shapes; kernels fail only on values and on memory.
//!
//! No result depends on the number of threads: work is cut by the size of the data (see `chunks`).

pub mod aggregate;
pub mod arithmetic;
pub mod assemble;
pub mod cellwise;
pub mod choice;
pub mod chunks;
pub mod convolution;
pub mod cumulative;
pub mod decompose;
pub mod distribution;
pub mod elementary;
pub mod formula;
pub mod fourier;
#[cfg(target_arch = "wasm32")]
mod generated;
pub mod groups;
pub mod index;
pub mod moments;
pub mod normalize;
pub mod product;
pub mod quantile;
pub mod random;
pub mod recurrent;
pub mod reorganize;
mod runs;
mod scalars;
pub mod select;
mod sparse_columns;
pub mod summation;
pub mod table;
pub mod transpose;
