//! Why an operation failed. Whoever ran the operation adds where.

use std::fmt;

/// Boxed, so that a `Result` that may hold one stays small.
#[derive(Clone, Debug, PartialEq)]
pub struct Fault(Box<(String, Option<String>)>);

pub type Result<T, E = Fault> = std::result::Result<T, E>;

impl Fault {
    pub fn new(message: impl Into<String>) -> Fault {
        Fault(Box::new((message.into(), None)))
    }

    pub fn hint(self, hint: impl Into<String>) -> Fault {
        self.maybe_hint(Some(hint.into()))
    }

    pub fn maybe_hint(mut self, hint: Option<String>) -> Fault {
        self.0.1 = hint;
        self
    }

    /// Puts `context` before the message.
    pub fn within(mut self, context: impl fmt::Display) -> Fault {
        self.0.0 = format!("{context}: {}", self.0.0);
        self
    }

    pub fn into_message_and_hint(self) -> (String, Option<String>) {
        *self.0
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0.0)
    }
}

impl std::error::Error for Fault {}

/// A `Fault` with a formatted message.
macro_rules! fault {
    ($($format:tt)*) => { $crate::data::Fault::new(format!($($format)*)) };
}

/// Returns a `Fault` unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($format:tt)*) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::data::fault!($($format)*));
        }
    };
}

pub(crate) use {ensure, fault};

/// A hint that names the candidate closest to a misspelt word, if one is close.
pub fn did_you_mean<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let lower = word.to_lowercase();
    let distance = |candidate: &str| strsim::osa_distance(&lower, &candidate.to_lowercase());
    let (distance, best) = candidates.into_iter().map(|candidate| (distance(candidate), candidate)).min()?;
    (distance <= word.len() / 3).then(|| format!("did you mean `{best}`?"))
}
