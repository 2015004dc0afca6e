//! The passes that look across functions.

pub mod eval;
pub mod flags;
pub mod inline;
pub mod sizes;
pub mod unused;
