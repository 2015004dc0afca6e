//! How a table is written, as plain data for a preview.

use super::distribution::Distribution;
use super::survey::ColumnSurvey;
use super::table::Table;
use crate::data::Result;
use serde::Serialize;
use std::borrow::Cow;
use std::collections::BTreeSet;

const SHOWN_ROWS: usize = 100;
/// In a larger table, only the first rows say what the columns hold.
const MAX_SURVEYED_CELLS: usize = 1 << 20;

/// Where several readings fit, this is the likeliest. The fields that `read` has arguments for have their names.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Dialect {
    pub encoding: String,
    /// One space also stands for runs of them.
    pub sep: String,
    #[cfg_attr(test, ts(type = "'.' | ','"))]
    pub dec: char,
    pub thousands: Option<char>,
    pub skip: usize,
    pub header: bool,
    /// The marks for missing values that occur in columns of numbers.
    pub na_strings: BTreeSet<String>,
    pub rows: usize,
    /// How many of the first rows the columns' types, missing counts and distributions are taken from.
    pub surveyed_rows: usize,
    pub columns: Vec<ColumnDialect>,
    /// The first 100 rows of data, with their fields as they are written.
    pub sample: Vec<Vec<String>>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct ColumnDialect {
    /// Empty where it has none.
    pub name: String,
    /// As `schema` takes it.
    #[serde(rename = "type")]
    #[cfg_attr(test, ts(type = "'double' | 'boolean' | 'string'"))]
    pub cell_type: &'static str,
    pub missing: u64,
    pub distribution: Distribution,
}

impl Table<'_> {
    pub fn dialect(mut self) -> Result<Dialect> {
        let surveyed_rows = self.rows.count.min(MAX_SURVEYED_CELLS.div_ceil(self.cols.max(1)));
        self.survey_first(surveyed_rows)?;
        let column = |((survey, name), fields): ((&ColumnSurvey, String), Vec<Cow<'_, str>>)| {
            let cell_type = self.type_of(survey);
            let is_text = cell_type == "string";
            let missing = survey.empty + if is_text && !self.settings.has("naStrings") { 0 } else { survey.marked };
            ColumnDialect { name, cell_type, missing, distribution: self.distribution(&fields, cell_type) }
        };
        let surveys = self.survey.columns.iter().zip(self.names());
        let columns: Vec<ColumnDialect> = surveys.zip(self.present_fields(surveyed_rows)).map(column).collect();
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
            surveyed_rows,
            sample: self.rows.all().take(SHOWN_ROWS).map(|record| fields(record.text)).collect(),
            columns,
        })
    }

    /// For each column.
    fn present_fields(&self, rows: usize) -> Vec<Vec<Cow<'_, str>>> {
        let mut columns = vec![Vec::new(); self.cols];
        for record in self.rows.all().take(rows) {
            for (column, field) in columns.iter_mut().zip(self.rows.separator.fields(record.text)) {
                if !field.is_empty() && !self.wishes.marks.is_stated(&field) {
                    column.push(field);
                }
            }
        }
        columns
    }

    fn distribution(&self, fields: &[Cow<'_, str>], cell_type: &str) -> Distribution {
        let numbers = || Vec::from_iter(fields.iter().filter_map(|field| self.notation.parse(field)));
        let of_numbers = if cell_type == "double" { Distribution::of_numbers(&numbers()) } else { None };
        of_numbers.unwrap_or_else(|| Distribution::of_texts(fields.iter().map(|field| &**field)))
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
