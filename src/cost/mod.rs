//! Estimates of time and memory.
//!
//! Each primitive counts its own work (`ops::Work`), and `Rates` turn that into time. The optimizer
//! only ever uses `Rates::FIXED`, so a plan is the same on every machine; measured rates feed the
//! estimates that are shown.

mod estimate;
mod rates;

pub use estimate::{ASSUMED_COUNT, BlockCost, Estimate, FunctionCost, bytes, estimate_function, estimate_program};
pub use rates::Rates;
