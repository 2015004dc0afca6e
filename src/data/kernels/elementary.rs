//! `exp`, `log`, `tanh` and powers, within 2 ulp. They have no branches and no tables, so a loop over cells
//! becomes SIMD, and every platform gives the same bits. Powers that are not ordinary are left to the standard library.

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
    /// The bits of a number that leave a product of two such exact.
    leading_bits: u64,
    /// Bounds on an ordinary power's exponent, on its logarithm, and on the part of that which is rounded.
    power_limits: [f64; 3],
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
        leading_bits: u64::MAX << 27,
        power_limits: [(1_u64 << 50) as f64, 700.0, 1.0 / 32.0],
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

/// Within 1 ulp, and so exact where a double can be. NaN unless the case is an ordinary one.
#[inline(never)]
pub fn ordinary_power(base: f64, exponent: f64) -> f64 {
    CONSTANTS.signed_power(base, exponent, CONSTANTS.log_of_power(CONSTANTS.exact_ratio(base), exponent))
}

/// Each stage has a loop of its own, since a processor overlaps iterations only if they are short.
#[inline(never)]
pub fn ordinary_powers<const N: usize>(bases: &[f64; N], exponents: &[f64; N]) -> [f64; N] {
    let (constants, [mut a, mut b, mut c]) = (Constants::hidden(), [[0.0; N]; 3]);
    for at in 0..N {
        [a[at], b[at], c[at]] = constants.exact_ratio(bases[at]);
    }
    for at in 0..N {
        [a[at], b[at]] = constants.log_of_power([a[at], b[at], c[at]], exponents[at]);
    }
    for at in 0..N {
        a[at] = constants.signed_power(bases[at], exponents[at], [a[at], b[at]]);
    }
    a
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
        let [least, most] = self.exp_range;
        let x = if x < least { least } else { x };
        self.exp_of_sum(if most < x { most } else { x }, 0.0)
    }

    #[inline(always)]
    fn exp_of_sum(&self, x: f64, correction: f64) -> f64 {
        let Constants { whole: [_, one, ..], rounder, .. } = *self;
        // x = twos * ln 2 + rest
        let twos = (x * self.log2_e + rounder) - rounder;
        let (high, low) = (x - twos * self.ln_2[0], twos * self.ln_2[1] - correction);
        let (rest, leading) = (high - low, one + high);
        let near_one = leading + (((one - leading) + high - low) + rest * rest * polynomial(rest, &self.exp_series));
        // In two steps, since the whole power may be out of range where the result is not.
        let half = twos * self.half + rounder;
        near_one * self.power_of_two(half) * self.power_of_two(twos - (half - rounder) + rounder)
    }

    /// `twos` and `part` in x = 2^twos * (1 + part), where 1 + part lies within a factor of √2 of 1.
    #[inline(always)]
    fn near_one(&self, x: f64) -> (f64, f64) {
        let Constants { whole: [_, one, ..], log_bits: [root, up_to_one, fraction], log_biases, .. } = *self;
        let (normal, bias) =
            if x < self.least_normal { (x * self.normalizer, log_biases[1]) } else { (x, log_biases[0]) };
        let bits = normal.to_bits().wrapping_add(up_to_one);
        let twos = f64::from_bits(self.rounder.to_bits() | bits >> 52) - bias;
        (twos, f64::from_bits((bits & fraction) + root) - one)
    }

    #[inline(always)]
    pub fn log(&self, x: f64) -> f64 {
        let ((twos, part), two) = (self.near_one(x), self.whole[2]);
        // log(1 + part) = 2 atanh(ratio), arranged so that the rounding of the ratio hardly shows.
        let (ratio, half_square) = (part / (two + part), self.half * part * part);
        let tail = ratio * (half_square + ratio * ratio * polynomial(ratio * ratio, &self.log_series));
        let finite = twos * self.ln_2[0] + (part - (half_square - (tail + twos * self.ln_2[1])));
        let otherwise = if x < 0.0 { self.nan } else { x };
        let otherwise = if x == 0.0 { self.infinities[0] } else { otherwise };
        if (x > 0.0) & (x < self.infinities[1]) { finite } else { otherwise }
    }

    /// Its leading half, and the rest.
    #[inline(always)]
    fn halves(&self, x: f64) -> (f64, f64) {
        let high = f64::from_bits(x.to_bits() & self.leading_bits);
        (high, x - high)
    }

    /// `twos`, and the ratio of `log` in two parts.
    #[inline(always)]
    fn exact_ratio(&self, base: f64) -> [f64; 3] {
        let ((twos, part), [_, one, two, ..]) = (self.near_one(base.abs()), self.whole);
        let inverse = one / (two + part);
        let (high, (part_high, part_low)) = (self.halves(part * inverse).0, self.halves(part));
        [twos, high, (part - two * high - high * part_high - high * part_low) * inverse]
    }

    /// The logarithm of a power, in two parts. The first is NaN where they are not accurate enough.
    #[inline(always)]
    fn log_of_power(&self, [twos, ratio_high, ratio_low]: [f64; 3], exponent: f64) -> [f64; 2] {
        let (ratio, two) = (ratio_high + ratio_low, self.whole[2]);
        let tail = ratio * (ratio * ratio) * polynomial(ratio * ratio, &self.log_series);
        let terms = [twos * self.ln_2[0], two * ratio_high, two * ratio_low + twos * self.ln_2[1] + tail];
        let (log_high, (high, low)) = (self.halves(terms[0] + terms[1] + terms[2]).0, self.halves(exponent));
        let log_low = terms[0] - log_high + terms[1] + terms[2];
        let is_accurate = (exponent * tail).abs() < self.power_limits[2];
        [if is_accurate { high * log_high } else { self.nan }, low * log_high + exponent * log_low]
    }

    #[inline(always)]
    fn signed_power(&self, base: f64, exponent: f64, [log, correction]: [f64; 2]) -> f64 {
        let ([most_exponent, most_log, _], zero) = (self.power_limits, self.whole[0]);
        let (size, rounded) = (self.exp_of_sum(log, correction), exponent + self.rounder);
        let sign = base.to_bits() & rounded.to_bits() << 63;
        let is_real = (base > zero) | (base < zero) & (rounded - self.rounder == exponent);
        let is_in_range = (base.abs() < self.infinities[1]) & (exponent.abs() < most_exponent) & (log.abs() < most_log);
        if is_real & is_in_range { f64::from_bits(size.to_bits() | sign) } else { self.nan }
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
