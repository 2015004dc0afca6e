//! The cells of one column, in either of two forms.

use super::{Cell, Result, Scalar, Texts, memory, reserved};
use std::sync::Arc;

/// What a string of its own takes, beside its letters.
const LOOSE_TEXT_BYTES: u64 = 80;

#[derive(Clone, Debug)]
pub enum Cells {
    Loose(Arc<Vec<Cell>>),
    /// Text as it was read. It stays packed through slicing and binding, until a cell of it is assigned.
    Packed(Arc<Texts>),
}

impl From<Vec<Cell>> for Cells {
    fn from(cells: Vec<Cell>) -> Cells {
        Cells::Loose(Arc::new(cells))
    }
}

impl From<Texts> for Cells {
    fn from(mut texts: Texts) -> Cells {
        texts.shrink_to_fit();
        Cells::Packed(Arc::new(texts))
    }
}

impl Cells {
    pub fn count(&self) -> usize {
        match self {
            Cells::Loose(cells) => cells.len(),
            Cells::Packed(texts) => texts.count(),
        }
    }

    pub fn get(&self, row: usize) -> Cell {
        match self {
            Cells::Loose(cells) => cells[row].clone(),
            Cells::Packed(texts) => texts.get(row).map(Scalar::from),
        }
    }

    /// The cell, if it is text. Unlike `get`, this makes no copy.
    pub fn text(&self, row: usize) -> Option<&str> {
        match self {
            Cells::Loose(cells) => cells[row].as_ref()?.as_text(),
            Cells::Packed(texts) => texts.get(row),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = Cell> + Clone {
        (0..self.count()).map(|row| self.get(row))
    }

    pub fn contains(&self, scalar: &Scalar) -> bool {
        match self {
            Cells::Loose(cells) => cells.iter().any(|cell| cell.as_ref() == Some(scalar)),
            Cells::Packed(texts) => texts.iter().flatten().any(|text| Some(text) == scalar.as_text()),
        }
    }

    /// The cells of these rows. `None` gives a missing one.
    pub fn picked(&self, rows: impl ExactSizeIterator<Item = Option<usize>>) -> Result<Cells> {
        match self {
            Cells::Loose(cells) => {
                let mut picked = reserved(rows.len() as u64)?;
                picked.extend(rows.map(|row| cells[row?].clone()));
                Ok(picked.into())
            }
            Cells::Packed(texts) => Ok(Texts::collect(rows.len(), rows.map(|row| texts.get(row?)))?.into()),
        }
    }

    /// One part after another. They have the same type.
    pub fn joined(parts: &[Cells]) -> Result<Cells> {
        let count = parts.iter().map(Cells::count).sum();
        if parts.iter().any(|part| matches!(part, Cells::Packed(_))) {
            let texts = parts.iter().flat_map(|part| (0..part.count()).map(|row| part.text(row)));
            return Ok(Texts::collect(count, texts)?.into());
        }
        let mut joined = reserved(count as u64)?;
        for part in parts {
            joined.extend(part.iter());
        }
        Ok(joined.into())
    }

    /// The cells in a form that can be changed, and that nobody else holds.
    pub fn make_mut(&mut self) -> Result<&mut Vec<Cell>> {
        if let Cells::Packed(texts) = self {
            memory::require(texts.iter().flatten().map(|text| LOOSE_TEXT_BYTES + text.len() as u64).sum())?;
            let mut loose = reserved(self.count() as u64)?;
            loose.extend(self.iter());
            *self = loose.into();
        }
        match self {
            Cells::Loose(cells) => Ok(Arc::make_mut(cells)),
            Cells::Packed(_) => unreachable!("it has just been unpacked"),
        }
    }
}
