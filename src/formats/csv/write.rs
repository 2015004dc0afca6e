//! Writes CSV files.

use super::{DISTINCT_ROW, IMPUTED_ROW};
use crate::data::kernels::chunks;
use crate::data::text::double;
use crate::data::{Frame, Matrix, Notes, Result, reserved};
use std::borrow::Cow;

fn push_line<'a>(out: &mut String, separator: &str, fields: impl Iterator<Item = Cow<'a, str>>) {
    let start = out.len();
    for (at, field) in fields.enumerate() {
        out.push_str(if at == 0 { "" } else { separator });
        if field.contains(separator) || field.contains(['"', '\n', '\r']) || field.trim() != field {
            out.extend(["\"", &field.replace('"', "\"\""), "\""]);
        } else {
            out.push_str(&field);
        }
    }
    // A lone missing value would be a blank line, which readers skip.
    out.push_str(if out.len() == start { "\"\"\n" } else { "\n" });
}

/// With `sparse`, a zero is an empty field.
pub fn write_matrix(matrix: &Matrix, separator: &str, header: bool, sparse: bool) -> Result<String> {
    let most_bytes = matrix
        .cell_count()
        .saturating_mul(1 + separator.len() as u64)
        .saturating_add(24 * matrix.stored().len() as u64);
    drop(reserved::<[u8; 2]>(most_bytes)?);
    let mut out = String::new();
    if header {
        push_line(&mut out, separator, (1..=matrix.cols()).map(|col| format!("C{col}").into()));
    }
    let zero = if sparse && matrix.cols() > 1 { "" } else { "0" };
    out.extend(chunks::map_ranges(matrix.rows(), 32 * matrix.cols().min(1 << 20), &|rows| {
        let (mut part, mut cells) = (String::new(), vec![0.0; matrix.cols()]);
        for row in rows {
            matrix.copy_row(row, &mut cells);
            push_line(
                &mut part,
                separator,
                cells.iter().map(|&value| if value == 0.0 { zero.into() } else { double::shortest(value).into() }),
            );
        }
        part
    }));
    Ok(out)
}

pub fn write_frame(frame: &Frame, separator: &str, header: bool) -> String {
    let mut out = String::new();
    if header {
        push_line(&mut out, separator, frame.names().into_iter().map(Cow::from));
    }
    let notes = || frame.columns().iter().map(|column| &column.notes);
    if notes().any(|notes| *notes != Notes::default()) {
        let imputed = notes().map(|notes| notes.imputed.as_ref().map_or("", |value| value.as_str()).into());
        push_line(&mut out, separator, std::iter::once(IMPUTED_ROW.into()).chain(imputed));
        let distinct = notes().map(|notes| notes.distinct.map_or("-1".into(), |count| count.to_string().into()));
        push_line(&mut out, separator, std::iter::once(DISTINCT_ROW.into()).chain(distinct));
    }
    for row in 0..frame.rows() {
        push_line(
            &mut out,
            separator,
            (0..frame.cols()).map(|col| frame.text(row, col).map_or("".into(), |text| text.to_string().into())),
        );
    }
    out
}
