//! Turns an encoded matrix back into a frame.

use super::codebook::{self, Codebook};
use super::plan::Coding;
use crate::data::text::counted;
use crate::data::{Cell, CellType, Column, Frame, Matrix, Result, Scalar, ensure};
use rustc_hash::FxHashMap;

/// Columns past those of the encoding are left out.
pub fn decode(matrix: &Matrix, spec: &str, metadata: &Frame) -> Result<Frame> {
    let books = codebook::read(spec, metadata)?;
    let reversible = books.iter().all(|(plan, _)| !plan.embedded && plan.coding != Coding::Words);
    ensure!(reversible, "word_embedding and bag_of_words cannot be decoded");
    let (have, width) =
        (counted(matrix.cols(), "column"), books.iter().map(|(plan, book)| book.width(plan) as u64).sum::<u64>());
    ensure!(matrix.cols() as u64 >= width, "the matrix has {have}, but this encoding gives {width}");
    let (mut columns, mut first) = (Vec::new(), 0);
    for ((plan, book), source) in books.iter().zip(metadata.columns()) {
        let range = first..first + book.width(plan);
        first = range.end;
        let code = |row: usize| match plan.one_hot {
            true => matrix
                .nonzeros_in_row(row)
                .find(|cell| range.contains(&cell.0))
                .map_or(f64::NAN, |cell| (cell.0 - range.start + 1) as f64),
            false => matrix.get(row, range.start),
        };
        columns.push(Column { name: source.name.clone(), ..decode_column((0..matrix.rows()).map(code), book) });
    }
    Ok(Frame::new(matrix.rows(), columns))
}

fn decode_column(codes: impl Iterator<Item = f64>, book: &Codebook) -> Column {
    match book {
        Codebook::Number | Codebook::Hash(_) => {
            Column::new(CellType::Float64, codes.map(|code| Some(code.into())).collect::<Vec<_>>())
        }
        Codebook::Tokens(known) => {
            let tokens: FxHashMap<usize, Scalar> =
                known.iter().map(|(token, &code)| (code, token.as_str().into())).collect();
            Column::new(
                CellType::Text,
                codes.map(|code| tokens.get(&((code + 1e-9) as usize)).cloned()).collect::<Vec<_>>(),
            )
        }
        Codebook::Bins { bounds, .. } => {
            // A whole code gives its bin's middle; a fraction moves along the bin.
            let value = |code: f64| -> Cell {
                let bin = (code.round() as usize).clamp(1, bounds.len());
                let [low, high] = bounds[bin - 1];
                Some((low + (high - low) * (0.5 + code - bin as f64)).into())
            };
            Column::new(CellType::Float64, codes.map(value).collect::<Vec<_>>())
        }
    }
}
