//! Rewrites what SystemDS would refuse in a script, and has an equal that it takes. Lines keep their numbers.

use super::visit::{Part, parts_of_script};
use crate::resolve::Script;
use crate::syntax::Span;
use crate::syntax::tree::{Argument, Call, ExprKind, Statement, StatementKind};
use rustc_hash::FxHashSet;
use std::ops::Range;

/// The arguments of `read` that SystemDS lacks. The export's clean copy of the file needs neither.
const OUR_ARGUMENTS: [&str; 2] = ["dec", "skip"];

struct Editor<'a> {
    text: &'a str,
    tokens: Vec<Range<usize>>,
    /// The statements that are the whole body of a branch or a loop.
    whole_bodies: FxHashSet<Span>,
    /// Each token that changes, by its position, and what takes its place.
    edits: Vec<(usize, String)>,
    /// Names for new variables, which the script does not use.
    free_names: &'a mut dyn Iterator<Item = String>,
}

pub fn for_systemds(script: &Script) -> String {
    let text = &script.file.text;
    let parts = parts_of_script(&script.tree);
    let tokens = crate::syntax::token_spans(script.id, text);
    let free_names = &mut (1..).map(|number| format!("written_{number}")).filter(|name| !text.contains(name));
    let mut editor = Editor { text, tokens, whole_bodies: whole_bodies(&parts), edits: Vec::new(), free_names };

    let is_built_in = |call: &Call, name: &str| call.name.text == name && script.function(name).is_none();
    for part in parts {
        match part {
            Part::Statement(Statement { kind: StatementKind::Task { .. }, span, .. }) => editor.remove_task(*span),
            Part::Statement(Statement { kind: StatementKind::Call(_, call), span, .. })
                if is_built_in(call, "write") =>
            {
                editor.name_the_written_value(call, *span)
            }
            Part::Call(call) if is_built_in(call, "read") => editor.remove_our_arguments(call),
            _ => {}
        }
    }
    editor.finish()
}

fn whole_bodies(parts: &[Part<'_>]) -> FxHashSet<Span> {
    let bodies = parts.iter().flat_map(|part| match part {
        Part::Statement(statement) => match &statement.kind {
            StatementKind::If { arms, otherwise } => arms.iter().map(|arm| &arm.body).chain([otherwise]).collect(),
            StatementKind::While { body, .. } => vec![body],
            StatementKind::For(header) => vec![&header.body],
            _ => Vec::new(),
        },
        _ => Vec::new(),
    });
    bodies.filter(|body| body.len() == 1).map(|body| body[0].span).collect()
}

impl Editor<'_> {
    fn token(&self, position: usize) -> &str {
        self.tokens.get(position).map_or("", |token| &self.text[token.clone()])
    }

    /// The positions of its tokens.
    fn tokens_in(&self, span: Span) -> Range<usize> {
        let position_at = |offset: u32| self.tokens.partition_point(|token| token.start < offset as usize);
        position_at(span.start)..position_at(span.end)
    }

    fn remove(&mut self, positions: Range<usize>) {
        self.edits.extend(positions.map(|position| (position, String::new())));
    }

    /// SystemDS takes none after a closing brace.
    fn remove_semicolons(&mut self, from: usize) {
        let count = (from..).take_while(|&position| self.token(position) == ";").count();
        self.remove(from..from + count);
    }

    fn is_body_without_braces(&self, statement: Span) -> bool {
        self.whole_bodies.contains(&statement) && self.token(self.tokens_in(statement).start - 1) != "{"
    }

    /// A task that is the whole body of a branch or loop leaves its braces to that.
    fn remove_task(&mut self, task: Span) {
        let Range { start, end } = self.tokens_in(task);
        self.remove(start..start + 2);
        if !self.is_body_without_braces(task) {
            self.remove(start + 2..start + 3);
            self.remove(end - 1..end);
        }
        self.remove_semicolons(end);
    }

    /// The tokens of each argument, without the commas between them.
    fn arguments_of(&self, call: &Call) -> Vec<Range<usize>> {
        let Range { start, end } = self.tokens_in(call.span);
        let mut arguments = Vec::new();
        let mut first = start + 2;
        let mut depth = 0;
        for position in start + 2..end {
            match self.token(position) {
                "(" | "[" => depth += 1,
                ")" | "]" if depth > 0 => depth -= 1,
                "," | ")" if depth == 0 => arguments.push(std::mem::replace(&mut first, position + 1)..position),
                _ => {}
            }
        }
        arguments
    }

    fn remove_our_arguments(&mut self, call: &Call) {
        for (argument, tokens) in call.arguments.iter().zip(self.arguments_of(call)).skip(1) {
            if argument.name.as_ref().is_some_and(|name| OUR_ARGUMENTS.contains(&name.text.as_str())) {
                self.remove(tokens.start - 1..tokens.end);
            }
        }
    }

    /// SystemDS writes only variables, so `write(X %*% X, f)` becomes `written_1 = X %*% X; write(written_1, f)`.
    fn name_the_written_value(&mut self, call: &Call, statement: Span) {
        let is_expression =
            |first: &&Argument| first.name.is_none() && !matches!(first.value.kind, ExprKind::Variable(_));
        if call.arguments.first().filter(is_expression).is_none() {
            return;
        }
        let name = self.free_names.next().expect("some number is free");
        let Range { start, end } = self.tokens_in(statement);
        let needs_braces = self.is_body_without_braces(statement);

        self.edits.push((start, format!("{}{name}", if needs_braces { "{ " } else { "" })));
        self.edits.push((start + 1, " = ".to_string()));
        self.edits.push((self.arguments_of(call)[0].end, format!("; write({name},")));
        if needs_braces {
            self.edits.push((end - 1, ") }".to_string()));
            self.remove_semicolons(end);
        }
    }

    fn finish(mut self) -> String {
        crate::sorting::sort_by_key(&mut self.edits, |(position, _)| *position);
        self.edits.dedup_by_key(|(position, _)| *position);
        let mut edited = String::new();
        let mut copied = 0;
        for (position, replacement) in &self.edits {
            let token = &self.tokens[*position];
            edited += &self.text[copied..token.start];
            edited += replacement;
            copied = token.end;
            if replacement.is_empty() {
                // So that what stood on either side stays apart, by one space.
                edited.extend(edited.ends_with(|last: char| !last.is_whitespace()).then_some(' '));
                copied = self.text.len() - self.text[copied..].trim_start_matches(' ').len();
            }
        }
        edited + &self.text[copied..]
    }
}
