//! Transposing: into a new matrix, or within the memory of a large one that nothing else holds.

use super::{assemble, chunks};
use crate::data::{Dense, Matrix, Result, Sparse};
use fixedbitset::FixedBitSet;
use std::sync::Arc;

/// The side of the squares in which a transpose works, so that both matrices stay in the cache.
const TILE: usize = 32;
/// From this size on, saving a second copy is worth a second pass.
const LEAST_IN_PLACE: u64 = 1 << 22;
const BAND_CELLS: usize = 1 << 15;

pub fn transpose(matrix: Arc<Matrix>) -> Result<Matrix> {
    let (rows, cols) = matrix.dims();
    match &*matrix {
        _ if rows == 1 || cols == 1 => Ok(matrix.into_dense()?.reshaped(cols, rows).into()),
        _ if transposes_in_place(&matrix) => {
            let mut dense = matrix.into_dense()?;
            if rows >= cols {
                tall_in_place(dense.cells_mut(), cols)
            } else {
                wide_in_place(dense.cells_mut(), rows)
            }
            Ok(dense.reshaped(cols, rows).into())
        }
        Matrix::Dense(dense) => Ok(transpose_dense(dense)?.into()),
        Matrix::Sparse(sparse) => transpose_sparse(sparse)?.settle(),
    }
}

pub fn transposes_in_place(matrix: &Arc<Matrix>) -> bool {
    !matrix.is_sparse() && matrix.is_spare() && matrix.cell_count() >= LEAST_IN_PLACE
}

pub fn transpose_dense(matrix: &Dense) -> Result<Dense> {
    let (rows, cols) = (matrix.rows(), matrix.cols());
    let mut result = Dense::zeros(cols, rows)?;
    let band = if matrix.cells().len() < 1 << 16 { cols } else { TILE };
    chunks::for_blocks(result.cells_mut(), rows, band, &|first, out| copy_columns(matrix.cells(), cols, first, out));
    Ok(result)
}

pub fn transpose_sparse(matrix: &Sparse) -> Result<Sparse> {
    let flipped = |row| matrix.entries(row).map(move |(col, value)| (col, row, value));
    let sources = (matrix.rows(), matrix.entries_per_row());
    assemble::sparse((matrix.cols(), matrix.rows()), sources, |rows| rows.flat_map(flipped), |_, new| new)
}

/// Fills `out` with the columns from `first` on, one after the other.
pub fn copy_columns(cells: &[f64], cols: usize, first: usize, out: &mut [f64]) {
    let rows = cells.len() / cols.max(1);
    for top in (0..rows).step_by(TILE) {
        let height = TILE.min(rows - top);
        for (offset, out) in out.chunks_exact_mut(rows).enumerate() {
            let column = cells[top * cols + first + offset..].iter().step_by(cols);
            out[top..top + height].iter_mut().zip(column).for_each(|(out, value)| *out = *value);
        }
    }
}

/// Each band of rows is transposed by itself, which leaves every column in runs. The runs are then put
/// in order, and moved apart for the rows that filled no band.
fn tall_in_place(cells: &mut [f64], cols: usize) {
    let (rows, run) = (cells.len() / cols, TILE.max(BAND_CELLS / cols));
    let (banded, left_over) = (rows - rows % run, rows % run);
    transpose_bands(cells, run * cols, |_| cols);
    reorder_runs(&mut cells[..banded * cols], run, cols);
    let ends = cells[banded * cols..].to_vec();
    for col in (0..cols).rev().filter(|_| left_over > 0) {
        cells.copy_within(col * banded..(col + 1) * banded, col * rows);
        cells[col * rows + banded..][..left_over].copy_from_slice(&ends[col * left_over..][..left_over]);
    }
}

/// The same steps, backwards.
fn wide_in_place(cells: &mut [f64], rows: usize) {
    let (cols, run) = (cells.len() / rows, TILE.max(BAND_CELLS / rows));
    let (banded, mut ends) = (cols - cols % run, Vec::new());
    for row in (0..rows).filter(|_| banded < cols) {
        ends.extend_from_slice(&cells[row * cols..][banded..cols]);
        cells.copy_within(row * cols..row * cols + banded, row * banded);
    }
    cells[banded * rows..].copy_from_slice(&ends);
    reorder_runs(&mut cells[..banded * rows], run, banded / run);
    transpose_bands(cells, run * rows, |length| length / rows);
}

/// `cols` gives the columns of a band with so many cells.
fn transpose_bands(cells: &mut [f64], band_cells: usize, cols: impl Fn(usize) -> usize + Sync) {
    chunks::for_blocks(cells, 1, band_cells, &|_, band| {
        let before = band.to_vec();
        copy_columns(&before, cols(band.len()), 0, band);
    });
}

/// Transposes a matrix of `cols` columns whose entries are runs of cells, by following each cycle of moves.
fn reorder_runs(cells: &mut [f64], run: usize, cols: usize) {
    let count = cells.len() / run;
    let (rows, mut moved, mut carried) = (count / cols, FixedBitSet::with_capacity(count), vec![0.0; run]);
    for start in 0..count {
        if moved[start] {
            continue;
        }
        carried.copy_from_slice(&cells[start * run..][..run]);
        let mut at = start;
        while !moved.put(at) {
            at = at % cols * rows + at / cols;
            carried.swap_with_slice(&mut cells[at * run..][..run]);
        }
    }
}
