//! The distinct values of a column, so that each is spelled and looked up only once.

use super::codebook::present;
use crate::data::{Cells, Column, Result, Scalar, memory, reserved};
use rustc_hash::FxHashMap;
use std::collections::hash_map::Entry;
use std::hash::Hash;

pub struct Distinct {
    /// In order of first appearance, each with its count.
    pub values: Vec<(Scalar, usize)>,
    /// For each row, the position of its value. A missing one has a position past the end.
    pub positions: Vec<u32>,
}

impl Distinct {
    pub fn of(column: &Column) -> Result<Distinct> {
        let rows = column.cells.count();
        match &column.cells {
            Cells::Loose(cells) => collect(rows, cells.iter().map(present), Scalar::clone),
            Cells::Packed(texts) => {
                collect(rows, texts.iter().map(|text| text.filter(|text| !text.is_empty())), Scalar::from)
            }
        }
    }
}

fn collect<Key: Copy + Eq + Hash>(
    rows: usize,
    keys: impl Iterator<Item = Option<Key>>,
    value_of: impl Fn(Key) -> Scalar,
) -> Result<Distinct> {
    let mut distinct = Distinct { values: Vec::new(), positions: reserved(rows as u64)? };
    let mut known = FxHashMap::default();
    for key in keys {
        let Some(key) = key else {
            distinct.positions.push(u32::MAX);
            continue;
        };
        let position = match known.entry(key) {
            Entry::Occupied(entry) => *entry.get(),
            Entry::Vacant(entry) => {
                memory::push(&mut distinct.values, (value_of(key), 0))?;
                *entry.insert(distinct.values.len() as u32 - 1)
            }
        };
        distinct.values[position as usize].1 += 1;
        distinct.positions.push(position);
    }
    Ok(distinct)
}
