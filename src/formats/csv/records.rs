//! Cuts CSV text into records and fields. Unlike the usual libraries, it takes separators of several
//! characters, as SystemDS does, and refuses a quote that is never closed.

use crate::data::{Result, fault};
use crate::formats::lines::split_line;
use std::borrow::Cow;

#[derive(Clone, Copy)]
pub struct Record<'a> {
    /// The line on which it starts.
    pub line: usize,
    pub text: &'a str,
}

/// What lies between a field's opening quote and its closing one, and what follows that.
fn split_quoted(field: &str) -> Option<(&str, &str)> {
    let mut end = 1;
    loop {
        end += field[end..].find('"')?;
        if !field[end + 1..].starts_with('"') {
            return Some((&field[1..end], &field[end + 1..]));
        }
        end += 2;
    }
}

fn skip_padding<'a>(text: &'a str, separator: &str) -> &'a str {
    if separator.starts_with(' ') { text } else { text.trim_start_matches(' ') }
}

pub fn records<'a>(mut text: &'a str, separator: &str, mut line: usize) -> Result<Vec<Record<'a>>> {
    let mut records = Vec::new();
    while !text.is_empty() {
        let (mut record, mut rest) = split_line(text);
        let first_line = line;
        if record.contains('"') {
            // A quoted field may hold line breaks, so walk the fields to find the record's end.
            let mut tail = text;
            loop {
                tail = skip_padding(tail, separator);
                if tail.starts_with('"') {
                    let unclosed = || {
                        fault!("line {line}: a quoted field is never closed")
                            .hint("a quote inside a field is written twice")
                    };
                    let inside;
                    (inside, tail) = split_quoted(tail).ok_or_else(unclosed)?;
                    line += inside.matches('\n').count();
                }
                let stop = tail
                    .char_indices()
                    .find(|&(at, letter)| matches!(letter, '\n' | '\r') || tail[at..].starts_with(separator));
                tail = &tail[stop.map_or(tail.len(), |(at, _)| at)..];
                let Some(next) = tail.strip_prefix(separator) else { break };
                tail = next;
            }
            (record, rest) = (&text[..text.len() - tail.len()], split_line(tail).1);
        }
        records.push(Record { line: first_line, text: record });
        (text, line) = (rest, line + 1);
    }
    Ok(records)
}

impl<'a> Record<'a> {
    /// Without their quotes, or else without the spaces around them.
    pub fn fields(self, separator: &str) -> impl Iterator<Item = Cow<'a, str>> {
        let cut = move |text: &'a str| {
            let found = match separator.as_bytes() {
                &[byte] => text.bytes().position(|other| other == byte),
                _ => text.find(separator),
            };
            found.map_or((text, None), |at| (&text[..at], Some(&text[at + separator.len()..])))
        };
        let mut remaining = Some(self.text);
        std::iter::from_fn(move || {
            let text = skip_padding(remaining?, separator);
            let quoted = text.starts_with('"').then(|| split_quoted(text)).flatten();
            let plain;
            (plain, remaining) = cut(quoted.map_or(text, |(_, after)| after));
            Some(match quoted {
                Some((inside, _)) if plain.trim().is_empty() && inside.contains('"') => {
                    inside.replace("\"\"", "\"").into()
                }
                Some((inside, _)) if plain.trim().is_empty() => inside.into(),
                Some((inside, _)) => text[..inside.len() + 2 + plain.len()].trim().into(),
                None => plain.trim().into(),
            })
        })
    }

    /// Nothing but spaces and separators, as a spreadsheet saves an empty row.
    pub fn is_blank(self, separator: &str) -> bool {
        !self.text.starts_with(|first: char| first.is_alphanumeric())
            && self.text.split(separator).all(|field| field.trim().is_empty())
    }
}
