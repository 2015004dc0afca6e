//! The primitives. Each is defined once, in `families/`: its signature, its documentation, its
//! shape rule, its cost and its evaluation. Knows nothing of programs.
//!
//! The shape rule does all checking of kinds and dimensions. It runs at compile time on what is
//! known, and again before each evaluation on the real values, so kernels can trust their inputs.

mod families;
mod info;
mod primitive;
mod reference;
mod shape;
mod signature;
mod work;

pub use families::conversions::eval_result;
pub use families::files::read_settings;
pub use families::formulas::fused_aggregate;
pub use families::indexing::{assign, assigned_region, slice, sliced_region};
pub use info::{Info, ListInfo};
pub use primitive::{Context, Effect, Primitive, Role};
pub use reference::reference_page;
pub use shape::{Dim, Shape};
pub use signature::{Parameter, Presence};
pub use work::{Rate, Work};

use rustc_hash::FxHashMap;
use std::sync::LazyLock;

static ALL: LazyLock<Vec<Primitive>> = LazyLock::new(families::define_all);
static BY_NAME: LazyLock<FxHashMap<&str, &Primitive>> =
    LazyLock::new(|| ALL.iter().flat_map(|primitive| primitive.names().map(move |name| (name, primitive))).collect());

pub fn all() -> &'static [Primitive] {
    &ALL
}

/// The primitive that a script calls by this name.
pub fn find(name: &str) -> Option<&'static Primitive> {
    BY_NAME.get(name).copied().filter(|primitive| !primitive.internal)
}

/// A primitive that the compiler itself names.
pub fn get(name: &str) -> &'static Primitive {
    BY_NAME.get(name).unwrap_or_else(|| panic!("no primitive is called {name}"))
}

/// How many values `from`, `from + step`... lie up to `to`. One that only rounding puts past `to` counts.
pub fn step_count(from: f64, to: f64, step: f64) -> u64 {
    let steps = if from == to { 0.0 } else { (to - from) / step };
    let whole = [from, to, step].iter().all(|value| value.fract() == 0.0);
    let slack = if whole { 0.0 } else { (4.0 * f64::EPSILON * from.abs().max(to.abs()) / step.abs()).min(1e-3) };
    if steps < 0.0 { 0 } else { ((steps + slack) as u64).saturating_add(1) }
}
