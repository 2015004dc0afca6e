//! Compensated sums, in enough independent lanes for SIMD.

use super::chunks;

const LANES: usize = 8;
/// A plain sum of so few values is as accurate as the leaf of a pairwise one.
const SHORT: usize = 4 * LANES;

/// A running sum that keeps what rounding dropped (Neumaier's method).
#[derive(Clone, Copy, Default)]
pub struct Sum {
    total: f64,
    lost: f64,
}

impl Sum {
    #[inline]
    pub fn add(&mut self, value: f64) {
        let total = self.total + value;
        let absorbed = total - self.total;
        self.lost += (self.total - (total - absorbed)) + (value - absorbed);
        self.total = total;
    }

    pub fn merge(&mut self, other: Sum) {
        self.add(other.total);
        self.lost += other.lost;
    }

    /// The correction is NaN once the total is infinite, while the total itself follows IEEE.
    #[inline]
    pub fn value(self) -> f64 {
        if self.total.is_finite() { self.total + self.lost } else { self.total }
    }
}

/// Adds each value to its own running sum, where sums and corrections lie in separate arrays.
#[inline]
pub fn add_each(totals: &mut [f64], lost: &mut [f64], values: impl Iterator<Item = f64>) {
    for ((total, lost), value) in totals.iter_mut().zip(lost).zip(values) {
        let mut sum = Sum { total: *total, lost: *lost };
        sum.add(value);
        (*total, *lost) = (sum.total, sum.lost);
    }
}

pub fn pair_up(totals: &[f64], lost: &[f64]) -> impl Iterator<Item = Sum> {
    totals.iter().zip(lost).map(|(&total, &lost)| Sum { total, lost })
}

/// The sum of `term(a[i], b[i])`.
#[inline]
pub fn sum_pairs(a: &[f64], b: &[f64], term: impl Fn(f64, f64) -> f64 + Sync) -> f64 {
    sum_runs::<1>(a, b, term)
}

/// The same and quicker, for products of deviations. They are rounded anyway, so a few can be added plainly.
#[inline]
pub fn sum_moments(a: &[f64], b: &[f64], term: impl Fn(f64, f64) -> f64 + Sync) -> f64 {
    sum_runs::<8>(a, b, term)
}

/// With its correction, to be merged with others.
pub fn partial_sum(values: &[f64]) -> Sum {
    sum_in_lanes::<1>(values, values, |value, _| value)
}

#[inline]
fn sum_runs<const RUN: usize>(a: &[f64], b: &[f64], term: impl Fn(f64, f64) -> f64 + Sync) -> f64 {
    if a.len() <= SHORT {
        return a.iter().zip(b).fold(0.0, |sum, (&a, &b)| sum + term(a, b));
    }
    if a.len() < chunks::CHUNK_WORK {
        return sum_in_lanes::<RUN>(a, b, &term).value();
    }
    let mut whole = Sum::default();
    let parts = chunks::map_ranges(a.len(), 1, &|range| sum_in_lanes::<RUN>(&a[range.clone()], &b[range], &term));
    parts.into_iter().for_each(|part| whole.merge(part));
    whole.value()
}

#[inline]
pub fn sum(values: &[f64]) -> f64 {
    sum_pairs(values, values, |value, _| value)
}

/// Each lane adds `RUN` terms plainly before it compensates.
fn sum_in_lanes<const RUN: usize>(a: &[f64], b: &[f64], term: impl Fn(f64, f64) -> f64) -> Sum {
    let (mut totals, mut lost) = ([0.0; LANES], [0.0; LANES]);
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());

    for (a, b) in a.chunks(RUN).zip(b.chunks(RUN)) {
        let mut run: [f64; LANES] = std::array::from_fn(|lane| term(a[0][lane], b[0][lane]));
        for (a, b) in a.iter().zip(b).take(RUN).skip(1) {
            (0..LANES).for_each(|lane| run[lane] += term(a[lane], b[lane]));
        }
        add_each(&mut totals, &mut lost, run.into_iter());
    }
    let mut sum = Sum::default();
    pair_up(&totals, &lost).for_each(|lane| sum.merge(lane));
    a_rest.iter().zip(b_rest).for_each(|(&a, &b)| sum.add(term(a, b)));
    sum
}

/// An uncompensated dot product, as matrix products use.
#[inline]
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    let mut lanes = [0.0; LANES];
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    for (a, b) in a.iter().zip(b) {
        (0..LANES).for_each(|lane| lanes[lane] += a[lane] * b[lane]);
    }
    let rest = a_rest.iter().zip(b_rest).fold(0.0, |sum, (a, b)| sum + a * b);
    let half: [f64; 2] = std::array::from_fn(|at| (lanes[at] + lanes[at + 2]) + (lanes[at + 4] + lanes[at + 6]));
    half[0] + half[1] + rest
}

/// `out += factor * values`
#[inline]
pub fn add_scaled(out: &mut [f64], factor: f64, values: &[f64]) {
    out.iter_mut().zip(values).for_each(|(out, value)| *out += factor * value);
}

/// `add_scaled` for each factor and `row(position)`. Four at a time load and store `out` a quarter as often.
#[inline]
pub fn add_scaled_rows<'a>(out: &mut [f64], factors: &[f64], row: impl Fn(usize) -> &'a [f64]) {
    let (fours, rest) = factors.as_chunks::<4>();
    for (&[p, q, r, s], first) in fours.iter().zip((0..).step_by(4)) {
        let [a, b, c, d] = [0, 1, 2, 3].map(|at| &row(first + at)[..out.len()]);
        (0..out.len()).for_each(|at| out[at] += (p * a[at] + q * b[at]) + (r * c[at] + s * d[at]));
    }
    rest.iter().zip(4 * fours.len()..).for_each(|(&factor, at)| add_scaled(out, factor, row(at)));
}
