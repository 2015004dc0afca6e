//! The inner loops of products with a vector, outside the browser. There is a value for each row, stretch by stretch.

use super::row_of;
use faer::MatRef;
use wide::f64x2;

/// The products of rows with `vector`.
pub fn multiply<const N: usize>(stretches: [MatRef<'_, f64>; N], vector: &[f64], out: &mut [f64]) {
    let (count, (pairs, odd)) = (stretches[0].nrows(), vector.as_chunks::<2>());
    for offset in 0..count {
        let rows = stretches.map(|stretch| row_of(stretch, offset));
        let (row_pairs, mut sums) = (rows.map(|row| &row.as_chunks::<2>().0[..pairs.len()]), [f64x2::ZERO; N]);
        for (col, &pair) in pairs.iter().enumerate() {
            (0..N).for_each(|at| sums[at] += f64x2::from_array(row_pairs[at][col]) * f64x2::from_array(pair));
        }
        for (at, [even, uneven]) in sums.map(f64x2::to_array).into_iter().enumerate() {
            let last = odd.first().map_or(0.0, |value| value * rows[at][vector.len() - 1]);
            out[at * count + offset] = even + uneven + last;
        }
    }
}

/// Adds each row, times its factor, to `sum`.
pub fn add_scaled<const N: usize>(stretches: [MatRef<'_, f64>; N], factors: &[f64], sum: &mut [f64]) {
    let (count, (pairs, odd)) = (stretches[0].nrows(), sum.as_chunks_mut::<2>());
    for offset in 0..count {
        let rows = stretches.map(|stretch| row_of(stretch, offset));
        let factors: [f64; N] = std::array::from_fn(|at| factors[at * count + offset]);
        let (row_pairs, scales) = (rows.map(|row| &row.as_chunks::<2>().0[..pairs.len()]), factors.map(f64x2::splat));
        for (col, pair) in pairs.iter_mut().enumerate() {
            let term = |at: usize| scales[at] * f64x2::from_array(row_pairs[at][col]);
            *pair = (f64x2::from_array(*pair) + (1..N).fold(term(0), |sum, at| sum + term(at))).to_array();
        }
        if let Some(last) = odd.first_mut() {
            *last += (0..N).fold(0.0, |sum, at| sum + factors[at] * rows[at][2 * pairs.len()]);
        }
    }
}
