//! An error, a warning or a note, still in terms of spans. `Diagnostic` is its form for users.

use super::Span;
use serde::Serialize;
use std::ops::{Deref, DerefMut};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
    /// Nothing is wrong: it says what was found out.
    Note,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Note => "note",
        }
    }
}

/// Boxed, so that a `Result` that may hold one stays small.
#[derive(Clone, Debug, PartialEq)]
pub struct Problem(Box<Details>);

#[derive(Clone, Debug, PartialEq)]
pub struct Details {
    pub severity: Severity,
    pub message: String,
    pub hint: Option<String>,
    pub span: Span,
    /// Remarks on `span` and on other places that take part.
    pub labels: Vec<(Span, String)>,
    /// The calls that led here, innermost first.
    pub trace: Vec<Span>,
}

impl Problem {
    pub fn error(span: Span, message: impl Into<String>) -> Problem {
        let (severity, message) = (Severity::Error, message.into());
        Problem(Box::new(Details { severity, message, hint: None, span, labels: Vec::new(), trace: Vec::new() }))
    }

    pub fn into_warning(mut self) -> Problem {
        self.severity = Severity::Warning;
        self
    }

    pub fn into_note(mut self) -> Problem {
        self.severity = Severity::Note;
        self
    }

    pub fn hint(self, hint: impl Into<String>) -> Problem {
        self.maybe_hint(Some(hint.into()))
    }

    pub fn maybe_hint(mut self, hint: Option<String>) -> Problem {
        self.0.hint = hint;
        self
    }

    pub fn label(mut self, span: Span, text: impl Into<String>) -> Problem {
        self.labels.push((span, text.into()));
        self
    }

    pub fn called_from(mut self, calls: impl IntoIterator<Item = Span>) -> Problem {
        self.trace.extend(calls);
        self
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

impl Deref for Problem {
    type Target = Details;

    fn deref(&self) -> &Details {
        &self.0
    }
}

impl DerefMut for Problem {
    fn deref_mut(&mut self) -> &mut Details {
        &mut self.0
    }
}
