//! `exp`, `log` and `tanh`, within 2 ulp. They have no branches and no tables, so a loop over cells
//! becomes SIMD, and every platform gives the same bits.

use std::f64::consts::{LOG2_E, SQRT_2};

/// ln 2, in two parts. The first ends in enough zeros that its product with an exponent is exact.
const LN_2_HIGH: f64 = f64::from_bits(std::f64::consts::LN_2.to_bits() & !0xFFFF);
const LN_2_LOW: f64 = (std::f64::consts::LN_2 - LN_2_HIGH) + 2.319_046_813_846_299_6e-17;
/// Adding it rounds to a whole number, which is then the low bits of the sum.
const ROUNDER: f64 = (3_u64 << 51) as f64;

/// Even and odd terms go apart, which halves the chain of dependent steps.
#[inline(always)]
fn polynomial<const N: usize>(x: f64, coefficients: &[[f64; 2]; N]) -> f64 {
    let (square, [mut even, mut odd]) = (x * x, coefficients[N - 1]);
    for pair in coefficients[..N - 1].iter().rev() {
        (even, odd) = (even * square + pair[0], odd * square + pair[1]);
    }
    even + odd * x
}

/// For a whole exponent that has had `ROUNDER` added.
#[inline(always)]
fn power_of_two(exponent: f64) -> f64 {
    f64::from_bits(exponent.to_bits().wrapping_add(1023) << 52)
}

#[inline(always)]
pub fn exp(x: f64) -> f64 {
    /// 1/2!, 1/3!, ...
    const SERIES: [[f64; 2]; 6] = {
        let (mut series, mut factorial, mut at) = ([[0.0; 2]; 6], 1.0, 0);
        while at < 12 {
            factorial *= (at + 2) as f64;
            series[at / 2][at % 2] = 1.0 / factorial;
            at += 1;
        }
        series
    };
    let x = x.clamp(-750.0, 750.0);
    // x = twos * ln 2 + rest
    let twos = (x * LOG2_E + ROUNDER) - ROUNDER;
    let (high, low) = (x - twos * LN_2_HIGH, twos * LN_2_LOW);
    let (rest, leading) = (high - low, 1.0 + high);
    let near_one = leading + (((1.0 - leading) + high - low) + rest * rest * polynomial(rest, &SERIES));
    // In two steps, since the whole power may be out of range where the result is not.
    let half = twos * 0.5 + ROUNDER;
    near_one * power_of_two(half) * power_of_two(twos - (half - ROUNDER) + ROUNDER)
}

#[inline(always)]
pub fn log(x: f64) -> f64 {
    /// 2/3, 2/5, ...
    const SERIES: [[f64; 2]; 5] = {
        let (mut series, mut at) = ([[0.0; 2]; 5], 0);
        while at < 10 {
            series[at / 2][at % 2] = 2.0 / (2 * at + 3) as f64;
            at += 1;
        }
        series
    };
    const LEAST: u64 = (SQRT_2 / 2.0).to_bits();
    let (normal, bias) = if x < f64::MIN_POSITIVE { (x * (1_u64 << 54) as f64, 1077.0) } else { (x, 1023.0) };
    // x = 2^twos * (1 + part), where 1 + part lies within a factor of √2 of 1.
    let bits = normal.to_bits().wrapping_add(1.0_f64.to_bits() - LEAST);
    let twos = f64::from_bits(ROUNDER.to_bits() | bits >> 52) - (ROUNDER + bias);
    let part = f64::from_bits((bits & ((1 << 52) - 1)) + LEAST) - 1.0;
    // log(1 + part) = 2 atanh(ratio), arranged so that the rounding of the ratio hardly shows.
    let (ratio, half_square) = (part / (2.0 + part), 0.5 * part * part);
    let tail = ratio * (half_square + ratio * ratio * polynomial(ratio * ratio, &SERIES));
    let finite = twos * LN_2_HIGH + (part - (half_square - (tail + twos * LN_2_LOW)));
    let otherwise = if x < 0.0 { f64::NAN } else { x };
    let otherwise = if x == 0.0 { f64::NEG_INFINITY } else { otherwise };
    if (x > 0.0) & (x < f64::INFINITY) { finite } else { otherwise }
}

#[inline(always)]
pub fn tanh(x: f64) -> f64 {
    let (size, square) = (x.abs(), x * x);
    // Near zero, Lambert's continued fraction x / (1 + x² / (3 + x² / (5 + ...))).
    let (mut above, mut below) = (19.0, 1.0);
    for odd in [17.0, 15.0, 13.0, 11.0, 9.0, 7.0, 5.0, 3.0] {
        (above, below) = (odd * above + square * below, above);
    }
    let (near, far) = ((size, square * below, above), (1.0, 2.0, exp(2.0 * size) - 1.0));
    let (whole, lost, kept) = if size < 0.75 { near } else { far };
    (whole - whole * (lost / (kept + lost))).copysign(x)
}
