//! Works out how a table is written, as far as the script leaves that open.

use super::layout::Layout;
use super::numbers::{Content, Notation};
use super::records::{Cursor, Record, Separator};
use super::rows::{Rows, repeated_headers};
use super::survey::Survey;
use super::top::Top;
use super::wishes::{Purpose, Wishes, several_fit};
use super::{quotes, separators};
use crate::data::{CellType, Result, fault};
use crate::formats::lines::{shown, split_line};
use crate::formats::parts::Text;
use crate::formats::{Remarks, Settings};

/// The notation is taken from this many cells, and from all of them only where it turns out not to fit.
const SURVEYED_CELLS: usize = 4000;

pub struct Table<'a> {
    pub(super) source: &'a Text<'a>,
    pub(super) settings: &'a Settings,
    pub(super) wishes: Wishes,
    pub(super) layout: Layout<'a>,
    pub(super) rows: Rows<'a>,
    /// One less than the layout's width, if each row ends with a separator.
    pub(super) cols: usize,
    /// For a frame.
    pub(super) types: Vec<CellType>,
    pub(super) survey: Survey,
    is_surveyed_whole: bool,
    pub(super) notation: Notation,
}

impl<'a> Table<'a> {
    pub fn new(source: &'a Text<'a>, settings: &'a Settings, purpose: Purpose) -> Result<Table<'a>> {
        let mut wishes = Wishes::new(settings, purpose)?;
        let start = start_of(&source.text, &mut wishes);
        let mut layout = separators::choose(start, &wishes)?;
        layout.top = settled_top(source, &layout, &wishes, settings)?;
        let rows = rows_under(layout.top, source, &layout, &wishes)?;

        let cols = column_count(&layout, &rows, &wishes)?;
        let types = if purpose == Purpose::Frame { settings.column_types(cols)? } else { Vec::new() };
        let surveyed_rows = SURVEYED_CELLS.div_ceil(cols.max(1));
        let survey = survey_of(&layout, &rows, surveyed_rows, cols, &wishes)?;
        let is_surveyed_whole = rows.count <= surveyed_rows;

        let notation = Notation::PLAIN;
        let mut table =
            Table { source, settings, wishes, layout, rows, cols, types, survey, is_surveyed_whole, notation };
        // A frame's numbers are respelled only in a column that holds nothing else.
        if table.choose_notation().is_err() || purpose == Purpose::Frame && table.notation != Notation::PLAIN {
            table.survey_whole()?;
        }
        Ok(table)
    }

    fn survey_whole(&mut self) -> Result<()> {
        self.survey_first(usize::MAX)
    }

    pub(super) fn survey_first(&mut self, rows: usize) -> Result<()> {
        if !self.is_surveyed_whole {
            self.survey = survey_of(&self.layout, &self.rows, rows, self.cols, &self.wishes)?;
            self.is_surveyed_whole = rows >= self.rows.count;
        }
        self.choose_notation()
    }

    /// Runs `read`, and once more if it fails and the whole file shows another notation than its first rows did.
    pub(super) fn read_in_its_notation<T>(&mut self, read: impl Fn(&Table<'a>) -> Result<T>) -> Result<T> {
        let first_notation = self.notation;
        let first_fault = match read(self) {
            Err(fault) if !self.is_surveyed_whole => fault,
            outcome => return outcome,
        };
        self.survey_whole()?;
        if self.notation == first_notation { Err(first_fault) } else { read(self) }
    }

    fn separator_was_found(&self) -> bool {
        !self.settings.has("sep") && self.rows.separator.as_argument() != ","
    }

    /// Whether the column's fields are taken as numbers. A frame that SystemDS can read keeps its text as it is.
    pub(super) fn holds_numbers(&self, col: usize) -> bool {
        let column = &self.survey.columns[col];
        let is_foreign = self.wishes.decimal_mark.is_some() || self.separator_was_found();
        match self.wishes.purpose {
            Purpose::Matrix => true,
            Purpose::Frame => !self.types[col].is_textual() || is_foreign && !column.has_text,
            Purpose::Preview => !column.has_text,
        }
    }

    fn choose_notation(&mut self) -> Result<()> {
        let may_be_foreign = self.separator_was_found() && self.rows.separator.as_argument() == ";";
        let finding = self.survey.notation(&|col| self.holds_numbers(col), &self.wishes, may_be_foreign);
        self.notation = finding.notation;
        let Some((example, line)) = self.survey.example.as_ref().filter(|_| finding.is_ambiguous) else {
            return Ok(());
        };
        match self.wishes.purpose {
            Purpose::Preview => Ok(()),
            Purpose::Frame if self.types.iter().all(|cell_type| cell_type.is_textual()) => {
                self.notation = Notation::PLAIN;
                Ok(())
            }
            _ => {
                let reading = |notation: Notation| {
                    let number = notation.respell(example).unwrap_or_default();
                    format!("as {number} with `dec=\"{}\"`", notation.decimal_mark)
                };
                let fault = several_fit(&[Notation::THOUSANDS_COMMA, Notation::THOUSANDS_POINT].map(reading));
                Err(fault.within(format_args!("line {line} has {}", shown(example))))
            }
        }
    }

    /// `None` where reading is going to fail, since its message is the one that helps.
    pub fn plausible_dims(&self) -> Option<(usize, usize)> {
        let fits = self.layout.is_even() && (self.wishes.purpose != Purpose::Matrix || self.layout.has_only_numbers());
        fits.then_some((self.rows.count, self.cols))
    }

    /// Calls `visit(column, field)` on each field, and refuses a row of the wrong length.
    #[inline]
    pub(super) fn each_field(
        &self,
        record: Record<'_>,
        mut visit: impl FnMut(usize, &str) -> Result<()>,
    ) -> Result<()> {
        let mut fields = self.rows.separator.fields(record.text);
        for col in 0..self.cols {
            visit(col, &fields.next().ok_or_else(|| self.ragged(record))?)?;
        }
        let expected_rest = self.layout.width.saturating_sub(self.cols);
        if fields.count() == expected_rest { Ok(()) } else { Err(self.ragged(record)) }
    }

    pub(super) fn header(&self) -> Option<Record<'a>> {
        self.layout.top.header.map(|at| self.layout.sample[at].record)
    }

    /// One for each column, and empty where it has none.
    pub(super) fn names(&self) -> Vec<String> {
        let over_row_names = self.layout.header_is_one_short().then(String::new);
        let written = self.header().into_iter().flat_map(|header| self.rows.separator.fields(header.text));
        let names = over_row_names.into_iter().chain(written.map(String::from));
        names.chain(std::iter::repeat(String::new())).take(self.cols).collect()
    }

    /// How many lines stand above the header, or above the data.
    pub(super) fn skipped_lines(&self) -> usize {
        match self.layout.top.titles {
            0 => self.layout.start.line - 1,
            titles => self.layout.sample[titles].record.line - 1,
        }
    }

    /// What SystemDS has to be told.
    pub fn found_settings(&self) -> Settings {
        let mut found = Settings::default();
        found.set("sep", self.rows.separator.as_argument());
        found.set("header", self.header().is_some());
        found
    }

    /// Says what was found, and what is doubtful. `findings` are those of the cells.
    pub(super) fn report(&self, findings: Vec<String>, remarks: &mut Remarks) {
        let mut all = self.findings();
        all.extend(findings);
        if !all.is_empty() {
            remarks.notes.push(fault!("found {}", all.join(", ")));
        }
        if let Some(line) = self.rows.first_blank_line {
            let warning = fault!("line {line} and any other empty rows are skipped");
            let with_blanks = self.rows.count + self.rows.blank_count;
            remarks.warnings.push(warning.hint(format!("to read them as missing values, pass `rows={with_blanks}`")));
        }
        if let Some(line) = self.rows.quotes.unconfirmed_line {
            let warning = fault!("line {line}: a quoted field runs on over several lines");
            remarks.warnings.push(warning.hint("if its quote is a stray one, pass `rows=` with the number of lines"));
        }
    }

    fn findings(&self) -> Vec<String> {
        let Layout { top, sample, width, .. } = &self.layout;
        let mut findings = Vec::new();
        if self.rows.separator == Separator::Spaces {
            findings.push("runs of spaces between the fields".to_string());
        } else if self.separator_was_found() && *width > 1 {
            findings.push(format!("`sep={:?}`", self.rows.separator.as_argument()));
        }
        if self.wishes.decimal_mark.is_none() && self.notation.decimal_mark == ',' {
            findings.push("`dec=\",\"`".to_string());
        }
        if let Some(mark) = self.notation.thousands_marks.first() {
            findings.push(format!("\"{mark}\" between thousands"));
        }
        if top.titles > 0 {
            findings.push(format!("a title (`skip={}`)", self.skipped_lines()));
        }
        if let Some(header) = self.header().filter(|_| self.wishes.header.is_none()) {
            findings.push(format!("a header on line {}", header.line));
        }
        if top.header.is_some_and(|header| top.body > header + 1) {
            findings.push(format!("a further header on line {}", sample[top.body - 1].record.line));
        }
        if self.layout.header_is_one_short() {
            findings.push("no name for the first column".to_string());
        }
        if self.cols < *width && self.wishes.cols.is_none() {
            findings.push(format!("a separator at the end of each row (`cols={width}` keeps an empty column)"));
        }
        if let Some(line) = self.rows.quotes.stray_lines.first() {
            findings.push(format!("a stray quote on line {line}"));
        }
        findings
    }
}

/// Past the lines that the script skips, and past a first line in which a spreadsheet names the separator.
fn start_of<'a>(text: &'a str, wishes: &mut Wishes) -> Cursor<'a> {
    let mut skipped = wishes.skip.unwrap_or(0);
    if let Some(named) =
        split_line(text).0.strip_prefix("sep=").filter(|named| named.chars().count() == 1 && *named != "\"")
    {
        wishes.separator = Some(named.to_string());
        skipped = skipped.max(1);
    }
    let mut cursor = Cursor { rest: text, line: 1 };
    while cursor.line <= skipped && cursor.next_line().is_some() {}
    cursor
}

