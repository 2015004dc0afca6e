//! Order statistics of values that may carry weights. A weight counts as that many repeats.

use super::select::sort_key;
use crate::data::{Result, ensure};
use rayon::prelude::*;

pub struct Ranked {
    /// Ascending values, each with the weight up to and including it.
    values: Vec<(f64, f64)>,
    total: f64,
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

    fn rank(&self, probability: f64) -> Result<f64> {
        ensure!((0.0..=1.0).contains(&probability), "a quantile lies between 0 and 1, which {probability} does not");
        Ok((probability * self.total).ceil())
    }

    pub fn pick(&self, probability: f64) -> Result<f64> {
        Ok(self.at_rank(self.rank(probability)?))
    }

    /// `pick`, averaged with the next value when the count is even.
    pub fn quantile(&self, probability: f64) -> Result<f64> {
        let rank = self.rank(probability)?;
        let averages = self.total % 2.0 == 0.0 && rank > 0.0;
        Ok(if averages { self.at_rank(rank).midpoint(self.at_rank(rank + 1.0)) } else { self.at_rank(rank) })
    }

    /// The values whose ranks lie above the quantile `probability`, up to the quantile `1 - probability`.
    pub fn middle(&self, probability: f64) -> Result<Vec<f64>> {
        let (low, high) = (self.rank(probability)?, self.rank(1.0 - probability)?);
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
