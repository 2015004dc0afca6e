//! The two generators behind SystemDS's seeded numbers, and the distributions drawn from them.

use statrs::function::gamma::ln_gamma;
use std::f64::consts::TAU;

/// `java.util.Random`.
pub struct Lcg(u64);

impl Lcg {
    const MULTIPLIER: u64 = 0x5_DEEC_E66D;

    pub fn new(seed: i64) -> Lcg {
        Lcg(seed as u64 ^ Lcg::MULTIPLIER)
    }

    /// Only the state's low 48 bits count, and nothing above them ever reaches those.
    #[inline]
    fn step(&mut self) -> u64 {
        self.0 = self.0.wrapping_mul(Lcg::MULTIPLIER).wrapping_add(11);
        self.0
    }

    fn bits(&mut self, count: u32) -> u32 {
        (self.step() << 16 >> (64 - count)) as u32
    }

    #[inline]
    pub fn double(&mut self) -> f64 {
        Lcg::double_of(self.step(), self.step())
    }

    /// The factor and the increment that take so many steps at once.
    const fn leap(mut steps: usize) -> (u64, u64) {
        let (mut whole, mut step) = ((1_u64, 0_u64), (Lcg::MULTIPLIER, 11_u64));
        while steps > 0 {
            if steps % 2 == 1 {
                whole = (whole.0.wrapping_mul(step.0), whole.1.wrapping_mul(step.0).wrapping_add(step.1));
            }
            (step, steps) = ((step.0.wrapping_mul(step.0), step.1.wrapping_mul(step.0.wrapping_add(1))), steps / 2);
        }
        whole
    }

    /// The doubles that follow the first `skipped`, scaled to a range. Each starts from a leap, so it need
    /// not wait for the one before.
    pub fn fill_after(self, skipped: usize, out: &mut [f64], min: f64, max: f64) {
        let after = |state: u64, (factor, increment): (u64, u64)| state.wrapping_mul(factor).wrapping_add(increment);
        let mut state = after(self.0, Lcg::leap(2 * skipped + 1));
        for out in out {
            *out = min + (max - min) * Lcg::double_of(state, after(state, const { Lcg::leap(1) }));
            state = after(state, const { Lcg::leap(2) });
        }
    }

    #[inline]
    fn double_of(first: u64, second: u64) -> f64 {
        (first << 16 >> 38 << 27 | second << 16 >> 37) as i64 as f64 / (1_u64 << 53) as f64
    }

    /// In `0..bound`, for a bound below 2^31.
    pub fn below(&mut self, bound: u32) -> u32 {
        if bound.is_power_of_two() {
            return ((u64::from(bound) * u64::from(self.bits(31))) >> 31) as u32;
        }
        loop {
            let draw = self.bits(31);
            if draw - draw % bound + (bound - 1) < 1 << 31 {
                return draw % bound;
            }
        }
    }

    pub fn long_below(&mut self, bound: u64) -> u64 {
        loop {
            let long = (i64::from(self.bits(32) as i32) << 32).wrapping_add(i64::from(self.bits(32) as i32));
            let draw = (long & i64::MAX) as u64;
            if draw - draw % bound + (bound - 1) < 1 << 63 {
                return draw % bound;
            }
        }
    }
}

/// WELL1024a, by Panneton, L'Ecuyer and Matsumoto.
pub struct Well {
    state: [u32; 32],
    at: usize,
}

impl Well {
    pub fn from_lcg(mut source: Lcg) -> Well {
        Well { state: std::array::from_fn(|_| source.bits(32)), at: 0 }
    }

    fn from_seed(seed: i64) -> Well {
        let mut state = [0; 32];
        (state[0], state[1]) = ((seed >> 32) as u32, seed as u32);
        for at in 2..32 {
            let earlier = state[at - 2] as i32;
            state[at] = ((earlier ^ (earlier >> 30)) as u32).wrapping_mul(1_812_433_253).wrapping_add(at as u32);
        }
        Well { state, at: 0 }
    }

    fn word(&mut self) -> u32 {
        let ahead = |offset: usize| self.state[(self.at + offset) % 32];
        let (a, b, c, last) = (ahead(3), ahead(24), ahead(10), ahead(31));
        let (first, second) = (ahead(0) ^ a ^ (a >> 8), b ^ (b << 19) ^ c ^ (c << 14));
        self.state[self.at] = first ^ second;
        self.at = (self.at + 31) % 32;
        self.state[self.at] = last ^ (last << 11) ^ first ^ (first << 7) ^ second ^ (second << 13);
        self.state[self.at]
    }

    pub fn long(&mut self) -> i64 {
        (u64::from(self.word()) << 32 | u64::from(self.word())) as i64
    }

    fn double(&mut self) -> f64 {
        (u64::from(self.word() >> 6) << 26 | u64::from(self.word() >> 6)) as f64 / (1_u64 << 52) as f64
    }
}

/// Box and Muller's method, which gives values in pairs.
pub fn normal(seed: i64) -> impl FnMut() -> f64 {
    let (mut source, mut spare) = (Lcg::new(seed), None);
    move || {
        spare.take().unwrap_or_else(|| {
            let radius = (-2.0 * source.double().ln()).sqrt();
            let (sine, cosine) = (TAU * source.double()).sin_cos();
            spare = Some(radius * sine);
            radius * cosine
        })
    }
}

pub fn poisson(seed: i64, mean: f64) -> impl FnMut() -> f64 {
    let (mut source, limit) = (Well::from_seed(seed), (-mean).exp());
    move || {
        if mean >= 40.0 {
            return poisson_by_rejection(&mut source, mean);
        }
        let (mut count, mut product) = (0.0, source.double());
        while product >= limit {
            count += 1.0;
            product *= source.double();
        }
        count
    }
}

/// Hörmann's transformed rejection, whose time does not grow with the mean.
fn poisson_by_rejection(source: &mut Well, mean: f64) -> f64 {
    let b = 0.931 + 2.53 * mean.sqrt();
    let a = -0.059 + 0.02483 * b;
    loop {
        let (u, v) = (source.double() - 0.5, source.double());
        let edge = 0.5 - u.abs();
        let count = ((2.0 * a / edge + b) * u + mean + 0.43).floor();
        let height = v * (1.1239 + 1.1328 / (b - 3.4)) / (a / (edge * edge) + b);
        let surely = edge >= 0.07 && v <= 0.9277 - 3.6224 / (b - 2.0);
        if surely || count >= 0.0 && height.ln() <= count * mean.ln() - mean - ln_gamma(count + 1.0) {
            return count;
        }
    }
}
