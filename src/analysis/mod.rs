//! Facts about a program. An analysis annotates the IR or answers questions, and changes no meaning.

pub mod call_graph;
pub mod check;
pub mod columns;
mod dependence;
pub mod effects;
pub mod inputs;
pub mod liveness;
pub mod regions;
pub mod sizes;
pub mod stalls;
