//! Encodes a frame under fitted metadata.

use super::codebook::{self, Codebook, present, token, words};
use super::distinct::Distinct;
use super::matching::{fitted_columns, has_own_names};
use super::plan::{Coding, ColumnPlan};
use crate::data::kernels::{reorganize, select};
use crate::data::text::{counted, double, java_hash};
use crate::data::{
    CellType, Cells, Column, Dense, Fault, Frame, MAX_DIMENSION, Matrix, Result, Scalar, Sparse, Texts, cell_text,
    ensure, fault, reserved,
};
use rustc_hash::FxHashMap;
use std::cell::LazyCell;

pub struct Encoded {
    pub matrix: Matrix,
    /// A warning for each column with values that the metadata does not know.
    pub unseen: Vec<Fault>,
}

/// The result has the frame's order of columns.
pub fn apply(frame: &Frame, spec: &str, metadata: &Frame, embedding: Option<&Matrix>) -> Result<Encoded> {
    let fitted = fitted_columns(frame, metadata, spec)?;
    // Metadata that was saved without a header has lost the names that the specification may use.
    let metadata = match has_own_names(metadata) || !has_own_names(frame) {
        true => metadata.clone(),
        false => metadata.clone().named(frame.names().into_iter().map(Into::into)),
    };
    let all_books = codebook::read(spec, &metadata)?;
    let books: Vec<&(ColumnPlan, Codebook)> = fitted.iter().map(|&col| &all_books[col]).collect();
    let width: u64 = books.iter().map(|(plan, book)| book.width(plan) as u64).sum();
    ensure!(width <= MAX_DIMENSION as u64, "the encoding would have {width} columns");
    if books.is_empty() {
        return Ok(Encoded { matrix: Matrix::zeros(frame.rows(), 0)?, unseen: Vec::new() });
    }

    let parts = frame.in_each_column(&|col, column| {
        let (plan, book) = books[col];
        let mut unseen = None;
        let column = if plan.impute.is_some() { &imputed(column, &metadata.columns()[fitted[col]])? } else { column };
        let matrix = encode(column, plan, book, embedding, &mut unseen)?;
        Ok((matrix, unseen.map(|fault| fault.within(format_args!("column {} ({})", col + 1, frame.name(col))))))
    })?;
    let mut matrix = reorganize::bind_columns(&parts.iter().map(|(matrix, _)| matrix).collect::<Vec<_>>())?;

    let required: Vec<usize> = (0..frame.cols()).filter(|&col| books[col].0.omit).collect();
    if !required.is_empty() {
        let complete = |&row: &usize| required.iter().all(|&col| present(&frame.get(row, col)).is_some());
        matrix = select::keep_rows(&matrix, &(0..frame.rows()).filter(complete).collect::<Vec<_>>())?;
    }
    Ok(Encoded { matrix, unseen: parts.into_iter().filter_map(|(_, unseen)| unseen).collect() })
}

fn imputed(column: &Column, fitted: &Column) -> Result<Column> {
    let filler = fitted.notes.imputed.as_ref().ok_or_else(|| fault!("the metadata holds no value to impute"))?;
    let rows = column.cells.count();
    Ok(match &column.cells {
        Cells::Packed(texts) => {
            let filled = texts.iter().map(|text| text.filter(|text| !text.is_empty()).or(Some(filler)));
            column.with_cells(Texts::collect(rows, filled)?)
        }
        Cells::Loose(cells) => {
            let mut filled = reserved(rows as u64)?;
            filled
                .extend(cells.iter().map(|cell| present(cell).cloned().or_else(|| Some(Scalar::Text(filler.clone())))));
            column.with_cells(filled)
        }
    })
}

fn encode(
    column: &Column,
    plan: &ColumnPlan,
    book: &Codebook,
    embedding: Option<&Matrix>,
    unseen: &mut Option<Fault>,
) -> Result<Matrix> {
    let (rows, width) = (column.cells.count(), book.width(plan));
    if let (Coding::Words, Codebook::Tokens(codes)) = (plan.coding, book) {
        let mut found = Vec::new();
        for (row, text) in column.cells.iter().enumerate().filter_map(|(row, cell)| Some((row, token(cell)?))) {
            found.extend(words(&text).filter_map(|word| Some((row, codes.get(&word)? - 1, 1.0))));
        }
        return Sparse::from_entries(rows, width, found.into_iter(), |old, new| old + new)?.settle();
    }
    let codes = codes(column, book, unseen)?;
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
fn codes(column: &Column, book: &Codebook, unseen: &mut Option<Fault>) -> Result<Vec<f64>> {
    let mut by_value = |code: &dyn Fn(&Scalar) -> Option<u64>| {
        let Distinct { values, positions } = Distinct::of(column)?;
        let known: Vec<f64> =
            values.iter().map(|(value, _)| code(value).map_or(f64::NAN, |code| code as f64)).collect();
        let without_code = values.iter().zip(&known).filter(|(_, code)| code.is_nan()).map(|(value, _)| value);
        *unseen = unseen_warning(without_code);

        let mut codes = reserved(positions.len() as u64)?;
        codes.extend(positions.iter().map(|&position| known.get(position as usize).copied().unwrap_or(f64::NAN)));
        Result::Ok(codes)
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
            })?
        }
        Codebook::Hash(buckets) => {
            by_value(&|value| Some(u64::from(hash(value, column).unsigned_abs()) % buckets + 1))?
        }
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

fn unseen_warning<'a>(mut values: impl Iterator<Item = &'a (Scalar, usize)>) -> Option<Fault> {
    let (first, first_count) = values.next()?;
    let cells = counted(first_count + values.map(|(_, count)| count).sum::<usize>(), "cell");
    let warning = fault!("the metadata has no code for the value in {cells}, such as {}", first.literal());
    Some(
        warning
            .hint("such a cell gives NaN, or zeros under `dummycode`; fit the metadata to data that has every value"),
    )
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
