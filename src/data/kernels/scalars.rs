//! The operators on scalars, whose types decide the result's.

use super::arithmetic::{BinaryOp, UnaryOp, maximum, minimum};
use crate::data::{Result, Scalar, ScalarType, ensure, fault};

/// A string longer than this is a runaway loop, and would soon exhaust a browser tab.
const MAX_TEXT_BYTES: usize = 1 << 29;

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
                    Add => Some(a.wrapping_add(b).into()),
                    Subtract => Some(a.wrapping_sub(b).into()),
                    Multiply => Some(a.wrapping_mul(b).into()),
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
            (UnaryOp::Negate, Scalar::Integer(value)) => value.wrapping_neg().into(),
            (UnaryOp::Abs, Scalar::Integer(value)) => value.wrapping_abs().into(),
            (UnaryOp::Not, _) => (!operand.to_boolean()?).into(),
            (UnaryOp::IsNan | UnaryOp::IsInfinite, _) => (self.apply(operand.to_double()?) != 0.0).into(),
            _ => self.apply(operand.to_double()?).into(),
        })
    }
}