fn rows_under<'a>(top: Top, source: &Text<'_>, layout: &Layout<'a>, wishes: &Wishes) -> Result<Rows<'a>> {
    let body = top.body.checked_sub(1).map_or(layout.start, |above| layout.sample[above].next);
    let quotes = quotes::examine(body, layout, wishes)?;
    let repeated = repeated_headers(body, layout, top, &source.part_starts)?;
    Ok(Rows::new(body, layout, quotes, repeated, wishes.rows))
}

/// The first rows alone cannot tell whether a row is data. A stated count of rows or a schema can.
fn settled_top(source: &Text<'_>, layout: &Layout<'_>, wishes: &Wishes, settings: &Settings) -> Result<Top> {
    let found = layout.top;
    let Some(first) = layout.next_filled(found.body) else { return Ok(found) };
    let may_be_header = wishes.header.is_none() && found.header.is_none();
    let as_header = Top::with_header(found.titles, first);
    let is_numbers = may_be_header && layout.is_numbers_for_names(first);
    let is_names = may_be_header && layout.is_evident_header(&layout.sample[first]);

    if wishes.rows.is_some() && (is_numbers || is_names || found.titles > 0) {
        let literal = if wishes.header == Some(true) { Top::with_header(0, 0) } else { Top::without_header(0) };
        for top in [Some(found), Some(literal), may_be_header.then_some(as_header)].into_iter().flatten() {
            if wishes.rows == Some(rows_under(top, source, layout, wishes)?.count) {
                return Ok(top);
            }
        }
    }
    if is_numbers && wishes.purpose == Purpose::Matrix {
        let line = layout.sample[first].record.line;
        return Err(several_fit(&[
            format!("with line {line} as the names of the columns with `header=TRUE`"),
            "with that line as data with `header=FALSE`".to_string(),
        ]));
    }
    if is_names && let Ok(types) = settings.column_types(wishes.cols.unwrap_or(layout.width)) {
        let mut cells = layout.sample[first].contents.iter().zip(types);
        if cells.any(|(&content, cell_type)| content == Content::Text && !cell_type.is_textual()) {
            return Ok(as_header);
        }
    }
    Ok(found)
}

