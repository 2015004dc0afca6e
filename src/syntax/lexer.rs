//! Text to tokens.

use super::{FileId, Problem, Span};
use logos::{Lexer, Logos};

#[derive(Logos, Clone, Copy, Debug, PartialEq)]
#[logos(skip r"[ \t\r\n\x{feff}]+")]
#[logos(skip(r"#[^\n]*", allow_greedy = true))]
#[rustfmt::skip]
pub enum Token<'a> {
    #[token("as")] As,
    #[token("else")] Else,
    #[token("externalFunction")] ExternalFunction,
    #[token("FALSE")] False,
    #[token("for")] For,
    #[token("function")] Function,
    #[token("if")] If,
    #[token("implemented")] Implemented,
    #[token("in")] In,
    #[token("parfor")] Parfor,
    #[token("return")] Return,
    #[token("setwd")] Setwd,
    #[token("source")] Source,
    #[token("TRUE")] True,
    #[token("while")] While,

    #[regex(r"([a-zA-Z][a-zA-Z0-9_]*::)?[a-zA-Z][a-zA-Z0-9_]*(\.[a-zA-Z][a-zA-Z0-9_]*)*")] Name(&'a str),
    #[regex(r"\$([a-zA-Z][a-zA-Z0-9_]*|[0-9]+)", |lexer| &lexer.slice()[1..])] Argument(&'a str),
    #[regex(r"[0-9]+")] Integer(&'a str),
    #[regex(r"([0-9]+\.[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?|[0-9]+[eE][-+]?[0-9]+")] Double(&'a str),
    /// With its quotes and escapes as written.
    #[regex(r#""([^"\\]|\\(.|\n))*"|'([^'\\]|\\(.|\n))*'"#)] Text(&'a str),
    #[token("/*", finish_comment)] Comment,

    #[token("=")] Equals,
    #[token("<-")] Arrow,
    #[token("+=")] PlusEquals,
    #[token("^")] Caret,
    #[token("%*%")] Product,
    #[token("!")] Not,
    #[token("+")] #[token("-")] Sign(&'a str),
    #[token("%%")] #[token("%/%")] Modulus(&'a str),
    #[token("*")] #[token("/")] Factor(&'a str),
    #[regex("[<>]=?|[=!]=")] Comparison(&'a str),
    #[token("&")] #[token("&&")] And(&'a str),
    #[token("|")] #[token("||")] Or(&'a str),

    #[token("(")] OpenParen,
    #[token(")")] CloseParen,
    #[token("[")] OpenBracket,
    #[token("]")] CloseBracket,
    #[token("{")] OpenBrace,
    #[token("}")] CloseBrace,
    #[token(",")] Comma,
    #[token(":")] Colon,
    #[token(";")] Semicolon,
    /// A `[` that starts `[a, b] = f()`. Only `boundaries` makes these.
    OpenTargets,
    /// The `task` of `task name {`. Only `boundaries` makes these too.
    Task,
}

/// A token between its start and end offsets, as lalrpop wants it.
pub type Spanned<'a> = (usize, Token<'a>, usize);

#[rustfmt::skip]
const DOTTED_NAMES: &[&str] = &[
    "as.boolean", "as.double", "as.frame", "as.integer", "as.list", "as.logical", "as.matrix", "as.scalar",
    "empty.return", "index.return", "is.infinite", "is.na", "is.nan", "lower.tail", "lower.tri", "upper.tri",
];

fn finish_comment<'a>(lexer: &mut Lexer<'a, Token<'a>>) -> Result<(), ()> {
    let end = lexer.remainder().find("*/");
    lexer.bump(end.map_or(lexer.remainder().len(), |offset| offset + 2));
    end.map(drop).ok_or(())
}

pub fn tokenize<'a>(file: FileId, text: &'a str, problems: &mut Vec<Problem>) -> Vec<Spanned<'a>> {
    let mut tokens = Vec::new();
    for (token, range) in Token::lexer(text).spanned() {
        match token {
            Ok(Token::Comment) => {}
            Ok(token) => {
                if let Token::Name(name) = token
                    && name.contains('.')
                    && !DOTTED_NAMES.contains(&name)
                {
                    let span = Span::new(file, range.start, range.end);
                    let problem = Problem::error(span, format!("the name `{name}` holds a dot"));
                    problems.push(problem.hint(format!("write `{}`", name.replace('.', "_"))));
                }
                tokens.push((range.start, token, range.end));
            }
            Err(()) => problems.push(unreadable(file, text, range.start)),
        }
    }
    tokens
}

fn unreadable(file: FileId, text: &str, start: usize) -> Problem {
    let first = text[start..].chars().next().unwrap_or(' ');
    let span = Span::new(file, start, start + first.len_utf8());
    let unexpected = || Problem::error(span, format!("unexpected character `{first}` (U+{:04X})", first as u32));
    match first {
        '"' | '\'' => Problem::error(span, "this string is never closed"),
        '/' => Problem::error(span, "this comment is never closed").hint("end it with `*/`"),
        // SystemDS drops it, and its own library has one.
        '.' => Problem::error(span, "this `.` means nothing, and is ignored").into_warning(),
        '%' => unexpected().hint("the remainder is `%%`, integer division `%/%` and the matrix product `%*%`"),
        '@' => unexpected().hint("the matrix product is `%*%`"),
        '“' | '”' | '‘' | '’' => unexpected().hint("strings take straight quotes"),
        '\u{a0}' => unexpected().hint("this is a no-break space: replace it with a plain one"),
        _ => unexpected(),
    }
}
