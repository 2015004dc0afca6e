//! What each operator does to one pair of doubles.

use super::elementary::{exp, log, ordinary_power, tanh};

/// A double holds every whole number below this.
pub const EXACT_WHOLE_NUMBERS: f64 = (1_u64 << 53) as f64;

/// Defines an operator enum from one formula per operator. `dispatch` hands a formula to generic
/// code, so that a loop over cells is compiled, and vectorized, once per operator.
macro_rules! operators {
    ($Op:ident, $Task:ident, $inputs:tt: $types:tt { $($Name:ident $symbol:literal => $formula:expr,)* }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $Op { $($Name),* }

        pub trait $Task {
            fn run(self, formula: impl Fn $types -> f64);
        }

        impl $Op {
            pub const ALL: &[$Op] = &[$($Op::$Name),*];

            pub fn symbol(self) -> &'static str {
                match self { $($Op::$Name => $symbol),* }
            }

            pub fn dispatch(self, task: impl $Task) {
                match self { $($Op::$Name => task.run(operators!(@closure $inputs $formula))),* }
            }

            operators!(@apply $inputs self { $($Op::$Name => $formula),* });
        }
    };
    (@closure ($($input:ident),*) $formula:expr) => { #[inline(always)] |$($input: f64),*| $formula };
    (@apply ($($input:ident),*) $this:ident $arms:tt) => {
        #[inline]
        pub fn apply($this, $($input: f64),*) -> f64 { match $this $arms }
    };
}

operators!(BinaryOp, BinaryTask, (a, b): (f64, f64) {
    Add "+" => a + b,
    Subtract "-" => a - b,
    Multiply "*" => a * b,
    Divide "/" => a / b,
    Power "^" => power(a, b),
    Remainder "%%" => remainder(a, b),
    IntegerDivide "%/%" => (a / b).trunc(),
    Less "<" => truth(a < b),
    LessOrEqual "<=" => truth(a <= b),
    Greater ">" => truth(a > b),
    GreaterOrEqual ">=" => truth(a >= b),
    Equal "==" => truth(a == b),
    NotEqual "!=" => truth(a != b),
    And "&" => truth((a != 0.0) & (b != 0.0)),
    Or "|" => truth((a != 0.0) | (b != 0.0)),
    Xor "xor" => truth((a != 0.0) ^ (b != 0.0)),
    Min "min" => minimum(a, b),
    Max "max" => maximum(a, b),
    Logarithm "log" => log(a) / log(b),
    BitAnd "bitwAnd" => f64::from(a as i32 & b as i32),
    BitOr "bitwOr" => f64::from(a as i32 | b as i32),
    BitXor "bitwXor" => f64::from(a as i32 ^ b as i32),
    ShiftLeft "bitwShiftL" => f64::from((a as i32).wrapping_shl(b as i32 as u32)),
    ShiftRight "bitwShiftR" => f64::from((a as i32).wrapping_shr(b as i32 as u32)),
});

operators!(UnaryOp, UnaryTask, (x): (f64) {
    Negate "negate" => -x,
    Not "!" => truth(x == 0.0),
    Abs "abs" => x.abs(),
    Sign "sign" => truth(x > 0.0) - truth(x < 0.0),
    Round "round" => round(x),
    Floor "floor" => x.floor(),
    Ceil "ceil" => x.ceil(),
    Sqrt "sqrt" => x.sqrt(),
    Exp "exp" => exp(x),
    Log "log" => log(x),
    Sin "sin" => x.sin(),
    Cos "cos" => x.cos(),
    Tan "tan" => x.tan(),
    Asin "asin" => x.asin(),
    Acos "acos" => x.acos(),
    Atan "atan" => x.atan(),
    Sinh "sinh" => x.sinh(),
    Cosh "cosh" => x.cosh(),
    Tanh "tanh" => tanh(x),
    IsNan "is.nan" => truth(x.is_nan()),
    IsInfinite "is.infinite" => truth(x.is_infinite()),
});

#[inline]
fn truth(condition: bool) -> f64 {
    if condition { 1.0 } else { 0.0 }
}

#[inline]
pub(super) fn power(base: f64, exponent: f64) -> f64 {
    power_from(base, exponent, || ordinary_power(base, exponent))
}

/// For a caller that may have `ordinary_power`'s value already.
#[inline(always)]
pub(super) fn power_from(base: f64, exponent: f64, ordinary: impl FnOnce() -> f64) -> f64 {
    match exponent {
        2.0 => base * base,
        1.0 => base,
        -1.0 => 1.0 / base,
        0.5 if base > 0.0 => base.sqrt(),
        _ => Some(ordinary()).filter(|power| !power.is_nan()).unwrap_or_else(|| base.powf(exponent)),
    }
}

/// `a - b * (a %/% b)`, so that the two operators fit together.
#[inline]
fn remainder(a: f64, b: f64) -> f64 {
    let quotient = (a / b).trunc();
    if a.abs() < EXACT_WHOLE_NUMBERS && quotient.abs() < EXACT_WHOLE_NUMBERS && b.is_finite() {
        a - quotient * b
    } else {
        large_remainder(a, b, quotient)
    }
}

/// Here the product would be rounded by more than the remainder is worth, so it is not rounded at all.
#[cold]
fn large_remainder(a: f64, b: f64, quotient: f64) -> f64 {
    let has_exact_quotient = quotient.abs() < EXACT_WHOLE_NUMBERS / 2.0 && b.is_finite();
    if has_exact_quotient { (-quotient).mul_add(b, a) } else { a % b + 0.0 }
}

/// Halves go up. Unlike `floor(x + 0.5)`, the sum cannot itself round.
#[inline]
fn round(x: f64) -> f64 {
    let below = x.floor();
    below + truth(x - below >= 0.5)
}

/// NaN if either is.
#[inline]
pub fn minimum(a: f64, b: f64) -> f64 {
    if (a < b) | a.is_nan() { a } else { b }
}

/// NaN if either is.
#[inline]
pub fn maximum(a: f64, b: f64) -> f64 {
    if (a > b) | a.is_nan() { a } else { b }
}

impl BinaryOp {
    pub fn from_symbol(symbol: &str) -> Option<BinaryOp> {
        BinaryOp::ALL.iter().copied().find(|op| op.symbol() == symbol)
    }

    /// As for `UnaryOp`.
    pub fn transcendental_work(self) -> Option<f64> {
        match self {
            BinaryOp::Power => Some(3.2),
            BinaryOp::Remainder => Some(1.0),
            _ => None,
        }
    }

    pub fn is_comparison(self) -> bool {
        use BinaryOp::*;
        matches!(self, Less | LessOrEqual | Greater | GreaterOrEqual | Equal | NotEqual)
    }

    pub fn gives_boolean(self) -> bool {
        self.is_comparison() || matches!(self, BinaryOp::And | BinaryOp::Or | BinaryOp::Xor)
    }

    pub(super) fn is_bitwise(self) -> bool {
        use BinaryOp::*;
        matches!(self, BitAnd | BitOr | BitXor | ShiftLeft | ShiftRight)
    }
}

impl UnaryOp {
    /// What a cell takes, as a multiple of `exp`. `None` where that is an instruction or two.
    pub fn transcendental_work(self) -> Option<f64> {
        use UnaryOp::*;
        match self {
            Exp | Log => Some(1.0),
            Tanh => Some(1.8),
            Sin | Cos | Tan | Asin | Acos | Atan | Sinh | Cosh => Some(4.0),
            _ => None,
        }
    }
}
