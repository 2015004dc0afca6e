//! Explains a row or a field that does not fit. No advice may lose data, so none is given on a guess alone.

use super::numbers::Content;
use super::records::Record;
use super::separators;
use super::table::Table;
use super::wishes::Wishes;
use crate::data::text::counted;
use crate::data::{Fault, Result, fault};
use crate::formats::lines::shown;

const TOTALS: [&str; 5] = ["total", "totals", "grand total", "sum", "total:"];

impl Table<'_> {
    /// Where the script names a separator, and the file would fit another.
    #[cold]
    fn wrong_separator(&self) -> Option<Fault> {
        let stated = self.wishes.separator.as_ref()?;
        let other = separators::choose(self.layout.start, &Wishes { separator: None, ..self.wishes.clone() }).ok()?;
        let found = other.separator.as_argument();
        let fits_better = other.is_even() && other.share_of_numbers() > self.layout.share_of_numbers();
        let line = other.body().next()?.record.line;
        (found != stated && other.width > 1 && fits_better).then(|| {
            fault!("line {line}: the fields are separated by {found:?}, not by {stated:?}")
                .hint(format!("pass `sep={found:?}`"))
        })
    }

    #[cold]
    pub(super) fn ragged(&self, record: Record<'_>) -> Fault {
        if let Some(fault) = self.wrong_separator() {
            return fault;
        }
        let width = self.layout.width;
        let found = counted(self.rows.separator.width(record.text), "field");
        let fitting = self.layout.sample.iter().find(|row| row.width() == width && !row.is_blank());
        let fitting_line = fitting.map_or(1, |row| row.record.line);
        let fault =
            fault!("line {} has {found}, but line {fitting_line} has {width}: {}", record.line, shown(record.text));
        let is_last = self.rows.last.is_some_and(|last| last.line == record.line);
        fault.hint(match is_last {
            true => "if it is a note under the table, remove it; otherwise the file may have been cut short",
            false => "give each row the same number of fields, and quote any field that holds the separator",
        })
    }

    /// The header must have a name for each column, or for all but the first.
    pub(super) fn check_header(&self) -> Result<()> {
        let Some(header) = self.layout.top.header.map(|at| &self.layout.sample[at]) else { return Ok(()) };
        if self.layout.is_as_wide_as_the_table(header) || self.layout.header_is_one_short() {
            return Ok(());
        }
        Err(self.ragged(header.record))
    }

    #[cold]
    pub(super) fn not_a_number(&self, record: Record<'_>, col: usize, field: &str) -> Fault {
        if self.rows.separator.width(record.text) != self.layout.width {
            return self.ragged(record);
        }
        if let Some(fault) = self.wrong_separator() {
            return fault;
        }
        let fault = |cause: &str| fault!("line {}, column {}: {} {cause}", record.line, col + 1, shown(field));
        let first_row =
            self.layout.body().next().filter(|row| row.record.line == record.line && self.header().is_none());
        let mut rows_so_far = self.layout.body().take_while(|row| row.record.line <= record.line);
        let is_above_all_numbers = !rows_so_far.any(|row| row.contents.iter().any(|content| content.is_value()));
        let as_text = "to keep it as text, read a frame without a type for this column";

        if self.is_totals(record) {
            fault("is not a number: this line looks like a row of totals").hint("remove the line")
        } else if first_row.is_some_and(|row| self.layout.is_evident_header(row)) {
            fault("is not a number: this line looks like a header").hint("pass `header=TRUE`")
        } else if let Content::Number(_) = Content::of(field, &self.wishes.marks) {
            let mark = self.notation.decimal_mark;
            fault(&format!("is not a number where \"{mark}\" is the decimal mark"))
                .hint("write all numbers alike, and name the mark with `dec=`")
        } else if !self.layout.habits[col].is_numeric {
            fault("is not a number")
                .hint("this column holds text: to keep it, pass `data_type=\"frame\"` and no type for it")
        } else if is_above_all_numbers && col == 0 {
            fault("is not a number").hint(format!("if the table starts below this line, pass `skip={}`", record.line))
        } else if field.contains(char::is_numeric) && !field.starts_with('#') {
            fault("is not a number").hint(format!("write it as a bare number; {as_text}"))
        } else {
            fault("is not a number")
                .hint(format!("if it marks a missing value, add it to `naStrings=[{}]`; {as_text}", shown(field)))
        }
    }

    fn is_totals(&self, record: Record<'_>) -> bool {
        let is_label = |field: &str| TOTALS.iter().any(|label| label.eq_ignore_ascii_case(field));
        let is_last = self.rows.count > 1 && self.rows.last.is_some_and(|last| last.line == record.line);
        is_last && self.rows.separator.fields(record.text).any(|field| is_label(&field))
    }

    /// For a frame, whose text cannot fail to parse: the rows that are read as data, but look like something else.
    pub(super) fn doubtful_rows(&self) -> Vec<Fault> {
        let doubt = |line: usize, what: &str| fault!("line {line} is read as data, but looks like {what}");
        let mut warnings = Vec::new();
        if let Some(first) = self.layout.next_filled(self.layout.top.body).filter(|_| self.rows.count > 1) {
            let row = &self.layout.sample[first];
            let is_header_open = self.header().is_none() && self.wishes.header.is_none();
            let mut under_the_names = self.header().map(|_| first);
            if is_header_open && (self.layout.is_evident_header(row) || self.layout.is_numbers_for_names(first)) {
                warnings.push(
                    doubt(row.record.line, "a header").hint("pass `header=TRUE`, or `header=FALSE` if it is data"),
                );
                under_the_names = self.layout.next_filled(first + 1);
            } else if is_header_open && self.layout.is_lone_text_over_full_rows(first) {
                let hint = format!("pass `skip={}`, or `header=FALSE` if it is data", row.record.line);
                warnings.push(doubt(row.record.line, "a title").hint(hint));
            }
            if let Some(second) = under_the_names.filter(|&at| self.layout.is_further_header(at)) {
                let warning = doubt(self.layout.sample[second].record.line, "a second header or a row of units");
                warnings.push(warning.hint("if so, leave that row out, as in `F[2:nrow(F), ]`"));
            }
        }
        if let Some(last) = self.rows.last.filter(|&last| self.is_totals(last)) {
            warnings.push(doubt(last.line, "a row of totals").hint("if so, leave it out with `F[1:nrow(F) - 1, ]`"));
        }
        warnings
    }
}
