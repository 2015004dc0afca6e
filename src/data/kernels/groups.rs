//! Statistics of the rows that share a label. The rows are read in order, for all groups at once.

use super::arithmetic::{maximum, minimum};
use super::moments::deviation_power;
use super::summation::Sum;
use super::table::Observed;
use crate::data::{Dense, MAX_DIMENSION, Result, ensure, reserved};

#[derive(Clone, Copy, PartialEq)]
pub enum GroupStatistic {
    Count,
    Sum,
    Mean,
    Min,
    Max,
    Variance,
    CentralMoment(i32),
}

/// One row for each group, and a column for each of `target`'s.
/// As in SystemDS, a group with no members has NaN for a central moment, and 0 for anything else.
pub fn grouped(
    target: &Dense,
    labels: &[f64],
    weights: Observed<'_>,
    group_count: Option<usize>,
    statistic: GroupStatistic,
) -> Result<Dense> {
    let largest = Observed::Each(labels).largest_label(labels.len())?;
    let groups = Groups { target, labels, weights, count: group_count.unwrap_or(largest) };
    ensure!(groups.count <= MAX_DIMENSION, "a group label is above {MAX_DIMENSION}, the most rows of a matrix");
    let cells = match statistic {
        GroupStatistic::Count => groups.sums(|_, _| 1.0)?,
        GroupStatistic::Sum => groups.sums(|value, _| value)?,
        GroupStatistic::Min => groups.extremes(minimum)?,
        GroupStatistic::Max => groups.extremes(maximum)?,
        _ => groups.moments(statistic)?,
    };
    Ok(Dense::new(groups.count, target.cols(), cells))
}

struct Groups<'a> {
    target: &'a Dense,
    labels: &'a [f64],
    weights: Observed<'a>,
    count: usize,
}

impl Groups<'_> {
    /// Calls `add(state, value, weight, the result's cell)` on each value, and gives each state's `outcome`.
    #[inline(never)]
    fn fold<T: Clone + Default>(
        &self,
        add: impl Fn(&mut T, f64, f64, usize),
        outcome: fn(T) -> f64,
    ) -> Result<Vec<f64>> {
        let cols = self.target.cols();
        let mut states = reserved(self.count as u64 * cols as u64)?;
        states.resize(self.count * cols, T::default());
        for (row, values) in self.target.cells().chunks_exact(cols.max(1)).enumerate() {
            let (group, weight) = ((self.labels[row] as u32 as usize).wrapping_sub(1), self.weights.get(row));
            if group < self.count {
                values
                    .iter()
                    .zip(group * cols..)
                    .for_each(|(&value, cell)| add(&mut states[cell], value, weight, cell));
            }
        }
        let mut cells = reserved(states.len() as u64)?;
        cells.extend(states.into_iter().map(outcome));
        Ok(cells)
    }

    /// Of `term(value, the result's cell)`, weighted.
    fn sums(&self, term: impl Fn(f64, usize) -> f64) -> Result<Vec<f64>> {
        self.fold(|sum: &mut Sum, value, weight, cell| sum.add(weight * term(value, cell)), Sum::value)
    }

    /// Of each value times its weight.
    fn extremes(&self, pick: impl Fn(f64, f64) -> f64) -> Result<Vec<f64>> {
        self.fold(
            |best: &mut Option<f64>, value, weight, _| {
                let weighted = value * weight + 0.0;
                *best = Some(pick(best.unwrap_or(weighted), weighted));
            },
            Option::unwrap_or_default,
        )
    }

    fn moments(&self, statistic: GroupStatistic) -> Result<Vec<f64>> {
        let counts = self.sums(|_, _| 1.0)?;
        let mut means = self.sums(|value, _| value)?;
        for (mean, &count) in means.iter_mut().zip(&counts) {
            *mean = if count == 0.0 { 0.0 } else { *mean / count };
        }
        let order = match statistic {
            GroupStatistic::Variance => 2,
            GroupStatistic::CentralMoment(order) => order,
            _ => return Ok(means),
        };

        let mut moments = self.sums(|value, cell| deviation_power(value - means[cell], order))?;
        for (moment, &count) in moments.iter_mut().zip(&counts) {
            *moment = match statistic {
                GroupStatistic::Variance if count == 0.0 || count == 1.0 => 0.0,
                GroupStatistic::Variance => *moment / (count - 1.0) + 0.0,
                _ => *moment / count,
            };
        }
        Ok(moments)
    }
}
