//! The `$` arguments that a script takes.

use crate::diagnostic::Place;
use crate::resolve::{Script, Sources};
use crate::syntax::{self, Span, Spanned, Token};
use rustc_hash::FxHashSet;
use serde::Serialize;

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct ScriptArgument {
    /// Without the dollar sign.
    pub name: String,
    /// Where it is first used.
    pub place: Place,
    /// What `ifdef` puts in its place there, as it is written.
    pub default: Option<String>,
}

pub fn used_in(script: &Script, sources: &Sources<'_>) -> Vec<ScriptArgument> {
    let text = &script.file.text;
    if !text.contains('$') {
        return Vec::new();
    }
    let tokens = syntax::tokens(script.id, text);
    let mut seen = FxHashSet::default();
    let mut arguments = Vec::new();
    for (at, &(start, token, end)) in tokens.iter().enumerate() {
        if let Token::Argument(name) = token
            && seen.insert(name)
        {
            let place = Place::new(Span::new(script.id, start, end), sources);
            let default = default_after(&tokens[at.saturating_sub(2)..], text);
            arguments.push(ScriptArgument { name: name.to_string(), place, default });
        }
    }
    arguments
}

fn default_after(tokens: &[Spanned<'_>], text: &str) -> Option<String> {
    let [(_, Token::Name("ifdef"), _), (_, Token::OpenParen, _), _, (_, Token::Comma, start), ref rest @ ..] = *tokens
    else {
        return None;
    };
    let mut depth = 0;
    for &(end, token, _) in rest {
        match token {
            Token::OpenParen => depth += 1,
            Token::CloseParen if depth == 0 => return Some(text[start..end].trim().to_string()),
            Token::CloseParen => depth -= 1,
            _ => {}
        }
    }
    None
}
