//! Reads a table's cells as a frame. Text goes straight into its packed form.

use super::matrix::Seen;
use super::numbers::Notation;
use super::records::Record;
use super::table::Table;
use super::{DISTINCT_ROW, IMPUTED_ROW};
use crate::data::text::double;
use crate::data::{Cell, CellType, Cells, Column, Frame, Notes, Result, Texts, memory, reserved, text_number};
use crate::formats::Remarks;
use std::borrow::Cow;

enum Builder {
    /// Numbers in `notation` are respelled as a script writes them.
    Text {
        texts: Texts,
        notation: Notation,
    },
    Typed {
        cells: Vec<Cell>,
        cell_type: CellType,
    },
}

impl Table<'_> {
    pub fn frame(&mut self, remarks: &mut Remarks) -> Result<Frame> {
        let (columns, seen) = self.read_in_its_notation(Table::cells_as_columns)?;
        self.settings.check_dimensions(self.rows.count, self.cols)?;
        self.report(seen.findings(), remarks);
        remarks.warnings.extend(self.doubtful_rows());

        let distinct_counts = self.column_notes(DISTINCT_ROW);
        let imputed_values = self.column_notes(IMPUTED_ROW);
        let column = |(col, (cells, name)): (usize, (Cells, String))| Column {
            name: (!name.is_empty()).then(|| name.into()),
            notes: Notes {
                distinct: distinct_counts[col].as_ref().and_then(|count| count.parse().ok()),
                imputed: imputed_values[col].as_ref().map(|value| value.to_string().into()),
            },
            ..Column::new(self.types[col], cells)
        };
        Ok(Frame::new(self.rows.count, columns.into_iter().zip(self.names()).enumerate().map(column).collect()))
    }

    fn cells_as_columns(&self) -> Result<(Vec<Cells>, Seen)> {
        self.check_header()?;
        // Before the memory is claimed, which a wrong separator could make absurd.
        for record in self.rows.all().take(2) {
            self.each_field(record, |_, _| Ok(()))?;
        }
        let mut builders = self.builders()?;
        let fills = self.settings.flag("fill")?.unwrap_or(true);
        let default =
            self.settings.number("default")?.filter(|default| fills && !default.is_nan()).map(double::shortest);

        let mut seen = Seen::default();
        for record in self.rows.all() {
            self.each_field(record, |col, field| {
                let present = match field {
                    _ if self.wishes.marks.is_stated(field) => None,
                    "" => default.as_deref().map(Field::Default),
                    _ => Some(Field::Written(field)),
                };
                match &mut builders[col] {
                    Builder::Text { texts, notation } => {
                        texts.push(present.map(|field| field.text(*notation)).as_deref())
                    }
                    Builder::Typed { cells, cell_type } => {
                        let cell = present
                            .map_or(Ok(None), |field| self.typed_cell(record, col, field, *cell_type, &mut seen))?;
                        cells.push(cell);
                        Ok(())
                    }
                }
            })?;
        }

        let finished = |builder| match builder {
            Builder::Text { texts, .. } => Cells::from(texts),
            Builder::Typed { cells, .. } => Cells::from(cells),
        };
        Ok((builders.into_iter().map(finished).collect(), seen))
    }

    fn builders(&self) -> Result<Vec<Builder>> {
        let rows = self.rows.count;
        // All of it is asked for at once, so that a frame too large for memory is refused at once.
        let bytes_of = |cell_type: &CellType| {
            let per_cell = if cell_type.is_textual() { size_of::<u32>() } else { size_of::<Cell>() };
            per_cell as u64 * rows as u64 + 2 * size_of::<Column>() as u64
        };
        memory::require(self.types.iter().map(bytes_of).sum())?;

        let builder = |(col, &cell_type): (usize, &CellType)| {
            if !cell_type.is_textual() {
                return Ok(Builder::Typed { cells: reserved(rows as u64)?, cell_type });
            }
            Ok(Builder::Text { texts: Texts::with_room_for(rows)?, notation: self.notation_of_text(col) })
        };
        self.types.iter().enumerate().map(builder).collect()
    }

    /// Among other texts, `192.168.100.200` is no number. So only a stated decimal comma counts there.
    fn notation_of_text(&self, col: usize) -> Notation {
        if self.holds_numbers(col) && self.notation.is_in(self.survey.columns[col].notations) {
            self.notation
        } else if self.wishes.decimal_mark == Some(',') {
            Notation::DECIMAL_COMMA
        } else {
            Notation::PLAIN
        }
    }

    fn typed_cell(
        &self,
        record: Record<'_>,
        col: usize,
        field: Field<'_>,
        cell_type: CellType,
        seen: &mut Seen,
    ) -> Result<Cell> {
        let number = match field {
            Field::Default(text) => text.into(),
            Field::Written(text) if self.wishes.marks.is_usual(text) => {
                seen.marks.insert(text.to_string());
                return Ok(None);
            }
            Field::Written(text) => {
                seen.has_percentages |= text.ends_with('%');
                let is_word = |text: &str| !text.contains(char::is_numeric) && text_number(text).is_ok();
                let respelled = self.notation.respell(text).or_else(|| is_word(text).then_some(text.into()));
                respelled.ok_or_else(|| self.not_a_number(record, col, text))?
            }
        };
        cell_type.admit_whole(&Some((*number).into())).map_err(|fault| {
            fault
                .within(format_args!("line {}, column {}", record.line, col + 1))
                .hint("give the column a wider type in `schema`")
        })
    }

    /// For each column, what the row with this mark says of it.
    fn column_notes(&self, mark: &str) -> Vec<Option<Cow<'_, str>>> {
        let row = self.rows.column_notes.iter().find(|record| record.text.starts_with(mark));
        let fields = row.into_iter().flat_map(|row| self.rows.separator.fields(row.text).skip(1));
        let notes = fields.map(|field| Some(field).filter(|field| !field.is_empty() && field != "null"));
        notes.chain(std::iter::repeat(None)).take(self.cols).collect()
    }
}

/// A field that is not missing.
#[derive(Clone, Copy)]
enum Field<'a> {
    Written(&'a str),
    /// `default=`, in place of an empty one. It is spelled as in a script, whatever the file's notation.
    Default(&'a str),
}

impl<'a> Field<'a> {
    #[inline]
    fn text(self, notation: Notation) -> Cow<'a, str> {
        match self {
            Field::Written(text) if notation != Notation::PLAIN && !text.ends_with('%') => {
                notation.respell(text).unwrap_or(text.into())
            }
            Field::Written(text) | Field::Default(text) => text.into(),
        }
    }
}
