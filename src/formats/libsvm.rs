//! LIBSVM files: `label index:value ...` on each line. In the matrix, the label is the last column.

use super::lines::{self, at_line};
use super::{Remarks, Settings, cells};
use crate::data::text::double::shortest;
use crate::data::{MAX_DIMENSION, Matrix, Result, ensure, fault, memory};
use std::fmt::Write;

pub fn separators(settings: &Settings) -> Result<(String, String)> {
    let (between, within) = (settings.text("sep").unwrap_or(" ".into()), settings.text("indSep").unwrap_or(":".into()));
    ensure!(!between.is_empty() && !within.is_empty(), "`sep` and `indSep` must not be empty");
    Ok((between, within))
}

/// In the `.mtd` files that SystemDS writes, and signs, `cols` counts the label too. Anywhere else it does not.
pub fn may_count_the_label(settings: &Settings) -> bool {
    ["author", "created", "nnz"].iter().all(|key| settings.has(key))
}

#[derive(Default)]
struct Contents {
    labels: Vec<f64>,
    /// With each feature's index as written.
    entries: Vec<(usize, usize, f64)>,
    /// The greatest index, and the first line that has it.
    greatest: (usize, usize),
    counts_from_zero: bool,
    has_queries: bool,
}

impl Contents {
    fn add_line(&mut self, line: &str, number: usize, between: &str, within: &str) -> Result<()> {
        // SystemDS writes commas unless it is told otherwise.
        let uncommented = line.split('#').next().unwrap_or(line);
        let mut fields = uncommented.split(between).flat_map(|part| part.split(',')).flat_map(str::split_whitespace);
        let Some(label) = fields.next() else { return Ok(()) };
        let label = lines::number(label)
            .map_err(|fault| fault.hint("a line starts with its label; `sep=` names what follows it"))?;

        for field in fields {
            let (index, value) = field.split_once(within).ok_or_else(|| {
                fault!("expected `index{within}value`, found {}", lines::shown(field))
                    .hint("a line has one label; `indSep=` names the sign between an index and its value")
            })?;
            if index.eq_ignore_ascii_case("qid") {
                self.has_queries = true;
                continue;
            }
            let index = match index.parse::<usize>() {
                Ok(0) => 0,
                _ => lines::position(index, "feature", MAX_DIMENSION - 2)? + 1,
            };
            self.counts_from_zero |= index == 0;
            if index > self.greatest.0 {
                self.greatest = (index, number);
            }
            memory::push(&mut self.entries, (self.labels.len(), index, lines::number(value)?))?;
        }
        memory::push(&mut self.labels, label)
    }
}

pub fn read(text: &str, settings: &Settings, remarks: &mut Remarks) -> Result<Matrix> {
    let (between, within) = separators(settings)?;
    let mut contents = Contents::default();
    for (number, line) in lines::numbered(text) {
        contents.add_line(line, number, &between, &within).map_err(at_line(number))?;
    }
    let Contents { labels, mut entries, greatest: (greatest, its_line), counts_from_zero, has_queries } = contents;
    ensure!(!labels.is_empty() || settings.count("rows")? == Some(0), "the file is empty");
    if counts_from_zero {
        remarks.notes.push(fault!("its features are counted from 0, so feature 0 is column 1"));
    }
    if has_queries {
        remarks.notes.push(fault!("`qid` is no feature, and is left out"));
    }

    let needed = greatest + usize::from(counts_from_zero);
    let stated = settings.count("cols")?;
    let features = match stated {
        None => needed,
        Some(cols) if cols > needed && may_count_the_label(settings) => cols - 1,
        Some(cols) if cols >= needed => cols,
        Some(cols) => {
            let fault = fault!("line {its_line}: feature {greatest} is past the {cols} that `cols` allows");
            return Err(fault.hint("`cols` counts the features, without the label"));
        }
    };
    settings.check_dimensions(labels.len(), stated.unwrap_or(features))?;

    for entry in &mut entries {
        entry.1 -= usize::from(!counts_from_zero);
    }
    memory::grow(&mut entries, labels.len())?;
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
