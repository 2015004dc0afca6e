//! The operators on scalars, whose types decide the result's.

use super::arithmetic::{BinaryOp, EXACT_WHOLE_NUMBERS, UnaryOp, maximum, minimum};
use crate::data::{Fault, Result, Scalar, ScalarType, ensure, fault};

/// A string longer than this is a runaway loop, and would soon exhaust a browser tab.
const MAX_TEXT_BYTES: usize = 1 << 29;

/// WebAssembly has no instruction that reports an overflow, so small factors are spared the slow check.
#[inline(always)]
fn checked_product(a: i64, b: i64) -> Option<i64> {
    let are_small = i32::try_from(a).is_ok() && i32::try_from(b).is_ok();
    if are_small { Some(a * b) } else { a.checked_mul(b) }
}

#[cold]
fn overflow(calculation: std::fmt::Arguments<'_>) -> Fault {
    fault!("integer overflow: {calculation} does not fit in 64 bits")
        .hint("compute in doubles, as in `as.double(n) * n`")
}

impl BinaryOp {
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
                    Add => a.checked_add(b).map(Scalar::Integer),
                    Subtract => a.checked_sub(b).map(Scalar::Integer),
                    Multiply => checked_product(a, b).map(Scalar::Integer),
                    Remainder if b > 0 => Some((a % b).into()),
                    IntegerDivide if b > 0 => Some((a / b).into()),
                    Min => Some(a.min(b).into()),
                    Max => Some(a.max(b).into()),
                    _ => self.compare(a, b),
                };
            }
            (&Scalar::Boolean(a), &Scalar::Boolean(b)) if matches!(self, And | Or) => {
                return Some(if self == And { a & b } else { a | b }.into());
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

    /// `None` unless this is a comparison.
    #[inline(always)]
    pub fn compare<T: PartialOrd>(self, a: T, b: T) -> Option<Scalar> {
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
        let result = match self {
            BinaryOp::Add => a.checked_add(b),
            BinaryOp::Subtract => a.checked_sub(b),
            BinaryOp::Multiply => checked_product(a, b),
            BinaryOp::Remainder => Some(a.checked_rem(b).unwrap_or(0)),
            BinaryOp::IntegerDivide if b == 0 => return Err(fault!("integer division of {a} by zero")),
            BinaryOp::IntegerDivide => a.checked_div(b),
            BinaryOp::Min => Some(a.min(b)),
            BinaryOp::Max => Some(a.max(b)),
            _ if let Some(holds) = self.compare(a, b) => return Ok(holds),
            _ => return Ok(self.on_doubles(a as f64, b as f64)),
        };
        result.map(Scalar::Integer).ok_or_else(|| overflow(format_args!("{a} {} {b}", self.symbol())))
    }

    /// Whether `on_scalars` fails for some pair of integers.
    pub fn can_fail_on_integers(self) -> bool {
        matches!(self, BinaryOp::Add | BinaryOp::Subtract | BinaryOp::Multiply | BinaryOp::IntegerDivide)
    }

    /// `on_scalars` for `+`, `-`, `*` and `/`. `None` where an operand or the result would be rounded.
    pub fn without_rounding(self, a: &Scalar, b: &Scalar) -> Result<Option<Scalar>> {
        let result = self.on_scalars(a, b)?;
        let Scalar::Double(computed) = result else { return Ok(Some(result)) };
        let (a, b) = (a.to_double()?, b.to_double()?);
        if ![a, b, computed].iter().all(|number| number.abs() < EXACT_WHOLE_NUMBERS) {
            return Ok(None);
        }
        let is_exact = match self {
            _ if self != BinaryOp::Divide && a.trunc() == a && b.trunc() == b => true,
            BinaryOp::Add => computed - a == b && computed - b == a,
            BinaryOp::Subtract => a - computed == b && computed + b == a,
            BinaryOp::Multiply => a.mul_add(b, -computed) == 0.0,
            _ => computed.mul_add(b, -a) == 0.0,
        };
        Ok(is_exact.then_some(result))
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
}

impl UnaryOp {
    /// The type of `on_scalar`'s result, as far as the operand's type is known.
    pub fn result_type(self, operand: Option<ScalarType>) -> Option<ScalarType> {
        match self {
            UnaryOp::Not | UnaryOp::IsNan | UnaryOp::IsInfinite => Some(ScalarType::Boolean),
            UnaryOp::Negate | UnaryOp::Abs if matches!(operand, None | Some(ScalarType::Integer)) => operand,
            _ => Some(ScalarType::Double),
        }
    }

    /// `on_scalar`, where it gives a number without fail.
    #[inline(never)]
    pub fn on_plain_number(self, operand: &Scalar) -> Option<Scalar> {
        operand.as_text().is_none().then(|| self.on_scalar(operand).ok())?
    }

    #[inline]
    pub fn on_scalar(self, operand: &Scalar) -> Result<Scalar> {
        Ok(match (self, operand) {
            (UnaryOp::Negate, Scalar::Integer(value)) => {
                value.checked_neg().ok_or_else(|| overflow(format_args!("-({value})")))?.into()
            }
            (UnaryOp::Abs, Scalar::Integer(value)) => {
                value.checked_abs().ok_or_else(|| overflow(format_args!("abs({value})")))?.into()
            }
            (UnaryOp::Not, _) => (!operand.to_boolean()?).into(),
            (UnaryOp::IsNan | UnaryOp::IsInfinite, _) => (self.apply(operand.to_double()?) != 0.0).into(),
            _ => self.apply(operand.to_double()?).into(),
        })
    }
}
