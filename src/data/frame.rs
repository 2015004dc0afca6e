//! Tables whose columns have names and types, and whose cells may be missing.

use super::text::double;
use super::{Dense, Matrix, Region, Result, Scalar, ensure, fault, reserved};
use rustc_hash::FxHashSet;
use std::sync::Arc;

pub type Cell = Option<Scalar>;

/// From narrowest to widest, as far as they compare.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum CellType {
    Unknown,
    Boolean,
    Int32,
    Int64,
    Float32,
    Float64,
    Character,
    Text,
}

impl CellType {
    pub fn name(self) -> &'static str {
        match self {
            CellType::Unknown => "UNKNOWN",
            CellType::Boolean => "BOOLEAN",
            CellType::Int32 => "INT32",
            CellType::Int64 => "INT64",
            CellType::Float32 => "FP32",
            CellType::Float64 => "FP64",
            CellType::Character => "CHARACTER",
            CellType::Text => "STRING",
        }
    }

    pub fn parse(name: &str) -> Result<CellType> {
        Ok(match name.trim().to_uppercase().as_str() {
            "UNKNOWN" => CellType::Unknown,
            "BOOLEAN" => CellType::Boolean,
            "INT32" | "UINT8" | "UINT4" => CellType::Int32,
            "INT64" | "INT" | "INTEGER" => CellType::Int64,
            "FP32" => CellType::Float32,
            "FP64" | "DOUBLE" => CellType::Float64,
            "CHARACTER" => CellType::Character,
            "STRING" | "HASH32" | "HASH64" => CellType::Text,
            _ => {
                let fault = fault!("{name:?} is not a column type");
                return Err(fault.hint("the types are STRING, FP64, FP32, INT64, INT32, BOOLEAN and CHARACTER"));
            }
        })
    }

    pub fn of(scalar: &Scalar) -> CellType {
        match scalar {
            Scalar::Boolean(_) => CellType::Boolean,
            Scalar::Integer(_) => CellType::Int64,
            Scalar::Double(_) => CellType::Float64,
            Scalar::Text(_) => CellType::Text,
        }
    }

    pub fn is_textual(self) -> bool {
        matches!(self, CellType::Text | CellType::Character | CellType::Unknown)
    }

    /// The cell as a column of this type holds it.
    pub fn admit(self, cell: &Cell) -> Result<Cell> {
        let Some(scalar) = cell else { return Ok(None) };
        if self.is_textual() {
            return Ok(Some(Scalar::Text(cell_text(scalar))));
        }
        if scalar.as_text().is_some_and(|text| text.trim().is_empty()) {
            return Ok(None);
        }
        let number = cell_number(cell)?;
        Ok(match self {
            CellType::Float64 => Some(number.into()),
            // Through its shortest text, so that 0.1 stays 0.1 when it is widened again.
            CellType::Float32 => (number as f32).to_string().parse::<f64>().ok().map(Scalar::from),
            _ if number.is_nan() => None,
            CellType::Boolean => Some((number != 0.0).into()),
            _ => Some(scalar.to_integer().unwrap_or(number as i64).into()),
        })
    }
}

/// A cell as a string: frames spell booleans in lower case.
pub fn cell_text(scalar: &Scalar) -> Arc<String> {
    match scalar {
        Scalar::Boolean(value) => Arc::new(value.to_string()),
        _ => scalar.to_text(),
    }
}

/// A cell as a number: NaN when it is missing, and 1 or 0 for the text of a boolean.
pub fn cell_number(cell: &Cell) -> Result<f64> {
    let Some(Scalar::Text(text)) = cell else { return cell.as_ref().map_or(Ok(f64::NAN), Scalar::to_double) };
    double::parse(text).map(Ok).unwrap_or_else(|| match text.trim().to_lowercase().as_str() {
        "" => Ok(f64::NAN),
        "true" | "t" => Ok(1.0),
        "false" | "f" => Ok(0.0),
        _ => Err(fault!("{text:?} is not a number")),
    })
}

