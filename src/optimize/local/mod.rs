//! The passes that work within one function. Recompilation runs these too.

pub mod branches;
pub mod constants;
pub mod dead_code;
pub mod hoisting;
pub mod merging;
pub mod regions;
pub mod sharing;
