//! Cumulative probabilities of the common distributions, and their inverses.

use super::select::sort_key;
use crate::data::{Result, ensure};
use statrs::function::{beta, gamma};

#[derive(Clone, Copy)]
pub enum Distribution {
    Normal { mean: f64, deviation: f64 },
    Exponential { rate: f64 },
    ChiSquared { freedom: f64 },
    Fisher { above: f64, below: f64 },
    Student { freedom: f64 },
}

/// The two tails of a chi-squared distribution at `x`, each accurate when it is small.
fn chi_squared_tails(freedom: f64, x: f64) -> [f64; 2] {
    match x / 2.0 {
        ..=0.0 => [0.0, 1.0],
        f64::INFINITY => [1.0, 0.0],
        half => [gamma::gamma_lr(freedom / 2.0, half), gamma::gamma_ur(freedom / 2.0, half)],
    }
}

fn fisher_tails(above: f64, below: f64, x: f64) -> [f64; 2] {
    let ratio = (above * x / below).max(0.0);
    let share = |odds_against: f64| 1.0 / (1.0 + odds_against);
    [
        beta::beta_reg(above / 2.0, below / 2.0, share(1.0 / ratio)),
        beta::beta_reg(below / 2.0, above / 2.0, share(ratio)),
    ]
}

/// The tails of a symmetric variable, from those of its square.
fn symmetric_tails(x: f64, [inside, outside]: [f64; 2]) -> [f64; 2] {
    let (near, far) = (outside / 2.0, 0.5 + inside / 2.0);
    if x < 0.0 { [near, far] } else { [far, near] }
}

impl Distribution {
    pub fn validated(self) -> Result<Distribution> {
        let positive = match self {
            Distribution::Normal { deviation, .. } => [deviation; 2],
            Distribution::Exponential { rate } => [rate; 2],
            Distribution::ChiSquared { freedom } | Distribution::Student { freedom } => [freedom; 2],
            Distribution::Fisher { above, below } => [above, below],
        };
        let valid = positive.iter().all(|value| value.is_normal() && *value > 0.0);
        ensure!(valid, "a standard deviation, a rate and degrees of freedom must be positive and finite");
        Ok(self)
    }

    /// The probabilities of a value up to `x`, and of one above it.
    pub fn tails(self, x: f64) -> [f64; 2] {
        match self {
            Distribution::Normal { mean, .. } if (x - mean).is_nan() => [f64::NAN; 2],
            _ if x.is_nan() => [f64::NAN; 2],
            Distribution::Normal { mean, deviation } => {
                let z = (x - mean) / deviation;
                symmetric_tails(z, chi_squared_tails(1.0, z * z))
            }
            Distribution::Exponential { rate } => [-(-rate * x.max(0.0)).exp_m1(), (-rate * x.max(0.0)).exp()],
            Distribution::ChiSquared { freedom } => chi_squared_tails(freedom, x),
            Distribution::Fisher { above, below } => fisher_tails(above, below, x),
            Distribution::Student { freedom } => symmetric_tails(x, fisher_tails(1.0, freedom, x * x)),
        }
    }

    /// The value below which `probability` lies, by bisecting the doubles themselves: 64 steps.
    pub fn quantile(self, probability: f64) -> Result<f64> {
        ensure!((0.0..=1.0).contains(&probability), "a probability lies between 0 and 1, which {probability} does not");
        let (least, center) = match self {
            Distribution::Normal { mean, .. } => (f64::NEG_INFINITY, Some(mean)),
            Distribution::Student { .. } => (f64::NEG_INFINITY, Some(0.0)),
            _ => (0.0, None),
        };
        match (probability, center) {
            (0.0, _) => return Ok(least),
            (1.0, _) => return Ok(f64::INFINITY),
            (0.5, Some(center)) => return Ok(center),
            _ => {}
        }
        let value = |key: u64| f64::from_bits(if key >> 63 == 1 { key ^ 1 << 63 } else { !key });
        let (mut low, mut high) = (sort_key(least), sort_key(f64::INFINITY));
        while high - low > 1 {
            let middle = low.midpoint(high);
            let [below, above] = self.tails(value(middle));
            let reached = if probability < 0.5 { below >= probability } else { above <= 1.0 - probability };
            if reached { high = middle } else { low = middle }
        }
        Ok(value(high))
    }
}
