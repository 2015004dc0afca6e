//! One column of a frame.

use super::{Cell, CellType, Result, Scalar, cell_number, reserved};
use std::sync::Arc;

#[derive(Clone, Debug)]
pub struct Column {
    /// Without one, a column is called after its position: `C1`, `C2`...
    pub name: Option<Arc<String>>,
    pub cell_type: CellType,
    /// Nobody chose the type, so it widens for a number that it cannot hold.
    pub is_inferred: bool,
    pub cells: Arc<Vec<Cell>>,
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
    pub fn new(cell_type: CellType, cells: Vec<Cell>) -> Column {
        Column { name: None, cell_type, is_inferred: false, cells: Arc::new(cells), notes: Notes::default() }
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
        Column::new(CellType::Text, texts.into_iter().map(|text| Some(text.into())).collect())
    }

    pub fn with_cells(&self, cells: Vec<Cell>) -> Column {
        Column { cells: Arc::new(cells), ..self.clone() }
    }

    pub fn converted(&self, cell_type: CellType) -> Result<Column> {
        let cells = self.each(|cell| cell_type.admit(cell))?;
        Ok(Column { cell_type, is_inferred: false, ..self.with_cells(cells) })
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
            let numbers =
                self.cells.iter().chain([cell]).filter(|cell| cell.is_some()).filter_map(|cell| cell_number(cell).ok());
            *self = self.widened_to(self.cell_type.widened_for(numbers))?;
        }
        self.cell_type.admit(cell)
    }

    pub fn numbers(&self) -> Result<Vec<f64>> {
        self.each(cell_number)
    }

    fn each<T>(&self, convert: impl Fn(&Cell) -> Result<T>) -> Result<Vec<T>> {
        let at = |(row, cell)| convert(cell).map_err(|fault| fault.within(format_args!("row {}", row + 1)));
        let mut converted = reserved(self.cells.len() as u64)?;
        self.cells.iter().enumerate().try_for_each(|cell| at(cell).map(|cell| converted.push(cell)))?;
        Ok(converted)
    }
}
