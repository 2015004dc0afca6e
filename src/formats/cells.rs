//! The `text` format: a line `row column value` for each cell that is not zero or missing.

use super::Settings;
use super::lines::{self, at_line};
use crate::data::text::double;
use crate::data::{Frame, Matrix, Result, Sparse, ensure, fault, memory};
use std::fmt::Write;

/// The row numbers under which a frame's column notes are kept.
const IMPUTED_ROW: &str = "-2";
const DISTINCT_ROW: &str = "-1";

fn dimensions(settings: &Settings) -> Result<(usize, usize)> {
    settings.count("rows")?.zip(settings.count("cols")?).ok_or_else(|| {
        fault!("the text format does not record its dimensions")
            .hint("pass `rows=` and `cols=`, or keep a .mtd file beside it")
    })
}

pub fn split(line: &str) -> Result<[&str; 3]> {
    let fields = line.split_once(char::is_whitespace).and_then(|(row, rest)| {
        let (col, value) = rest.trim_start().split_once(char::is_whitespace)?;
        Some([row, col, value.trim_start()])
    });
    fields.ok_or_else(|| {
        fault!("expected `row column value`, found {}", lines::shown(line)).hint("for a table, pass `format=\"csv\"`")
    })
}

/// Whether a file of cells could start so.
pub fn may_start(bytes: &[u8]) -> bool {
    let start = super::decoding::ascii_start(bytes);
    let is_index = |field: &&str| field.parse::<i64>().is_ok();
    lines::numbered(&start)
        .next()
        .is_none_or(|(_, line)| split(line).is_ok_and(|fields| fields[..2].iter().all(is_index)))
}

/// Refuses a cell that is given twice with different values: either could be meant.
pub fn assemble(rows: usize, cols: usize, mut entries: Vec<(usize, usize, f64)>) -> Result<Matrix> {
    // The sort takes this much beside them.
    memory::require(size_of_val(&entries[..]) as u64 / 2)?;
    entries.sort_by_key(|entry| (entry.0, entry.1));
    let clashes = |pair: &&[(usize, usize, f64)]| {
        (pair[0].0, pair[0].1) == (pair[1].0, pair[1].1) && pair[0].2.total_cmp(&pair[1].2).is_ne()
    };
    if let Some([(row, col, first), (.., second)]) = entries.windows(2).find(clashes) {
        return Err(fault!("cell [{}, {}] is given twice, as {first} and as {second}", row + 1, col + 1));
    }
    Sparse::from_entries(rows, cols, entries.iter().copied(), |_, new| new)?.settle()
}

pub fn read_matrix(text: &str, settings: &Settings) -> Result<Matrix> {
    let (rows, cols) = dimensions(settings)?;
    let entry = |line: &str| {
        let [row, col, value] = split(line)?;
        Ok((lines::position(row, "row", rows)?, lines::position(col, "column", cols)?, lines::number(value)?))
    };
    let mut entries = Vec::new();
    for (number, line) in lines::numbered(text).filter(|(_, line)| *line != "0 0 0") {
        memory::push(&mut entries, entry(line).map_err(at_line(number))?)?;
    }
    assemble(rows, cols, entries)
}

pub fn read_frame(text: &str, settings: &Settings) -> Result<Frame> {
    let (rows, cols) = dimensions(settings)?;
    let types = settings.column_types(cols)?;
    // A cell that is left out is missing text, or else zero.
    let mut frame = Frame::from_fn(rows, &types, |_, col| (!types[col].is_textual()).then_some(0.0.into()))?;
    let mut notes = vec![crate::data::Notes::default(); cols];
    let mut store = |line: &str| {
        let [row, col, value] = split(line)?;
        let col = lines::position(col, "column", cols)?;
        match row {
            IMPUTED_ROW => notes[col].imputed = (value != "null").then(|| value.to_string().into()),
            DISTINCT_ROW => notes[col].distinct = value.parse().ok(),
            _ => {
                memory::require(value.len() as u64)?;
                let cell = types[col].admit_whole(&Some(value.into()))?;
                frame.set(lines::position(row, "row", rows)?, col, &cell)?;
            }
        }
        Ok(())
    };
    lines::numbered(text).try_for_each(|(number, line)| store(line).map_err(at_line(number)))?;
    frame.map_columns(|col, column| Ok(crate::data::Column { notes: notes[col].clone(), ..column.packed()? }))
}

pub fn write_entries(matrix: &Matrix, out: &mut String) {
    for (row, col, value) in matrix.nonzeros() {
        _ = writeln!(out, "{} {} {}", row + 1, col + 1, double::shortest(value));
    }
}

pub fn write_matrix(matrix: &Matrix) -> String {
    // SystemDS takes an empty file for a missing one.
    let mut out = if matrix.is_all_zero() { "0 0 0\n".to_string() } else { String::new() };
    write_entries(matrix, &mut out);
    out
}

pub fn write_frame(frame: &Frame) -> Result<String> {
    let mut out = String::new();
    for (column, number) in frame.columns().iter().zip(1..) {
        column.notes.imputed.iter().for_each(|value| _ = writeln!(out, "{IMPUTED_ROW} {number} {value}"));
        column.notes.distinct.iter().for_each(|count| _ = writeln!(out, "{DISTINCT_ROW} {number} {count}"));
    }
    for (row, col) in (0..frame.rows()).flat_map(|row| (0..frame.cols()).map(move |col| (row, col))) {
        let missing = || (!frame.columns()[col].cell_type.is_textual()).then(|| "NaN".to_string().into());
        if let Some(text) = frame.text(row, col).or_else(missing).filter(|text| !text.trim().is_empty()) {
            ensure!(
                !text.contains(['\n', '\r']),
                "cell [{}, {}] holds a line break, which only csv and binary can keep",
                row + 1,
                col + 1
            );
            _ = writeln!(out, "{} {} {text}", row + 1, col + 1);
        }
    }
    Ok(out)
}
