//! Cuts CSV text into records and fields. Unlike the usual libraries, it takes separators of several
//! characters, as SystemDS does, and never lets a stray quote swallow rows.

use crate::formats::lines::{self, split_line};
use std::borrow::Cow;

const SPACES: [char; 2] = [' ', '\t'];

#[derive(Clone, Debug, PartialEq)]
pub enum Separator {
    Text(String),
    /// Any run of spaces and tabs, as between aligned columns.
    Spaces,
}

#[derive(Clone, Copy)]
pub struct Record<'a> {
    /// The line on which it starts.
    pub line: usize,
    pub text: &'a str,
}

impl Record<'_> {
    pub fn spans_lines(self) -> bool {
        memchr::memchr2(b'\n', b'\r', self.text.as_bytes()).is_some()
    }
}

/// The rest of a text, and the number of the line with which it starts.
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    pub rest: &'a str,
    pub line: usize,
}

impl<'a> Cursor<'a> {
    pub fn next_line(&mut self) -> Option<Record<'a>> {
        let (text, rest) = Some(self.rest).filter(|rest| !rest.is_empty()).map(split_line)?;
        let record = Record { line: self.line, text };
        *self = Cursor { rest, line: self.line + 1 };
        Some(record)
    }

    /// A record goes on past its line where a quoted field does.
    pub fn next_record(&mut self, separator: &Separator) -> Option<Record<'a>> {
        let start = *self;
        let first_line = self.next_line()?;
        if memchr::memchr(b'"', first_line.text.as_bytes()).is_none() {
            return Some(first_line);
        }
        let (text, after) = start.rest.split_at(separator.length_of_record(start.rest));
        *self = Cursor { rest: split_line(after).1, line: start.line + lines::each(text).count() };
        Some(Record { line: start.line, text })
    }
}

/// What lies between a field's opening quote and its closing one, and what follows that.
fn split_quoted(field: &str) -> Option<(&str, &str)> {
    let mut end = 1;
    field.strip_prefix('"')?;
    loop {
        end += field.as_bytes()[end..].iter().position(|&byte| byte == b'"')?;
        if !field[end + 1..].starts_with('"') {
            return Some((&field[1..end], &field[end + 1..]));
        }
        end += 2;
    }
}

#[inline]
fn trimmed(field: &str) -> &str {
    let is_bare = |byte: Option<&u8>| byte.is_some_and(u8::is_ascii_graphic);
    if is_bare(field.as_bytes().first()) && is_bare(field.as_bytes().last()) { field } else { field.trim() }
}

impl Separator {
    /// As `sep=` takes it.
    pub fn as_argument(&self) -> &str {
        match self {
            Separator::Text(text) => text,
            Separator::Spaces => " ",
        }
    }

    #[inline]
    fn skip_padding<'a>(&self, text: &'a str) -> &'a str {
        match self {
            Separator::Spaces => text.trim_start_matches(SPACES),
            Separator::Text(separator) if !text.starts_with(' ') || separator.starts_with(' ') => text,
            Separator::Text(_) => text.trim_start_matches(' '),
        }
    }

    /// What comes before the first separator, and what follows it if there is one.
    #[inline]
    fn cut<'a>(&self, text: &'a str) -> (&'a str, Option<&'a str>) {
        let Separator::Text(separator) = self else {
            let (field, rest) = text.split_once(SPACES).unwrap_or((text, ""));
            return (field, Some(rest).filter(|rest| !self.skip_padding(rest).is_empty()));
        };
        let found = match separator.as_bytes() {
            &[byte] => text.bytes().position(|other| other == byte),
            _ => text.find(separator),
        };
        found.map_or((text, None), |at| (&text[..at], Some(&text[at + separator.len()..])))
    }

    /// A quote that is closed only on a later line counts as one if it is closed at the end of a field.
    fn length_of_record(&self, text: &str) -> usize {
        let mut rest = text;
        let mut line_length = split_line(rest).0.len();
        loop {
            let field = self.skip_padding(rest);
            let mut unquoted = field;
            line_length -= rest.len() - field.len();
            if let Some((_, after)) = split_quoted(field) {
                let quoted_length = field.len() - after.len();
                if quoted_length <= line_length {
                    unquoted = after;
                    line_length -= quoted_length;
                } else if self.cut(split_line(after).0).0.trim().is_empty() {
                    unquoted = after;
                    line_length = split_line(after).0.len();
                }
            }
            let Some(later_fields) = self.cut(&unquoted[..line_length]).1 else {
                return text.len() - unquoted.len() + line_length;
            };
            rest = &unquoted[line_length - later_fields.len()..];
            line_length = later_fields.len();
        }
    }

    /// Without their quotes, or else without the spaces around them.
    #[inline]
    pub fn fields<'a>(&self, record: &'a str) -> impl Iterator<Item = Cow<'a, str>> {
        let mut remaining = Some(record);
        std::iter::from_fn(move || {
            let text = self.skip_padding(remaining?);
            let quoted = split_quoted(text);
            let plain;
            (plain, remaining) = self.cut(quoted.map_or(text, |(_, after)| after));
            Some(match quoted {
                None => trimmed(plain).into(),
                Some((inside, _)) if !plain.trim().is_empty() => text[..inside.len() + 2 + plain.len()].trim().into(),
                Some((inside, _)) if inside.contains('"') => inside.replace("\"\"", "\"").into(),
                Some((inside, _)) => inside.into(),
            })
        })
    }

    pub fn width(&self, record: &str) -> usize {
        self.fields(record).count()
    }

    /// Nothing but spaces and separators, as a spreadsheet saves an empty row.
    pub fn is_blank(&self, record: &str) -> bool {
        !record.starts_with(|first: char| first.is_alphanumeric())
            && record.split(self.as_argument()).all(|field| field.trim().is_empty())
    }

    pub fn ends(&self, record: &str) -> bool {
        match self {
            Separator::Text(separator) => {
                record.ends_with(separator) || record.trim_end_matches(' ').ends_with(separator)
            }
            Separator::Spaces => false,
        }
    }
}
