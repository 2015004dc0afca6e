//! The definitions, by family. To add a primitive, add one `define` to the family it belongs in.

mod aggregates;
mod algebra;
mod arithmetic;
mod binding;
pub mod conversions;
mod distributions;
mod effects;
mod einsum;
pub mod files;
pub(super) mod formulas;
mod frames;
mod fused;
mod generators;
pub mod indexing;
mod lists;
mod networks;
mod reorganizing;
mod selecting;
mod signals;
mod statistics;
mod unsupported;

use super::primitive::{Primitive, Registry};

/// What every family uses.
mod prelude {
    pub use crate::data::{Dense, Kind, Matrix, Result, Scalar, Value};
    pub(crate) use crate::data::{ensure, fault};
    pub use crate::ops::primitive::{Effect, Fails, Registry};
    pub use crate::ops::shape::{Dim, Shape, least, plus, times, unify};
    pub use crate::ops::{Info, Rate};
}

type Family = (&'static str, fn(&mut Registry));

const FAMILIES: &[Family] = &[
    ("Making matrices", generators::define),
    ("Cell by cell", arithmetic::define),
    ("Aggregates", aggregates::define),
    ("Indexing", indexing::define),
    ("Reorganizing", reorganizing::define),
    ("Reorganizing", binding::define),
    ("Sorting and selecting", selecting::define),
    ("Linear algebra", algebra::define),
    ("Linear algebra", einsum::define),
    ("Linear algebra", fused::define),
    ("Linear algebra", formulas::define),
    ("Statistics", statistics::define),
    ("Distributions", distributions::define),
    ("Fourier transforms", signals::define),
    ("Neural networks", networks::define),
    ("Sizes and conversions", conversions::define),
    ("Lists", lists::define),
    ("Frames", frames::define),
    ("Files", files::define),
    ("Output and control", effects::define),
    ("Not supported", unsupported::define),
];

pub fn define_all() -> Vec<Primitive> {
    let mut registry = Registry::default();
    for (family, define) in FAMILIES {
        registry.family = family;
        define(&mut registry);
    }
    registry.primitives
}
