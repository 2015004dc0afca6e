//! The passes and their driver. No pass changes an answer, and each can be turned off by name.
//!
//! `ipa` works across functions, `local` on one function's blocks, and `rewrites` on operators.

mod driver;
mod entry;
mod ipa;
mod known;
mod local;
mod passes;
mod record;
mod rewrites;

pub(crate) use driver::reoptimize;
pub use entry::Optimized;
pub(crate) use entry::{entry_program, main_program};
pub use known::KnownValues;
pub use passes::{Disabled, pass_of, switches};
pub use record::{Decision, PlanDecision, Record, Step};
