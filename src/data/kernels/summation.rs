//! Compensated sums, in enough independent lanes for SIMD.

use super::chunks;
use wide::f64x2;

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

impl std::iter::Sum for Sum {
    fn sum<I: Iterator<Item = Sum>>(parts: I) -> Sum {
        let mut whole = Sum::default();
        parts.for_each(|part| whole.merge(part));
        whole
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
    if a.len() <= SHORT {
        return plain_sum(a, b, term);
    }
    if a.len() < chunks::CHUNK_WORK {
        return sum_in_lanes(a, b, &term).value();
    }
    let parts = chunks::map_ranges(a.len(), 1, &|range| sum_in_lanes(&a[range.clone()], &b[range], &term));
    parts.into_iter().sum::<Sum>().value()
}

#[inline]
pub fn sum(values: &[f64]) -> f64 {
    sum_pairs(values, values, |value, _| value)
}

#[inline]
fn plain_sum(a: &[f64], b: &[f64], term: impl Fn(f64, f64) -> f64) -> f64 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<2>(), b.as_chunks::<2>());
    let pair =
        a.iter().zip(b).fold(f64x2::ZERO, |sum, (a, b)| sum + f64x2::from_array([term(a[0], b[0]), term(a[1], b[1])]));
    a_rest.iter().zip(b_rest).fold(pair.to_array()[0] + pair.to_array()[1], |sum, (&a, &b)| sum + term(a, b))
}

/// A sum that takes its values a block at a time.
#[derive(Default)]
pub struct Lanes {
    totals: [f64; LANES],
    lost: [f64; LANES],
    rest: Sum,
}

impl Lanes {
    pub fn add(&mut self, values: &[f64]) {
        self.add_pairs(values, values, |value, _| value);
    }

    #[inline(never)]
    fn add_pairs(&mut self, a: &[f64], b: &[f64], term: impl Fn(f64, f64) -> f64) {
        let (mut totals, mut lost) = (self.totals, self.lost);
        let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
        for (a, b) in a.iter().zip(b) {
            add_each(
                &mut totals,
                &mut lost,
                std::array::from_fn::<_, LANES, _>(|lane| term(a[lane], b[lane])).into_iter(),
            );
        }
        (self.totals, self.lost) = (totals, lost);
        a_rest.iter().zip(b_rest).for_each(|(&a, &b)| self.rest.add(term(a, b)));
    }

    pub fn total(&self) -> Sum {
        pair_up(&self.totals, &self.lost).chain([self.rest]).sum()
    }
}

fn sum_in_lanes(a: &[f64], b: &[f64], term: impl Fn(f64, f64) -> f64) -> Sum {
    let mut lanes = Lanes::default();
    lanes.add_pairs(a, b, term);
    lanes.total()
}

/// An uncompensated dot product, as matrix products use.
#[inline]
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    let mut lanes = [0.0; LANES];
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    for (a, b) in a.iter().zip(b) {
        (0..LANES).for_each(|lane| lanes[lane] += a[lane] * b[lane]);
    }
    across(lanes) + plain_sum(a_rest, b_rest, |a, b| a * b)
}

/// `out += factor * values`
#[inline]
pub fn add_scaled(out: &mut [f64], factor: f64, values: &[f64]) {
    out.iter_mut().zip(values).for_each(|(out, value)| *out += factor * value);
}

#[inline]
fn across(lanes: [f64; LANES]) -> f64 {
    let half: [f64; 2] = std::array::from_fn(|at| (lanes[at] + lanes[at + 2]) + (lanes[at + 4] + lanes[at + 6]));
    half[0] + half[1]
}
