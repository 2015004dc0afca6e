//! The one pass between lexer and parser, which settles where statements begin. The top of
//! `grammar.lalrpop` explains why it is needed.

use super::lexer::{Spanned, Token};

/// Marks each `[` and `task` that starts a statement, and drops the allowed semicolons.
pub fn mark(mut tokens: Vec<Spanned<'_>>) -> Vec<Spanned<'_>> {
    let mut open = Vec::new();
    let mut dropped = vec![false; tokens.len()];
    let mut ending = Ending::Nothing;
    for at in 0..tokens.len() {
        let token = tokens[at].1;
        if token == Token::Semicolon {
            let next = tokens.get(at + 1).map(|next| next.1);
            dropped[at] = match ending {
                Ending::Call => true,
                Ending::Statement => next.is_none_or(may_follow_statement),
                Ending::Nothing => false,
            };
            continue;
        }
        ending = if may_end_statement(token) { Ending::Statement } else { Ending::Nothing };
        match token {
            Token::OpenParen | Token::OpenBracket => open.push(at),
            // Nothing else in DML has two names before a brace.
            Token::Name("task")
                if matches!(tokens[at + 1..], [(_, Token::Name(_), _), (_, Token::OpenBrace, _), ..]) =>
            {
                tokens[at].1 = Token::Task
            }
            Token::CloseParen => match open.pop().and_then(|start| before(&tokens, start, 1)) {
                Some(Token::Name(_)) => ending = Ending::Call,
                Some(Token::If | Token::For | Token::Parfor | Token::While) => ending = Ending::Nothing,
                _ => {}
            },
            Token::CloseBracket => {
                let assigned = matches!(tokens.get(at + 1), Some((_, Token::Equals | Token::Arrow, _)));
                if let Some(start) = open.pop()
                    && assigned
                    && tokens[start].1 == Token::OpenBracket
                    && !indexes_target(&tokens, start)
                {
                    tokens[start].1 = Token::OpenTargets;
                }
            }
            _ => {}
        }
    }
    tokens.into_iter().zip(dropped).filter_map(|(token, dropped)| (!dropped).then_some(token)).collect()
}

/// What the tokens so far could be the end of.
enum Ending {
    /// SystemDS allows semicolons after any call, even in the middle of an expression.
    Call,
    Statement,
    Nothing,
}

fn before<'a>(tokens: &[Spanned<'a>], at: usize, distance: usize) -> Option<Token<'a>> {
    Some(tokens[at.checked_sub(distance)?].1)
}

/// Whether the bracket follows a name that starts a statement, as in `X[1, 2] = 3`.
fn indexes_target(tokens: &[Spanned<'_>], bracket: usize) -> bool {
    matches!(before(tokens, bracket, 1), Some(Token::Name(_))) && !before(tokens, bracket, 2).is_some_and(needs_operand)
}

fn needs_operand(token: Token<'_>) -> bool {
    use Token::*;
    matches!(token, Equals | Arrow | PlusEquals | As | Caret | Product | Not)
        || matches!(token, Sign(_) | Modulus(_) | Factor(_) | Comparison(_) | And(_) | Or(_))
}

fn may_end_statement(token: Token<'_>) -> bool {
    use Token::*;
    matches!(token, Name(_) | Argument(_) | Integer(_) | Double(_) | Text(_) | True | False)
        || matches!(token, CloseParen | CloseBracket | CloseBrace)
}

fn may_follow_statement(token: Token<'_>) -> bool {
    use Token::*;
    matches!(token, Name(_) | OpenBracket | If | Else | For | Parfor | While | Source | Setwd)
        || matches!(token, CloseBrace | Semicolon)
}
