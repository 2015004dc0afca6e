//! One column of fitted metadata, read back. Its cells are `token·code` or `low·high`.

use super::plan::{Coding, ColumnPlan, plan};
use crate::data::text::double;
use crate::data::{Cell, Column, Frame, MAX_DIMENSION, Result, Scalar, cell_text, ensure, fault};
use rustc_hash::FxHashMap;
use std::sync::Arc;

pub const ENTRY_SEPARATOR: char = '·';

pub enum Codebook {
    Number,
    Tokens(FxHashMap<String, usize>),
    Hash(u64),
    Bins { bounds: Vec<[f64; 2]>, equal_height: bool },
}

/// The plan and the codebook for each column of the metadata.
pub fn read(spec: &str, metadata: &Frame) -> Result<Vec<(ColumnPlan, Codebook)>> {
    let book = |(col, plan): (usize, ColumnPlan)| {
        let book = metadata.in_column(col, |column| Codebook::new(plan.coding, column));
        Ok((plan, book.map_err(|fault| fault.within("the metadata does not fit the specification"))?))
    };
    plan(spec, metadata)?.into_iter().enumerate().map(book).collect()
}

/// NaN and empty text are missing too.
pub fn present(cell: &Cell) -> Option<&Scalar> {
    cell.as_ref().filter(|scalar| match scalar {
        Scalar::Double(value) => !value.is_nan(),
        Scalar::Text(text) => !text.is_empty(),
        _ => true,
    })
}

/// A cell's text, unless it is missing.
pub fn token(cell: Cell) -> Option<Arc<String>> {
    present(&cell).map(cell_text)
}

/// The runs of letters in a text, in lower case.
pub fn words(text: &str) -> impl Iterator<Item = String> {
    text.split(|letter: char| !letter.is_alphabetic()).filter(|word| !word.is_empty()).map(str::to_lowercase)
}

impl Codebook {
    fn new(coding: Coding, column: &Column) -> Result<Codebook> {
        let texts: Vec<_> = column.cells.iter().filter_map(token).collect();
        let malformed = |text: &str| fault!("{text:?} is not an entry that transformencode writes");
        Ok(match coding {
            Coding::Number => Codebook::Number,
            Coding::Hash(buckets) => Codebook::Hash(buckets),
            Coding::Recode | Coding::Words => {
                let entry = |text: &str| {
                    let (token, code) = text.rsplit_once(ENTRY_SEPARATOR)?;
                    Some((token.to_string(), code.parse().ok().filter(|code| (1..=MAX_DIMENSION).contains(code))?))
                };
                Codebook::Tokens(
                    texts.iter().map(|text| entry(text).ok_or_else(|| malformed(text))).collect::<Result<_>>()?,
                )
            }
            Coding::Bin { equal_height, .. } => {
                let entry = |text: &str| {
                    let (low, high) = text.split_once(ENTRY_SEPARATOR)?;
                    Some([double::parse(low)?, double::parse(high)?])
                };
                let bounds =
                    texts.iter().map(|text| entry(text).ok_or_else(|| malformed(text))).collect::<Result<Vec<_>>>()?;
                ensure!(!bounds.is_empty(), "it has no bins");
                Codebook::Bins { bounds, equal_height }
            }
        })
    }

    /// How many output columns the input column becomes, embeddings aside.
    pub fn width(&self, plan: &ColumnPlan) -> usize {
        match self {
            _ if !plan.one_hot && plan.coding != Coding::Words => 1,
            Codebook::Number => 1,
            Codebook::Tokens(codes) => codes.values().copied().max().unwrap_or(0),
            Codebook::Hash(buckets) => (*buckets).min(MAX_DIMENSION as u64) as usize,
            Codebook::Bins { bounds, .. } => bounds.len(),
        }
    }
}
