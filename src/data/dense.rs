//! A matrix that stores every cell, row by row.

use super::kernels::{chunks, transpose};
use super::{Matrix, Result, memory};
use faer::MatRef;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

#[derive(Clone, Debug)]
pub struct Dense {
    rows: usize,
    cols: usize,
    cells: Cells,
}

#[derive(Clone, Debug)]
enum Cells {
    Own(Vec<f64>),
    /// Those of another dense matrix, from this position on. They are copied before they change.
    Borrowed(Arc<Matrix>, usize),
    /// For as long as a loop uses only whole columns.
    ByColumns(Box<ByColumns>),
}

#[derive(Clone, Debug)]
struct ByColumns {
    transposed: Arc<Matrix>,
    /// Made if something reads the cells in another way after all.
    by_rows: OnceLock<Vec<f64>>,
}

impl Dense {
    pub fn new(rows: usize, cols: usize, cells: Vec<f64>) -> Dense {
        assert_eq!(cells.len() as u64, rows as u64 * cols as u64);
        Dense { rows, cols, cells: Cells::Own(cells) }
    }

    pub fn column(cells: Vec<f64>) -> Dense {
        Dense::new(cells.len(), 1, cells)
    }

    pub fn cell(value: f64) -> Dense {
        Dense::column(vec![value])
    }

    pub fn zeros(rows: usize, cols: usize) -> Result<Dense> {
        // A browser's allocator clears on one thread, while an operating system's clears only what is touched.
        if cfg!(target_arch = "wasm32") {
            return Dense::from_blocks((rows, cols), cols, None, &|_, _| {});
        }
        Dense::allocated(rows, cols, memory::zeroed(rows as u64 * cols as u64))
    }

    /// Calls `fill(first_row, cells)` on blocks of rows, which start as those of `source` or else as zeros.
    pub fn from_blocks(
        (rows, cols): (usize, usize),
        work_per_row: usize,
        source: Option<&[f64]>,
        fill: &(dyn Fn(usize, &mut [f64]) + Sync),
    ) -> Result<Dense> {
        Dense::allocated(rows, cols, chunks::new_row_blocks((rows, cols), work_per_row, source, fill))
    }

    fn allocated(rows: usize, cols: usize, cells: Result<Vec<f64>>) -> Result<Dense> {
        Ok(Dense::new(rows, cols, cells.map_err(|fault| fault.within(format!("a dense {rows} x {cols} matrix")))?))
    }

    /// Calls `fill(row, cells)` on each row of a zero matrix, in parallel where that pays.
    pub fn from_rows(rows: usize, cols: usize, fill: impl Fn(usize, &mut [f64]) + Sync) -> Result<Dense> {
        Dense::from_costly_rows(rows, cols, cols, fill)
    }

    /// `from_rows`, where a row takes about `work` steps.
    pub fn from_costly_rows(
        rows: usize,
        cols: usize,
        work: usize,
        fill: impl Fn(usize, &mut [f64]) + Sync,
    ) -> Result<Dense> {
        Dense::from_blocks((rows, cols), work, None, &|first, block| {
            block.chunks_exact_mut(cols).enumerate().for_each(|(offset, row)| fill(first + offset, row));
        })
    }

    pub fn from_fn(rows: usize, cols: usize, cell: impl Fn(usize, usize) -> f64 + Sync) -> Result<Dense> {
        Dense::from_rows(rows, cols, |row, cells| {
            cells.iter_mut().enumerate().for_each(|(col, out)| *out = cell(row, col));
        })
    }

    /// A copy that fails cleanly when memory runs out.
    pub fn try_clone(&self) -> Result<Dense> {
        Dense::from_blocks((self.rows, self.cols), self.cols, Some(self.cells()), &|_, _| {})
    }

    /// Rows of a dense matrix, without a copy. They keep all of that matrix alive.
    pub fn borrowed(whole: &Arc<Matrix>, rows: Range<usize>) -> Option<Dense> {
        let Matrix::Dense(Dense { cols, cells, .. }) = &**whole else { return None };
        let (owner, first) = if let Cells::Borrowed(owner, first) = cells { (owner, *first) } else { (whole, 0) };
        Some(Dense { rows: rows.len(), cols: *cols, cells: Cells::Borrowed(owner.clone(), first + rows.start * cols) })
    }

