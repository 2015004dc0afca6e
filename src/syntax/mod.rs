//! Text to tree. Knows nothing of names, types or any later stage.
//!
//! Parsing always gives a tree: a statement that cannot be parsed is left out and reported.

mod boundaries;
mod builder;
mod errors;
mod lexer;
mod problem;
mod source;
pub mod tree;

lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all)]
    #[rustfmt::skip]
    grammar,
    "/syntax/grammar.rs"
);

pub use lexer::{Spanned, Token};
pub use problem::{Problem, Severity};
pub use source::{FileId, Position, SourceFile, Span};

use builder::Builder;

/// Where each token is. Comments are none.
pub fn token_spans(file: FileId, text: &str) -> Vec<std::ops::Range<usize>> {
    lexer::tokenize(file, text, &mut Vec::new()).into_iter().map(|(start, _, end)| start..end).collect()
}

/// As the parser gets them. What cannot be read is left out.
pub fn tokens(file: FileId, text: &str) -> Vec<Spanned<'_>> {
    boundaries::mark(lexer::tokenize(file, text, &mut Vec::new()))
}

pub fn parse(file: FileId, text: &str) -> (tree::Script, Vec<Problem>) {
    let mut builder = Builder::new(file);
    let tokens = boundaries::mark(lexer::tokenize(file, text, &mut builder.problems));
    let mut failures = Vec::new();
    let parsed = grammar::ScriptParser::new().parse(&mut builder, &mut failures, tokens.iter().copied());
    let statements = parsed.unwrap_or_else(|failure| {
        failures.push(failure);
        Vec::new()
    });
    builder.problems.extend(
        failures.iter().take(errors::MAX_FAILURES).map(|failure| errors::explain(failure, file, text, &tokens)),
    );
    let (mut script, problems) = builder.finish(statements);
    let calls = tokens.windows(2).filter(|pair| matches!((pair[0].1, pair[1].1), (Token::Name(_), Token::OpenParen)));
    script.call_starts = calls.map(|pair| pair[0].0 as u32).collect();
    script.has_tasks = tokens.iter().any(|token| token.1 == Token::Task);
    (script, errors::first_on_each_line(problems, text))
}
