//! How the values of a column are spread, for a preview.

use rustc_hash::FxHashMap;
use serde::Serialize;

const BINS: usize = 16;
const COMMONEST: usize = 3;

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(untagged)]
pub enum Distribution {
    /// The counts in bins of equal width.
    Numbers {
        min: f64,
        max: f64,
        bins: Vec<u32>,
    },
    Texts {
        distinct: usize,
        commonest: Vec<(String, u32)>,
    },
}

impl Distribution {
    pub fn of_numbers(numbers: &[f64]) -> Option<Distribution> {
        let finite = || numbers.iter().copied().filter(|number| number.is_finite());
        let min = finite().reduce(f64::min)?;
        let max = finite().reduce(f64::max)?;
        let mut bins = vec![0; BINS];
        for number in finite() {
            // Where all numbers are equal, the share is NaN, which becomes the first bin.
            let share = (number - min) / (max - min);
            bins[((share * BINS as f64) as usize).min(BINS - 1)] += 1;
        }
        Some(Distribution::Numbers { min, max, bins })
    }

    pub fn of_texts<'a>(texts: impl Iterator<Item = &'a str>) -> Distribution {
        let mut counts = FxHashMap::<&str, u32>::default();
        for text in texts {
            *counts.entry(text).or_default() += 1;
        }
        let mut ranked = Vec::from_iter(counts);
        crate::sorting::sort_by(&mut ranked, |a, b| b.1.cmp(&a.1).then(a.0.cmp(b.0)));
        let commonest = ranked.iter().take(COMMONEST).map(|&(text, count)| (text.to_string(), count)).collect();
        Distribution::Texts { distinct: ranked.len(), commonest }
    }
}
