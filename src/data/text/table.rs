//! `toString` of matrices, frames and lists.

use super::double;
use crate::data::{CellType, Frame, List, Matrix, Result, Scalar, Value, ensure};

const MAX_CELLS: u64 = 1 << 24;

pub struct Layout<'a> {
    pub rows: usize,
    pub cols: usize,
    pub decimals: usize,
    /// List the non-zero cells as `row column value`.
    pub sparse: bool,
    pub separator: &'a str,
    pub line_separator: &'a str,
}

impl Layout<'_> {
    pub const DEFAULT: Layout<'static> =
        Layout { rows: 100, cols: 100, decimals: 3, sparse: false, separator: " ", line_separator: "\n" };

    pub fn show(&self, value: &Value) -> Result<String> {
        match value {
            Value::Unset | Value::Pending(_) => Ok(String::new()),
            Value::Scalar(scalar) => Ok(scalar.to_string()),
            Value::Matrix(matrix) => self.matrix(matrix),
            Value::Frame(frame) => self.frame(frame),
            Value::List(list) => self.list(list),
        }
    }

    fn line(&self, fields: impl Iterator<Item = String>) -> String {
        fields.collect::<Vec<_>>().join(self.separator) + self.line_separator
    }

    fn grid(&self, rows: usize, cols: usize, cell: impl Fn(usize, usize) -> String) -> Result<String> {
        let (rows, cols) = (rows.min(self.rows), cols.min(self.cols));
        ensure!(rows as u64 * cols.max(1) as u64 <= MAX_CELLS, "toString shows at most {MAX_CELLS} cells: use `write`");
        Ok((0..rows).map(|row| self.line((0..cols).map(|col| cell(row, col)))).collect())
    }

    fn matrix(&self, matrix: &Matrix) -> Result<String> {
        if !self.sparse {
            return self
                .grid(matrix.rows(), matrix.cols(), |row, col| double::fixed(matrix.get(row, col), self.decimals));
        }
        let shown = matrix.nonzeros().take_while(|cell| cell.0 < self.rows).filter(|cell| cell.1 < self.cols);
        ensure!(shown.clone().count() as u64 <= MAX_CELLS, "toString shows at most {MAX_CELLS} cells: use `write`");
        let line = |(row, col, value): (usize, usize, f64)| {
            self.line([(row + 1).to_string(), (col + 1).to_string(), double::fixed(value, self.decimals)].into_iter())
        };
        Ok(shown.map(line).collect())
    }

    fn frame(&self, frame: &Frame) -> Result<String> {
        let (rows, cols, separator) = (frame.rows(), frame.cols(), self.separator);
        let types = frame.columns().iter().map(|column| column.cell_type.name().to_string());
        let cells = self.grid(rows, cols, |row, col| match (frame.get(row, col), frame.columns()[col].cell_type) {
            (None, _) => "null".to_string(),
            (Some(Scalar::Double(value)), CellType::Float64) => double::fixed(value, self.decimals),
            (Some(scalar), _) => scalar.to_string(),
        })?;
        let (names, types) = (self.line(frame.names().into_iter().take(self.cols)), self.line(types.take(self.cols)));
        Ok(format!(
            "# FRAME: nrow = {rows}, ncol = {cols}{}#{separator}{names}#{separator}{types}{cells}",
            self.line_separator
        ))
    }

    fn list(&self, list: &List) -> Result<String> {
        let item = |item: &Value| match item {
            Value::Matrix(_) => Ok(format!("\nMatrix:\n{}", self.show(item)?)),
            Value::Frame(_) => Ok(format!("\n{}", self.show(item)?)),
            _ => self.show(item),
        };
        Ok(format!("List containing:\n[{}]", list.items().iter().map(item).collect::<Result<Vec<_>>>()?.join(", ")))
    }
}
