//! Moving cells without changing them: reshaping, binding, diagonals and triangles.

use super::transpose::transpose;
use crate::data::{Dense, Matrix, Result, Sparse};
use std::sync::Arc;

/// Reads and writes the cells by row, or both by column.
pub fn reshape(matrix: Arc<Matrix>, rows: usize, cols: usize, by_row: bool) -> Result<Matrix> {
    if matrix.is_sparse() && by_row {
        return matrix.into_sparse()?.reshaped(rows, cols)?.settle();
    }
    if matrix.is_sparse() {
        let moved = matrix.nonzeros().map(|(row, col, value)| {
            let at = col as u64 * matrix.rows() as u64 + row as u64;
            ((at % rows as u64) as usize, (at / rows as u64) as usize, value)
        });
        return Sparse::from_entries(rows, cols, moved, |_, new| new)?.settle();
    }
    if by_row {
        return Ok(matrix.into_dense()?.reshaped(rows, cols).into());
    }
    let flipped = Arc::new(transpose(matrix)?).into_dense()?.reshaped(cols, rows);
    transpose(Arc::new(flipped.into()))
}

fn binding_suits_sparse(parts: &[&Matrix], rows: usize, cols: usize) -> bool {
    parts.iter().any(|part| part.is_sparse())
        && Matrix::suits_sparse(rows, cols, parts.iter().map(|part| part.count_nonzeros()).sum())
}

/// At least one part, all with the same number of columns.
pub fn bind_rows(parts: &[&Matrix]) -> Result<Matrix> {
    let (rows, cols) = (parts.iter().map(|part| part.rows()).sum(), parts[0].cols());
    if binding_suits_sparse(parts, rows, cols) {
        let parts = parts.iter().map(|part| part.sparse()).collect::<Result<Vec<_>>>()?;
        return Ok(Matrix::Sparse(Sparse::stack(cols, &parts.iter().map(|part| &**part).collect::<Vec<_>>())?));
    }
    let mut cells = crate::data::reserved(rows as u64 * cols as u64)?;
    for part in parts {
        cells.extend_from_slice(part.dense()?.cells());
    }
    Ok(Dense::new(rows, cols, cells).into())
}

/// `bind_rows`, in the memory of the first part where that is the result's form. A loop of appends is then linear.
pub fn append_rows(mut first: Matrix, others: &[&Matrix]) -> Result<Matrix> {
    let rows = first.rows() + others.iter().map(|part| part.rows()).sum::<usize>();
    let most_nonzeros = others.iter().copied().chain([&first]).map(|part| part.stored().len() as u64).sum();
    let stays_sparse = Matrix::suits_sparse(rows, first.cols(), most_nonzeros);
    match &mut first {
        Matrix::Dense(dense) if rows - dense.rows() <= dense.rows() => {
            others.iter().try_for_each(|part| dense.append(&*part.dense()?))?
        }
        Matrix::Sparse(sparse) if stays_sparse => others.iter().try_for_each(|part| sparse.append(&*part.sparse()?))?,
        _ => return bind_rows(&[&[&first], others].concat()),
    }
    Ok(first)
}

/// At least one part, all with the same number of rows.
pub fn bind_columns(parts: &[&Matrix]) -> Result<Matrix> {
    let (rows, cols) = (parts[0].rows(), parts.iter().map(|part| part.cols()).sum());
    let placed = || parts.iter().scan(0, |left, part| Some((std::mem::replace(left, *left + part.cols()), part)));
    if binding_suits_sparse(parts, rows, cols) {
        let parts = placed().map(|(left, part)| Ok((part.sparse()?, left as i32))).collect::<Result<Vec<_>>>()?;
        let result =
            Sparse::from_stretches(rows, cols, |row| parts.iter().map(move |(part, left)| (part.row(row), *left)));
        return Ok(Matrix::Sparse(result?));
    }
    let result = Dense::from_rows(rows, cols, |row, out| {
        placed().for_each(|(left, part)| part.copy_row(row, &mut out[left..left + part.cols()]));
    });
    Ok(result?.into())
}

/// `bind_columns`, for a first part that is stored by columns. A loop of appends is then linear.
pub fn append_columns(first: Dense, others: &[Arc<Matrix>]) -> Result<Matrix> {
    let mut transposed = first.into_transposed()?;
    for part in others {
        transposed.append(&*transpose(part.clone())?.dense()?)?;
    }
    Ok(Dense::by_columns(transposed).into())
}

/// Row `r` of the result is row `source(r)` of `matrix`.
pub fn gather_rows(matrix: &Matrix, rows: usize, source: &(dyn Fn(usize) -> usize + Sync)) -> Result<Matrix> {
    match matrix {
        Matrix::Dense(dense) if dense.cols() == 1 => {
            Ok(Dense::from_fn(rows, 1, |row, _| dense.cells()[source(row)])?.into())
        }
        Matrix::Dense(_) => {
            Ok(Dense::from_rows(rows, matrix.cols(), |row, out| matrix.copy_row(source(row), out))?.into())
        }
        Matrix::Sparse(sparse) => {
            Sparse::from_stretches(rows, matrix.cols(), |row| [(sparse.row(source(row)), 0)])?.settle()
        }
    }
}

/// A column becomes a diagonal matrix; a square matrix gives its diagonal.
pub fn diagonal(matrix: &Matrix) -> Result<Matrix> {
    let size = matrix.rows();
    if matrix.cols() == 1 {
        return Sparse::from_rows(size, size, |row, out| out.push(row, matrix.get(row, 0)))?.settle();
    }
    Ok(Dense::from_fn(size, 1, |row, _| matrix.get(row, row))?.into())
}

pub struct Triangle {
    pub upper: bool,
    pub with_diagonal: bool,
    /// Keep the cells' values, instead of marking the triangle with ones.
    pub values: bool,
}

pub fn triangle(matrix: &Matrix, triangle: Triangle) -> Result<Matrix> {
    let (rows, cols) = matrix.dims();
    let kept = |row: usize| match triangle.upper {
        true => (row + usize::from(!triangle.with_diagonal)).min(cols)..cols,
        false => 0..(row + usize::from(triangle.with_diagonal)).min(cols),
    };
    match matrix {
        _ if !triangle.values => Ok(Dense::from_rows(rows, cols, |row, out| out[kept(row)].fill(1.0))?.into()),
        Matrix::Dense(dense) => {
            Ok(Dense::from_rows(rows, cols, |row, out| out[kept(row)].copy_from_slice(&dense.row(row)[kept(row)]))?
                .into())
        }
        Matrix::Sparse(sparse) => {
            Sparse::from_stretches(rows, cols, |row| [(sparse.row_within(row, kept(row)), 0)])?.settle()
        }
    }
}
