//! Matrix Market files: coordinate or array, general or symmetric.

use super::cells;
use super::lines::{self, at_line};
use crate::data::{MAX_DIMENSION, Matrix, Result, ensure, fault};

const BANNER: &str = "%%matrixmarket";

pub fn has_banner(bytes: &[u8]) -> bool {
    let start = String::from_utf8_lossy(&bytes[..bytes.len().min(64)]).to_lowercase();
    start.trim_start_matches('\u{feff}').trim_start().starts_with(BANNER)
}

struct Header {
    coordinate: bool,
    pattern: bool,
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
    ensure!(
        matches!(field, "real" | "double" | "integer" | "pattern"),
        "{field} Matrix Market files are not supported"
    );
    let mirror = match symmetry {
        "general" => None,
        "symmetric" => Some(1.0),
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
    Ok(Header { coordinate, pattern: field == "pattern", mirror, rows: rows as usize, cols: cols as usize, entries })
}

/// Rows, columns and about how many non-zeros.
pub fn outline(text: &str) -> Result<(usize, usize, u64)> {
    header(text).map(|header| (header.rows, header.cols, header.entries * if header.mirror.is_some() { 2 } else { 1 }))
}

pub fn read(text: &str) -> Result<Matrix> {
    let Header { coordinate, pattern, mirror, rows, cols, entries: stated } = header(text)?;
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
        let fields: Vec<&str> = line.split_whitespace().take(4).collect();
        let place = |row, col| Result::Ok((lines::position(row, "row", rows)?, lines::position(col, "column", cols)?));
        match fields[..] {
            [row, col] if coordinate && pattern => Ok((place(row, col)?, 1.0)),
            [row, col, value] if coordinate && !pattern => Ok((place(row, col)?, lines::number(value)?)),
            [value] if !coordinate => Ok((places.next().expect("the count was checked"), lines::number(value)?)),
            _ => Err(fault!("{} has the wrong number of fields for this kind of file", lines::shown(line))),
        }
    };
    let mut entries = Vec::new();
    for (number, line) in data_lines(text).skip(1) {
        let ((row, col), value) = entry(line).map_err(at_line(number))?;
        entries.push((row, col, value));
        entries.extend(mirror.filter(|_| row != col).map(|sign| (col, row, sign * value)));
    }
    cells::assemble(rows, cols, entries)
}

pub fn write(matrix: &Matrix) -> String {
    let (rows, cols) = matrix.dims();
    let mut out = format!("%%MatrixMarket matrix coordinate real general\n{rows} {cols} {}\n", matrix.count_nonzeros());
    cells::write_entries(matrix, &mut out);
    out
}
