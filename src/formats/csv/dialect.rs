//! How a table is written, as plain data for a preview.

use super::survey::ColumnSurvey;
use super::table::Table;
use crate::data::Result;
use serde::Serialize;
use std::collections::BTreeSet;

const SHOWN_ROWS: usize = 100;
/// In a larger file, only the first rows say what the columns hold.
const MAX_SURVEYED_BYTES: usize = 8 << 20;

/// The fields that `read` has arguments for have their names.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Dialect {
    pub encoding: String,
    /// One space also stands for runs of them.
    pub sep: String,
    pub dec: char,
    pub thousands: Option<char>,
    pub skip: usize,
    pub header: bool,
    /// The marks for missing values that occur in columns of numbers.
    pub na_strings: BTreeSet<String>,
    pub rows: usize,
    pub columns: Vec<ColumnDialect>,
    /// The first rows of data, with their fields as they are written.
    pub sample: Vec<Vec<String>>,
}

#[derive(Debug, Serialize)]
pub struct ColumnDialect {
    /// Empty where it has none.
    pub name: String,
    /// `double`, `boolean` or `string`, as `schema` takes them.
    #[serde(rename = "type")]
    pub cell_type: &'static str,
    /// Among the rows that were surveyed.
    pub missing: u64,
}

impl Table<'_> {
    pub fn dialect(mut self) -> Result<Dialect> {
        if self.source.text.len() <= MAX_SURVEYED_BYTES {
            self.survey_whole()?;
        }
        let column = |(survey, name): (&ColumnSurvey, String)| {
            let cell_type = self.type_of(survey);
            let missing = survey.empty + if cell_type == "string" { 0 } else { survey.marked };
            ColumnDialect { name, cell_type, missing }
        };
        let columns: Vec<ColumnDialect> = self.survey.columns.iter().zip(self.names()).map(column).collect();
        let marks = self.survey.marks.iter().filter(|(_, col)| columns[*col].cell_type != "string");
        let fields = |text| self.rows.separator.fields(text).take(self.cols).map(String::from).collect();
        Ok(Dialect {
            encoding: self.source.encoding.clone().unwrap_or("UTF-8".into()),
            sep: self.rows.separator.as_argument().to_string(),
            dec: self.notation.decimal_mark,
            thousands: self.notation.thousands_marks.first().copied(),
            skip: self.skipped_lines(),
            header: self.header().is_some(),
            na_strings: marks.map(|(mark, _)| mark.clone()).collect(),
            rows: self.rows.count,
            sample: self.rows.all().take(SHOWN_ROWS).map(|record| fields(record.text)).collect(),
            columns,
        })
    }

    fn type_of(&self, column: &ColumnSurvey) -> &'static str {
        if column.has_text || column.has_leading_zeros || !self.notation.is_in(column.notations) {
            "string"
        } else if column.has_booleans && !column.has_numbers {
            "boolean"
        } else {
            "double"
        }
    }
}
