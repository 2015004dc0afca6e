//! One column of a frame.

use super::{Cell, CellType, Cells, Result, Scalar, Texts, cell_number, reserved, text_number};
use std::sync::Arc;

#[derive(Clone, Debug)]
pub struct Column {
    /// Without one, a column is called after its position: `C1`, `C2`...
    pub name: Option<Arc<String>>,
    pub cell_type: CellType,
    /// Nobody chose the type, so it widens for a number that it cannot hold.
    pub is_inferred: bool,
    pub cells: Cells,
    pub notes: Notes,
}

/// What `transformencode` records on a column of its metadata, besides the cells.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Notes {
    /// The number of codes or bins.
    pub distinct: Option<u64>,
    /// What replaces a missing value.
    pub imputed: Option<Arc<String>>,
}

impl Column {
    /// The cells already have the type.
    pub fn new(cell_type: CellType, cells: impl Into<Cells>) -> Column {
        Column { name: None, cell_type, is_inferred: false, cells: cells.into(), notes: Notes::default() }
    }

    /// With the narrowest type that holds them.
    pub fn of_numbers(numbers: &[f64]) -> Result<Column> {
        let (cell_type, mut cells) =
            (CellType::Boolean.widened_for(numbers.iter().copied()), reserved(numbers.len() as u64)?);
        cells.extend(numbers.iter().map(|&number| match cell_type {
            CellType::Boolean => Some((number != 0.0).into()),
            CellType::Int32 | CellType::Int64 => Some((number as i64).into()),
            _ => Some(number.into()),
        }));
        Ok(Column { is_inferred: true, ..Column::new(cell_type, cells) })
    }

    pub fn of_texts(texts: impl IntoIterator<Item = impl Into<Scalar>>) -> Column {
        Column::new(CellType::Text, texts.into_iter().map(|text| Some(text.into())).collect::<Vec<_>>())
    }

    pub fn with_cells(&self, cells: impl Into<Cells>) -> Column {
        Column { cells: cells.into(), ..self.clone() }
    }

    /// See `Cells::picked`.
    pub fn picked(&self, rows: impl ExactSizeIterator<Item = Option<usize>>) -> Result<Column> {
        Ok(self.with_cells(self.cells.picked(rows)?))
    }

    /// With its text, if it has any, in the compact form.
    pub fn packed(&self) -> Result<Column> {
        if !self.cell_type.is_textual() {
            return Ok(self.clone());
        }
        let rows = self.cells.count();
        Ok(self.with_cells(Texts::collect(rows, (0..rows).map(|row| self.cells.text(row)))?))
    }

    pub fn converted(&self, cell_type: CellType) -> Result<Column> {
        let cells = match self.cell_type.is_textual() && cell_type.is_textual() {
            true => self.cells.clone(),
            false => self.each(|row| cell_type.admit(&self.cells.get(row)))?.into(),
        };
        Ok(Column { cell_type, is_inferred: false, ..self.with_cells(cells) })
    }

    /// `converted`, to a wider type where this one would cut a value.
    pub fn converted_whole(&self, cell_type: CellType) -> Result<Column> {
        if cell_type.is_textual() || !self.cells.iter().any(|cell| cell_type.cuts(&cell)) {
            return self.converted(cell_type);
        }
        let numbers = self.numbers()?;
        self.converted(cell_type.widened_for(numbers.iter().copied().filter(|number| !number.is_nan())))
    }

    /// A type that was chosen stays.
    pub fn widened_to(&self, cell_type: CellType) -> Result<Column> {
        if !self.is_inferred || self.cell_type == cell_type {
            return Ok(self.clone());
        }
        Ok(Column { is_inferred: true, ..self.converted(cell_type)? })
    }

    /// A cell that is to enter the column, as the column will hold it.
    pub fn admit(&mut self, cell: &Cell) -> Result<Cell> {
        if self.is_inferred && cell.is_some() && !self.cell_type.holds(cell_number(cell)?) {
            let numbers = self
                .cells
                .iter()
                .chain([cell.clone()])
                .filter(Option::is_some)
                .filter_map(|cell| cell_number(&cell).ok());
            let wider = self.cell_type.widened_for(numbers);
            *self = self.widened_to(wider)?;
        }
        self.cell_type.admit(cell)
    }

    pub fn numbers(&self) -> Result<Vec<f64>> {
        match &self.cells {
            Cells::Loose(cells) => self.each(|row| cell_number(&cells[row])),
            Cells::Packed(texts) => self.each(|row| texts.get(row).map_or(Ok(f64::NAN), text_number)),
        }
    }

    fn each<T>(&self, of_row: impl Fn(usize) -> Result<T>) -> Result<Vec<T>> {
        let mut results = reserved(self.cells.count() as u64)?;
        for row in 0..self.cells.count() {
            results.push(of_row(row).map_err(|fault| fault.within(format_args!("row {}", row + 1)))?);
        }
        Ok(results)
    }
}
