//! `exp`, `log` and `tanh`, within 2 ulp. They have no branches and no tables, so a loop over cells
//! becomes SIMD, and every platform gives the same bits.

use std::f64::consts::{LN_2, LOG2_E, SQRT_2};

/// The numbers that they use.
#[derive(Clone, Copy)]
pub struct Constants {
    /// 0, 1, 2, ...
    whole: [f64; 20],
    half: f64,
    /// ln 2, in two parts. The first ends in enough zeros that its product with an exponent is exact.
    ln_2: [f64; 2],
    log2_e: f64,
    /// Adding it rounds to a whole number, which is then the low bits of the sum.
    rounder: f64,
    bias: u64,
    /// Beyond these, `exp` is zero or infinite.
    exp_range: [f64; 2],
    /// 1/2!, 1/3!, ...
    exp_series: [[f64; 2]; 6],
    /// 2/3, 2/5, ...
    log_series: [[f64; 2]; 5],
    least_normal: f64,
    /// What makes any smaller number normal.
    normalizer: f64,
    /// The bias of the exponent, with the rounder: without the normalizer and with it.
    log_biases: [f64; 2],
    /// The bits of √½, their distance from those of 1, and those of a fraction.
    log_bits: [u64; 3],
    infinities: [f64; 2],
    nan: f64,
    tanh_border: f64,
}

const CONSTANTS: Constants = {
    let (mut whole, mut exp_series, mut log_series, mut factorial, mut at) =
        ([0.0; 20], [[0.0; 2]; 6], [[0.0; 2]; 5], 1.0, 0);
    while at < whole.len() {
        (whole[at], factorial) = (at as f64, factorial * (at + 2) as f64);
        if at < 12 {
            exp_series[at / 2][at % 2] = 1.0 / factorial;
        }
        if at < 10 {
            log_series[at / 2][at % 2] = 2.0 / (2 * at + 3) as f64;
        }
        at += 1;
    }
    let (high, rounder, root) =
        (f64::from_bits(LN_2.to_bits() & !0xFFFF), (3_u64 << 51) as f64, (SQRT_2 / 2.0).to_bits());
    Constants {
        whole,
        half: 0.5,
        ln_2: [high, (LN_2 - high) + 2.319_046_813_846_299_6e-17],
        log2_e: LOG2_E,
        rounder,
        bias: 1023,
        exp_range: [-750.0, 750.0],
        exp_series,
        log_series,
        least_normal: f64::MIN_POSITIVE,
        normalizer: (1_u64 << 54) as f64,
        log_biases: [rounder + 1023.0, rounder + 1077.0],
        log_bits: [root, 1.0_f64.to_bits() - root, (1 << 52) - 1],
        infinities: [f64::NEG_INFINITY, f64::INFINITY],
        nan: f64::NAN,
        tanh_border: 0.75,
    }
};

#[inline]
pub fn exp(x: f64) -> f64 {
    CONSTANTS.exp(x)
}

#[inline]
pub fn log(x: f64) -> f64 {
    CONSTANTS.log(x)
}

#[inline]
pub fn tanh(x: f64) -> f64 {
    CONSTANTS.tanh(x)
}

/// Even and odd terms go apart, which halves the chain of dependent steps.
#[inline(always)]
fn polynomial<const N: usize>(x: f64, coefficients: &[[f64; 2]; N]) -> f64 {
    let (square, [mut even, mut odd]) = (x * x, coefficients[N - 1]);
    for pair in coefficients[..N - 1].iter().rev() {
        (even, odd) = (even * square + pair[0], odd * square + pair[1]);
    }
    even + odd * x
}

impl Constants {
    /// For a loop. A browser builds each vector that it knows to be constant anew in every iteration.
    #[inline(always)]
    pub fn hidden() -> Constants {
        *std::hint::black_box(&CONSTANTS)
    }

    /// For a whole exponent that has had the rounder added.
    #[inline(always)]
    fn power_of_two(&self, exponent: f64) -> f64 {
        f64::from_bits(exponent.to_bits().wrapping_add(self.bias) << 52)
    }

    #[inline(always)]
    pub fn exp(&self, x: f64) -> f64 {
        let Constants { whole: [_, one, ..], rounder, exp_range: [least, most], .. } = *self;
        let x = if x < least { least } else { x };
        let x = if most < x { most } else { x };
        // x = twos * ln 2 + rest
        let twos = (x * self.log2_e + rounder) - rounder;
        let (high, low) = (x - twos * self.ln_2[0], twos * self.ln_2[1]);
        let (rest, leading) = (high - low, one + high);
        let near_one = leading + (((one - leading) + high - low) + rest * rest * polynomial(rest, &self.exp_series));
        // In two steps, since the whole power may be out of range where the result is not.
        let half = twos * self.half + rounder;
        near_one * self.power_of_two(half) * self.power_of_two(twos - (half - rounder) + rounder)
    }

    #[inline(always)]
    pub fn log(&self, x: f64) -> f64 {
        let Constants { whole: [_, one, two, ..], log_bits: [root, up_to_one, fraction], log_biases, .. } = *self;
        let (normal, bias) =
            if x < self.least_normal { (x * self.normalizer, log_biases[1]) } else { (x, log_biases[0]) };
        // x = 2^twos * (1 + part), where 1 + part lies within a factor of √2 of 1.
        let bits = normal.to_bits().wrapping_add(up_to_one);
        let twos = f64::from_bits(self.rounder.to_bits() | bits >> 52) - bias;
        let part = f64::from_bits((bits & fraction) + root) - one;
        // log(1 + part) = 2 atanh(ratio), arranged so that the rounding of the ratio hardly shows.
        let (ratio, half_square) = (part / (two + part), self.half * part * part);
        let tail = ratio * (half_square + ratio * ratio * polynomial(ratio * ratio, &self.log_series));
        let finite = twos * self.ln_2[0] + (part - (half_square - (tail + twos * self.ln_2[1])));
        let otherwise = if x < 0.0 { self.nan } else { x };
        let otherwise = if x == 0.0 { self.infinities[0] } else { otherwise };
        if (x > 0.0) & (x < self.infinities[1]) { finite } else { otherwise }
    }

    #[inline(always)]
    pub fn tanh(&self, x: f64) -> f64 {
        let (size, square, [_, one, two, ..]) = (x.abs(), x * x, self.whole);
        // Near zero, Lambert's continued fraction x / (1 + x² / (3 + x² / (5 + ...))).
        let (mut above, mut below) = (self.whole[19], one);
        for odd in [17, 15, 13, 11, 9, 7, 5, 3] {
            (above, below) = (self.whole[odd] * above + square * below, above);
        }
        let (near, far) = ((size, square * below, above), (one, two, self.exp(size + size) - one));
        let (whole, lost, kept) = if size < self.tanh_border { near } else { far };
        (whole - whole * (lost / (kept + lost))).copysign(x)
    }
}
