//! Scalars, which carry their type at run time.

use super::text::double;
use super::{Result, fault};
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

#[derive(Clone, Debug)]
pub enum Scalar {
    Boolean(bool),
    Integer(i64),
    Double(f64),
    /// A thin pointer, which keeps a `Value` at 16 bytes.
    Text(Arc<String>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ScalarType {
    Boolean,
    Integer,
    Double,
    Text,
}

impl Scalar {
    /// The value that a script argument's text stands for.
    pub fn from_argument(text: &str) -> Scalar {
        let numeric = text.trim_start_matches(['-', '+']).starts_with(|c: char| c.is_ascii_digit() || c == '.');
        match (text, text.parse::<i64>(), text.parse::<f64>()) {
            ("TRUE", ..) => true.into(),
            ("FALSE", ..) => false.into(),
            (_, Ok(integer), _) => integer.into(),
            (_, _, Ok(double)) if numeric || matches!(text, "NaN" | "Infinity" | "-Infinity") => double.into(),
            _ => unescaped(unquoted(text)).into(),
        }
    }

    pub fn scalar_type(&self) -> ScalarType {
        match self {
            Scalar::Boolean(_) => ScalarType::Boolean,
            Scalar::Integer(_) => ScalarType::Integer,
            Scalar::Double(_) => ScalarType::Double,
            Scalar::Text(_) => ScalarType::Text,
        }
    }

    #[inline]
    pub fn to_double(&self) -> Result<f64> {
        match self {
            Scalar::Double(value) => Ok(*value),
            Scalar::Integer(value) => Ok(*value as f64),
            Scalar::Boolean(value) => Ok(f64::from(*value)),
            Scalar::Text(text) => double::parse(text).ok_or_else(|| fault!("the string {text:?} is not a number")),
        }
    }

    /// Truncates; NaN gives 0.
    #[inline]
    pub fn to_integer(&self) -> Result<i64> {
        match self {
            Scalar::Integer(value) => Ok(*value),
            Scalar::Text(text) if let Ok(value) = text.trim().parse() => Ok(value),
            _ => Ok(self.to_double()? as i64),
        }
    }

    #[inline]
    pub fn to_boolean(&self) -> Result<bool> {
        match self {
            Scalar::Boolean(value) => Ok(*value),
            Scalar::Text(text) => Ok(text.trim().eq_ignore_ascii_case("true")),
            _ => Ok(self.to_double()? != 0.0),
        }
    }

    pub fn to_text(&self) -> Arc<String> {
        match self {
            Scalar::Text(text) => text.clone(),
            _ => Arc::new(self.to_string()),
        }
    }

    pub fn as_text(&self) -> Option<&str> {
        match self {
            Scalar::Text(text) => Some(text),
            _ => None,
        }
    }

    pub fn convert(&self, to: ScalarType) -> Result<Scalar> {
        Ok(match to {
            ScalarType::Boolean => self.to_boolean()?.into(),
            ScalarType::Integer => self.to_integer()?.into(),
            ScalarType::Double => self.to_double()?.into(),
            ScalarType::Text => Scalar::Text(self.to_text()),
        })
    }

    /// As it would be written in a script.
    pub fn literal(&self) -> String {
        self.as_text().map_or_else(|| self.to_string(), |text| format!("{text:?}"))
    }
}

fn unquoted(text: &str) -> &str {
    let inside = |quote: char| text.strip_prefix(quote)?.strip_suffix(quote);
    inside('"').or_else(|| inside('\'')).unwrap_or(text)
}

/// Any other backslash stays, as those of a pattern or a path must.
fn unescaped(text: &str) -> String {
    const ESCAPES: [(&str, &str); 7] =
        [("\\b", "\u{8}"), ("\\t", "\t"), ("\\n", "\n"), ("\\f", "\u{c}"), ("\\r", "\r"), ("\\'", "'"), ("\\\"", "\"")];
    ESCAPES.iter().fold(text.to_string(), |text, (escape, character)| text.replace(escape, character))
}

/// Identity, not DML's `==`: types matter, and NaN equals itself.
impl PartialEq for Scalar {
    fn eq(&self, other: &Scalar) -> bool {
        match (self, other) {
            (Scalar::Boolean(a), Scalar::Boolean(b)) => a == b,
            (Scalar::Integer(a), Scalar::Integer(b)) => a == b,
            (Scalar::Double(a), Scalar::Double(b)) => a.to_bits() == b.to_bits(),
            (Scalar::Text(a), Scalar::Text(b)) => a == b,
            _ => false,
        }
    }
}

impl Eq for Scalar {}

impl Hash for Scalar {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            Scalar::Boolean(value) => value.hash(state),
            Scalar::Integer(value) => value.hash(state),
            // Doubles differ in their high bits, and our hash looks mostly at the low ones.
            Scalar::Double(value) => value.to_bits().swap_bytes().hash(state),
            Scalar::Text(value) => value.hash(state),
        }
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Scalar::Boolean(value) => out.write_str(if *value { "TRUE" } else { "FALSE" }),
            Scalar::Integer(value) => write!(out, "{value}"),
            Scalar::Double(value) => out.write_str(&double::shortest(*value)),
            Scalar::Text(value) => out.write_str(value),
        }
    }
}

impl fmt::Display for ScalarType {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            ScalarType::Boolean => "boolean",
            ScalarType::Integer => "integer",
            ScalarType::Double => "double",
            ScalarType::Text => "string",
        })
    }
}

impl From<bool> for Scalar {
    fn from(value: bool) -> Scalar {
        Scalar::Boolean(value)
    }
}

impl From<i64> for Scalar {
    fn from(value: i64) -> Scalar {
        Scalar::Integer(value)
    }
}

impl From<f64> for Scalar {
    fn from(value: f64) -> Scalar {
        Scalar::Double(value)
    }
}

impl From<String> for Scalar {
    fn from(value: String) -> Scalar {
        Scalar::Text(Arc::new(value))
    }
}

impl From<&str> for Scalar {
    fn from(value: &str) -> Scalar {
        value.to_string().into()
    }
}
