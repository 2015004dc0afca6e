//! Tells a field that runs over several lines from rows that lie between two stray quotes.

use super::layout::Layout;
use super::numbers::Content;
use super::records::{Cursor, Record};
use super::wishes::{Purpose, Wishes, several_fit};
use crate::data::{Result, memory};
use crate::formats::lines;

#[derive(Default)]
pub struct Quotes {
    /// The lines that are rows of their own, though a quote in them is not closed there. They ascend.
    pub stray_lines: Vec<usize>,
    /// The first line of a field that runs on in a table of one column, where nothing can confirm that.
    pub unconfirmed_line: Option<usize>,
}

#[derive(PartialEq)]
enum Verdict {
    OneField,
    Rows,
    Either,
}

pub fn examine(body: Cursor<'_>, layout: &Layout<'_>, wishes: &Wishes) -> Result<Quotes> {
    if !body.rest.contains('"') {
        return Ok(Quotes::default());
    }
    let mut quotes = Quotes::default();
    let mut doubtful_lines = Vec::new();
    let mut quotes_other_fields = false;
    let mut cursor = body;
    loop {
        let mut by_lines = cursor;
        let Some(record) = cursor.next_record(&layout.separator) else { break };
        if !record.spans_lines() {
            quotes_other_fields = quotes_other_fields || has_a_quoted_field(record, layout);
            if quotes.stray_lines.is_empty() && has_an_unclosed_quote(record, layout) {
                quotes.stray_lines.push(record.line);
            }
            continue;
        }
        match verdict(record, layout, wishes) {
            Verdict::OneField => quotes_other_fields = true,
            Verdict::Either => memory::push(&mut doubtful_lines, record.line)?,
            Verdict::Rows => {
                memory::push(&mut quotes.stray_lines, record.line)?;
                by_lines.next_line();
                cursor = by_lines;
            }
        }
    }
    if quotes.stray_lines.is_empty() && doubtful_lines.is_empty() {
        return Ok(quotes);
    }

    let quoted_rows = count_records(body, layout);
    if wishes.rows == Some(quoted_rows) {
        return Ok(Quotes::default());
    }
    let Some(&first_doubtful) = doubtful_lines.first() else { return Ok(quotes) };
    let line_count = lines::each(body.rest).filter(|line| !layout.separator.is_blank(line)).count();
    if wishes.rows == Some(line_count) {
        quotes.stray_lines.extend(doubtful_lines);
        crate::sorting::sort(&mut quotes.stray_lines);
    } else if layout.width == 1 && !quotes_other_fields {
        quotes.unconfirmed_line = Some(first_doubtful);
    } else if !quotes_other_fields && wishes.purpose != Purpose::Preview {
        return Err(several_fit(&[
            format!("with a field that runs on from line {first_doubtful} with `rows={quoted_rows}`"),
            format!("with a stray quote there with `rows={line_count}`"),
        ]));
    }
    Ok(quotes)
}

fn count_records(mut cursor: Cursor<'_>, layout: &Layout<'_>) -> usize {
    let records = std::iter::from_fn(|| cursor.next_record(&layout.separator));
    records.filter(|record| !layout.separator.is_blank(record.text)).count()
}

fn has_an_unclosed_quote(record: Record<'_>, layout: &Layout<'_>) -> bool {
    let has_an_odd_count = memchr::memchr_iter(b'"', record.text.as_bytes()).count() % 2 == 1;
    has_an_odd_count && layout.separator.fields(record.text).any(|field| field.starts_with('"'))
}

fn has_a_quoted_field(record: Record<'_>, layout: &Layout<'_>) -> bool {
    let quotes_in = |text: &str| text.matches('"').count();
    let written = quotes_in(record.text);
    written > 0 && layout.separator.fields(record.text).map(|field| quotes_in(&field)).sum::<usize>() < written
}

/// Lines that each have a row's width, and numbers where the table has numbers, are rows.
fn verdict(record: Record<'_>, layout: &Layout<'_>, wishes: &Wishes) -> Verdict {
    let separator = &layout.separator;
    let is_row = |line: &str| {
        let mut cells = separator.fields(line).zip(&layout.habits);
        separator.width(line) == layout.width
            && cells.all(|(field, habit)| !habit.is_numeric || Content::of(&field, &wishes.marks) != Content::Text)
    };
    let mut lines = lines::each(record.text).filter(|line| !separator.is_blank(line));
    if separator.width(record.text) != layout.width {
        return if lines.next().is_some_and(is_row) { Verdict::Rows } else { Verdict::OneField };
    }
    match lines.all(is_row) {
        false => Verdict::OneField,
        true if layout.has_a_numeric_column() => Verdict::Rows,
        true => Verdict::Either,
    }
}
