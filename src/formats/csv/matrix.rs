//! Reads a table's cells as a matrix, a block of rows on each thread.

use super::numbers;
use super::records::Record;
use super::table::Table;
use crate::data::kernels::chunks;
use crate::data::text::counted;
use crate::data::{Dense, Fault, MAX_DIMENSION, Result, ensure, fault};
use crate::formats::Remarks;
use std::collections::BTreeSet;
use std::sync::Mutex;

/// What some rows held besides plain numbers.
#[derive(Default)]
pub(super) struct Seen {
    empty_fields: u64,
    first_empty_line: Option<usize>,
    pub marks: BTreeSet<String>,
    pub has_percentages: bool,
    has_booleans: bool,
}

impl Seen {
    fn merge(&mut self, other: Seen) {
        self.empty_fields += other.empty_fields;
        self.first_empty_line = self.first_empty_line.into_iter().chain(other.first_empty_line).min();
        self.marks.extend(other.marks);
        self.has_percentages |= other.has_percentages;
        self.has_booleans |= other.has_booleans;
    }

    pub fn findings(&self) -> Vec<String> {
        let marks = (!self.marks.is_empty()).then(|| format!("`naStrings={:?}`", Vec::from_iter(&self.marks)));
        let percentages = self.has_percentages.then(|| "percentages (5% is read as 0.05)".to_string());
        let booleans = self.has_booleans.then(|| "TRUE and FALSE (read as 1 and 0)".to_string());
        [marks, percentages, booleans].into_iter().flatten().collect()
    }
}

struct Reader<'t, 'a> {
    table: &'t Table<'a>,
    /// What an empty field is, unless `fill=FALSE` forbids those.
    default: Option<f64>,
}

impl Reader<'_, '_> {
    fn read_row(&self, record: Record<'_>, cells: &mut [f64], seen: &mut Seen) -> Result<()> {
        self.table.each_field(record, |col, field| {
            cells[col] = match self.table.notation.parse_simple(field) {
                _ if self.table.wishes.marks.is_stated(field) => f64::NAN,
                Some(number) => number + 0.0,
                None => self.unusual_cell(record, col, field.trim(), seen)? + 0.0,
            };
            Ok(())
        })
    }

    fn unusual_cell(&self, record: Record<'_>, col: usize, field: &str, seen: &mut Seen) -> Result<f64> {
        if field.is_empty() {
            seen.empty_fields += 1;
            seen.first_empty_line.get_or_insert(record.line);
            return self.default.ok_or_else(|| {
                fault!("line {}, column {}: the field is empty, which `fill=FALSE` forbids", record.line, col + 1)
            });
        }
        if self.table.wishes.marks.is_usual(field) {
            if !seen.marks.contains(field) {
                seen.marks.insert(field.to_string());
            }
            return Ok(f64::NAN);
        }
        if let Some(flag) = numbers::boolean(field) {
            seen.has_booleans = true;
            return Ok(flag.into());
        }
        seen.has_percentages |= field.ends_with('%');
        self.table.notation.parse(field).ok_or_else(|| self.table.not_a_number(record, col, field))
    }
}

impl Table<'_> {
    pub fn matrix(&mut self, remarks: &mut Remarks) -> Result<Dense> {
        let (matrix, seen) = self.read_in_its_notation(Table::cells_as_matrix)?;
        self.settings.check_dimensions(matrix.rows(), matrix.cols())?;
        self.report(seen.findings(), remarks);
        if let Some(line) = seen.first_empty_line.filter(|_| !self.settings.has("default")) {
            let warning = fault!("{} read as 0, the first on line {line}", counted(seen.empty_fields, "empty field"));
            remarks
                .warnings
                .push(warning.hint("pass `default=NaN` to mark them as missing, or `default=0` to confirm"));
        }
        Ok(matrix)
    }

    fn cells_as_matrix(&self) -> Result<(Dense, Seen)> {
        self.check_header()?;
        let default = self.settings.number("default")?.unwrap_or(0.0);
        let fills = self.settings.flag("fill")?.unwrap_or(true);
        let reader = Reader { table: self, default: fills.then_some(default) };
        ensure!(self.rows.count <= MAX_DIMENSION, "a matrix may have at most {MAX_DIMENSION} rows");
        // Before the memory is claimed, which a wrong separator could make absurd.
        for record in self.rows.all().take(2) {
            reader.read_row(record, &mut crate::data::zeroed(self.cols as u64)?, &mut Seen::default())?;
        }

        let mut matrix = Dense::zeros(self.rows.count, self.cols)?;
        let all_seen = Mutex::new(Seen::default());
        let failures: Mutex<Vec<(usize, Fault)>> = Mutex::default();
        if self.rows.count > 0 {
            chunks::for_blocks(matrix.cells_mut(), self.cols, self.rows.rows_per_block, &|first_row, block| {
                let records = self.rows.starting_at(first_row / self.rows.rows_per_block);
                let mut seen = Seen::default();
                let mut rows = block.chunks_exact_mut(self.cols).zip(records);
                match rows.try_for_each(|(cells, record)| reader.read_row(record, cells, &mut seen)) {
                    Ok(()) => all_seen.lock().unwrap().merge(seen),
                    Err(fault) => failures.lock().unwrap().push((first_row, fault)),
                }
            });
        }
        match failures.into_inner().unwrap().into_iter().min_by_key(|(first_row, _)| *first_row) {
            Some((_, earliest)) => Err(earliest),
            None => Ok((matrix, all_seen.into_inner().unwrap())),
        }
    }
}
