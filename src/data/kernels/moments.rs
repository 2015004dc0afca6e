//! Central moments. Variance and covariance take one pass, from deviations about a guess of the mean.

use super::chunks;
use super::summation::{Sum, sum, sum_of_products};
use wide::f64x4;

/// The guess is the mean of this many values.
const SAMPLE: usize = 32;
const LANES: usize = 4;
/// Deviations are rounded anyway, so this many groups are added plainly before the sums compensate.
const RUN: usize = 64;

/// The sum of `(value - mean)²`.
pub fn squared_deviations(values: &[f64]) -> f64 {
    about_the_means::<true>(values, values)
}

/// The sum of `(x - mean of x) * (y - mean of y)`.
pub fn crossed_deviations(x: &[f64], y: &[f64]) -> f64 {
    about_the_means::<false>(x, y)
}

/// For an order from 0 to 4.
#[inline(always)]
pub fn deviation_power(deviation: f64, order: i32) -> f64 {
    let square = deviation * deviation;
    let even = if order < 2 {
        1.0
    } else if order < 4 {
        square
    } else {
        square * square
    };
    if order % 2 == 1 { even * deviation } else { even }
}

/// Divided by the count. With nothing to count, it is NaN.
pub fn central_moment(x: &[f64], weights: Option<&[f64]>, order: i32) -> f64 {
    let total = |terms: &[f64]| weights.map_or_else(|| sum(terms), |weights| sum_of_products(terms, weights));
    let count = weights.map_or(x.len() as f64, sum);
    let mean = total(x) / count;
    let powers: Vec<f64> = x.iter().map(|value| deviation_power(value - mean, order)).collect();
    total(&powers) / count
}

fn about_the_means<const SAME: bool>(x: &[f64], y: &[f64]) -> f64 {
    let count = x.len().max(1) as f64;
    let guess = |values: &[f64]| sum(&values[..values.len().min(SAMPLE)]) / count.min(SAMPLE as f64);
    let (mut centres, mut result) = ([guess(x), guess(y)], 0.0);
    for _ in 0..2 {
        let [of_x, of_y, products] = deviations::<SAME>(x, y, centres);
        let correction = of_x * (of_y / count);
        result = products - correction;
        // After a poor guess the two terms cancel, but the true means are then known.
        if correction.abs() <= 64.0 * result.abs() {
            break;
        }
        centres = [centres[0] + of_x / count, centres[1] + of_y / count];
    }
    if SAME && result < 0.0 { 0.0 } else { result }
}

/// The sums of the deviations of `x`, of those of `y`, and of their products.
fn deviations<const SAME: bool>(x: &[f64], y: &[f64], centres: [f64; 2]) -> [f64; 3] {
    if x.len() <= LANES * RUN {
        return in_lanes::<SAME>(x, y, centres);
    }
    let parts = chunks::map_ranges(x.len(), 1, &|range| {
        let mut sums = [Sum::default(); 3];
        for (x, y) in x[range.clone()].chunks(LANES * RUN).zip(y[range].chunks(LANES * RUN)) {
            sums.iter_mut().zip(in_lanes::<SAME>(x, y, centres)).for_each(|(sum, run)| sum.add(run));
        }
        sums
    });
    [0, 1, 2].map(|at| parts.iter().map(|part| part[at]).sum::<Sum>().value())
}

#[inline]
fn in_lanes<const SAME: bool>(x: &[f64], y: &[f64], [x_centre, y_centre]: [f64; 2]) -> [f64; 3] {
    let ((x, x_rest), (y, y_rest), mut lanes) = (x.as_chunks::<LANES>(), y.as_chunks::<LANES>(), [f64x4::ZERO; 3]);
    for (x, y) in x.iter().zip(y) {
        let x = f64x4::from_array(*x) - x_centre;
        let y = if SAME { x } else { f64x4::from_array(*y) - y_centre };
        lanes = [lanes[0] + x, lanes[1] + y, lanes[2] + x * y];
    }
    let lanes = lanes.map(f64x4::to_array);
    x_rest.iter().zip(y_rest).fold(lanes.map(|[a, b, c, d]| (a + c) + (b + d)), |[of_x, of_y, products], (x, y)| {
        [of_x + (x - x_centre), of_y + (y - y_centre), products + (x - x_centre) * (y - y_centre)]
    })
}
