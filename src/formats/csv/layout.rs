//! The first rows of a file as one separator cuts them, and how well they then make a table.

use super::numbers::{Content, Notation};
use super::records::{Cursor, Record, Separator};
use super::top::Top;
use super::wishes::Wishes;
use super::{DISTINCT_ROW, IMPUTED_ROW};
use crate::formats::lines::split_line;
use rustc_hash::FxHashMap;

/// Enough to tell a file's habits. Very long rows end the sample early, but not before the least number.
const MAX_SAMPLE_ROWS: usize = 200;
const MIN_SAMPLE_ROWS: usize = 8;
const MAX_SAMPLE_BYTES: usize = 1 << 17;

pub struct Row<'a> {
    pub record: Record<'a>,
    pub contents: Vec<Content>,
    /// Where the text goes on after it.
    pub next: Cursor<'a>,
}

impl Row<'_> {
    pub fn width(&self) -> usize {
        self.contents.len()
    }

    pub fn filled(&self) -> usize {
        self.contents.iter().filter(|&&content| content != Content::Empty).count()
    }

    pub fn is_blank(&self) -> bool {
        self.filled() == 0
    }
}

/// What most of a column's lower cells are. The upper ones may be titles and names.
#[derive(Clone, Copy, Default)]
pub struct Habit {
    pub is_numeric: bool,
    pub is_years: bool,
}

pub struct Layout<'a> {
    pub separator: Separator,
    pub start: Cursor<'a>,
    pub sample: Vec<Row<'a>>,
    /// The number of fields in a row of the table.
    pub width: usize,
    /// One for each of those.
    pub habits: Vec<Habit>,
    /// Whether the lower rows all end with an empty field.
    pub ends_empty: bool,
    pub top: Top,
}

pub fn is_column_note(record: Record<'_>) -> bool {
    record.text.starts_with('#') && [IMPUTED_ROW, DISTINCT_ROW].iter().any(|mark| record.text.starts_with(mark))
}

impl<'a> Layout<'a> {
    pub fn new(start: Cursor<'a>, separator: Separator, wishes: &Wishes) -> Layout<'a> {
        let sample = sample(start, &separator, wishes);
        let width = commonest_width(&sample);

        let fitting: Vec<&Row<'_>> = sample.iter().filter(|row| row.width() == width && !row.is_blank()).collect();
        let lower = &fitting[fitting.len() / 2..];
        let habits = (0..width).map(|col| habit(lower.iter().map(|row| row.contents[col]))).collect();
        let ends_empty = width > 1 && lower.iter().all(|row| row.contents[width - 1] == Content::Empty);

        let mut layout = Layout { separator, start, sample, width, habits, ends_empty, top: Top::default() };
        layout.top = layout.find_top(wishes);
        layout
    }

    /// The sample's rows of data.
    pub fn body(&self) -> impl Iterator<Item = &Row<'a>> + Clone {
        self.sample[self.top.body..].iter().filter(|row| !row.is_blank())
    }

    fn cells(&self) -> impl Iterator<Item = Content> + Clone {
        self.body().flat_map(|row| row.contents.iter().copied())
    }

    /// A row that a stray quote has run into the next ones counts by its first line.
    fn has_the_width(&self, row: &Row<'_>) -> bool {
        row.width() == self.width || self.separator.width(split_line(row.record.text).0) == self.width
    }

    pub fn is_even(&self) -> bool {
        self.body().all(|row| self.has_the_width(row))
    }

    /// So that a file with a few faulty rows is refused for those, and not read as something else.
    pub fn is_mostly_even(&self) -> bool {
        let header = usize::from(self.top.header.is_some_and(|at| self.sample[at].width() == self.width));
        let even = self.body().filter(|row| self.has_the_width(row)).count() + header;
        3 * even >= 2 * (self.body().count() + header)
    }

    pub fn has_only_numbers(&self) -> bool {
        self.cells().all(|content| content != Content::Text)
    }

    pub fn has_only_plain_numbers(&self) -> bool {
        self.has_only_numbers() && self.cells().all(|content| Notation::PLAIN.is_in(content.notations()))
    }

    pub fn share_of_numbers(&self) -> f64 {
        self.cells().filter(|content| content.is_value()).count() as f64 / self.cells().count().max(1) as f64
    }

    /// As in a sparse matrix, where an empty last column is as likely as any other.
    pub fn is_mostly_empty(&self) -> bool {
        let inner_cells = || self.body().flat_map(|row| &row.contents[..row.width().saturating_sub(1)]);
        2 * inner_cells().filter(|&&content| content == Content::Empty).count() > inner_cells().count()
    }

    pub fn has_a_numeric_column(&self) -> bool {
        self.habits.iter().any(|habit| habit.is_numeric)
    }

    pub fn has_an_empty_column(&self) -> bool {
        (0..self.width).any(|col| self.body().all(|row| row.contents.get(col) == Some(&Content::Empty)))
    }

    /// Whether `other` occurs only inside the numbers of this layout's body, as a decimal comma does.
    pub fn explains(&self, other: &Separator) -> bool {
        self.body().all(|row| {
            let mut cells = self.separator.fields(row.record.text).zip(&row.contents);
            cells.all(|(field, content)| content.is_value() || !field.contains(other.as_argument()))
        })
    }

    /// How many rows at the top it has to take for something other than rows of its table.
    pub fn oddities(&self) -> usize {
        self.sample[..self.top.titles].iter().filter(|row| !row.is_blank()).count()
            + usize::from(self.header_is_one_short())
    }

    pub fn has_columns(&self, cols: usize) -> bool {
        self.width == cols || self.ends_empty && self.width - 1 == cols
    }
}

fn sample<'a>(start: Cursor<'a>, separator: &Separator, wishes: &Wishes) -> Vec<Row<'a>> {
    let mut rows = Vec::new();
    let mut cursor = start;
    while let Some(record) = cursor.next_record(separator) {
        if is_column_note(record) {
            continue;
        }
        let contents = separator.fields(record.text).map(|field| Content::of(&field, &wishes.marks)).collect();
        rows.push(Row { record, contents, next: cursor });
        let is_long = start.rest.len() - cursor.rest.len() > MAX_SAMPLE_BYTES;
        if rows.len() >= if is_long { MIN_SAMPLE_ROWS } else { MAX_SAMPLE_ROWS } {
            break;
        }
    }
    rows
}

/// The width whose rows hold the most fields, so that a few lines of titles do not outvote a short table.
fn commonest_width(sample: &[Row<'_>]) -> usize {
    let has_filled_rows = sample.iter().any(|row| !row.is_blank());
    let counted = || sample.iter().filter(|row| !has_filled_rows || !row.is_blank());
    let mut fields = FxHashMap::<usize, usize>::default();
    for row in counted() {
        *fields.entry(row.width()).or_default() += row.width();
    }
    counted().map(Row::width).max_by_key(|width| fields[width]).unwrap_or(1)
}

fn habit(cells: impl Iterator<Item = Content> + Clone) -> Habit {
    let values = cells.clone().filter(|content| content.is_value()).count();
    let years = cells.clone().filter(|&content| content == Content::Year).count();
    let texts = cells.filter(|&content| content == Content::Text).count();
    Habit { is_numeric: values > 0 && values >= texts, is_years: 2 * years > values }
}