    pub fn is_borrowed(&self) -> bool {
        matches!(self.cells, Cells::Borrowed(..))
    }

    /// The transpose of this matrix, without moving a cell.
    pub fn by_columns(transposed: Dense) -> Dense {
        let (rows, cols) = (transposed.cols, transposed.rows);
        let stored = ByColumns { transposed: Arc::new(transposed.into()), by_rows: OnceLock::new() };
        Dense { rows, cols, cells: Cells::ByColumns(Box::new(stored)) }
    }

    /// The transpose, if that is what is stored.
    pub fn stored_transpose(&self) -> Option<&Arc<Matrix>> {
        if let Cells::ByColumns(stored) = &self.cells { Some(&stored.transposed) } else { None }
    }

    pub fn into_transposed(self) -> Result<Dense> {
        match self.cells {
            Cells::ByColumns(stored) => stored.transposed.into_dense(),
            _ => Arc::new(transpose::transpose(Arc::new(self.into()))?).into_dense(),
        }
    }

    /// With cells of its own, row by row.
    pub fn into_own(self) -> Result<Dense> {
        match self.cells {
            Cells::Own(_) => Ok(self),
            Cells::Borrowed(..) => self.try_clone(),
            Cells::ByColumns(stored) => Arc::new(transpose::transpose(stored.transposed)?).into_dense(),
        }
    }

    #[inline]
    pub fn has_own_rows(&self) -> bool {
        matches!(self.cells, Cells::Own(_))
    }

    /// Adds rows below.
    pub fn append(&mut self, part: &Dense) -> Result<()> {
        memory::grow(self.own_cells(), part.cells().len())?;
        self.own_cells().extend_from_slice(part.cells());
        self.rows += part.rows;
        Ok(())
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    pub fn cols(&self) -> usize {
        self.cols
    }

    #[inline]
    pub fn cells(&self) -> &[f64] {
        match &self.cells {
            Cells::Own(cells) => cells,
            _ => self.foreign_cells(),
        }
    }

    #[inline(never)]
    fn foreign_cells(&self) -> &[f64] {
        match &self.cells {
            Cells::Own(cells) => cells,
            Cells::Borrowed(owner, first) => &owner.stored()[*first..][..self.rows * self.cols],
            // On this thread alone: one that waited for others could take up a job that needs these very cells.
            Cells::ByColumns(stored) => stored.by_rows.get_or_init(|| {
                let mut cells = vec![0.0; self.rows * self.cols];
                transpose::copy_columns(stored.transposed.stored(), self.rows, 0, &mut cells);
                cells
            }),
        }
    }

    #[inline]
    pub fn cells_mut(&mut self) -> &mut [f64] {
        self.own_cells()
    }

    #[inline]
    fn own_cells(&mut self) -> &mut Vec<f64> {
        if !self.has_own_rows() {
            self.cells = Cells::Own(self.cells().to_vec());
        }
        let Cells::Own(cells) = &mut self.cells else { unreachable!("just copied") };
        cells
    }

    #[inline]
    pub fn get(&self, row: usize, col: usize) -> f64 {
        self.cells()[row * self.cols + col]
    }

    #[inline]
    pub fn row(&self, row: usize) -> &[f64] {
        &self.cells()[row * self.cols..][..self.cols]
    }

    #[inline]
    pub fn row_mut(&mut self, row: usize) -> &mut [f64] {
        let cols = self.cols;
        &mut self.cells_mut()[row * cols..][..cols]
    }

    /// The same cells in the same order, under other dimensions.
    pub fn reshaped(self, rows: usize, cols: usize) -> Dense {
        assert_eq!(self.cells().len() as u64, rows as u64 * cols as u64);
        match self.cells {
            Cells::ByColumns(_) => Dense::new(rows, cols, self.cells().to_vec()),
            _ => Dense { rows, cols, ..self },
        }
    }

    pub fn view(&self) -> MatRef<'_, f64> {
        MatRef::from_row_major_slice(self.cells(), self.rows, self.cols)
    }
}
