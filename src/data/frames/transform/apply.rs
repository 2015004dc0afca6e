//! Encodes a frame under fitted metadata.

use super::codebook::{self, Codebook, present, token, words};
use super::plan::{Coding, ColumnPlan};
use crate::data::kernels::{reorganize, select};
use crate::data::text::{counted, double, java_hash};
use crate::data::{
    CellType, Column, Dense, Frame, MAX_DIMENSION, Matrix, Result, Scalar, Sparse, cell_text, ensure, fault,
};
use rustc_hash::FxHashMap;
use std::cell::LazyCell;

pub fn apply(frame: &Frame, spec: &str, metadata: &Frame, embedding: Option<&Matrix>) -> Result<Matrix> {
    let (have, fitted) = (counted(frame.cols(), "column"), metadata.cols());
    ensure!(frame.cols() == fitted, "the frame has {have}, but the metadata was fitted to {fitted}");
    let unnamed = metadata.columns().iter().all(|column| column.name.is_none());
    let metadata =
        if unnamed { metadata.clone().named(frame.names().into_iter().map(Into::into)) } else { metadata.clone() };
    let books = codebook::read(spec, &metadata)?;
    let width: u64 = books.iter().map(|(plan, book)| book.width(plan) as u64).sum();
    ensure!(width <= MAX_DIMENSION as u64, "the encoding would have {width} columns");
    if books.is_empty() {
        return Matrix::zeros(frame.rows(), 0);
    }
    let parts = frame.in_each_column(&|col, column| {
        let (plan, book) = &books[col];
        if plan.impute.is_none() {
            return encode(column, plan, book, embedding);
        }
        let filler = metadata.columns()[col].notes.imputed.clone().map(Scalar::Text);
        let filler = filler.ok_or_else(|| fault!("the metadata holds no value to impute"))?;
        let filled = column.cells.iter().map(|cell| Some(present(cell).unwrap_or(&filler).clone()));
        encode(&column.with_cells(filled.collect()), plan, book, embedding)
    })?;
    let whole = reorganize::bind_columns(&parts.iter().collect::<Vec<_>>())?;
    let required: Vec<usize> = (0..frame.cols()).filter(|&col| books[col].0.omit).collect();
    if required.is_empty() {
        return Ok(whole);
    }
    let complete = |&row: &usize| required.iter().all(|&col| present(frame.get(row, col)).is_some());
    select::keep_rows(&whole, &(0..frame.rows()).filter(complete).collect::<Vec<_>>())
}

fn encode(column: &Column, plan: &ColumnPlan, book: &Codebook, embedding: Option<&Matrix>) -> Result<Matrix> {
    let (rows, width) = (column.cells.len(), book.width(plan));
    if let (Coding::Words, Codebook::Tokens(codes)) = (plan.coding, book) {
        let mut found = Vec::new();
        for (row, text) in column.cells.iter().enumerate().filter_map(|(row, cell)| Some((row, token(cell)?))) {
            found.extend(words(&text).filter_map(|word| Some((row, codes.get(&word)? - 1, 1.0))));
        }
        return Sparse::from_entries(rows, width, found.into_iter(), |old, new| old + new)?.settle();
    }
    let codes = codes(column, book)?;
    let known = |row: usize| (codes[row] as usize).checked_sub(1);
    if plan.embedded {
        let table = embedding.ok_or_else(|| fault!("word_embedding needs an embedding matrix"))?;
        ensure!(
            (0..rows).all(|row| known(row) < Some(table.rows())),
            "the embedding matrix has fewer rows than there are tokens"
        );
        let look_up = |row, out: &mut [f64]| known(row).into_iter().for_each(|code| table.copy_row(code, out));
        return Ok(Dense::from_rows(rows, table.cols(), look_up)?.into());
    }
    if plan.one_hot {
        return Sparse::from_rows(rows, width, |row, out| known(row).into_iter().for_each(|code| out.push(code, 1.0)))?
            .settle();
    }
    Ok(Dense::column(codes).into())
}

