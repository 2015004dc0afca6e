//! Words for the parser's failures, with hints for habits from other languages.

use super::lexer::{Spanned, Token};
use super::{FileId, Problem, Span};
use lalrpop_util::ParseError;
use std::convert::Infallible;

pub type Failure<'a> = ParseError<usize, Token<'a>, Infallible>;

/// Beyond a few, errors are mostly echoes of the first.
const MAX_PROBLEMS: usize = 20;
pub const MAX_FAILURES: usize = 10 * MAX_PROBLEMS;

pub fn explain(failure: &Failure<'_>, file: FileId, text: &str, tokens: &[Spanned<'_>]) -> Problem {
    let (start, found, end, expected) = match failure {
        ParseError::UnrecognizedToken { token: (start, found, end), expected } => {
            (*start, Some(*found), *end, &expected[..])
        }
        ParseError::ExtraToken { token: (start, found, end) } => (*start, Some(*found), *end, &[][..]),
        ParseError::UnrecognizedEof { location, expected } => (*location, None, *location, &expected[..]),
        ParseError::InvalidToken { location } => (*location, None, *location, &[][..]),
        ParseError::User { error } => match *error {},
    };
    let earlier = &tokens[..tokens.partition_point(|token| token.0 < start)];
    let span_of = |&(start, _, end): &Spanned<'_>| Span::new(file, start, end);
    if let Some(previous @ (_, Token::Name(word @ ("break" | "continue" | "next")), _)) = earlier.last() {
        return Problem::error(span_of(previous), format!("DML has no `{word}`"))
            .hint("use a `while` loop whose condition tests a flag");
    }

    let shown = match found {
        None => "the end of the script".to_string(),
        Some(Token::Text(_)) => "a string".to_string(),
        Some(_) => format!("`{}`", &text[start..end]),
    };
    let expected = summarize(expected);
    let message =
        if expected.is_empty() { format!("unexpected {shown}") } else { format!("expected {expected}, found {shown}") };
    let mut problem = Problem::error(Span::new(file, start, end), message).maybe_hint(hint(found, earlier));
    if let Some(opener) = unclosed(earlier)
        && (found.is_none() || opener.1 != Token::OpenBrace && text[opener.0..start].contains('\n'))
    {
        problem = problem.label(span_of(opener), "still open");
    }
    problem
}

fn hint(found: Option<Token<'_>>, earlier: &[Spanned<'_>]) -> Option<String> {
    let previous = earlier.last().map(|token| token.1);
    let hint = match (previous, found?) {
        (_, Token::Colon) => "`a:b` only works in an index or a loop header: use `seq(a, b)`",
        (_, Token::Return) => "declare results after the parameters, as in `return (Double y)`, and assign to them",
        (_, Token::Arrow) => "`<-` assigns: to compare with a negative number, write `< -`",
        (Some(Token::CloseParen | Token::CloseBracket), Token::OpenBracket) => {
            "only a variable can be indexed: assign the value to one first"
        }
        (Some(Token::Factor("*")), Token::Factor("*")) => "a power is written `^`",
        (Some(Token::Factor("/")), Token::Factor("/")) => "a comment starts with `#`, and integer division is `%/%`",
        (Some(Token::Integer(_)), Token::Name("L")) => "integers need no suffix",
        _ => return None,
    };
    Some(hint.to_string())
}

/// The innermost bracket that is still open after `tokens`.
fn unclosed<'t, 'a>(tokens: &'t [Spanned<'a>]) -> Option<&'t Spanned<'a>> {
    let mut depth = 0;
    tokens.iter().rev().find(|token| {
        match token.1 {
            Token::CloseParen | Token::CloseBracket | Token::CloseBrace => depth += 1,
            Token::OpenParen | Token::OpenBracket | Token::OpenTargets | Token::OpenBrace => depth -= 1,
            _ => {}
        }
        depth < 0
    })
}

/// Folds the parser's list of terminals into a few words.
fn summarize(expected: &[String]) -> String {
    let has = |terminal: &str| expected.iter().any(|quoted| quoted.trim_matches('"') == terminal);
    let mut words = Vec::new();
    let starters = [("integer", "a value"), ("while", "a statement"), ("name", "a name"), ("string", "a string")];
    words.extend(starters.iter().find(|(terminal, _)| has(terminal)).map(|(_, word)| word.to_string()));
    let mut symbols = vec![",", ")", "]", "}", "in", "as", "implemented"];
    if has("factor") {
        words.push("an operator".to_string());
    } else if words.is_empty() {
        symbols.extend(["=", "(", "{"]);
    }
    words.extend(symbols.into_iter().filter(|symbol| has(symbol)).map(|symbol| format!("`{symbol}`")));
    match words.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} or {last}", rest.join(", ")),
        _ => words.concat(),
    }
}

/// Recovery resumes in the middle of a broken statement, so later errors on its line mislead.
pub fn first_on_each_line(mut problems: Vec<Problem>, text: &str) -> Vec<Problem> {
    crate::sorting::sort_by_key(&mut problems, |problem| problem.span.start);
    let mut line_end = None;
    problems.retain(|problem| {
        let start = problem.span.start as usize;
        let fresh = line_end.is_none_or(|end| start > end);
        if fresh && problem.is_error() {
            line_end = Some(text[start..].find('\n').map_or(text.len(), |offset| start + offset));
        }
        fresh
    });
    crate::sorting::sort_by_key(&mut problems, |problem| !problem.is_error());
    problems.truncate(MAX_PROBLEMS);
    problems
}
