//! Tables whose columns have names and types.

use super::kernels::chunks;
use super::{
    Cell, CellType, Cells, Column, Dense, Fault, Matrix, Region, Result, Scalar, cell_number, cell_text, ensure,
    reserved,
};
use rustc_hash::FxHashSet;
use std::sync::Arc;

#[derive(Clone, Debug)]
pub struct Frame {
    rows: usize,
    columns: Vec<Column>,
}

impl Frame {
    pub fn new(rows: usize, columns: Vec<Column>) -> Frame {
        assert!(columns.iter().all(|column| column.cells.count() == rows));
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
        // One reservation for the whole, as in `from_fn`.
        drop((reserved::<Cell>(matrix.cell_count())?, reserved::<Column>(matrix.cols() as u64)?));
        let column = |col| Column::of_numbers(Dense::from_fn(matrix.rows(), 1, |row, _| matrix.get(row, col))?.cells());
        Ok(Frame::new(matrix.rows(), (0..matrix.cols()).map(column).collect::<Result<_>>()?))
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
        task(&self.columns[col]).map_err(|fault| self.placed(col, fault))
    }

    fn placed(&self, col: usize, fault: Fault) -> Fault {
        fault.within(format_args!("column {} ({})", col + 1, self.name(col)))
    }

    /// `in_column` for each column, on any thread.
    pub fn in_each_column<T: Send>(&self, task: &(dyn Fn(usize, &Column) -> Result<T> + Sync)) -> Result<Vec<T>> {
        let one = |col: usize| self.in_column(col, |column| task(col, column));
        let parts =
            chunks::map_ranges(self.cols(), self.rows.saturating_mul(8), &|cols| cols.map(one).collect::<Vec<_>>());
        parts.into_iter().flatten().collect()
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

    pub fn get(&self, row: usize, col: usize) -> Cell {
        self.columns[col].cells.get(row)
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
        let cell = self.columns[col].admit(cell).map_err(|fault| self.placed(col, fault))?;
        self.columns[col].cells.make_mut()?[row] = cell;
        Ok(())
    }

    pub fn slice(&self, region: &Region) -> Result<Frame> {
        let column = |column: &Column| match region.rows.len() == self.rows {
            true => Ok(column.clone()),
            false => column.picked(region.rows.clone().map(Some)),
        };
        let columns = self.columns[region.cols.clone()].iter().map(column).collect::<Result<_>>()?;
        Ok(Frame::new(region.rows.len(), columns))
    }

    /// `patch(row, col)` counts from the region's corner.
    pub fn assign(&mut self, region: &Region, patch: &dyn Fn(usize, usize) -> Cell) -> Result<()> {
        for (from_col, col) in region.cols.clone().enumerate() {
            for (from_row, row) in region.rows.clone().enumerate() {
                self.set(row, col, &patch(from_row, from_col))?;
            }
        }
        Ok(())
    }

    pub fn keep_rows(&self, rows: &[usize]) -> Result<Frame> {
        let column = |column: &Column| column.picked(rows.iter().copied().map(Some));
        Ok(Frame::new(rows.len(), self.columns.iter().map(column).collect::<Result<_>>()?))
    }

    pub fn keep_columns(&self, cols: &[usize]) -> Frame {
        Frame::new(self.rows, cols.iter().map(|&col| self.columns[col].clone()).collect())
    }

    /// Beside named columns, the others keep their `C1`, `C2`... if those are distinct. Names that would clash are all dropped.
    pub fn bind_columns(parts: &[&Frame]) -> Frame {
        let mut whole = Frame::new(parts[0].rows, parts.iter().flat_map(|part| part.columns.iter().cloned()).collect());
        let are_distinct = |names: &[Arc<String>]| names.iter().collect::<FxHashSet<_>>().len() == names.len();
        let given: Vec<_> = whole.columns.iter().filter_map(|column| column.name.clone()).collect();
        if !are_distinct(&given) {
            whole.columns.iter_mut().for_each(|column| column.name = None);
        } else if (1..whole.cols()).contains(&given.len()) {
            let all: Vec<_> = parts.iter().flat_map(|part| part.names()).map(Arc::new).collect();
            if are_distinct(&all) {
                return whole.named(all);
            }
        }
        whole
    }

    /// Each column takes the widest type that it has in any part, or a wider one if that would round a whole number.
    pub fn bind_rows(parts: &[&Frame]) -> Result<Frame> {
        let rows: usize = parts.iter().map(|part| part.rows).sum();
        ensure!(parts.iter().all(|part| part.cols() == parts[0].cols()), "the frames differ in their column counts");
        let column = |(col, first): (usize, &Column)| {
            let types = parts.iter().filter(|part| part.rows > 0).map(|part| part.columns[col].cell_type);
            let mut cell_type = types.max().unwrap_or(first.cell_type);
            let pieces = parts.iter().map(|part| &part.columns[col]);
            if cell_type == CellType::Float32 {
                let whole = pieces
                    .clone()
                    .filter(|piece| piece.cell_type < CellType::Float32)
                    .flat_map(|piece| piece.cells.iter());
                cell_type = cell_type.widened_for(whole.filter_map(|cell| cell_number(&cell).ok()));
            }
            let is_inferred = !cell_type.is_textual() && pieces.clone().any(|piece| piece.is_inferred);
            let cells_of = |piece: &Column| match piece.cell_type == cell_type {
                true => Ok(piece.cells.clone()),
                false => piece.converted(cell_type).map(|converted| converted.cells),
            };
            let cells = Cells::joined(&pieces.map(cells_of).collect::<Result<Vec<_>>>()?)?;
            Ok(Column { cell_type, is_inferred, ..first.with_cells(cells) })
        };
        Ok(Frame::new(rows, parts[0].columns.iter().enumerate().map(column).collect::<Result<_>>()?))
    }
}