/// A header that a frame reads as data says nothing of the columns under it.
fn survey_of(layout: &Layout<'_>, rows: &Rows<'_>, most_rows: usize, cols: usize, wishes: &Wishes) -> Result<Survey> {
    let starts_with_names = layout.body().next().is_some_and(|row| layout.is_evident_header(row));
    let records = rows.all().take(most_rows).skip(usize::from(starts_with_names && wishes.purpose == Purpose::Frame));
    Survey::new(records, &rows.separator, cols, wishes)
}

fn column_count(layout: &Layout<'_>, rows: &Rows<'_>, wishes: &Wishes) -> Result<usize> {
    let header = layout.top.header.map(|at| &layout.sample[at]);
    if header.is_none() && rows.count == 0 {
        return wishes.cols.filter(|_| wishes.rows == Some(0)).ok_or_else(|| fault!("the file is empty"));
    }
    let last_has_a_name =
        header.and_then(|header| header.contents.get(layout.width - 1)).is_some_and(|&name| name != Content::Empty);
    let is_a_column = match wishes.cols {
        Some(cols) => cols == layout.width,
        None => header.is_none() && layout.is_mostly_empty(),
    };
    let drops_the_last = layout.ends_empty && rows.all_end_with_the_separator && !last_has_a_name && !is_a_column;
    Ok(layout.width - usize::from(drops_the_last))
}