#[derive(Clone, Debug)]
pub struct Column {
    /// Without one, a column is called after its position: `C1`, `C2`...
    pub name: Option<Arc<String>>,
    pub cell_type: CellType,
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
        Column { name: None, cell_type, cells: Arc::new(cells), notes: Notes::default() }
    }

    pub fn of_texts(texts: impl IntoIterator<Item = impl Into<Scalar>>) -> Column {
        Column::new(CellType::Text, texts.into_iter().map(|text| Some(text.into())).collect())
    }

    pub fn with_cells(&self, cells: Vec<Cell>) -> Column {
        Column { cells: Arc::new(cells), ..self.clone() }
    }

    pub fn converted(&self, cell_type: CellType) -> Result<Column> {
        let cells = self.each(|cell| cell_type.admit(cell))?;
        Ok(Column { cell_type, ..self.with_cells(cells) })
    }

    pub fn numbers(&self) -> Result<Vec<f64>> {
        self.each(cell_number)
    }

    fn each<T>(&self, convert: impl Fn(&Cell) -> Result<T>) -> Result<Vec<T>> {
        let at = |(row, cell)| convert(cell).map_err(|fault| fault.within(format_args!("row {}", row + 1)));
        self.cells.iter().enumerate().map(at).collect()
    }
}

#[derive(Clone, Debug)]
pub struct Frame {
    rows: usize,
    columns: Vec<Column>,
}

impl Frame {
    pub fn new(rows: usize, columns: Vec<Column>) -> Frame {
        assert!(columns.iter().all(|column| column.cells.len() == rows));
        Frame { rows, columns }
    }

    /// Calls `cell(row, column)` for each cell, and converts it to its column's type.
    pub fn from_fn(rows: usize, types: &[CellType], mut cell: impl FnMut(usize, usize) -> Cell) -> Result<Frame> {
        // One reservation for the whole, so that a frame too large for memory is refused at once.
        drop(reserved::<Cell>(rows as u64 * types.len() as u64)?);
        let column = |(col, &cell_type): (usize, &CellType)| {
            let mut cells = reserved(rows as u64)?;
            for row in 0..rows {
                let place = format_args!("row {}, column {}", row + 1, col + 1);
                cells.push(cell_type.admit(&cell(row, col)).map_err(|fault| fault.within(place))?);
            }
            Ok(Column::new(cell_type, cells))
        };
        Ok(Frame::new(rows, types.iter().enumerate().map(column).collect::<Result<_>>()?))
    }

    pub fn row_of_texts(texts: impl IntoIterator<Item = impl Into<Scalar>>) -> Frame {
        Frame::new(1, texts.into_iter().map(|text| Column::of_texts([text])).collect())
    }

    pub fn from_matrix(matrix: &Matrix) -> Result<Frame> {
        let mut types = reserved(matrix.cols() as u64)?;
        types.resize(matrix.cols(), CellType::Float64);
        Frame::from_fn(matrix.rows(), &types, |row, col| Some(matrix.get(row, col).into()))
    }

    pub fn to_matrix(&self) -> Result<Dense> {
        let mut matrix = Dense::zeros(self.rows, self.cols())?;
        for col in 0..self.cols() {
            let numbers = self.in_column(col, Column::numbers)?;
            numbers.into_iter().enumerate().for_each(|(row, number)| matrix.row_mut(row)[col] = number + 0.0);
        }
        Ok(matrix)
    }

    /// Runs `task` on a column, naming the column in any fault.
    pub fn in_column<T>(&self, col: usize, task: impl FnOnce(&Column) -> Result<T>) -> Result<T> {
        task(&self.columns[col]).map_err(|fault| fault.within(format_args!("column {} ({})", col + 1, self.name(col))))
    }

