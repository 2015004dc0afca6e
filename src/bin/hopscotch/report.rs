//! Diagnostics and statistics for a terminal.

use codespan_reporting::diagnostic::{self as codespan, Label, Severity};
use codespan_reporting::files::SimpleFiles;
use codespan_reporting::term;
use hopscotch::runtime::Profile;
use hopscotch::{Compilation, Diagnostic, Place};
use std::fmt::Write;

/// A longer line is not shown under a message: its place is enough.
const MAX_SHOWN_LINE: usize = 400;

fn offset(text: &str, line: u32, column: u32) -> usize {
    let start: usize = text.split_inclusive('\n').take(line as usize - 1).map(str::len).sum();
    start + text[start..].chars().take(column as usize - 1).map(char::len_utf8).sum::<usize>()
}

pub fn diagnostic(diagnostic: &Diagnostic, compilation: &Compilation<'_>) -> String {
    let (mut files, place) = (SimpleFiles::new(), &diagnostic.place);
    let text = compilation.source(&place.file).unwrap_or_default();
    let file = files.add(&place.file, text);
    let range = |place: &Place| offset(text, place.line, place.column)..offset(text, place.end_line, place.end_column);
    let mut labels = vec![Label::primary(file, range(place))];
    for label in diagnostic.labels.iter().filter(|label| label.place.file == place.file) {
        match label.place == *place && labels[0].message.is_empty() {
            true => labels[0].message = label.message.clone(),
            false => labels.push(Label::secondary(file, range(&label.place)).with_message(&label.message)),
        }
    }
    let hint = diagnostic.hint.iter().map(|hint| format!("hint: {hint}"));
    let notes = hint.chain(diagnostic.trace.iter().map(|call| format!("called from {call}"))).collect();
    let severity = if diagnostic.is_error() { Severity::Error } else { Severity::Warning };
    let report =
        codespan::Diagnostic::new(severity).with_message(&diagnostic.message).with_labels(labels).with_notes(notes);
    let is_long = text.lines().nth(place.line as usize - 1).is_some_and(|line| line.len() > MAX_SHOWN_LINE);
    let display_style = if is_long { term::DisplayStyle::Medium } else { term::DisplayStyle::Rich };
    term::emit_into_string(&term::Config { display_style, ..Default::default() }, &files, &report)
        .unwrap_or_else(|_| format!("{diagnostic}\n"))
}

pub fn statistics(profile: &Profile, compile_seconds: f64, count: usize) -> String {
    let mut out = format!(
        "# Statistics\ncompilation  {compile_seconds:.3} s\nexecution    {:.3} s\nthreads      {}\n",
        profile.seconds, profile.threads
    );
    for parfor in &profile.parfors {
        _ = writeln!(
            out,
            "parfor at {}: {} iterations, up to {} workers",
            parfor.place, parfor.iterations, parfor.workers
        );
    }
    _ = writeln!(out, "{:>9}  {:>9}  operator", "seconds", "count");
    for operator in profile.operators.iter().take(count) {
        _ = writeln!(out, "{:9.3}  {:9}  {} at {}", operator.seconds, operator.count, operator.name, operator.place);
    }
    out
}
