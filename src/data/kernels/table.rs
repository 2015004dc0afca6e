//! Counting by label, and observations with weights. Labels count from 1 and are truncated.

use super::summation::{sum, sum_of_products};
use super::{assemble, moments};
use crate::data::text::double;
use crate::data::{Dense, MAX_DIMENSION, Matrix, Result, ensure, fault};

/// A value for each observation, or one for all of them.
#[derive(Clone, Copy)]
pub enum Observed<'a> {
    Each(&'a [f64]),
    All(f64),
}

impl Observed<'_> {
    #[inline]
    pub fn get(self, at: usize) -> f64 {
        match self {
            Observed::Each(values) => values[at],
            Observed::All(value) => value,
        }
    }

    /// Checks the labels and returns the largest. NaN labels nothing.
    pub fn largest_label(self, count: usize) -> Result<usize> {
        let mut largest = 0.0_f64;
        for at in 0..count {
            let label = self.get(at);
            if label < 1.0 {
                let fault =
                    fault!("labels start at 1, but observation {} has the label {}", at + 1, double::shortest(label));
                return Err(fault.hint("shift the labels, as in `y + 1`"));
            }
            largest = if label > largest { label } else { largest };
        }
        Ok(largest as usize)
    }
}

/// Adds up the weights for each pair of labels. Pairs beyond the given dimensions are dropped.
pub fn contingency(
    count: usize,
    [row_labels, col_labels, weights]: [Observed<'_>; 3],
    dims: (Option<usize>, Option<usize>),
) -> Result<Matrix> {
    let largest = (row_labels.largest_label(count)?, col_labels.largest_label(count)?);
    let (rows, cols) = (dims.0.unwrap_or(largest.0), dims.1.unwrap_or(largest.1));
    ensure!(rows.max(cols) <= MAX_DIMENSION, "a label is above {MAX_DIMENSION}, the most rows or columns of a matrix");
    let entry = |at| {
        let [row, col] = [row_labels, col_labels].map(|labels| (labels.get(at) as u32 as usize).wrapping_sub(1));
        (row < rows && col < cols).then(|| (row, col, weights.get(at)))
    };
    if Matrix::suits_sparse(rows, cols, count as u64) {
        return assemble::sparse((rows, cols), (count, 1), |range| range.filter_map(entry), |old, new| old + new)?
            .settle();
    }
    let mut table = Dense::zeros(rows, cols)?;
    (0..count).filter_map(entry).for_each(|(row, col, weight)| table.row_mut(row)[col] += weight);
    Ok(table.into())
}

/// The sample covariance, where a weight counts as that many repeats.
pub fn covariance(x: &[f64], y: &[f64], weights: Observed<'_>) -> f64 {
    let (count, moment) = match weights {
        Observed::All(weight) => (weight * x.len() as f64, weight * moments::crossed_deviations(x, y)),
        Observed::Each(weights) => {
            let count = sum(weights);
            let [mean_x, mean_y] = [x, y].map(|values| sum_of_products(values, weights) / count);
            let products: Vec<f64> = x.iter().zip(y).map(|(x, y)| (x - mean_x) * (y - mean_y)).collect();
            (count, sum_of_products(&products, weights))
        }
    };
    if count == 1.0 { 0.0 } else { moment / (count - 1.0) + 0.0 }
}