    pub fn map_columns(&self, mut change: impl FnMut(usize, &Column) -> Result<Column>) -> Result<Frame> {
        let columns = (0..self.cols()).map(|col| self.in_column(col, |column| change(col, column)));
        Ok(Frame::new(self.rows, columns.collect::<Result<_>>()?))
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    pub fn cols(&self) -> usize {
        self.columns.len()
    }

    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    pub fn get(&self, row: usize, col: usize) -> &Cell {
        &self.columns[col].cells[row]
    }

    pub fn text(&self, row: usize, col: usize) -> Option<Arc<String>> {
        self.get(row, col).as_ref().map(cell_text)
    }

    pub fn name(&self, col: usize) -> String {
        self.columns[col].name.as_ref().map_or_else(|| format!("C{}", col + 1), |name| name.to_string())
    }

    pub fn names(&self) -> Vec<String> {
        (0..self.cols()).map(|col| self.name(col)).collect()
    }

    pub fn named(mut self, names: impl IntoIterator<Item = Arc<String>>) -> Frame {
        self.columns.iter_mut().zip(names).for_each(|(column, name)| column.name = Some(name));
        self
    }

    /// Converts the cell to the column's type.
    pub fn set(&mut self, row: usize, col: usize, cell: &Cell) -> Result<()> {
        let cell = self.in_column(col, |column| column.cell_type.admit(cell))?;
        Arc::make_mut(&mut self.columns[col].cells)[row] = cell;
        Ok(())
    }

    pub fn slice(&self, region: &Region) -> Frame {
        let column = |column: &Column| match region.rows.len() == self.rows {
            true => column.clone(),
            false => column.with_cells(column.cells[region.rows.clone()].to_vec()),
        };
        Frame::new(region.rows.len(), self.columns[region.cols.clone()].iter().map(column).collect())
    }

    /// `patch` has the region's dimensions.
    pub fn assign(&mut self, region: &Region, patch: &Frame) -> Result<()> {
        for (from_col, col) in region.cols.clone().enumerate() {
            for (from_row, row) in region.rows.clone().enumerate() {
                self.set(row, col, patch.get(from_row, from_col))?;
            }
        }
        Ok(())
    }

    pub fn keep_rows(&self, rows: &[usize]) -> Frame {
        let column = |column: &Column| column.with_cells(rows.iter().map(|&row| column.cells[row].clone()).collect());
        Frame::new(rows.len(), self.columns.iter().map(column).collect())
    }

    pub fn keep_columns(&self, cols: &[usize]) -> Frame {
        Frame::new(self.rows, cols.iter().map(|&col| self.columns[col].clone()).collect())
    }

    /// Names that would clash are all dropped.
    pub fn bind_columns(parts: &[&Frame]) -> Frame {
        let mut columns: Vec<Column> = parts.iter().flat_map(|part| part.columns.iter().cloned()).collect();
        let mut seen = FxHashSet::default();
        if !columns.iter().filter_map(|column| column.name.clone()).all(|name| seen.insert(name)) {
            columns.iter_mut().for_each(|column| column.name = None);
        }
        Frame::new(parts[0].rows, columns)
    }

    /// Each column takes the widest type that it has in any part.
    pub fn bind_rows(parts: &[&Frame]) -> Result<Frame> {
        let rows: usize = parts.iter().map(|part| part.rows).sum();
        ensure!(parts.iter().all(|part| part.cols() == parts[0].cols()), "the frames differ in their column counts");
        let column = |(col, first): (usize, &Column)| {
            let types = parts.iter().filter(|part| part.rows > 0).map(|part| part.columns[col].cell_type);
            let cell_type = types.max().unwrap_or(first.cell_type);
            let mut cells = reserved(rows as u64)?;
            for cell in parts.iter().flat_map(|part| part.columns[col].cells.iter()) {
                cells.push(cell_type.admit(cell)?);
            }
            Ok(Column { cell_type, ..first.with_cells(cells) })
        };
        Ok(Frame::new(rows, parts[0].columns.iter().enumerate().map(column).collect::<Result<_>>()?))
    }
}
