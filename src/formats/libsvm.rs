//! LIBSVM files: `label index:value ...` on each line. In the matrix, the label is the last column.

use super::lines::{self, at_line};
use super::{Settings, cells};
use crate::data::text::double::shortest;
use crate::data::{MAX_DIMENSION, Matrix, Result, ensure, fault};
use std::fmt::Write;

pub fn separators(settings: &Settings) -> Result<(String, String)> {
    let (between, within) = (settings.text("sep").unwrap_or(" ".into()), settings.text("indSep").unwrap_or(":".into()));
    ensure!(!between.is_empty() && !within.is_empty(), "`sep` and `indSep` must not be empty");
    Ok((between, within))
}

pub fn read(text: &str, settings: &Settings) -> Result<Matrix> {
    let ((between, within), stated) = (separators(settings)?, settings.count("cols")?);
    let (mut entries, mut labels) = (Vec::new(), Vec::new());
    let mut read_line = |line: &str| {
        // SystemDS writes commas unless it is told otherwise.
        let mut fields = line
            .split(&between)
            .flat_map(|part| part.split(','))
            .flat_map(str::split_whitespace)
            .take_while(|field| !field.starts_with('#'));
        let Some(label) = fields.next() else { return Ok(()) };
        let label = lines::number(label)
            .map_err(|fault| fault.hint("a line starts with its label; `sep=` names what follows it"))?;
        for field in fields {
            let malformed = || {
                fault!("expected `index{within}value`, found {}", lines::shown(field))
                    .hint("`indSep=` names the sign between them")
            };
            let (index, value) = field.split_once(&within).ok_or_else(malformed)?;
            entries.push((
                labels.len(),
                lines::position(index, "feature", stated.unwrap_or(MAX_DIMENSION - 1))?,
                lines::number(value)?,
            ));
        }
        labels.push(label);
        Ok(())
    };
    lines::numbered(text).try_for_each(|(number, line)| read_line(line).map_err(at_line(number)))?;
    let features = stated.unwrap_or_else(|| entries.iter().map(|entry| entry.1 + 1).max().unwrap_or(0));
    settings.check_dimensions(labels.len(), features)?;
    entries.extend(labels.iter().enumerate().map(|(row, &label)| (row, features, label)));
    cells::assemble(labels.len(), features + 1, entries)
}

pub fn write(matrix: &Matrix, settings: &Settings) -> Result<String> {
    let (between, within) = separators(settings)?;
    let label = matrix.cols().checked_sub(1).ok_or_else(|| fault!("LIBSVM needs a last column to hold the labels"))?;
    let mut out = String::new();
    for row in 0..matrix.rows() {
        out.push_str(&shortest(matrix.get(row, label)));
        for (col, value) in matrix.nonzeros_in_row(row).filter(|cell| cell.0 < label) {
            _ = write!(out, "{between}{}{within}{}", col + 1, shortest(value));
        }
        out.push('\n');
    }
    Ok(out)
}
