//! Diagnostics, explanations and statistics for a terminal.

use codespan_reporting::diagnostic::{self as codespan, Label};
use codespan_reporting::files::SimpleFiles;
use codespan_reporting::term;
use hopscotch::cluster::Forecast;
use hopscotch::data::text::bytes;
use hopscotch::explain::{Plan, PlanEstimate, PlanFunction};
use hopscotch::optimize::PlanDecision;
use hopscotch::runtime::{Profile, Recompilation};
use hopscotch::syntax::Severity;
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
    let severity = match diagnostic.severity {
        Severity::Error => codespan::Severity::Error,
        Severity::Warning => codespan::Severity::Warning,
        Severity::Note => codespan::Severity::Note,
    };
    let report =
        codespan::Diagnostic::new(severity).with_message(&diagnostic.message).with_labels(labels).with_notes(notes);
    let is_long = text.lines().nth(place.line as usize - 1).is_some_and(|line| line.len() > MAX_SHOWN_LINE);
    let display_style = if is_long { term::DisplayStyle::Medium } else { term::DisplayStyle::Rich };
    term::emit_into_string(&term::Config { display_style, ..Default::default() }, &files, &report)
        .unwrap_or_else(|_| format!("{diagnostic}\n"))
}

fn estimate(estimate: &PlanEstimate) -> String {
    format!(
        "{:.3} s, {}{}",
        estimate.seconds,
        bytes(estimate.bytes as u64),
        if estimate.assumed { ", on assumptions" } else { "" }
    )
}

fn decision(decision: &PlanDecision) -> String {
    format!(
        "{} {} at {}: {} ({})\n",
        if decision.applied { '+' } else { '-' },
        decision.pass,
        decision.place,
        decision.what,
        decision.why
    )
}

/// What `-explain` adds to the plan itself.
pub fn explanation(plan: &Plan) -> String {
    let mut out = format!("# Decisions\n{}\n# Estimates\n", plan.decisions.iter().map(decision).collect::<String>());
    for function in &plan.functions {
        _ = writeln!(
            out,
            "{}: {}",
            function.name,
            [estimate(&function.estimate)].iter().chain(&function.assumptions).cloned().collect::<Vec<_>>().join("; ")
        );
        for block in function.every_block() {
            _ = writeln!(
                out,
                "  {} at {}: {}",
                block.kind,
                block.place,
                [estimate(&block.estimate)].iter().chain(&block.assumptions).cloned().collect::<Vec<_>>().join("; ")
            );
        }
    }
    out.extend((!plan.stalls.is_empty()).then_some("\n# Stall sites\n"));
    plan.stalls.iter().for_each(|stall| _ = writeln!(out, "{} may wait for {}", stall.place, stall.what));
    out.extend((!plan.hints.is_empty()).then_some("\n# Hints\n"));
    plan.hints.iter().for_each(|hint| _ = writeln!(out, "{}: {}", hint.place, hint.message));
    out + "\n"
}

pub fn forecast(forecast: &Forecast) -> String {
    let (Forecast { cluster, .. }, size) = (forecast, |count: f64| bytes(count as u64));
    let mut out = format!(
        "# Forecast\nThis is a forecast, not SystemDS's own plan. It is for a driver of {} and {} executors of {}.\n\n# Operators\n",
        size(cluster.driver_bytes),
        cluster.executors,
        size(cluster.executor_bytes)
    );
    for own in &forecast.placements {
        let location =
            if own.is_too_large { "too large".to_string() } else { format!("{:?}", own.location).to_lowercase() };
        _ = writeln!(out, "{location:11}  {} at {}: {}", own.label, own.place, own.why);
    }
    out.extend((!forecast.parfors.is_empty()).then_some("\n# parfor\n"));
    for own in &forecast.parfors {
        _ = writeln!(out, "{:11}  {}: {}", if own.is_remote { "remote" } else { "local" }, own.place, own.why);
        out.extend((!own.ships.is_empty()).then(|| format!("  it ships {}\n", own.ships.join(", "))));
        let verdict =
            own.spills.map_or("may spill", |spills| if spills { "would spill" } else { "fits without spilling" });
        _ = writeln!(
            out,
            "  an iteration computes {} in room for {}, and {verdict}",
            size(own.intermediate_bytes),
            size(own.room_bytes)
        );
    }
    out.extend((!forecast.checkpoints.is_empty()).then_some("\n# Checkpoints\n"));
    for own in &forecast.checkpoints {
        let state = if own.is_removed { "removed" } else { "kept" };
        _ = writeln!(out, "{state:11}  {} ({}) at {}: {}", own.name, size(own.bytes), own.place, own.why);
    }
    out
}

pub fn recompilations(profile: &Profile, as_instructions: bool) -> String {
    let one = |own: &Recompilation| {
        let (plan, decisions) =
            (if as_instructions { &own.instructions } else { &own.ir }, own.decisions.iter().map(decision));
        format!(
            "\n# Recompiled the {} at {} for {}\n{plan}{}",
            own.kind,
            own.place,
            own.signature,
            decisions.collect::<String>()
        )
    };
    let unlisted = profile.recompilation_count - profile.recompilations.len() as u64;
    profile
        .recompilations
        .iter()
        .map(one)
        .chain((unlisted > 0).then(|| format!("\n# And {unlisted} more recompilations\n")))
        .collect()
}

pub fn statistics(profile: &Profile, plan: &Plan, compile_seconds: f64, count: usize) -> String {
    let mut out = format!("# Statistics\ncompilation    {compile_seconds:.3} s\n");
    _ = writeln!(out, "execution      {:.3} s (estimated: {})", profile.seconds, estimate(&plan.functions[0].estimate));
    _ = writeln!(
        out,
        "recompilation  {:.3} s of that, {} times",
        profile.recompilation_seconds, profile.recompilation_count
    );
    _ = writeln!(out, "threads        {}", profile.threads);
    for parfor in &profile.parfors {
        _ = writeln!(
            out,
            "parfor at {}: {} iterations, up to {} workers",
            parfor.place, parfor.iterations, parfor.workers
        );
        parfor
            .choices
            .iter()
            .for_each(|choice| _ = writeln!(out, "  {}: {} ({})", choice.topic, choice.what, choice.why));
    }
    let blocks: Vec<_> = plan.functions.iter().flat_map(PlanFunction::every_block).collect();
    _ = writeln!(out, "{:>9}  {:>9}  {:>9}  operator", "seconds", "estimated", "count");
    for operator in profile.operators.iter().take(count) {
        let planned = blocks
            .iter()
            .flat_map(|block| &block.nodes)
            .find(|node| node.label == operator.name && node.place == operator.place && node.trace == operator.trace);
        let estimated = planned
            .and_then(|node| node.estimate)
            .filter(|estimate| !estimate.assumed)
            .map(|estimate| {
                estimate.seconds + (estimate.seconds - estimate.fresh_seconds) * (operator.count - 1) as f64
            })
            .or(operator.recompiled_estimate.map(|seconds| seconds * operator.count as f64))
            .map_or("?".to_string(), |seconds| format!("{seconds:.3}"));
        _ = writeln!(
            out,
            "{:9.3}  {estimated:>9}  {:9}  {} at {}",
            operator.seconds, operator.count, operator.name, operator.place
        );
    }
    out
}
