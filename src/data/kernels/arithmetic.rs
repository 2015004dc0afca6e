//! What each operator does to one pair of doubles, and to scalars of any type.

use super::elementary::{exp, log, tanh};
use crate::data::{Result, Scalar, ScalarType, ensure, fault};
use std::cmp::Ordering;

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
    Remainder "%%" => a % b,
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
fn power(base: f64, exponent: f64) -> f64 {
    match exponent {
        2.0 => base * base,
        1.0 => base,
        -1.0 => 1.0 / base,
        0.5 if base > 0.0 => base.sqrt(),
        _ => base.powf(exponent),
    }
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

/// A string longer than this is a runaway loop, and would soon exhaust a browser tab.
const MAX_TEXT_BYTES: usize = 1 << 29;

impl BinaryOp {
    pub fn from_symbol(symbol: &str) -> Option<BinaryOp> {
        BinaryOp::ALL.iter().copied().find(|op| op.symbol() == symbol)
    }

    pub fn is_comparison(self) -> bool {
        use BinaryOp::*;
        matches!(self, Less | LessOrEqual | Greater | GreaterOrEqual | Equal | NotEqual)
    }

    pub fn gives_boolean(self) -> bool {
        self.is_comparison() || matches!(self, BinaryOp::And | BinaryOp::Or | BinaryOp::Xor)
    }

    fn is_bitwise(self) -> bool {
        use BinaryOp::*;
        matches!(self, BitAnd | BitOr | BitXor | ShiftLeft | ShiftRight)
    }

    /// The type of `on_scalars`' result, as far as the operands' types are known.
    pub fn result_type(self, a: Option<ScalarType>, b: Option<ScalarType>) -> Option<ScalarType> {
        use ScalarType::*;
        match (self, a, b) {
            _ if self.gives_boolean() => Some(Boolean),
            _ if self.is_bitwise() => Some(Integer),
            (BinaryOp::Divide | BinaryOp::Power | BinaryOp::Logarithm, ..) => Some(Double),
            (BinaryOp::Add, Some(Text), _) | (BinaryOp::Add, _, Some(Text)) => Some(Text),
            (_, Some(Integer), Some(Integer)) => Some(Integer),
            (_, Some(_), Some(_)) => Some(Double),
            (BinaryOp::Add, ..) => None,
            (_, Some(Double), _) | (_, _, Some(Double)) => Some(Double),
            _ => None,
        }
    }

    /// The commonest cases of `on_scalars`, without a call.
    #[inline(always)]
    pub fn on_plain_numbers(self, a: &Scalar, b: &Scalar) -> Option<Scalar> {
        use BinaryOp::*;
        let (a, b) = match (a, b) {
            (&Scalar::Integer(a), &Scalar::Integer(b)) => {
                return match self {
                    Add => Some(a.wrapping_add(b).into()),
                    Subtract => Some(a.wrapping_sub(b).into()),
                    Multiply => Some(a.wrapping_mul(b).into()),
                    _ => self.compare(a, b),
                };
            }
            (&Scalar::Double(a), &Scalar::Double(b)) => (a, b),
            (&Scalar::Double(a), &Scalar::Integer(b)) => (a, b as f64),
            (&Scalar::Integer(a), &Scalar::Double(b)) => (a as f64, b),
            _ => return None,
        };
        match self {
            Add => Some((a + b).into()),
            Subtract => Some((a - b).into()),
            Multiply => Some((a * b).into()),
            Divide => Some((a / b).into()),
            Min => Some(minimum(a, b).into()),
            Max => Some(maximum(a, b).into()),
            _ => self.compare(a, b),
        }
    }

    #[inline(always)]
    fn compare<T: PartialOrd>(self, a: T, b: T) -> Option<Scalar> {
        Some(Scalar::Boolean(match self {
            BinaryOp::Less => a < b,
            BinaryOp::LessOrEqual => a <= b,
            BinaryOp::Greater => a > b,
            BinaryOp::GreaterOrEqual => a >= b,
            BinaryOp::Equal => a == b,
            BinaryOp::NotEqual => a != b,
            _ => return None,
        }))
    }

    #[inline(never)]
    pub fn on_scalars(self, a: &Scalar, b: &Scalar) -> Result<Scalar> {
        match (a, b) {
            (&Scalar::Integer(a), &Scalar::Integer(b)) => self.on_integers(a, b),
            (Scalar::Text(_), _) | (_, Scalar::Text(_)) => self.on_text(a, b),
            _ => Ok(self.on_doubles(a.to_double()?, b.to_double()?)),
        }
    }

    #[inline]
    fn on_doubles(self, a: f64, b: f64) -> Scalar {
        match self.apply(a, b) {
            result if self.gives_boolean() => (result != 0.0).into(),
            result if self.is_bitwise() => (result as i64).into(),
            result => result.into(),
        }
    }

    #[inline]
    fn on_integers(self, a: i64, b: i64) -> Result<Scalar> {
        Ok(Scalar::Integer(match self {
            BinaryOp::Add => a.wrapping_add(b),
            BinaryOp::Subtract => a.wrapping_sub(b),
            BinaryOp::Multiply => a.wrapping_mul(b),
            BinaryOp::Remainder if b == 0 => 0,
            BinaryOp::Remainder => a.wrapping_rem(b),
            BinaryOp::IntegerDivide if b == 0 => return Err(fault!("integer division of {a} by zero")),
            BinaryOp::IntegerDivide => a.wrapping_div(b),
            BinaryOp::Min => a.min(b),
            BinaryOp::Max => a.max(b),
            _ if let Some(holds) = self.compare(a, b) => return Ok(holds),
            _ => return Ok(self.on_doubles(a as f64, b as f64)),
        }))
    }

    #[inline(never)]
    fn on_text(self, a: &Scalar, b: &Scalar) -> Result<Scalar> {
        if self != BinaryOp::Add && !self.is_comparison() {
            return Ok(self.on_doubles(a.to_double()?, b.to_double()?));
        }
        let (a, b) = (a.to_text(), b.to_text());
        if let Some(holds) = self.compare(&a, &b) {
            return Ok(holds);
        }
        ensure!(a.len() + b.len() <= MAX_TEXT_BYTES, "a string may hold at most {} MiB", MAX_TEXT_BYTES >> 20);
        let mut joined =
            crate::data::reserved((a.len() + b.len()) as u64).map(String::from_utf8)?.expect("it is empty");
        joined.extend([a.as_str(), b.as_str()]);
        Ok(joined.into())
    }

    /// Whether this comparison holds for operands in the given order.
    #[inline]
    pub fn holds_for(self, ordering: Ordering) -> bool {
        self.apply(f64::from(ordering as i8), 0.0) != 0.0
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

    /// The type of `on_scalar`'s result, as far as the operand's type is known.
    pub fn result_type(self, operand: Option<ScalarType>) -> Option<ScalarType> {
        match self {
            UnaryOp::Not | UnaryOp::IsNan | UnaryOp::IsInfinite => Some(ScalarType::Boolean),
            UnaryOp::Negate | UnaryOp::Abs if matches!(operand, None | Some(ScalarType::Integer)) => operand,
            _ => Some(ScalarType::Double),
        }
    }

    #[inline]
    pub fn on_scalar(self, operand: &Scalar) -> Result<Scalar> {
        Ok(match (self, operand) {
            (UnaryOp::Negate, Scalar::Integer(value)) => value.wrapping_neg().into(),
            (UnaryOp::Abs, Scalar::Integer(value)) => value.wrapping_abs().into(),
            (UnaryOp::Not, _) => (!operand.to_boolean()?).into(),
            (UnaryOp::IsNan | UnaryOp::IsInfinite, _) => (self.apply(operand.to_double()?) != 0.0).into(),
            _ => self.apply(operand.to_double()?).into(),
        })
    }
}
