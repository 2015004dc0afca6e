//! The values of a lambda, and Java's operators on them.

use crate::data::kernels::arithmetic::BinaryOp;
use crate::data::text::double;
use crate::data::{Cell, Fault, Result, Scalar, ensure, fault};
use std::fmt;
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq)]
pub enum Java {
    Null,
    Boolean(bool),
    Character(char),
    Integer(i64),
    Double(f64),
    Text(Arc<String>),
    Array(Arc<[Java]>),
}

impl Java {
    pub fn of_text(text: impl Into<String>) -> Java {
        Java::Text(Arc::new(text.into()))
    }

    fn is_not(&self, expected: &str) -> Fault {
        fault!("expected {expected}, found `{self}`")
    }

    pub fn boolean(&self) -> Result<bool> {
        if let Java::Boolean(value) = self { Ok(*value) } else { Err(self.is_not("a boolean")) }
    }

    pub fn text(&self) -> Result<&str> {
        if let Java::Text(text) = self { Ok(text) } else { Err(self.is_not("a string")) }
    }

    pub fn array(&self) -> Result<&[Java]> {
        if let Java::Array(items) = self { Ok(items) } else { Err(self.is_not("an array")) }
    }

    pub fn number(&self) -> Result<Scalar> {
        match *self {
            Java::Character(value) => Ok(i64::from(value as u32).into()),
            Java::Integer(value) => Ok(value.into()),
            Java::Double(value) => Ok(value.into()),
            _ => Err(self.is_not("a number").hint("parse a string with `Double.parseDouble` or `Integer.parseInt`")),
        }
    }

    pub fn double(&self) -> Result<f64> {
        self.number()?.to_double()
    }

    pub fn integer(&self) -> Result<i64> {
        self.number()?.to_integer()
    }

    pub fn into_cell(self) -> Cell {
        (self != Java::Null).then(|| self.to_string().into())
    }

    pub fn combine(&self, operator: &str, other: &Java) -> Result<Java> {
        let textual = matches!(self, Java::Text(_)) || matches!(other, Java::Text(_));
        let op = match operator {
            "+" if textual => {
                return Ok(BinaryOp::Add.on_scalars(&self.to_string().into(), &other.to_string().into())?.into());
            }
            "==" | "!=" if self.number().is_err() || other.number().is_err() => {
                return Ok(Java::Boolean((self == other) == (operator == "==")));
            }
            "&" | "&&" => return Ok(Java::Boolean(self.boolean()? & other.boolean()?)),
            "|" | "||" => return Ok(Java::Boolean(self.boolean()? | other.boolean()?)),
            "/" if !matches!(self, Java::Double(_)) && !matches!(other, Java::Double(_)) => BinaryOp::IntegerDivide,
            "%" => {
                ensure!(*other != Java::Integer(0) || matches!(self, Java::Double(_)), "integer division by zero");
                BinaryOp::Remainder
            }
            _ => BinaryOp::from_symbol(operator).expect("the parser knows no other operators"),
        };
        Ok(op.on_scalars(&self.number()?, &other.number()?)?.into())
    }
}

impl From<Scalar> for Java {
    fn from(scalar: Scalar) -> Java {
        match scalar {
            Scalar::Boolean(value) => Java::Boolean(value),
            Scalar::Integer(value) => Java::Integer(value),
            Scalar::Double(value) => Java::Double(value),
            Scalar::Text(text) => Java::Text(text),
        }
    }
}

impl fmt::Display for Java {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Java::Null => out.write_str("null"),
            Java::Boolean(value) => write!(out, "{value}"),
            Java::Character(value) => write!(out, "{value}"),
            Java::Integer(value) => write!(out, "{value}"),
            Java::Double(value) => out.write_str(&double::shortest(*value)),
            Java::Text(text) => out.write_str(text),
            Java::Array(items) => write!(out, "[{}]", items.iter().map(Java::to_string).collect::<Vec<_>>().join(", ")),
        }
    }
}
