//! Errors and warnings as users get them: with files, lines and columns in place of spans.

use crate::ir::Origin;
use crate::resolve::Sources;
use crate::syntax::{Problem, Severity, Span};
use serde::Serialize;
use std::fmt;

/// Of a longer call trace, the two ends are kept.
const MAX_TRACE: usize = 40;

/// Lines and columns count from 1, and columns count characters. The end is just past the last one.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Place {
    pub file: String,
    pub line: u32,
    pub column: u32,
    pub end_line: u32,
    pub end_column: u32,
}

impl Place {
    pub fn new(span: Span, sources: &Sources<'_>) -> Place {
        let file = &sources.get(span.file).file;
        let (start, end) = (file.position(span.start), file.position(span.end));
        Place {
            file: file.name.clone(),
            line: start.line,
            column: start.column,
            end_line: end.line,
            end_column: end.column,
        }
    }

    /// A node's own place, and the calls through which it was inlined.
    pub fn with_trace(origin: &Origin, sources: &Sources<'_>) -> (Place, Vec<Place>) {
        let mut places = origin.chain().filter(|span| !span.is_empty()).map(|span| Place::new(span, sources));
        (places.next().unwrap_or_else(|| Place::new(origin.span, sources)), places.collect())
    }
}

impl fmt::Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}:{}:{}", self.file, self.line, self.column)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Label {
    #[serde(flatten)]
    pub place: Place,
    pub message: String,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Diagnostic {
    pub severity: Severity,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub hint: Option<String>,
    #[serde(flatten)]
    pub place: Place,
    /// Remarks on this place and on others that take part.
    pub labels: Vec<Label>,
    /// The calls that led here, innermost first.
    pub trace: Vec<Place>,
}

impl Diagnostic {
    pub fn new(problem: &Problem, sources: &Sources<'_>) -> Diagnostic {
        // The wrapper that `eval` compiles has empty spans. What is wrong there is wrong with the `eval`.
        let mut spans = std::iter::once(&problem.span).chain(&problem.trace).copied().filter(|span| !span.is_empty());
        let (span, trace) = (spans.next().unwrap_or(problem.span), spans.collect::<Vec<_>>());
        let length = trace.len();
        let kept = trace.iter().enumerate().filter(|(at, _)| *at < MAX_TRACE / 2 || length - at <= MAX_TRACE / 2);
        Diagnostic {
            severity: problem.severity,
            message: problem.message.clone(),
            hint: problem.hint.clone(),
            place: Place::new(span, sources),
            labels: problem
                .labels
                .iter()
                .map(|(span, message)| Label { place: Place::new(*span, sources), message: message.clone() })
                .collect(),
            trace: kept.map(|(_, &span)| Place::new(span, sources)).collect(),
        }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

/// One line, without the source.
impl fmt::Display for Diagnostic {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}: {}: {}", self.place, self.severity.name(), self.message)
    }
}
