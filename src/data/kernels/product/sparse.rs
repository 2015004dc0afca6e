//! Products with a sparse operand, which skip its zeros.

use crate::data::kernels::chunks;
use crate::data::kernels::summation::add_scaled;
use crate::data::{Dense, Matrix, ROOMY_CELLS, Result, Sparse, zeroed};

fn entries_per_row(matrix: &Sparse) -> usize {
    1 + matrix.values().len() / matrix.rows().max(1)
}

pub fn sparse_by_dense(left: &Sparse, right: &Dense) -> Result<Matrix> {
    let (rows, cols) = (left.rows(), right.cols());
    let add_row =
        |row: usize, out: &mut [f64]| left.entries(row).for_each(|(at, value)| add_scaled(out, value, right.row(at)));
    let most_nonzeros = left.values().len() as u64 * cols as u64;
    if rows as u64 * cols as u64 > ROOMY_CELLS && Matrix::suits_sparse(rows, cols, most_nonzeros) {
        return sparse_by_sparse(left, &*Matrix::from(right.try_clone()?).sparse()?)?.settle();
    }
    if cols == 1 {
        return Ok(sparse_by_vector(left, right.cells())?.into());
    }
    Ok(Dense::from_costly_rows(rows, cols, entries_per_row(left).saturating_mul(cols), add_row)?.into())
}

/// Rows of uneven length defeat branch prediction. So the terms of several are fetched first, in one loop
/// that can have many reads under way.
fn sparse_by_vector(matrix: &Sparse, vector: &[f64]) -> Result<Dense> {
    const TERMS: usize = 2048;
    let step = TERMS.div_ceil(entries_per_row(matrix));
    Dense::from_blocks((matrix.rows(), 1), entries_per_row(matrix), None, &|first, cells| {
        let mut terms = Vec::new();
        for (out, top) in cells.chunks_mut(step).zip((first..).step_by(step)) {
            let (starts, columns, values) = matrix.band(top..top + out.len());
            terms.clear();
            terms.extend(columns.iter().zip(values).map(|(&col, value)| value * vector[col as usize]));
            terms.extend([0.0; GROUP]);
            for (out, ends) in out.iter_mut().zip(starts.windows(2)) {
                *out = sum_of_first(&terms[ends[0] - starts[0]..], ends[1] - ends[0]);
            }
        }
    })
}

const GROUP: usize = 16;

/// Whole groups are added, and the last under a mask, so a short row takes no branch on its length.
#[inline]
fn sum_of_first(terms: &[f64], count: usize) -> f64 {
    static MASKS: [[u64; GROUP]; 2] = [[u64::MAX; GROUP], [0; GROUP]];
    let (groups, mask) = (terms.as_chunks::<GROUP>().0, &MASKS.as_flattened()[GROUP - count % GROUP..][..GROUP]);
    let last = &groups[count / GROUP];
    let masked = |at: usize| f64::from_bits(last[at].to_bits() & mask[at]);
    let mut lanes: [f64; 4] =
        std::array::from_fn(|at| (masked(at) + masked(at + 4)) + (masked(at + 8) + masked(at + 12)));
    for four in groups[..count / GROUP].as_flattened().as_chunks::<4>().0 {
        lanes = std::array::from_fn(|at| lanes[at] + four[at]);
    }
    (lanes[0] + lanes[2]) + (lanes[1] + lanes[3]) + 0.0
}

pub fn dense_by_sparse(left: &Dense, right: &Sparse) -> Result<Dense> {
    Dense::from_costly_rows(left.rows(), right.cols(), right.values().len() + right.rows(), |row, out| {
        for (at, &factor) in left.row(row).iter().enumerate() {
            right.entries(at).for_each(|(col, value)| out[col] += factor * value);
        }
    })
}

/// Gustavson's method: each result row is gathered in a dense scratch row.
pub fn sparse_by_sparse(left: &Sparse, right: &Sparse) -> Result<Sparse> {
    let cols = right.cols();
    let work = entries_per_row(left).saturating_mul(entries_per_row(right));
    let parts = chunks::map_ranges(left.rows(), work, &|rows| {
        let (mut sums, mut touched) = (zeroed::<f64>(cols as u64)?, Vec::new());
        Sparse::from_rows(rows.len(), cols, |row, out| {
            for (at, factor) in left.entries(rows.start + row) {
                for (col, value) in right.entries(at) {
                    // A sum that cancelled to zero is listed twice; its second visit finds nothing.
                    if sums[col] == 0.0 {
                        touched.push(col);
                    }
                    sums[col] += factor * value;
                }
            }
            touched.sort_unstable();
            touched.drain(..).for_each(|col| out.push(col, std::mem::take(&mut sums[col])));
        })
    });
    let parts = parts.into_iter().collect::<Result<Vec<_>>>()?;
    Sparse::stack(cols, &parts.iter().collect::<Vec<_>>())
}
