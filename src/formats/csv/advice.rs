//! Works out why a file does not fit the arguments, and which argument would fix it.

use super::records::Record;
use crate::data::text::{counted, double};
use crate::data::{Fault, fault};
use crate::formats::lines::shown;

/// Enough records to tell a file's habits.
const SAMPLE: usize = 50;

pub struct Advisor<'t, 'a> {
    /// The records that are not blank, with any header.
    pub records: &'t [Record<'a>],
    pub separator: &'t str,
    pub header: bool,
}

impl Advisor<'_, '_> {
    fn sample(&self) -> &[Record<'_>] {
        &self.records[..self.records.len().min(SAMPLE)]
    }

    /// Another separator that cuts the records evenly, where ours cuts nothing but numbers.
    pub fn other_separator(&self, candidates: &[&'static str]) -> Option<Fault> {
        // The last ones, since a title may come first.
        let body = &self.sample()[self.sample().len() / 2..];
        let cuts_evenly = |other: &str| {
            let width = body.first().map_or(0, |record| record.fields(other).count());
            let ours_is_idle = |record: &Record<'_>| {
                record.fields(self.separator).count() == 1
                    || record.fields(other).all(|field| !field.contains(self.separator) || has_decimal_comma(&field))
            };
            width > 1 && body.iter().all(|record| record.fields(other).count() == width && ours_is_idle(record))
        };
        let other = candidates.iter().find(|&&other| other != self.separator && cuts_evenly(other))?;
        let commas = body.iter().any(|record| record.fields(other).any(|field| has_decimal_comma(&field)));
        let fault = fault!("line {}: the fields are separated by {other:?}, not by {:?}", body[0].line, self.separator);
        Some(fault.hint(format!("pass `sep={other:?}`{}", if commas { " and `dec=\",\"`" } else { "" })))
    }

    /// Lines above the table that hold a single piece of text.
    pub fn title(&self) -> Option<Fault> {
        let is_title = |record: &&Record<'_>| {
            let mut fields = record.fields(self.separator);
            fields.next().is_some_and(|first| double::parse(&first).is_none()) && fields.all(|field| field.is_empty())
        };
        let count = self.sample().iter().take_while(is_title).count();
        let (first, table) = (self.records.first()?, self.sample().get(count).filter(|_| count > 0)?);
        let fault = fault!(
            "line {}: {} looks like a title above the table",
            first.line,
            shown(first.text.trim_end_matches(self.separator))
        );
        (table.fields(self.separator).count() > 1).then(|| fault.hint(format!("pass `skip={}`", table.line - 1)))
    }

    pub fn whole_file(&self) -> Option<Fault> {
        self.other_separator(&[";", "\t", ",", "|", " "]).or_else(|| self.title())
    }

    pub fn ragged(&self, record: Record<'_>, expected: usize) -> Fault {
        self.whole_file().unwrap_or_else(|| {
            let (found, first) = (counted(record.fields(self.separator).count(), "field"), self.records[0].line);
            fault!("line {} has {found}, but line {first} has {expected}", record.line)
                .hint("give each row the same number of fields, and quote any field that holds the separator; `skip=` passes over lines above the table")
        })
    }

    pub fn not_a_number(&self, record: Record<'_>, col: usize, field: &str) -> Fault {
        let fault = |cause: &str| fault!("line {}, column {}: {} {cause}", record.line, col + 1, shown(field));
        let is_first = !self.header && record.line == self.records[0].line;
        let below_is_numeric = || {
            self.records
                .get(1)
                .and_then(|next| next.fields(self.separator).nth(col))
                .is_none_or(|below| below.is_empty() || double::parse(&below).is_some() || has_decimal_comma(&below))
        };
        match self.whole_file() {
            Some(cause) => cause,
            None if has_decimal_comma(field) => fault("has a comma in it")
                .hint("if that is a decimal comma, pass `dec=\",\"`; remove any that group thousands"),
            None if is_first && below_is_numeric() => {
                fault("is not a number: this line looks like a header").hint("pass `header=TRUE`")
            }
            None => fault("is not a number").hint(format!(
                "if it marks a missing value, pass `naStrings=[{}]`; to keep text, pass `data_type=\"frame\"`",
                shown(field)
            )),
        }
    }

    /// For a frame, whose text cannot fail to parse: a word on top of a column of numbers.
    pub fn undeclared_header(&self) -> Option<Fault> {
        let (first, rest) = self.sample().split_first().filter(|(_, rest)| !rest.is_empty())?;
        let numeric = |col: usize| {
            rest.iter().all(|record| {
                record.fields(self.separator).nth(col).is_some_and(|field| double::parse(&field).is_some())
            })
        };
        let (_, word) = first
            .fields(self.separator)
            .enumerate()
            .find(|(col, field)| !field.is_empty() && double::parse(field).is_none() && numeric(*col))?;
        let fault = fault!(
            "line {} is read as data, but looks like a header: {} stands above numbers",
            first.line,
            shown(&word)
        );
        Some(fault.hint("pass `header=TRUE`, or `header=FALSE` if it is data"))
    }
}

fn has_decimal_comma(field: &str) -> bool {
    field.contains(',') && double::parse(&field.replace(['.', ','], "")).is_some() && field.matches(',').count() == 1
}
