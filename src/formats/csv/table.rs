//! Finds the rows and columns of a CSV file, and reads them as a matrix or a frame.

use super::advice::Advisor;
use super::records::{Record, records};
use super::{DISTINCT_ROW, IMPUTED_ROW};
use crate::data::kernels::chunks;
use crate::data::text::{counted, double};
use crate::data::{Cell, CellType, Column, Dense, Fault, Frame, Notes, Result, ensure, fault};
use crate::formats::Settings;
use crate::formats::lines::{at_line, split_line};
use std::sync::Mutex;

pub struct Table<'a> {
    settings: &'a Settings,
    separator: String,
    /// The header, if there is one, then the rows.
    records: Vec<Record<'a>>,
    header: bool,
    note_rows: Vec<Record<'a>>,
    cols: usize,
    missing_marks: Vec<String>,
    decimal_comma: bool,
    pub warnings: Vec<Fault>,
}

impl<'a> Table<'a> {
    pub fn new(mut text: &'a str, settings: &'a Settings) -> Result<Table<'a>> {
        let (mut separator, mut skip) = (settings.text("sep"), settings.count("skip")?.unwrap_or(0));
        // Spreadsheets may name the separator in a first line of their own.
        if let Some(named) = split_line(text).0.strip_prefix("sep=").filter(|named| named.chars().count() == 1) {
            (separator, skip) = (Some(named.to_string()), skip.max(1));
        }
        let separator = separator.unwrap_or(",".into());
        ensure!(
            !separator.is_empty() && !separator.contains(['"', '\n', '\r']),
            "{separator:?} cannot separate fields"
        );
        (0..skip.min(text.len())).for_each(|_| text = split_line(text).1);
        let is_note =
            |record: &Record<'_>| [IMPUTED_ROW, DISTINCT_ROW].iter().any(|mark| record.text.starts_with(mark));
        let (note_rows, records) = records(text, &separator, skip + 1)?.into_iter().partition(is_note);
        let (header, missing_marks) = (settings.flag("header").unwrap_or(false), settings.words("naStrings"));
        let decimal_comma = settings.text("dec").is_some_and(|mark| mark == ",");
        ensure!(!decimal_comma || settings.text("sep").is_some() || separator != ",", "`dec=\",\"` needs `sep=` too");
        let mut table = Table {
            settings,
            separator,
            records,
            header,
            note_rows,
            cols: 0,
            missing_marks,
            decimal_comma,
            warnings: Vec::new(),
        };
        table.drop_blank_rows()?;
        table.cols = match table.records.first() {
            Some(first) => first.fields(&table.separator).count(),
            None => settings.count("cols")?.ok_or_else(|| fault!("the file is empty"))?,
        };
        Ok(table)
    }

    /// A blank row is a row of missing values only where the stated row count needs it to be.
    fn drop_blank_rows(&mut self) -> Result<()> {
        let separator = self.separator.as_str();
        let is_blank = |record: &Record<'_>| record.is_blank(separator);
        let one_column = self.records.iter().take(50).all(|record| record.fields(separator).count() == 1);
        if !one_column {
            self.records.retain(|record| record.text.contains(separator) || !is_blank(record));
        }
        if self.settings.count("rows")?.is_some_and(|rows| rows + usize::from(self.header) == self.records.len()) {
            return Ok(());
        }
        let (with_blanks, mut filled) = (self.rows().len(), self.records.iter().skip_while(|record| is_blank(record)));
        if let Some(blank) =
            filled.find(|record| is_blank(record)).filter(|_| !one_column || filled.any(|record| !is_blank(record)))
        {
            let warning = fault!("line {} and any other empty rows are skipped", blank.line);
            self.warnings.push(warning.hint(format!("to read them as missing values, pass `rows={with_blanks}`")));
        }
        self.records.retain(|record| !is_blank(record));
        Ok(())
    }

    fn rows(&self) -> &[Record<'a>] {
        &self.records[usize::from(self.header).min(self.records.len())..]
    }

    /// None where reading is going to fail, since its message is the one that helps.
    pub fn plausible_dims(&self) -> Option<(usize, usize)> {
        let even = self.rows().iter().take(50).all(|&record| self.each_field(record, |_, _| Ok(())).is_ok());
        (even && self.advisor().whole_file().is_none()).then_some((self.rows().len(), self.cols))
    }

    fn advisor(&self) -> Advisor<'_, 'a> {
        Advisor { records: &self.records, separator: &self.separator, header: self.header }
    }

    /// Calls `visit(column, field)` on each field, and refuses a row of the wrong length.
    fn each_field(&self, record: Record<'_>, mut visit: impl FnMut(usize, &str) -> Result<()>) -> Result<()> {
        let mut fields = record.fields(&self.separator);
        for col in 0..self.cols {
            visit(col, &fields.next().ok_or_else(|| self.advisor().ragged(record, self.cols))?)?;
        }
        fields.next().map_or(Ok(()), |_| Err(self.advisor().ragged(record, self.cols)))
    }

    fn number(&self, field: &str) -> Option<f64> {
        if self.decimal_comma {
            double::parse(&field.replace(',', ".")).filter(|_| !field.contains('.'))
        } else {
            double::parse(field)
        }
    }

    pub fn matrix(&mut self) -> Result<Dense> {
        let (default, fill) =
            (self.settings.number("default")?.unwrap_or(0.0), self.settings.flag("fill").unwrap_or(true));
        // Rows parse in parallel, so the earliest failure and the earliest empty field are kept by line.
        let (failures, empty) = (Mutex::new(Vec::new()), Mutex::new((0_u64, usize::MAX)));
        let read_row = |record: Record<'_>, cells: &mut [f64], empty: &mut (u64, usize)| {
            self.each_field(record, |col, field| {
                cells[col] = if self.missing_marks.iter().any(|mark| mark == field) {
                    f64::NAN
                } else if field.is_empty() {
                    ensure!(
                        fill,
                        "line {}, column {}: the field is empty, which `fill=FALSE` forbids",
                        record.line,
                        col + 1
                    );
                    *empty = (empty.0 + 1, empty.1.min(record.line));
                    default
                } else {
                    self.number(field).ok_or_else(|| self.advisor().not_a_number(record, col, field))? + 0.0
                };
                Ok(())
            })
        };
        // Before the memory is claimed, which a wrong separator or a title could make absurd.
        self.rows().iter().take(2).try_for_each(|&record| read_row(record, &mut vec![0.0; self.cols], &mut (0, 0)))?;
        let mut matrix = Dense::zeros(self.rows().len(), self.cols)?;
        chunks::for_row_blocks(matrix.cells_mut(), self.cols, 16 * self.cols, &|first, block| {
            let (mut rows, mut seen) =
                (self.rows()[first..].iter().zip(block.chunks_exact_mut(self.cols)), (0, usize::MAX));
            let failure = rows.try_for_each(|(&record, cells)| read_row(record, cells, &mut seen)).err();
            failures.lock().unwrap().extend(failure.map(|fault| (first, fault)));
            let mut empty = empty.lock().unwrap();
            *empty = (empty.0 + seen.0, empty.1.min(seen.1));
        });
        if let Some((_, fault)) = failures.into_inner().unwrap().into_iter().min_by_key(|failure| failure.0) {
            return Err(fault);
        }
        self.settings.check_dimensions(matrix.rows(), matrix.cols())?;
        if let (count @ 1.., line) = empty.into_inner().unwrap()
            && self.settings.text("default").is_none()
        {
            let warning = fault!("{} read as 0, the first on line {line}", counted(count, "empty field"));
            self.warnings.push(warning.hint("pass `default=NaN` to mark them as missing, or `default=0` to confirm"));
        }
        Ok(matrix)
    }

    pub fn frame(&mut self) -> Result<Frame> {
        // Any text fits a frame, so a misfit has to be looked for. Naming the argument overrules that.
        let advisor = self.advisor();
        let misfit = advisor
            .other_separator(&[";", "\t"])
            .filter(|_| self.settings.text("sep").is_none() && self.records.len() > 1);
        misfit
            .or_else(|| advisor.title().filter(|_| self.header && self.settings.text("skip").is_none()))
            .map_or(Ok(()), Err)?;
        let doubt =
            advisor.title().or_else(|| advisor.undeclared_header()).filter(|_| self.settings.flag("header").is_none());

        let types = self.settings.column_types(self.cols)?;
        let mut cells: Vec<Vec<Cell>> = vec![Vec::new(); self.cols];
        for &record in self.rows() {
            self.each_field(record, |col, field| {
                let missing = field.is_empty() || self.missing_marks.iter().any(|mark| mark == field);
                let dotted = self.decimal_comma && self.number(field).is_some();
                let cell = (!missing).then(|| if dotted { field.replace(',', ".").into() } else { field.into() });
                let placed = |fault: Fault| at_line(record.line)(fault.within(format_args!("column {}", col + 1)));
                cells[col].push(
                    types[col].admit(&cell).map_err(|fault| {
                        placed(fault.hint("correct `schema`, or pass `header=TRUE` or `naStrings=`"))
                    })?,
                );
                Ok(())
            })?;
        }
        self.settings.check_dimensions(self.rows().len(), self.cols)?;
        let column = |(col, (cells, cell_type)): (usize, (Vec<Cell>, CellType))| Column {
            notes: self.notes(col),
            ..Column::new(cell_type, cells)
        };
        let mut columns: Vec<Column> = cells.into_iter().zip(types).enumerate().map(column).collect();
        let names =
            self.records.first().filter(|_| self.header).into_iter().flat_map(|header| header.fields(&self.separator));
        columns
            .iter_mut()
            .zip(names)
            .for_each(|(column, name)| column.name = (!name.is_empty()).then(|| name.to_string().into()));
        self.warnings.extend(doubt);
        Ok(Frame::new(self.rows().len(), columns))
    }

    fn notes(&self, col: usize) -> Notes {
        let field = |mark: &str| {
            let row = self.note_rows.iter().find(|record| record.text.starts_with(mark))?;
            row.fields(&self.separator).nth(col + 1).filter(|field| !field.is_empty() && field != "null")
        };
        Notes {
            distinct: field(DISTINCT_ROW).and_then(|count| count.parse().ok()),
            imputed: field(IMPUTED_ROW).map(|value| value.to_string().into()),
        }
    }
}
