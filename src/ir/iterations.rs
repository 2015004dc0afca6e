//! The values that a `for` loop's counter takes.

use crate::data::{Result, Scalar, ensure};
use crate::ops::step_count;

#[derive(Clone, Copy, Debug)]
pub struct Iterations {
    pub count: u64,
    values: Values,
}

#[derive(Clone, Copy, Debug)]
enum Values {
    Whole { first: i64, step: i64 },
    Fractional { first: f64, step: f64 },
}

impl Iterations {
    /// Under a whole step the bounds are truncated. Without a step, the loop runs toward `to`.
    pub fn new(from: &Scalar, to: &Scalar, step: Option<&Scalar>) -> Result<Iterations> {
        let (first, last, stride) = (from.to_double()?, to.to_double()?, step.map(Scalar::to_double).transpose()?);
        ensure!(first.is_finite() && !last.is_nan(), "a loop cannot run from {from} to {to}");
        ensure!(stride.is_none_or(|step| step.is_finite() && step != 0.0), "a loop's step must be finite, and not 0");
        if let Some(step) = stride.filter(|step| step.fract() != 0.0) {
            return Ok(Iterations { count: step_count(first, last, step), values: Values::Fractional { first, step } });
        }
        let (first, last) = (from.to_integer()?, to.to_integer()?);
        let step = stride.map_or(if first <= last { 1 } else { -1 }, |step| step as i64);
        let steps = (first == last || (first < last) == (step > 0)).then(|| first.abs_diff(last) / step.unsigned_abs());
        Ok(Iterations {
            count: steps.map_or(0, |steps| steps.saturating_add(1)),
            values: Values::Whole { first, step },
        })
    }

    /// Counting from 0.
    #[inline]
    pub fn value(&self, iteration: u64) -> Scalar {
        match self.values {
            Values::Whole { first, step } => first.wrapping_add(step.wrapping_mul(iteration as i64)).into(),
            Values::Fractional { first, step } => (first + step * iteration as f64).into(),
        }
    }

    pub fn are_whole(&self) -> bool {
        matches!(self.values, Values::Whole { .. })
    }

    /// Whether every value lies in `low..=high`.
    pub fn lie_within(&self, low: f64, high: f64) -> bool {
        let inside = |iteration| self.value(iteration).to_double().is_ok_and(|value| (low..=high).contains(&value));
        self.count == 0 || inside(0) && inside(self.count - 1)
    }
}