/// NaN for a value that is missing or was not seen when fitting.
fn codes(column: &Column, book: &Codebook) -> Result<Vec<f64>> {
    // Each distinct value is spelled and looked up once.
    let by_value = |code: &dyn Fn(&Scalar) -> Option<u64>| {
        let mut known = FxHashMap::default();
        let mut look_up =
            |value| *known.entry(value).or_insert_with(|| code(value).map_or(f64::NAN, |code| code as f64));
        column.cells.iter().map(|cell| present(cell).map_or(f64::NAN, &mut look_up)).collect()
    };
    Ok(match book {
        Codebook::Number => {
            column.numbers().map_err(|fault| fault.hint("list the column under `recode` or `dummycode`"))?
        }
        Codebook::Tokens(codes) => {
            let by_number = LazyCell::new(|| codes_by_number(codes));
            by_value(&|value| {
                let number = || value.as_text().is_none().then(|| value.to_double().ok())?;
                let code = codes
                    .get(&*cell_text(value))
                    .or_else(|| number().and_then(|number| by_number.get(&Scalar::from(number))));
                code.map(|&code| code as u64)
            })
        }
        Codebook::Hash(buckets) => by_value(&|value| Some(u64::from(hash(value, column).unsigned_abs()) % buckets + 1)),
        Codebook::Bins { bounds, equal_height } => {
            let (least, most, count) = (bounds[0][0], bounds[bounds.len() - 1][1], bounds.len() as f64);
            let bin = |value: f64| match equal_height {
                _ if value.is_nan() => value,
                true => (bounds.partition_point(|bin| bin[1] < value) as f64 + 1.0).min(count),
                false => ((value - least) / (most - least) * count).ceil().max(1.0).min(count),
            };
            column.numbers()?.into_iter().map(bin).collect()
        }
    })
}

/// Java's `hashCode` for the column's type.
fn hash(value: &Scalar, column: &Column) -> i32 {
    let (false, Ok(number)) = (column.cell_type.is_textual(), value.to_double()) else {
        return java_hash(&cell_text(value));
    };
    let folded = |bits: u64| (bits ^ bits >> 32) as i32;
    // An inferred type depends on the other rows, and a value's bucket must not.
    match if column.is_inferred { CellType::Boolean.widened_for([number].into_iter()) } else { column.cell_type } {
        CellType::Float64 => folded(number.to_bits()),
        CellType::Float32 => (number as f32).to_bits() as i32,
        CellType::Int64 => folded(value.to_integer().unwrap_or_default() as u64),
        _ => number as i32,
    }
}

/// A column's type decides whether 1 is spelled `true`, `1` or `1.0`, and may have been another when it was fitted.
fn codes_by_number(codes: &FxHashMap<String, usize>) -> FxHashMap<Scalar, usize> {
    let mut by_number = FxHashMap::default();
    for (token, &code) in codes {
        if let Some(number) = double::parse(token).or_else(|| token.parse::<bool>().ok().map(f64::from)) {
            by_number.entry(number.into()).and_modify(|least| *least = code.min(*least)).or_insert(code);
        }
    }
    by_number
}

/// A row for each input column: its number, and its first and last output column.
pub fn column_map(metadata: &Frame, spec: &str) -> Result<Dense> {
    let (mut cells, mut used) = (Vec::new(), 0.0);
    for ((plan, book), number) in codebook::read(spec, metadata)?.iter().zip(1..) {
        cells.extend([f64::from(number), used + 1.0, used + book.width(plan) as f64]);
        used += book.width(plan) as f64;
    }
    Ok(Dense::new(metadata.cols(), 3, cells))
}

/// A row with 1 for each output column that stands for a category.
pub fn categorical_mask(metadata: &Frame, spec: &str) -> Result<Dense> {
    let books = codebook::read(spec, metadata)?;
    let mut cells = crate::data::reserved(books.iter().map(|(plan, book)| book.width(plan) as u64).sum())?;
    for (plan, book) in &books {
        let categorical = plan.one_hot || matches!(plan.coding, Coding::Recode | Coding::Hash(_));
        cells.extend(std::iter::repeat_n(f64::from(categorical), book.width(plan)));
    }
    Ok(Dense::new(1, cells.len(), cells))
}
