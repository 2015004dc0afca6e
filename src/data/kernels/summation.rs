//! Compensated sums, in enough independent lanes for SIMD.

use super::chunks;
use std::ops::{Add, Range, Sub};
use wide::f64x4;

const LANES: usize = 4;
/// A plain sum of so few values is as accurate as the leaf of a pairwise one.
const SHORT: usize = 8 * LANES;

/// A running sum that keeps what rounding dropped (Neumaier's method).
#[derive(Clone, Copy, Default)]
pub struct Sum {
    total: f64,
    lost: f64,
}

#[inline(always)]
fn compensated<T: Copy + Add<Output = T> + Sub<Output = T>>((before, lost): (T, T), value: T) -> (T, T) {
    let total = before + value;
    let absorbed = total - before;
    (total, lost + ((before - (total - absorbed)) + (value - absorbed)))
}

impl Sum {
    #[inline]
    pub fn add(&mut self, value: f64) {
        (self.total, self.lost) = compensated((self.total, self.lost), value);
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
        (*total, *lost) = compensated((*total, *lost), value);
    }
}

pub fn pair_up(totals: &[f64], lost: &[f64]) -> impl Iterator<Item = Sum> {
    totals.iter().zip(lost).map(|(&total, &lost)| Sum { total, lost })
}

#[inline]
pub fn sum(values: &[f64]) -> f64 {
    if values.len() <= SHORT {
        plain_sum(values)
    } else {
        in_chunks(values.len(), &|lanes, range| lanes.add(&values[range]))
    }
}

pub fn sum_of_products(a: &[f64], b: &[f64]) -> f64 {
    in_chunks(a.len(), &|lanes, range| lanes.add_products(&a[range.clone()], &b[range]))
}

/// For many short runs, where setting up a compensated sum would take longer than the adding.
#[inline(always)]
pub fn row_sum(values: &[f64]) -> f64 {
    if values.len() <= 4 * SHORT { plain_sum(values) } else { sum(values) }
}

#[inline(always)]
fn plain_sum(values: &[f64]) -> f64 {
    let ((groups, rest), mut lanes) = (values.as_chunks::<LANES>(), f64x4::ZERO);
    for &group in groups {
        lanes += f64x4::from_array(group);
    }
    rest.iter().fold(across(lanes), |sum, value| sum + value)
}

fn in_chunks(count: usize, add: &(dyn Fn(&mut Lanes, Range<usize>) + Sync)) -> f64 {
    let part = |range| {
        let mut lanes = Lanes::default();
        add(&mut lanes, range);
        lanes.total()
    };
    if count < chunks::CHUNK_WORK { part(0..count) } else { chunks::map_ranges(count, 1, &part).into_iter().sum() }
        .value()
}

/// A sum that takes its values a block at a time.
#[derive(Default)]
pub struct Lanes {
    totals: f64x4,
    lost: f64x4,
    rest: Sum,
}

impl Lanes {
    pub fn add(&mut self, values: &[f64]) {
        let (groups, rest) = values.as_chunks::<LANES>();
        self.add_groups(groups.iter().map(|&group| f64x4::from_array(group)));
        rest.iter().for_each(|&value| self.rest.add(value));
    }

    fn add_products(&mut self, a: &[f64], b: &[f64]) {
        let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
        self.add_groups(a.iter().zip(b).map(|(&a, &b)| f64x4::from_array(a) * f64x4::from_array(b)));
        a_rest.iter().zip(b_rest).for_each(|(a, b)| self.rest.add(a * b));
    }

    #[inline(always)]
    fn add_groups(&mut self, groups: impl Iterator<Item = f64x4>) {
        let mut both = (self.totals, self.lost);
        for group in groups {
            both = compensated(both, group);
        }
        (self.totals, self.lost) = both;
    }

    pub fn total(&self) -> Sum {
        pair_up(&self.totals.to_array(), &self.lost.to_array()).chain([self.rest]).sum()
    }
}

/// An uncompensated dot product, as matrix products use.
#[inline]
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    let ((a, a_rest), (b, b_rest), mut lanes) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>(), f64x4::ZERO);
    for (&a, &b) in a.iter().zip(b) {
        lanes += f64x4::from_array(a) * f64x4::from_array(b);
    }
    a_rest.iter().zip(b_rest).fold(across(lanes), |sum, (a, b)| sum + a * b)
}

/// `out += factor * values`
#[inline]
pub fn add_scaled(out: &mut [f64], factor: f64, values: &[f64]) {
    out.iter_mut().zip(values).for_each(|(out, value)| *out += factor * value);
}

#[inline(always)]
fn across(lanes: f64x4) -> f64 {
    let [a, b, c, d] = lanes.to_array();
    (a + c) + (b + d)
}
