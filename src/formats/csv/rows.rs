//! Counts the rows of data, and remembers where some of them start, so that blocks of rows can be read at once.

use super::layout::{Layout, is_column_note};
use super::quotes::Quotes;
use super::records::{Cursor, Record, Separator};
use super::top::Top;
use crate::data::kernels::chunks::CHUNK_WORK;
use crate::data::{Result, fault};

pub struct Rows<'a> {
    pub separator: Separator,
    pub quotes: Quotes,
    width: usize,
    /// The lines on which a later part repeats the header.
    repeated_headers: Vec<usize>,
    keeps_blank_rows: bool,
    /// Where each block starts.
    blocks: Vec<Cursor<'a>>,
    pub rows_per_block: usize,
    pub count: usize,
    /// The rows of nothing but separators that are left out, and the line of the first that is worth a warning.
    pub blank_count: usize,
    pub first_blank_line: Option<usize>,
    pub all_end_with_the_separator: bool,
    pub last: Option<Record<'a>>,
    /// What `transformencode` keeps beside the cells of its metadata.
    pub column_notes: Vec<Record<'a>>,
}

#[derive(PartialEq)]
enum Kind {
    Data,
    /// It could be a row of missing values.
    Blank,
    ColumnNote,
    Nothing,
}

impl<'a> Rows<'a> {
    /// A blank row is a row of missing values only where the stated count needs it to be.
    pub fn new(
        body: Cursor<'a>,
        layout: &Layout<'a>,
        quotes: Quotes,
        repeated_headers: Vec<usize>,
        stated_count: Option<usize>,
    ) -> Rows<'a> {
        let mut rows = Rows {
            separator: layout.separator.clone(),
            quotes,
            width: layout.width,
            repeated_headers,
            keeps_blank_rows: false,
            blocks: Vec::new(),
            rows_per_block: CHUNK_WORK.div_ceil(layout.width),
            count: 0,
            blank_count: 0,
            first_blank_line: None,
            all_end_with_the_separator: true,
            last: None,
            column_notes: Vec::new(),
        };
        rows.scan(body);
        if rows.blank_count > 0 && stated_count == Some(rows.count + rows.blank_count) {
            rows = Rows {
                keeps_blank_rows: true,
                blocks: Vec::new(),
                count: 0,
                blank_count: 0,
                first_blank_line: None,
                column_notes: Vec::new(),
                ..rows
            };
            rows.scan(body);
        }
        rows
    }

    fn scan(&mut self, mut cursor: Cursor<'a>) {
        let mut first_blank_line = None;
        loop {
            let before = cursor;
            let Some(record) = self.next_record(&mut cursor) else { break };
            match self.kind_of(record) {
                Kind::Data => {
                    if self.count.is_multiple_of(self.rows_per_block) {
                        self.blocks.push(before);
                    }
                    self.count += 1;
                    self.all_end_with_the_separator =
                        self.all_end_with_the_separator && self.separator.ends(record.text);
                    self.last = Some(record);
                    self.first_blank_line = first_blank_line;
                }
                Kind::Blank => {
                    self.blank_count += 1;
                    if self.count > 0 {
                        first_blank_line.get_or_insert(record.line);
                    }
                }
                Kind::ColumnNote if self.column_notes.len() < 2 => self.column_notes.push(record),
                Kind::ColumnNote | Kind::Nothing => {}
            }
        }
        // Empty lines at the end of a single column are just how files end.
        if self.width > 1 {
            self.first_blank_line = first_blank_line;
        }
    }

    fn next_record(&self, cursor: &mut Cursor<'a>) -> Option<Record<'a>> {
        if self.quotes.stray_lines.binary_search(&cursor.line).is_ok() {
            cursor.next_line()
        } else {
            cursor.next_record(&self.separator)
        }
    }

    fn kind_of(&self, record: Record<'_>) -> Kind {
        if is_column_note(record) {
            Kind::ColumnNote
        } else if self.repeated_headers.binary_search(&record.line).is_ok() {
            Kind::Nothing
        } else if !self.separator.is_blank(record.text) {
            Kind::Data
        } else if self.width > 1 && !record.text.contains(self.separator.as_argument()) {
            Kind::Nothing
        } else if self.keeps_blank_rows {
            Kind::Data
        } else {
            Kind::Blank
        }
    }

    /// The rows from the start of a block on.
    pub fn starting_at(&self, block: usize) -> impl Iterator<Item = Record<'a>> {
        let mut cursor = self.blocks.get(block).copied().unwrap_or(Cursor { rest: "", line: 0 });
        std::iter::from_fn(move || self.next_record(&mut cursor)).filter(|&record| self.kind_of(record) == Kind::Data)
    }

    pub fn all(&self) -> impl Iterator<Item = Record<'a>> {
        self.starting_at(0)
    }
}

/// The lines on which a later part starts with the same header as the first.
pub fn repeated_headers(
    mut cursor: Cursor<'_>,
    layout: &Layout<'_>,
    top: Top,
    part_starts: &[usize],
) -> Result<Vec<usize>> {
    let Some(header) = top.header else { return Ok(Vec::new()) };
    let names_in = |line: &str| layout.separator.fields(line).map(|name| name.to_lowercase()).collect::<Vec<_>>();
    let names = names_in(layout.sample[header].record.text);
    let mut repeated = Vec::new();
    for &start in part_starts {
        let Some(first) = std::iter::from_fn(|| cursor.next_line()).find(|line| line.line >= start) else { break };
        let fields = names_in(first.text);
        if fields == names {
            repeated.push(first.line);
        } else if fields.len() == names.len() && names.iter().all(|name| fields.contains(name)) {
            return Err(fault!("line {}: this part has its columns in another order than the first", first.line));
        }
    }
    Ok(repeated)
}
