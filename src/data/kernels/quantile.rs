//! Order statistics of values that may carry weights. A weight counts as that many repeats.

use super::select::{keyed_value, sort_key};
use crate::data::{Result, ensure};
use rayon::prelude::*;

pub struct Ranked {
    /// Ascending values, each with the weight up to and including it.
    values: Vec<(f64, f64)>,
    total: f64,
}

fn rank(probability: f64, total: f64) -> Result<f64> {
    ensure!((0.0..=1.0).contains(&probability), "a quantile lies between 0 and 1, which {probability} does not");
    Ok((probability * total).ceil())
}

/// `Ranked::pick`, averaged with the next value when the count is even. Without weights, it needs no sort.
pub fn quantile(values: &[f64], weights: Option<&[f64]>, probability: f64) -> Result<f64> {
    let averages = |rank: f64, total: f64| total % 2.0 == 0.0 && rank > 0.0;
    if weights.is_some() || values.is_empty() {
        let ranked = Ranked::new(values, weights)?;
        let rank = rank(probability, ranked.total)?;
        let own = ranked.at_rank(rank);
        return Ok(if averages(rank, ranked.total) { own.midpoint(ranked.at_rank(rank + 1.0)) } else { own });
    }
    let (rank, mut keys) = (rank(probability, values.len() as f64)?, crate::data::reserved(values.len() as u64)?);
    keys.extend(values.iter().map(|&value| sort_key(value)));
    let (_, &mut own, above) = keys.select_nth_unstable((rank as usize).saturating_sub(1));
    let next = above.iter().min().filter(|_| averages(rank, values.len() as f64));
    Ok(next.map_or(keyed_value(own), |&next| keyed_value(own).midpoint(keyed_value(next))))
}

impl Ranked {
    pub fn new(values: &[f64], weights: Option<&[f64]>) -> Result<Ranked> {
        let weight = |at: usize| weights.map_or(1.0, |weights| weights[at]);
        ensure!(
            (0..values.len()).all(|at| (0.0..1e15).contains(&weight(at))),
            "weights must be at least 0 and below 1e15"
        );
        let mut order: Vec<(u64, u32)> = values.iter().map(|&value| sort_key(value)).zip(0..).collect();
        order.par_sort_unstable();
        let mut total = 0.0;
        let weighted = order.into_iter().map(|(_, at)| at as usize).filter(|&at| weight(at) > 0.0).map(|at| {
            total += weight(at);
            (values[at], total)
        });
        Ok(Ranked { values: weighted.collect(), total })
    }

    fn at_rank(&self, rank: f64) -> f64 {
        let at = self.values.partition_point(|value| value.1 < rank);
        self.values.get(at).or(self.values.last()).map_or(f64::NAN, |value| value.0)
    }

    pub fn pick(&self, probability: f64) -> Result<f64> {
        Ok(self.at_rank(rank(probability, self.total)?))
    }

    /// The values whose ranks lie above the quantile `probability`, up to the quantile `1 - probability`.
    pub fn middle(&self, probability: f64) -> Result<Vec<f64>> {
        let (low, high) = (rank(probability, self.total)?, rank(1.0 - probability, self.total)?);
        let mut values = crate::data::reserved((high - low) as u64)?;
        values.extend((low as u64 + 1..=high as u64).map(|rank| self.at_rank(rank as f64)));
        Ok(values)
    }

    /// The mean of the middle half, with a share of each value that a quartile cuts.
    pub fn interquartile_mean(&self) -> f64 {
        let (low, high) = (0.25 * self.total, 0.75 * self.total);
        let mut covered = low;
        let mut sum = super::summation::Sum::default();
        for &(value, rank) in &self.values {
            if rank.min(high) > covered {
                sum.add(value * (rank.min(high) - covered));
                covered = rank.min(high);
            }
        }
        sum.value() / (high - low)
    }
}
