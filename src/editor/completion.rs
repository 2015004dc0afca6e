//! The names that may be typed at a position.

use super::cursor::Cursor;
use super::functions::{self, Definition};
use super::mentions::{Reader, Role, mentions_in};
use crate::syntax::Token;
use serde::Serialize;
use std::collections::BTreeMap;

const KEYWORDS: [&str; 14] =
    ["TRUE", "FALSE", "NaN", "Inf", "pi", "if", "else", "for", "parfor", "while", "in", "function", "return", "source"];

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Completions {
    /// The part of a name that has been typed already. A completion takes its place.
    pub typed: String,
    pub items: Vec<Completion>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Completion {
    pub text: String,
    #[cfg_attr(test, ts(type = "'variable' | 'parameter' | 'function' | 'keyword'"))]
    pub kind: &'static str,
    /// A shape, or a signature.
    pub detail: String,
    pub doc: String,
}

impl Cursor<'_> {
    /// `None` in a comment, a string, a number or an argument's `$name`.
    pub fn complete(&self) -> Option<Completions> {
        let script = self.script();
        let text = &script.file.text;
        let reader = Reader::up_to(script, self.offset);
        match reader.token_before(self.offset) {
            Some((_, Token::Text(_), end)) if self.offset < end => return None,
            Some((_, Token::Integer(_) | Token::Double(_) | Token::Argument(_), end)) if self.offset <= end => {
                return None;
            }
            token if is_in_comment_or_string(&text[token.map_or(0, |token| token.2).min(self.offset)..self.offset]) => {
                return None;
            }
            _ => {}
        }
        let typed = typed_name(&text[..self.offset]);
        let start = self.offset - typed.len();

        let mut items = self.variables(&reader, start);
        let starts_an_argument = matches!(reader.token_before(start), Some((_, Token::OpenParen | Token::Comma, _)));
        if let Some(call) = reader.innermost_call().filter(|_| starts_an_argument) {
            let parameters =
                functions::find(call.callee, script, &self.sources).into_iter().flat_map(|found| found.parameters);
            items.extend(parameters.map(|parameter| Completion {
                text: format!("{}=", parameter.name),
                kind: "parameter",
                detail: parameter.declaration,
                doc: parameter.doc,
            }));
        }
        let all_functions =
            functions::callable_from(script, &self.sources).into_iter().chain(functions::all_built_in(&self.sources));
        items.extend(all_functions.map(|Definition { name, signature, doc, .. }| Completion {
            text: name,
            kind: "function",
            detail: signature,
            doc,
        }));
        items.extend(KEYWORDS.map(|keyword| Completion {
            text: keyword.to_string(),
            kind: "keyword",
            detail: String::new(),
            doc: String::new(),
        }));
        Some(Completions { typed: typed.to_string(), items })
    }

    /// Those of the cursor's function, apart from the one whose name is being typed.
    fn variables(&self, reader: &Reader<'_>, typed_start: usize) -> Vec<Completion> {
        let mut lines = BTreeMap::new();
        for mention in mentions_in(self.script()).iter().filter(|mention| mention.range.start != typed_start) {
            let scope = match mention.role {
                Role::Variable { scope, is_set: true } => scope,
                Role::Parameter { function } => Some(function),
                _ => continue,
            };
            // The last setting above the cursor gives the shape.
            if scope == reader.scope && (mention.range.start < typed_start || !lines.contains_key(mention.name)) {
                lines.insert(mention.name, self.place(self.script(), mention).line);
            }
        }
        let completion = |(name, line): (&str, u32)| Completion {
            text: name.to_string(),
            kind: "variable",
            detail: self.shape(name, line).to_string(),
            doc: String::new(),
        };
        lines.into_iter().map(completion).collect()
    }
}

/// The name that the text ends with, which may stop right after its `::` or its dot.
fn typed_name(text: &str) -> &str {
    let before = text.trim_end_matches(|letter: char| letter.is_ascii_alphanumeric() || "_.".contains(letter));
    let Some(namespace) = before.strip_suffix("::") else { return &text[before.len()..] };
    &text[namespace.len() - typed_name(namespace).len()..]
}

/// `gap` runs from a token's end to the cursor. A quote in it starts a string that is never closed.
fn is_in_comment_or_string(mut gap: &str) -> bool {
    while let Some(start) = gap.find(['#', '/', '"', '\'']) {
        let ending = match &gap[start..=start] {
            "#" => "\n",
            "/" => "*/",
            _ => return true,
        };
        let Some((_, rest)) = gap[start..].split_once(ending) else { return true };
        gap = rest;
    }
    false
}
