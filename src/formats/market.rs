//! Matrix Market files: coordinate or array, general or symmetric, with any type of field.

use super::lines::{self, at_line};
use super::{Settings, cells, decoding};
use crate::data::{MAX_DIMENSION, Matrix, Result, ensure, fault, memory};
use smallvec::SmallVec;

const BANNER: &str = "%%matrixmarket";

pub fn has_banner(bytes: &[u8]) -> bool {
    decoding::ascii_start(bytes).to_lowercase().trim_start().starts_with(BANNER)
}

struct Header {
    coordinate: bool,
    /// How many numbers make a value: none in a pattern, and two in a complex file.
    parts_of_a_value: usize,
    /// The factor by which an entry is copied across the diagonal, if it is.
    mirror: Option<f64>,
    rows: usize,
    cols: usize,
    entries: u64,
}

fn data_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    lines::numbered(text).filter(|(_, line)| !line.starts_with('%'))
}

fn header(text: &str) -> Result<Header> {
    let banner = lines::numbered(text).next().map_or(String::new(), |(_, line)| line.to_lowercase());
    let [BANNER, "matrix", layout @ ("coordinate" | "array"), field, symmetry] =
        banner.split_whitespace().collect::<Vec<_>>()[..]
    else {
        return Err(fault!("the first line is not like `%%MatrixMarket matrix coordinate real general`")
            .hint("pass the file's real `format`"));
    };
    let parts_of_a_value = match field {
        "pattern" if layout == "coordinate" => 0,
        "real" | "double" | "integer" | "unsigned-integer" => 1,
        "complex" => 2,
        _ => return Err(fault!("line 1: {field:?} is no type of field for a Matrix Market {layout}")),
    };
    let mirror = match symmetry {
        "general" => None,
        "symmetric" | "hermitian" => Some(1.0),
        "skew-symmetric" => Some(-1.0),
        _ => return Err(fault!("{symmetry} Matrix Market files are not supported")),
    };
    let (number, line) = data_lines(text).next().ok_or_else(|| fault!("the line with the dimensions is missing"))?;
    let coordinate = layout == "coordinate";
    let (rows, cols, entries) =
        match line.split_whitespace().map(|word| word.parse::<u32>().ok().map(u64::from)).collect::<Vec<_>>()[..] {
            [Some(rows), Some(cols), Some(entries)] if coordinate => (rows, cols, entries),
            [Some(rows), Some(cols)] if !coordinate => match mirror {
                None => (rows, cols, rows * cols),
                Some(sign) => (rows, cols, rows * rows.saturating_add_signed(sign as i64) / 2),
            },
            _ => return Err(fault!("line {number}: expected the dimensions, found {}", lines::shown(line))),
        };
    ensure!(rows.max(cols) <= MAX_DIMENSION as u64, "line {number}: a dimension may be at most {MAX_DIMENSION}");
    ensure!(mirror.is_none() || rows == cols, "line {number}: a symmetric matrix must be square");
    Ok(Header { coordinate, parts_of_a_value, mirror, rows: rows as usize, cols: cols as usize, entries })
}

/// Rows, columns and about how many non-zeros.
pub fn outline(text: &str) -> Result<(usize, usize, u64)> {
    header(text).map(|header| (header.rows, header.cols, header.entries * if header.mirror.is_some() { 2 } else { 1 }))
}

pub fn read(text: &str, settings: &Settings) -> Result<Matrix> {
    let Header { coordinate, parts_of_a_value, mirror, rows, cols, entries: stated } = header(text)?;
    settings.check_dimensions(rows, cols)?;
    // For a matrix of zeros, SystemDS announces no entry and writes this one.
    if stated == 0 && data_lines(text).skip(1).all(|(_, line)| matches!(line, "1 1 0" | "0 0 0")) {
        return Matrix::zeros(rows, cols);
    }
    let found = data_lines(text).count() as u64 - 1;
    ensure!(found == stated, "the file announces {stated} entries, but holds {found}");
    // An array lists its columns in turn: of a symmetric matrix, only the lower triangle.
    let first_row = |col: usize| mirror.map_or(0, |sign| col + usize::from(sign < 0.0));
    let mut places = (0..cols).flat_map(|col| (first_row(col)..rows).map(move |row| (row, col)));
    let mut entry = |line: &str| {
        let fields: SmallVec<[&str; 5]> = line.split_whitespace().take(5).collect();
        let indices = if coordinate { 2 } else { 0 };
        ensure!(
            fields.len() == indices + parts_of_a_value,
            "{} has the wrong number of fields for this kind of file",
            lines::shown(line)
        );
        let place = match fields[..indices] {
            [row, col] => (lines::position(row, "row", rows)?, lines::position(col, "column", cols)?),
            _ => places.next().expect("the count was checked"),
        };
        Ok((place, value_of(&fields[indices..])?))
    };
    let mut entries = Vec::new();
    for (number, line) in data_lines(text).skip(1) {
        let ((row, col), value) = entry(line).map_err(at_line(number))?;
        memory::grow(&mut entries, 2)?;
        entries.push((row, col, value));
        entries.extend(mirror.filter(|_| row != col).map(|sign| (col, row, sign * value)));
    }
    cells::assemble(rows, cols, entries)
}

fn value_of(parts: &[&str]) -> Result<f64> {
    if let [_, imaginary] = parts {
        ensure!(
            lines::number(imaginary)? == 0.0,
            "the imaginary part is {imaginary}, but a matrix holds only real numbers"
        );
    }
    parts.first().map_or(Ok(1.0), |real| lines::number(real))
}

pub fn write(matrix: &Matrix) -> String {
    let (rows, cols) = matrix.dims();
    let mut out = format!("%%MatrixMarket matrix coordinate real general\n{rows} {cols} {}\n", matrix.count_nonzeros());
    cells::write_entries(matrix, &mut out);
    out
}
